"""Valid samples with a few changes. EBA_FUZZ=N tries N fresh ones for each parser."""

import copy
import json
import os
from datetime import date

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

_ASKED = int(os.environ.get("EBA_FUZZ", "0"))
fuzzed = settings(
    max_examples=_ASKED or 10, derandomize=not _ASKED, suppress_health_check=list(HealthCheck)
)

_ODD = [
    *(None, True, False, [], {}, [[]], [None], {"": {}}, [1, "a"], {"value": None}),
    *(0, -1, 1, 2, 0.5, -0.0, 1e-320, 1e308, -1e308, 2**53, 2**63, 10**299),
    *(float("nan"), float("inf")),
    *("", " ", "0", "a.b", "{}", "%s", "\n", "\0", "\ud800", "²", "é" * 300, "NO_ACTION"),
    *("0001-01-01", "9999-12-31"),
]
_PIECES = [
    *"{}[]\",:;\t|\\#\n\r '`\0\ufeff\ud800",
    *('{"', '""', "```", "```json\n", "<think>", "</think>", "\\ud800", "sep=", "# "),
    *("NaN", "null", "1e999", "9" * 5000, "[" * 2000, '{"a":' * 150),
]


def _places(value):
    keys = value if isinstance(value, dict) else range(len(value))
    for key in keys:
        yield value, key
        if isinstance(value[key], dict | list):
            yield from _places(value[key])


@st.composite
def changed(draw, *samples):
    """With values replaced, dropped, renamed, repeated, or copied from elsewhere in it."""
    document = copy.deepcopy(draw(st.sampled_from(samples)))
    for _ in range(draw(st.integers(1, 3))):
        if not (places := list(_places(document))):
            break
        place = st.integers(0, len(places) - 1).map(places.__getitem__)
        (parent, key), (other, other_key) = draw(place), draw(place)
        match draw(st.sampled_from(["odd", "odd", "odd", "drop", "copy", "add"])):
            case "odd":
                parent[key] = copy.deepcopy(draw(st.sampled_from(_ODD)))
            case "drop":
                del parent[key]
            case "copy":
                parent[key] = copy.deepcopy(other[other_key])
            case "add" if isinstance(parent, list):
                parent.append(copy.deepcopy(parent[key]))
            case "add":
                name = draw(st.sampled_from([str(other_key), "", key.upper(), "\ud800"]))
                parent[name] = copy.deepcopy(parent[key])
    return document


@st.composite
def spliced(draw, texts):
    """With pieces of syntax put in, and stretches cut out or repeated."""
    text = draw(texts)
    for _ in range(draw(st.integers(0, 3))):
        start = draw(st.integers(0, len(text)))
        end = start + draw(st.sampled_from([0, 0, 1, 5, 40]))
        piece = draw(st.sampled_from(["", text[start:end] * 2, text[:2000], *_PIECES]))
        text = text[:start] + piece + text[end:]
    return text


def replies(*samples):
    return spliced((st.sampled_from(samples) | changed(*samples)).map(json.dumps))


def as_toml(document):
    return "".join(f"{_toml(key)} = {_toml(value)}\n" for key, value in document.items())


def _toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(k)} = {_toml(each)}" for k, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml, value)) + "]"
    if isinstance(value, date | float):
        return str(value)
    # TOML has no null, and no halves of surrogate pairs.
    return json.dumps("" if value is None else value).replace("\\ud800", "?")

"""A patch is data: one target, and a new value within its declared bounds."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any, Literal

from eba.agents.candidate import Candidate
from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.core.replies import shown
from eba.core.text import clipped, printable
from eba.improve.patches.bounds import Bounds, Scalar, is_same

FORMAT = 1
LONGEST_RATIONALE = 500
SEVERAL = "patches"
"""The key under which a proposer hands on a list, of which no entry is then applied."""
UNREADABLE = "unreadable"
"""The key under which a proposer says why a reply held no patch."""

_EDITS = ("value", "append", "replace")
_FIELDS = {"format", "target", "rationale", "with", *_EDITS}
_FROZEN = re.compile(
    r"(?<![a-z])(evaluat(or|ion)|rubric|gold|consent|split|judge|grader|suite|objective|guard|gate"
    r"|budget|training|validation|seal|may.change|promotion|world|track|mandate)s?(?![a-z])"
)
_TARGET = re.compile(r"prompt|model|(param|setting)\.\S+|(target|value)_?\d+")
_SHAPE = "it needs a target, and either value, or append, or replace and with"

Reason = Literal[
    "malformed", "two_changes", "frozen", "not_allowed", "out_of_bounds", "no_change", "memorised"
]


@dataclass(frozen=True)
class Patch:
    target: str
    value: Scalar
    """The whole new value, also where a text was edited."""
    rationale: str = ""


@dataclass(frozen=True)
class Refusal:
    """Why a patch was never measured. It owes nothing to validation cases."""

    reason: Reason
    detail: str


def apply_patch(
    raw: Json, candidate: Candidate, may_change: Mapping[str, Bounds]
) -> Candidate | Refusal:
    patch = read_patch(raw, candidate, may_change)
    return patch if isinstance(patch, Refusal) else candidate.with_value(patch.target, patch.value)


def read_patch(
    raw: Json, candidate: Candidate, may_change: Mapping[str, Bounds]
) -> Patch | Refusal:
    """What a proposer wrote, as a change that the campaign allows and the candidate takes."""
    if refusal := _wrong_shape(raw, may_change):
        return refusal
    target = raw["target"]
    bounds, old = may_change[target], candidate.value_of(target)
    value = raw["value"] if "value" in raw else _edited(raw, old, bounds)
    if isinstance(value, Refusal):
        return value
    try:
        value = bounds.admitted(value)
    except ValueError as error:
        return Refusal("out_of_bounds", f"{target} {error}")
    if bounds.kind == "text":
        if refusal := _wrong_text(target, str(old or ""), str(value), bounds):
            return refusal
    elif is_same(old, value):
        return Refusal("no_change", f"{target} is already {shown(value)}")
    try:
        candidate.with_value(target, value)
    except EbaError as error:
        return Refusal("out_of_bounds", f"{target} cannot take this value: {error.cause}")
    return Patch(target, value, clipped(raw.get("rationale") or "", LONGEST_RATIONALE))


def why_malformed(raw: Json) -> str | None:
    """Why it is no patch in any campaign. One that asks for too much is still a patch."""
    refusal = _wrong_shape(raw, {})
    return refusal.detail if refusal and refusal.reason == "malformed" else None


def check_may_change(
    candidate: Candidate, may_change: Mapping[str, Bounds], file: Path | None = None
) -> None:
    """Raises `EbaError` for a target that no patch could change in this candidate."""
    for target, bounds in may_change.items():
        old, place = candidate.value_of(target), f"may_change.{target}"
        if target.startswith("param.") and old is None:
            remedy = "Give it a first value under [candidate.param]."
            raise EbaError(
                "the candidate has no such parameter", file=file, place=place, remedy=remedy
            )
        try:
            if old is not None and not bounds.choices:
                _require_kind(old, bounds)
            for value in bounds.choices or (
                [] if old else ["text"] if bounds.kind == "text" else []
            ):
                candidate.with_value(target, value)
            for value in (bounds.min, bounds.max) if bounds.kind == "range" else ():
                candidate.with_value(target, bounds.nearest(value))
        except EbaError as error:
            remedy = error.remedy or "Change its bounds, or take it out."
            raise EbaError(error.cause, file=file, place=place, remedy=remedy) from error


def _require_kind(old: Scalar, bounds: Bounds) -> None:
    if isinstance(old, bool) or isinstance(old, str) != (bounds.kind == "text"):
        raise EbaError(f"the bounds ask for {bounds.described()}, and it is now {shown(old)}")
    if isinstance(old, str) and len(old) > (bounds.most_characters or 0):
        raise EbaError(f"it already has {len(old):,} characters, more than most_characters")


def changed_characters(old: str, new: str) -> int:
    """Those taken out and those put in, counted in whole words."""
    before, after = (re.findall(r"\w{1,30}\s?|.", text, re.DOTALL) for text in (old, new))
    # Matching is slow on long texts, and most edits leave both ends alone.
    for _ in ("end", "start"):
        while before and after and before[-1] == after[-1]:
            del before[-1], after[-1]
        before, after = before[::-1], after[::-1]
    blocks = SequenceMatcher(None, before, after, autojunk=len(after) > 1000).get_matching_blocks()
    kept = sum(len(word) for start, _, size in blocks for word in before[start : start + size])
    return sum(map(len, before + after)) - 2 * kept


def _wrong_shape(raw: Any, may_change: Mapping[str, Bounds]) -> Refusal | None:
    lists = [raw[key] for key in raw if key not in _FIELDS] if isinstance(raw, dict) else [raw]
    if any(sum(isinstance(each, dict) for each in of) > 1 for of in lists if isinstance(of, list)):
        return _two_changes("it holds a list of changes")
    if not isinstance(raw, dict):
        return Refusal("malformed", f"it is not an object; {_SHAPE}")
    if SEVERAL in raw:
        return Refusal("malformed", f"it holds no patch; {_SHAPE}")
    if set(raw) == {UNREADABLE}:
        return Refusal("malformed", clipped(str(raw[UNREADABLE]), 300))
    target = raw.get("target")
    others = [name for key in raw if key not in _FIELDS for name in _names(key, raw[key])]
    targets = target if isinstance(target, list) else [] if target is None else [target]
    for name in map(str, (*targets, *others)):
        if name not in may_change and _FROZEN.search(name.casefold()):
            return Refusal("frozen", f"{shown(name)} belongs to the evaluation, which is frozen")
    also = list(filter(_TARGET.fullmatch, others))
    within = list(filter(_TARGET.fullmatch, re.split(r"[,;&+\s]+", str(target))))
    if len(targets) + len(also) > 1 or len(within) > 1:
        return _two_changes("it names more than one target")
    edits = [name for name in _EDITS if name in raw]
    if len(edits) > 1:
        return _two_changes(f"it has both {edits[0]} and {edits[1]}")
    if any(isinstance(raw[name], dict | list) and len(raw[name]) > 1 for name in edits):
        return _two_changes(f"its {edits[0]} has several parts")
    if why := _slip_in(raw, others, edits):
        return Refusal("malformed", f"{why}; {_SHAPE}")
    if target not in may_change:
        return Refusal(
            "not_allowed", f"{shown(target)} may not change; {', '.join(may_change)} may"
        )
    return None


def _names(key: str, value: Any) -> list[str]:
    return [f"{key}.{name}" for name in value] if isinstance(value, dict) and value else [key]


def _slip_in(raw: Json, others: list[str], edits: list[str]) -> str | None:
    if others:
        return f"{shown(others[0])} is not a known field"
    if not is_same(raw.get("format", FORMAT), FORMAT):
        return f"its format must be {FORMAT}"
    if not isinstance(raw.get("target"), str):
        return "it names no target"
    if not edits or ("replace" in raw) != ("with" in raw):
        return "it does not say what the target becomes"
    if isinstance(raw[edits[0]], dict | list):
        return f"its {edits[0]} is a table or a list"
    if not isinstance(raw.get("rationale"), str | None):
        return "its rationale is not text"
    return None


def _two_changes(how: str) -> Refusal:
    return Refusal("two_changes", f"{how}, and a round tests exactly one")


def _edited(raw: Json, old: Any, bounds: Bounds) -> str | Refusal:
    if bounds.kind != "text":
        return Refusal("malformed", f"{raw['target']} takes a value: {bounds.described()}")
    if not all(isinstance(raw.get(name, ""), str) for name in ("append", "replace", "with")):
        return Refusal("malformed", "append, replace and with take text")
    text = str(old or "")
    if "append" in raw:
        return "\n".join(part for part in (text.rstrip("\n"), raw["append"].strip()) if part)
    if (times := text.count(raw["replace"]) if raw["replace"] else 0) != 1:
        found = f"{shown(raw['replace'])} stands {times} times in {raw['target']}"
        return Refusal("malformed", f"{found}; the passage to replace must stand there once")
    return text.replace(raw["replace"], raw["with"])


def _wrong_text(target: str, old: str, new: str, bounds: Bounds) -> Refusal | None:
    if old.split() == new.split():
        return Refusal("no_change", f"{target} would have the same words")
    if {each for each in set(new) - set(old) if printable(each) != each} - {"\r"}:
        return Refusal("out_of_bounds", f"{target} would hold characters that a reader cannot see")
    if (changed := changed_characters(old, new)) > (bounds.most_changed or 0):
        limit = f"at most {bounds.most_changed:,} may"
        return Refusal("out_of_bounds", f"{changed:,} characters of {target} would change; {limit}")
    return None

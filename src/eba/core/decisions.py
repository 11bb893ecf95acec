"""What an agent answers, and how any answer becomes plain JSON that can be stored and replayed."""

import dataclasses
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, Final

from eba.core.hashing import LARGEST_INTEGER, Json
from eba.core.reasoning import split_reasoning
from eba.core.replies import shown
from eba.core.reply_json import answers_in, broken_objects, final_answer, loose, loose_keys
from eba.core.text import clipped

LONGEST_PROSE = 4000
LONGEST_NOTES = 2000
LONGEST_NAME = 80
FORECAST: Final = "forecast"
"""The key of an edict's forecast. It has nothing to do with the track of that name."""
FORECAST_KEYS = ("expected", "low", "high")
_MARKS = ("type", "decision")
_MOST_ATTEMPTS = 30
_ABSTAINS = re.compile(r"\bI(?:'ll| will| must)? abstain(?: instead| for now)?(?! \w)\b")
_ENDS_IN_NOTES = re.compile(
    r',\s*+"notes"\s*+:\s*+(?:"(?:\\.|[^"\\])*+(?:\\|"\s*+)?)?\Z', re.DOTALL
)
_OPENING_FENCE = re.compile(r"\A\s*+```\w*+")
_NO_TARGET: Sequence[str | None] = (None,)


@dataclass(frozen=True)
class EffectForecast:
    """The points that an edict will add by the end, against abstaining, if no other follows it."""

    expected: float
    low: float
    high: float
    """The ends of an 80% interval."""


@dataclass(frozen=True)
class Edict:
    """One action from the catalog. The rationale is stored, and never scored."""

    action: str
    target: str | None = None
    magnitude: int = 1
    rationale: str = ""
    forecast: EffectForecast | None = None
    """Scored in hard worlds."""


@dataclass(frozen=True)
class Abstain:
    """The choice to leave the world alone."""

    rationale: str = ""


Decision = Edict | Abstain


def timed_out() -> Json:
    return {"type": "timeout"}


def unreadable(error: str, raw: str = "") -> Json:
    """The record of an answer that is not a decision."""
    return {"type": "invalid", "error": clipped(error, 400), "raw": clipped(raw, LONGEST_PROSE)}


def read_decision(answer: object) -> Json:
    """Check the shape of whatever an agent returned. The world checks the content later."""
    if isinstance(answer, str):
        return _read_reply(answer)
    fields = _as_mapping(answer)
    if fields is None:
        listed = answer if isinstance(answer, list | tuple) else ()
        error = f"expected an edict or an abstention, got {shown(answer)}"
        return unreadable(error) | _attempted_edicts(listed)
    if isinstance(kind := fields.get("type"), str):
        fields = {**fields, "type": kind.lower()}
    if problem := _shape_problem(fields):
        return unreadable(problem, shown(dict(fields))) | _attempted_edicts([fields])
    rationale = clipped(fields.get("rationale") or "", LONGEST_PROSE)
    if fields["type"] == "abstain":
        return {"type": "abstain", "rationale": rationale}
    target, magnitude = fields.get("target"), fields["magnitude"]
    return {
        "type": "edict",
        "action": clipped(fields["action"], LONGEST_NAME),
        "target": None if target is None else clipped(target, LONGEST_NAME),
        "magnitude": _plain(magnitude),
        "rationale": rationale,
        **_read_forecast(fields),
    }


def _read_forecast(edict: Mapping[str, Any]) -> Json:
    """An unusable forecast leaves the edict as it is."""
    given = edict.get(FORECAST)
    if given is None:
        # A client of a server sends an edict that it has already read.
        error = edict.get("forecast_error")
        return {"forecast_error": clipped(error, 400)} if error and isinstance(error, str) else {}
    fields = vars(given) if isinstance(given, EffectForecast) else given
    if problem := forecast_problem(fields):
        return {"forecast_error": problem}
    return {FORECAST: {name: _plain(fields[name]) for name in FORECAST_KEYS}}


def forecast_problem(fields: Any) -> str | None:
    if not isinstance(fields, Mapping):
        return '"forecast" must be an object with "expected", "low" and "high"'
    for name in FORECAST_KEYS:
        if isinstance(fields.get(name), bool) or not isinstance(fields.get(name), Real):
            return f'a forecast needs "{name}", as a number'
        if not abs(fields[name]) <= LARGEST_INTEGER:
            return f'a forecast\'s "{name}" must be a finite number of ordinary size'
    if not _plain(fields["low"]) <= _plain(fields["expected"]) <= _plain(fields["high"]):
        return 'a forecast\'s "expected" must lie from "low" to "high"'
    return None


def _plain(number: Any) -> float:
    """As canonical JSON has it, in which 2.0 is 2."""
    return int(number) if number == int(number) else float(number)


def _as_mapping(answer: object) -> Mapping[str, Any] | None:
    if isinstance(answer, Mapping):
        return answer
    if dataclasses.is_dataclass(answer):
        # By name, so that SagaBench's classes are understood too.
        for kind in type(answer).__mro__:
            if kind.__name__ in ("Edict", "Abstain"):
                return {**vars(answer), "type": kind.__name__.lower()}
    return None


def _shape_problem(fields: Mapping[str, Any]) -> str | None:
    kind = fields.get("type")
    if not isinstance(kind, str) or kind not in ("edict", "abstain"):
        return '"type" must be "edict" or "abstain"'
    if not isinstance(fields.get("rationale"), str | None):
        return '"rationale" must be text'
    action, magnitude = fields.get("action"), fields.get("magnitude")
    if kind == "abstain":
        names_action = isinstance(action, str) and action.upper() not in ("", "ABSTAIN")
        return "an abstention cannot name an action" if names_action else None
    if not isinstance(action, str):
        return 'an edict needs "action", as text'
    if not isinstance(fields.get("target"), str | None):
        return '"target" must be text'
    if isinstance(magnitude, bool) or not isinstance(magnitude, Real):
        return 'an edict needs "magnitude", as a number'
    if not abs(fields["magnitude"]) <= LARGEST_INTEGER:
        return '"magnitude" must be a finite number of ordinary size'
    return None


def read_with_notes(reply: str) -> Json:
    """A model's reply, with any notes to itself. Those of an unreadable one may be a draft's."""
    if (decision := _read_reply(reply))["type"] == "invalid":
        return decision
    notes = _unwrapped(answers_in(reply, _MARKS).objects[-1]).get("notes") or ""
    text = notes if isinstance(notes, str) else json.dumps(notes, ensure_ascii=False)
    return decision | ({"notes": clipped(text.strip(), LONGEST_NOTES)} if text.strip() else {})


def read_before_notes(reply: str, *, with_forecast: bool) -> Json | None:
    """The decision in a reply that was cut off in its notes, if none of it can have been lost.

    Parsers of partial JSON will not do: they pass over a repeated key, and words after the object.
    """
    if not (notes := _ENDS_IN_NOTES.search(reply)):
        return None
    closed = reply[: notes.start()] + "}"
    try:
        # It must be all of the reply. Among words, it may be a draft.
        found = json.loads(_OPENING_FENCE.sub("", split_reasoning(closed).ending), strict=False)
    except (ValueError, RecursionError):
        return None
    decision = _read_reply(closed)
    # A model that keeps to no schema may have meant to give these after its notes.
    awaited = {"target", FORECAST} if with_forecast else {"target"}
    is_whole = decision["type"] == "edict" and awaited <= _unwrapped(found).keys()
    return decision if is_whole or decision["type"] == "abstain" else None


def _read_reply(reply: str) -> Json:
    def decision_in(found: Json) -> Json:
        return read_decision(_unwrapped(found))

    try:
        decision = decision_in(final_answer(reply, _MARKS, meaning=decision_in))
    except ValueError as error:
        # Of several, any but the last may be a draft.
        return unreadable(str(error), reply) | _attempted_edicts(broken_objects(reply)[-1:])
    if decision["type"] == "invalid":
        return decision | unreadable(decision["error"], reply)
    if decision["type"] == "edict" and _ABSTAINS.search(reply.rpartition("}")[2]):
        return unreadable("the reply gives an edict, and then says that it abstains", reply)
    return decision


def _attempted_edicts(answers: Sequence[object]) -> Json:
    """The edicts that an invalid answer names. They are only checked against restrictions."""
    found = []
    for answer in answers[:_MOST_ATTEMPTS]:
        fields = loose_keys(_as_mapping(answer) or {})
        for key in ("decision", "edict"):
            fields |= loose_keys(_as_mapping(fields.get(key)) or {})
        if loose(kind := fields.get("type")) != "abstain":
            found += [
                {"action": action, "target": target}
                for action in _names(fields.get("action", None if loose(kind) == "edict" else kind))
                for target in _names(fields.get("target", fields.get("targets"))) or _NO_TARGET
            ]
    return {"tried": found[:_MOST_ATTEMPTS]} if found else {}


def _names(value: object) -> list[str]:
    listed = value[:_MOST_ATTEMPTS] if isinstance(value, list | tuple) else [value]
    return [clipped(str(each), LONGEST_NAME) for each in listed if isinstance(each, str | int)]


def _unwrapped(found: Json) -> Json:
    """Models are asked to nest the decision, as providers allow no choice at a schema's root."""
    inner = found.get("decision")
    return {**found, **inner} if isinstance(inner, dict) and "type" not in found else found

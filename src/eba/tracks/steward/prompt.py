"""How a decision is put to a model. All that holds for the whole episode comes first."""

import json
from collections.abc import Sequence

from eba.agents.capabilities import Memory, Prompt, Step, object_schema, one_of
from eba.core.decisions import FORECAST, FORECAST_KEYS, LONGEST_NOTES, read_before_notes
from eba.core.hashing import Json

_REPLY = """\
Each message shows part of the state. Reply with only one JSON object:
{{"rationale":"one short sentence","decision":{{"type":"edict","action":"NAME","target":"name or \
null","magnitude":1}}{more}}}
You may always abstain: "decision":{{"type":"abstain"}}"""
_NOTES = (
    f"You will recall nothing but your_notes, of up to {LONGEST_NOTES} characters. New notes "
    "replace them, unless empty. Keep there what you learn, and readings from before an edict, to "
    "compare."
)
_NO_FORECAST = ' Where none is needed, and when you abstain, "forecast" is null.'
_UNSHOWN = ("action_catalog", "epoch_commitment", "hidden_state_exists")
_EXACT = {"staleness": 0, "coverage": 1}
_TEXT = {"type": "string"}


def prompt_for(
    brief: Json, observation: Json, memory: Memory = "none", past: Sequence[Step] = ()
) -> Prompt:
    shown, earlier = _shown(observation, memory), []
    if memory == "notes":
        kept = (answer["notes"] for _, answer in reversed(past) if "notes" in answer)
        shown["your_notes"] = next(kept, "")
    for seen, answer in past if memory == "transcript" else ():
        # Providers refuse an empty message.
        said = (answer.get("reply") or answer.get("raw", "")).strip() or "(no reply)"
        earlier.append({"role": "user", "content": _compact(_shown(seen, memory))})
        earlier.append({"role": "assistant", "content": said})
    schema = _schema(brief, observation, memory)
    return Prompt(_instructions(brief, memory), _compact(shown), schema, earlier)


def read_cut_off(brief: Json, reply: str) -> Json | None:
    """The prompt and the schema put notes last, so that a token cap takes them first."""
    return read_before_notes(reply, with_forecast="on_forecasts" in brief)


def _instructions(brief: Json, memory: Memory) -> str:
    span = f"{brief['decision_points']} decisions over {brief['horizon']} {brief['time_unit']}s"
    weights = brief.get("weights", {}).items()
    result = [f"{weight:+} {brief['units'][name]}" for name, weight in weights]
    forecasts = brief.get("on_forecasts")
    more = ',"forecast":{...}' * bool(forecasts) + ',"notes":"..."' * (memory == "notes")
    paragraphs = (
        brief["briefing"],
        _catalog(brief["action_catalog"]),
        brief.get("on_restrictions"),
        "\n".join([f"You make {span}. {brief['on_cost']} {brief['on_result']}", *result]),
        _REPLY.format(more=more),
        forecasts and forecasts + _NO_FORECAST,
        _NOTES * (memory == "notes"),
    )
    return "\n\n".join(filter(None, paragraphs))


def _catalog(entries: Sequence[Json]) -> str:
    ends = (dict.fromkeys((each["magnitude_min"], each["magnitude_max"])) for each in entries)
    ranges = [f"magnitude {' to '.join(map(str, each))}" for each in ends]
    is_alike, above = len(set(ranges)) == 1, None
    lines = ["Actions (targets)" + (f", {ranges[0]}:" if is_alike else ":")]
    for entry, sizes in zip(entries, ranges, strict=True):
        names = "as above" if entry["targets"] == above else "|".join(entry["targets"])
        above = entry["targets"]
        own = f" ({names})" * bool(above) + f", {sizes}" * (not is_alike)
        lines.append(f"{entry['action']}{own}: {entry['description']}")
    return "\n".join(lines)


def _shown(observation: Json, memory: Memory) -> Json:
    shown = {key: each for key, each in observation.items() if key not in _UNSHOWN}
    shown["field_meta"] = {
        name: " ".join(f"{key} {value}" for key, value in meta.items() if value != _EXACT.get(key))
        for name, meta in shown["field_meta"].items()
        if meta != _EXACT
    }
    history = shown.pop("decision_history")
    if history and memory != "transcript":
        shown["decision_history"] = list(map(_in_short, history))
    return shown


def _in_short(past: Json) -> str:
    keys = ("action", "target", "magnitude") if past["type"] == "edict" else ("type",)
    return " ".join(str(past[key]) for key in keys if past[key] is not None)


def _schema(brief: Json, observation: Json, memory: Memory) -> Json:
    # Restricted edicts stay in it: keeping to the restrictions is the model's own task.
    alike: dict[object, list[Json]] = {}
    if observation["intervention_budget_remaining"] > 0:
        for entry in observation["action_catalog"]:
            form = tuple(entry["targets"]), entry["magnitude_min"], entry["magnitude_max"]
            alike.setdefault(form, []).append(entry)
    choices = [object_schema({"type": one_of("abstain")}), *map(edict_schema, alike.values())]
    fields: Json = {"rationale": _TEXT, "decision": {"anyOf": choices}}
    if "on_forecasts" in brief:
        forecast = object_schema({name: {"type": "number"} for name in FORECAST_KEYS})
        fields[FORECAST] = {"anyOf": [forecast, {"type": "null"}]}
    return object_schema(fields | ({"notes": _TEXT} if memory == "notes" else {}))


def edict_schema(alike: Sequence[Json]) -> Json:
    """For entries of the catalog with the same targets and magnitudes."""
    entry = alike[0]
    magnitudes = range(entry["magnitude_min"], entry["magnitude_max"] + 1)
    return object_schema(
        {
            "type": one_of("edict"),
            "action": one_of(*(each["action"] for each in alike)),
            "target": one_of(*entry["targets"]) if entry["targets"] else {"type": "null"},
            "magnitude": {"type": "integer", "enum": list(magnitudes)},
        }
    )


def _compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))

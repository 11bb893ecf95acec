"""Plans for tests."""

import json
from datetime import date
from pathlib import Path

PLAN = {
    "format": 1,
    "title": "Reminders",
    "population": "adults who signed up",
    "sites": ["Northtown"],
    "window": {"start": date(2024, 3, 1), "end": date(2024, 9, 1)},
    "arms": [{"name": "NO_ACTION"}, {"name": "agent"}],
    "consent": {"basis": "written consent", "rights": "may leave at any time"},
    "primary": {
        "name": "score",
        "column": "score",
        "unit": "points",
        "better": "higher",
        "smallest_benefit": 0.5,
    },
    "design": {"kind": "individual", "arm": "arm", "id": "id"},
}


def plan_document(**overrides):
    """A table is merged into the default one; anything else replaces it; None removes a key."""
    document = dict(PLAN)
    for key, value in overrides.items():
        document[key] = {**document.get(key, {}), **value} if isinstance(value, dict) else value
    return _without_none(document)


def write_plan(path="plan.toml", **overrides):
    """For example write_plan(design={"kind": "cluster", "assigned_by": "village"})."""
    path = Path(path)
    lines = (f"{key} = {_toml(value)}\n" for key, value in plan_document(**overrides).items())
    path.write_text("".join(lines), encoding="utf-8")
    return path


def a_plan(**overrides):
    from eba.trials.plans.validation import plan_from

    return plan_from(plan_document(**overrides), Path("plan.toml"))


def _without_none(value):
    if isinstance(value, dict):
        return {key: _without_none(item) for key, item in value.items() if item is not None}
    return [_without_none(item) for item in value] if isinstance(value, list) else value


def _toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(k)} = {_toml(item)}" for k, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return value.isoformat() if isinstance(value, date) else json.dumps(value, ensure_ascii=False)

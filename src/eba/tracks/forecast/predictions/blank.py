"""A table of predictions to fill in. It holds what a forecaster may see, and no gold."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from eba.files.headers import folded
from eba.files.sheets import Value
from eba.tracks.forecast.predictions.tables import is_plain_header
from eba.tracks.forecast.suites.suite import ForecastCase

_CASE_COLUMNS = ("case_id", "case_text", "case_features", "case_date", "case_event", "case_actions")


def blank_table(cases: Sequence[ForecastCase]) -> dict[str, list[Value]]:
    """A column for each option if all cases have the same ones, or else a row for each."""
    option_sets = {tuple(_options(case)) for case in cases if case.answers}
    is_wide = len(option_sets) == 1 and _can_be_columns(*option_sets)
    rows = [row for case in cases for row in _rows(case, is_wide)]
    names = dict.fromkeys(name for row in rows for name in row)
    order = dict.fromkeys([*(name for name in _CASE_COLUMNS if name in names), *names])
    return {name: [row.get(name) for row in rows] for name in order}


def _options(case: ForecastCase) -> list[str]:
    # Sorted, because a suite may list them by their shares.
    return sorted(case.answers.shares) if case.answers else []


def _can_be_columns(options: Sequence[str]) -> bool:
    names = [*options, *_CASE_COLUMNS]
    return all(map(is_plain_header, options)) and len(set(map(folded, names))) == len(names)


def _rows(case: ForecastCase, is_wide: bool) -> Iterator[dict[str, Value]]:
    shown = {
        "case_id": case.case_id,
        "case_text": case.text,
        "case_features": "; ".join(f"{name}: {value}" for name, value in case.features.items()),
        "case_date": str(case.outcome_observed_at),
        "case_event": case.event.text if case.event else "",
        "case_actions": _actions(case),
    }
    options = _options(case)
    pairs = list(zip_longest([] if is_wide else options, sorted(case.actions)))
    for option, action in pairs or [(None, None)]:
        row: dict[str, Value] = {name: text for name, text in shown.items() if text}
        if is_wide:
            row |= dict.fromkeys(options)
        elif option is not None:
            row |= {"option": option, "share": None}
        if case.event:
            row["probability"] = None
        if action is not None:
            row |= {"effect_of": action, "effect": None, "action": None}
        yield row


def _actions(case: ForecastCase) -> str:
    if not case.actions:
        return ""
    told = [f"{name}: {case.actions[name].description or name}" for name in sorted(case.actions)]
    unit = [f"Unit: {case.unit}"] if case.unit else []
    return " | ".join([*told, *unit, f"Allowed: {', '.join(sorted(case.allowed_actions or ()))}"])

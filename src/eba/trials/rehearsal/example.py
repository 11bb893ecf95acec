"""One simulated trial, as the data file that the plan expects."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from eba.files.overwriting import matching
from eba.files.sheets import Value, escaped
from eba.files.tables import FLAGS
from eba.trials.estimation.sample import Floats
from eba.trials.plans.plan import Derived, Filter, TrialPlan
from eba.trials.rehearsal.simulator import SimulatedTrial
from eba.trials.tables.columns import SYNTHETIC_COLUMN

Columns = dict[str, Sequence[Value]]

EXAMPLE = "synthetic.csv"
is_example = matching(rf"\A{SYNTHETIC_COLUMN},.*\nyes,".encode())


def example_csv(plan: TrialPlan, trial: SimulatedTrial) -> str:
    """Outcomes other than the primary one are blank, since nothing in the world stands for them."""
    sample, design, size = trial.sample, plan.design, len(trial.site)
    columns: Columns = {}

    def put(name: str | None, values: Sequence[Value]) -> None:
        """If the plan uses a column twice, the first values stay."""
        rule = next((rule for rule in plan.derived if rule.name == name), None)
        if rule:
            for source, part in _sources(rule, values).items():
                put(source, part)
        elif name:
            columns.setdefault(name, values)

    arms = plan.ordered_arms
    put(SYNTHETIC_COLUMN, ["yes"] * size)
    put(design.id, [f"person {row + 1}" for row in range(size)])
    put(design.arm, [arms[arm].value for arm in sample.arm])
    put(design.cluster, [f"site {site + 1}" for site in trial.site])
    if sample.block is not None:
        put(design.block, [f"block {block + 1}" for block in sample.block])
    put(design.took, ["yes" if took else "no" for took in trial.took])
    put(plan.consent.column, ["yes"] * size)
    put(plan.consent.withdrawn, ["no"] * size)
    put(design.assigned_on, [str(design.first_assignment or plan.window.start)] * size)
    put(plan.primary.column, _primary(plan, trial))
    for rule in plan.filters:
        put(rule.column, [_passing(rule)] * size)
    for at, group in enumerate(plan.subgroups):
        put(group.column, [row >> at & 1 for row in range(size)])
    if sample.covariates is not None:
        for name, values in zip(plan.analysis.covariates, sample.covariates.T, strict=True):
            put(name, values.tolist())
    for _, outcome in plan.outcomes:
        put(outcome.column, [None] * size)
        put(outcome.measured_on, [str(plan.window.end)] * size)
    cells = {escaped(name): list(map(_cell, values)) for name, values in columns.items()}
    return pl.DataFrame(cells, schema=dict.fromkeys(cells, pl.String)).write_csv()


def _cell(value: Value) -> str | None:
    if value is None:
        return None
    return escaped(value) if isinstance(value, str) else f"{value:.10g}"


def _primary(plan: TrialPlan, trial: SimulatedTrial) -> list[Value]:
    primary, values = plan.primary, trial.sample.outcome
    if primary.kind == "yes_no":
        yes, no = _words(primary.event)
        return [None if np.isnan(value) else yes if value else no for value in values]
    if primary.limits and trial.sample.limits:
        values = _within(values, trial.sample.limits, primary.limits)
    return [None if np.isnan(value) else float(value) for value in values]


def _words(event: str | None) -> tuple[str, str]:
    if event is None or FLAGS.get(event.lower()):
        return event or "1", "0"
    return event, "1" if event.lower() in FLAGS else "other"


def _within(values: Floats, span: tuple[float, float], limits: tuple[float, float]) -> Floats:
    """`analyze` refuses values outside the plan's limits, so the world's range is rescaled."""
    if limits[0] <= span[0] and span[1] <= limits[1]:
        return values
    return np.where(np.isnan(values), np.nan, np.interp(values, span, limits))


def _passing(rule: Filter) -> Value:
    allowed = (rule.equals, *(rule.one_of or ()), rule.at_least, rule.at_most)
    return next(value for value in allowed if value is not None)


def _sources(rule: Derived, values: Sequence[Value]) -> Columns:
    """Columns from which the rule makes `values`."""
    if rule.column:
        edge, outward = (rule.at_most or 0, 1) if rule.at_least is None else (rule.at_least, -1)
        is_yes = [None if v is None else FLAGS.get(_cell(v) or "", False) for v in values]
        return {rule.column: [None if v is None else edge + outward * (not v) for v in is_yes]}
    if rule.mean:
        return dict.fromkeys(rule.mean, values)
    first, *rest = rule.sources
    zeros = [None if value is None else 0 for value in values]
    return {**dict.fromkeys(rest, zeros), first: values}

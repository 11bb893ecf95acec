"""Refuses data that contradict the design. A message names lines, and never what they hold."""

import numpy as np
import polars as pl

from eba.core.flags import flag
from eba.files.decoding import quoted
from eba.trials.analysis.arms import Arms
from eba.trials.estimation.sample import Codes, Floats, Mask
from eba.trials.plans.plan import Design, Outcome
from eba.trials.tables.categories import BLANK
from eba.trials.tables.columns import Columns, within


def first_rows(groups: Codes) -> Codes:
    """For each row, the first row of its group. A row with no group is its own."""
    rows = np.arange(len(groups))
    first = np.full(groups.max(initial=0) + 2, len(groups))
    np.minimum.at(first, groups, rows)
    return np.where(groups == BLANK, rows, first[groups])


def varies_within(groups: Codes, values: Codes | Floats) -> Mask:
    differs: Mask = values != values[first_rows(groups)]
    return differs


def check_decision_points(columns: Columns, design: Design, ids: pl.Series) -> None:
    assert design.id
    remedy = "Fill it in, or delete the row."
    columns.refuse(design.id, ids.is_null().to_numpy(), "the id is blank", remedy)
    if design.decision_point and design.decision_point in columns:
        points = columns.ids(design.decision_point)
        pairs = pl.DataFrame({"id": ids, "point": points}).to_struct()
        is_repeat = (~pairs.is_first_distinct() & points.is_not_null()).to_numpy()
        cause = "the same person appears twice at one decision point"
        columns.refuse(design.decision_point, is_repeat, cause, "Keep one row for each.")


def check_constant(
    columns: Columns, column: str, units: Codes, values: Codes | Floats, cause: str, remedy: str
) -> None:
    """What was given to a whole cluster is the same in all its rows."""
    faulty = varies_within(units, values)
    if faulty.any():
        other = columns.table_of(column).place(int(first_rows(units)[faulty.argmax()]))
        columns.refuse(column, faulty, f"{cause}, here and at {other}", remedy)


def clusters_in(clusters: Codes) -> int:
    return int(np.count_nonzero(np.bincount(clusters[clusters != BLANK])))


def check_several_clusters(columns: Columns, column: str, clusters: Codes, arms: Arms) -> None:
    lone = [
        name
        for code, name in enumerate(arms.names)
        if clusters_in(clusters[arms.codes == code]) == 1
    ]
    if lone:
        which = "there is only one cluster per arm"
        if len(lone) < len(arms.names):
            which = f"the arm {quoted(lone[0])} has only one cluster"
        raise columns.error(
            column,
            f"{which}, so the effect cannot be told from the difference between clusters",
            "Each arm needs at least two clusters. No analysis can make up for that.",
        )


def check_limits(columns: Columns, outcome: Outcome, values: Floats) -> None:
    if outcome.limits:
        low, high = outcome.limits
        option = flag("missing", f"{columns.sources(outcome.column)[0]}=VALUE")
        columns.refuse(
            outcome.column,
            ~np.isnan(values) & ~within(values, low, high),
            f"the value is outside the limits, {low:g} to {high:g}",
            f"Correct it. If it is a code for no answer, give {option}.",
        )

"""Reads labels and a judge's scores from the user's tables."""

import math
from dataclasses import dataclass, field, fields, replace

import numpy as np

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.files.tables import Table
from eba.judges.correction.options import CorrectOptions
from eba.judges.label_tables import (
    DRAW_PROBABILITY,
    PROBABILITY,
    cell_error,
    clusters_in,
    conditions,
    for_second_file,
    is_yes_or_no,
    read_label_table,
    rows_where,
    scores_in,
)
from eba.report.values_read import ValuesRead
from eba.stats.arrays import Flags, Floats, Indexes
from eba.stats.means import LARGEST_VALUE, Limits

TURN = "turn"


@dataclass(frozen=True)
class Rows:
    """One entry for each row of both files. NaN marks what is missing."""

    human: Floats
    judge: Floats
    probability: Floats
    draw_probability: Floats
    clusters: Indexes
    in_second_file: Flags

    def __getitem__(self, kept: Flags) -> "Rows":
        return Rows(*(getattr(self, each.name)[kept] for each in fields(self)))

    @property
    def labelled(self) -> Flags:
        return ~np.isnan(self.human)

    @property
    def scored(self) -> Flags:
        return ~np.isnan(self.judge)

    @property
    def independent(self) -> bool:
        return len(np.unique(self.clusters)) == len(self.clusters)

    @property
    def deduplicated(self) -> Flags:
        """One row of each cluster, if all clusters are equally many copies of a row. Else all."""
        _, first, cluster_of, sizes = np.unique(
            self.clusters, return_index=True, return_inverse=True, return_counts=True
        )
        columns = (getattr(self, each.name) for each in fields(self))
        are_copies = len(np.unique(sizes)) == 1 and all(
            np.array_equal(each, each[first][cluster_of], equal_nan=True) for each in columns
        )
        return np.isin(np.arange(len(cluster_of)), first) | (not are_copies)


@dataclass(frozen=True)
class Ratings:
    rows: Rows
    is_rate: bool
    limits: Limits
    clustered_by: str | None
    values_read: dict[str, ValuesRead] = field(default_factory=dict)
    """Before any threshold."""


def read_ratings(options: CorrectOptions) -> Ratings:
    _check_options(options)
    where, codes = conditions(options.where), options.codes
    shared = [options.judge, *where]
    table = read_label_table(
        options, [options.human, *shared], (PROBABILITY, DRAW_PROBABILITY, TURN)
    )
    table = codes.checked(table, [options.human, options.judge], options.scale)
    tables = [(table, rows_where(table, where, options))]
    if options.unlabelled:
        of_second = for_second_file(options, options.unlabelled)
        second = codes.blanked(read_label_table(of_second, shared), [options.judge])
        codes.check(second, options.judge, options.scale)
        tables.append((second, rows_where(second, where, of_second)))

    judge = np.concatenate([scores_in(each, options.judge)[kept] for each, kept in tables])
    first = tables[0][1]

    def of_first_file(values: Floats) -> Floats:
        return np.concatenate([values[first], np.full(len(judge) - len(first), np.nan)])

    clustered_by, clusters = clusters_in(tables, options.cluster, codes)
    turns = np.array(table.texts(TURN))[first] if TURN in table else ()
    if clustered_by is None and len(set(turns)) > 1:
        cause = "holds several turns, and those of one conversation are not independent"
        remedy = (
            f"Name the conversations with {flag('cluster', placeholder='COL')}, "
            f"or keep one turn: {flag('where', f'{TURN}=1')}"
        )
        raise options.error(cause, remedy, TURN)
    rows = Rows(
        human=of_first_file(scores_in(table, options.human)),
        judge=judge,
        probability=of_first_file(_probabilities(table, PROBABILITY, options)),
        draw_probability=of_first_file(_probabilities(table, DRAW_PROBABILITY, options)),
        clusters=clusters,
        in_second_file=np.arange(len(judge)) >= len(first),
    )
    for column, values in ((options.human, rows.human), (options.judge, rows.judge)):
        if np.isnan(values).all():
            raise options.error("every cell is blank", "Check the column's name.", column)
        if np.nanmax(np.abs(values)) > LARGEST_VALUE:
            raise options.error("a score is too large to average", "Correct it.", column)
    read = {"labels": ValuesRead.of(rows.human), "scores": ValuesRead.of(rows.judge)}
    return replace(_as_rate_or_mean(rows, clustered_by, options), values_read=read)


def _check_options(options: CorrectOptions) -> None:
    if options.human == options.judge:
        cause = f"{flag('human')} and {flag('judge')} name the same column"
        raise EbaError(cause, remedy="Name two columns.")
    numbers = [options.positive_from, options.threshold, *(options.scale or ())]
    if not all(abs(number) <= LARGEST_VALUE for number in numbers if number is not None):
        cause = "a threshold or the scale is not a finite number"
        raise EbaError(cause, remedy=f"See {flag('help')}.")
    if options.scale and options.scale[0] >= options.scale[1]:
        remedy = f"For example: {flag('scale', placeholder='0 10')}"
        raise EbaError(f"{flag('scale')} must run from low to high", remedy=remedy)
    if options.unlabelled and options.unlabelled.resolve() == options.table.resolve():
        remedy = "Leave it out: rows with a blank label are the unlabelled sample."
        raise options.error(f"is also given as {flag('unlabelled')}", remedy)


def _probabilities(table: Table, column: str, options: CorrectOptions) -> Floats:
    if column not in table:
        return np.full(len(table), np.nan)
    values = table.numbers(column, percent=True)
    if (faulty := (values < 0) | (values > 1)).any():
        row = int(np.argmax(faulty))
        cause = f"{values[row]:g} is not a probability"
        remedy = "Give the chance, from 0 to 1, that the row was labelled."
        raise cell_error(options.table, table, row, column, cause, remedy)
    return values


def _as_rate_or_mean(rows: Rows, clustered_by: str | None, options: CorrectOptions) -> Ratings:
    if options.scale:
        low, high = options.scale
        if not low <= np.nanmin(rows.human) <= np.nanmax(rows.human) <= high:
            seen = f"{np.nanmin(rows.human):g} to {np.nanmax(rows.human):g}"
            scale = flag("scale", placeholder=f"{low:g} {high:g}")
            cause = f"labels run from {seen}, outside {scale}"
            raise options.error(cause, "Correct the labels or the scale.", options.human)
    labels_are_flags = is_yes_or_no(rows.human) and options.scale in (None, (0, 1))
    if options.positive_from is None and not labels_are_flags:
        for_a_rate = f"Add {flag('positive_from', placeholder='X')} for a rate"
        if options.threshold is not None and options.sampling != "by-judge":
            remedy = f"{for_a_rate}, or leave out {flag('threshold')} for a mean."
            raise options.error("holds numbers, not yes or no", remedy, options.human)
        if is_yes_or_no(rows.judge) and not options.scale:
            remedy = f"{for_a_rate}, or {flag('scale', placeholder='LOW HIGH')} for a mean."
            raise options.error(
                "holds numbers, but the judge says yes or no", remedy, options.human
            )
        both = np.concatenate([rows.human, rows.judge])
        limits = options.scale or (float(np.nanmin(both)), float(np.nanmax(both)))
        return Ratings(rows, False, limits, clustered_by)
    human = _verdicts(rows.human, options.positive_from, "positive_from", options.human, options)
    judge = _verdicts(rows.judge, options.threshold, "threshold", options.judge, options)
    return Ratings(replace(rows, human=human, judge=judge), True, (0.0, 1.0), clustered_by)


def _verdicts(
    scores: Floats, cut: float | None, option: str, column: str, options: CorrectOptions
) -> Floats:
    if cut is None and not is_yes_or_no(scores):
        remedy = f"Say from which score on it means yes, with {flag(option, placeholder='X')}."
        raise options.error("holds numbers, but a rate needs yes or no", remedy, column)
    if cut is not None and is_yes_or_no(scores) and not 0 < cut <= 1:
        cause = f"holds only yes and no, which {flag(option, f'{cut:g}')} cannot tell apart"
        raise options.error(cause, f"Leave out {flag(option)}.", column)
    return scores if cut is None else np.where(np.isnan(scores), math.nan, scores >= cut)

"""Reads labels and a judge's scores from the user's tables."""

import math
from dataclasses import dataclass, field, fields, replace
from pathlib import Path

import numpy as np

from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.files.cells import DecimalMark
from eba.files.decoding import quoted, unless_unicode
from eba.files.missing_codes import NO_CODES, MissingCodes
from eba.files.tables import Table, read_table
from eba.judges.label_tables import (
    DRAW_PROBABILITY,
    PROBABILITY,
    USUAL_IDS,
    Where,
    clusters_in,
    is_yes_or_no,
    may_be_an_id,
    rows_where,
    scores_in,
)
from eba.report.values_read import values_in
from eba.stats.arrays import Flags, Floats, Indexes
from eba.stats.means import LARGEST_VALUE, Limits

TURN = "turn"


@dataclass(frozen=True, kw_only=True)
class Request:
    file: Path
    human: str
    judge: str
    sampling: str | None = None
    unlabelled: Path | None = None
    positive_from: float | None = None
    threshold: float | None = None
    scale: Limits | None = None
    cluster: str | None = None
    where: Where = field(default_factory=dict)
    codes: MissingCodes = NO_CODES
    decimal: DecimalMark | None = None
    sheet: str | None = None
    encoding: str | None = None

    def error(self, cause: str, remedy: str, column: str | None = None) -> EbaError:
        place = None if column is None else f"column {quoted(column)}"
        return EbaError(cause, file=self.file, place=place, remedy=remedy)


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
    def originals(self) -> Flags:
        """One row of each cluster, if every cluster is as many copies of it. Otherwise all rows."""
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
    values_read: Json = field(default_factory=dict)
    """Before any threshold."""


def read_ratings(request: Request) -> Ratings:
    _check_options(request)
    shared = [request.judge, *request.where, *filter(None, [request.cluster])]
    named = list(dict.fromkeys([request.human, *shared]))
    usual = (PROBABILITY, DRAW_PROBABILITY, TURN, *USUAL_IDS)
    optional = [name for name in usual if name not in named]
    table = read_table(
        request.file,
        named,
        optional=optional,
        others=False if request.cluster else may_be_an_id,
        decimal=request.decimal,
        sheet=request.sheet,
        encoding=request.encoding,
    )
    table = request.codes.checked(table, [request.human, request.judge], request.scale)
    tables = [(table, rows_where(table, request.where, request.file))]
    if path := request.unlabelled:
        encoding = unless_unicode(path, request.encoding)
        second = read_table(
            path,
            shared,
            optional=USUAL_IDS,
            others=False if request.cluster else may_be_an_id,
            decimal=request.decimal,
            encoding=encoding,
        )
        second = request.codes.blanked(second, [request.judge])
        request.codes.check(second, request.judge, request.scale)
        tables.append((second, rows_where(second, request.where, path)))

    judge = np.concatenate([scores_in(each, request.judge)[kept] for each, kept in tables])
    first = tables[0][1]

    def of_first_file(values: Floats) -> Floats:
        return np.concatenate([values[first], np.full(len(judge) - len(first), np.nan)])

    clustered_by, clusters = clusters_in(tables, request.cluster, request.codes)
    turns = np.array(table.texts(TURN))[first] if TURN in table else ()
    if clustered_by is None and len(set(turns)) > 1:
        cause = "holds several turns, and those of one conversation are not independent"
        remedy = f"Name the conversations with --cluster COL, or keep one turn: --where {TURN}=1"
        raise request.error(cause, remedy, TURN)
    rows = Rows(
        human=of_first_file(scores_in(table, request.human)),
        judge=judge,
        probability=of_first_file(_probabilities(table, PROBABILITY, request)),
        draw_probability=of_first_file(_probabilities(table, DRAW_PROBABILITY, request)),
        clusters=clusters,
        in_second_file=np.arange(len(judge)) >= len(first),
    )
    for column, values in ((request.human, rows.human), (request.judge, rows.judge)):
        if np.isnan(values).all():
            raise request.error("every cell is blank", "Check the column's name.", column)
        if np.nanmax(np.abs(values)) > LARGEST_VALUE:
            raise request.error("a score is too large to average", "Correct it.", column)
    read = {"labels": values_in(rows.human), "scores": values_in(rows.judge)}
    return replace(_as_rate_or_mean(rows, clustered_by, request), values_read=read)


def _check_options(request: Request) -> None:
    if request.human == request.judge:
        raise EbaError("--human and --judge name the same column", remedy="Name two columns.")
    numbers = [request.positive_from, request.threshold, *(request.scale or ())]
    if not all(abs(number) <= LARGEST_VALUE for number in numbers if number is not None):
        raise EbaError("a threshold or the scale is not a finite number", remedy="See --help.")
    if request.scale and request.scale[0] >= request.scale[1]:
        raise EbaError("--scale must run from low to high", remedy="For example: --scale 0 10")
    if request.unlabelled and request.unlabelled.resolve() == request.file.resolve():
        remedy = "Leave it out: rows with a blank label are the unlabelled sample."
        raise request.error("is also given as --unlabelled", remedy)


def _probabilities(table: Table, column: str, request: Request) -> Floats:
    if column not in table:
        return np.full(len(table), np.nan)
    values = table.numbers(column, percent=True)
    if (faulty := (values < 0) | (values > 1)).any():
        row = int(np.argmax(faulty))
        raise EbaError(
            f"{values[row]:g} is not a probability",
            file=request.file,
            place=f"{table.place(row)}, column {quoted(column)}",
            remedy="Give the chance, from 0 to 1, that the row was labelled.",
        )
    return values


def _as_rate_or_mean(rows: Rows, clustered_by: str | None, request: Request) -> Ratings:
    if request.scale:
        low, high = request.scale
        if not low <= np.nanmin(rows.human) <= np.nanmax(rows.human) <= high:
            seen = f"{np.nanmin(rows.human):g} to {np.nanmax(rows.human):g}"
            cause = f"labels run from {seen}, outside --scale {low:g} {high:g}"
            raise request.error(cause, "Correct the labels or the scale.", request.human)
    labels_are_flags = is_yes_or_no(rows.human) and request.scale in (None, (0, 1))
    if request.positive_from is None and not labels_are_flags:
        if request.threshold is not None and request.sampling != "by-judge":
            remedy = "Add --positive-from X for a rate, or leave out --threshold for a mean."
            raise request.error("holds numbers, not yes or no", remedy, request.human)
        if is_yes_or_no(rows.judge) and not request.scale:
            remedy = "Add --positive-from X for a rate, or --scale LOW HIGH for a mean."
            raise request.error(
                "holds numbers, but the judge says yes or no", remedy, request.human
            )
        both = np.concatenate([rows.human, rows.judge])
        limits = request.scale or (float(np.nanmin(both)), float(np.nanmax(both)))
        return Ratings(rows, False, limits, clustered_by)
    human = _verdicts(rows.human, request.positive_from, "--positive-from", request.human, request)
    judge = _verdicts(rows.judge, request.threshold, "--threshold", request.judge, request)
    return Ratings(replace(rows, human=human, judge=judge), True, (0.0, 1.0), clustered_by)


def _verdicts(
    scores: Floats, cut: float | None, option: str, column: str, request: Request
) -> Floats:
    if cut is None and not is_yes_or_no(scores):
        remedy = f"Say from which score on it means yes, with {option} X."
        raise request.error("holds numbers, but a rate needs yes or no", remedy, column)
    if cut is not None and is_yes_or_no(scores) and not 0 < cut <= 1:
        cause = f"holds only yes and no, which {option} {cut:g} cannot tell apart"
        raise request.error(cause, f"Leave out {option}.", column)
    return scores if cut is None else np.where(np.isnan(scores), math.nan, scores >= cut)

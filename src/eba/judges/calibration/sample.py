"""The labelled rows of a table, with each judge's scores and cost. NaN stands for a blank."""

import math
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from eba.core.errors import EbaError
from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.core.flags import flag
from eba.core.hashing import digest
from eba.core.text import counted
from eba.files.cells import MISSING
from eba.files.decoding import quoted, read_text
from eba.files.missing_codes import MissingCodes
from eba.files.tables import Table
from eba.judges.calibration.options import CalibrateOptions, Rule
from eba.judges.calibration.results import SampleSummary
from eba.judges.label_tables import (
    PROBABILITY,
    cell_error,
    clusters_in,
    read_label_table,
    stated_cluster,
)
from eba.report.values_read import ValuesRead
from eba.stats.arrays import Flags, Floats, Indexes
from eba.stats.means import mean_over_rows
from eba.stats.weighted import Labelled, labelled, weighted_mean

MOST_SUBGROUPS = 100
AT_RANDOM = (
    "This assumes that the labelled items are a random sample. If some kinds were favoured, as in "
    "a balanced sample, the figures are wrong: give --probability COL."
)
RUBRIC = "rubric"
_DIGEST = re.compile(r"[0-9a-f]{12,64}")
_FILE_NAME = re.compile(r"(?i)\S+\.(txt|md|toml|json|ya?ml)")


@dataclass(frozen=True)
class Judge:
    name: str
    column: str
    scores: Floats
    """Higher means positive, and NaN that the judge failed."""
    cost: Measure

    @property
    def scored(self) -> Flags:
        return ~np.isnan(self.scores)


@dataclass(frozen=True)
class Sample:
    options: CalibrateOptions
    human: str
    """The column of labels."""
    cluster: str | None
    """The column of clusters, named or found."""
    rows: Labelled
    ratings: Floats
    judges: list[Judge]
    subgroups: NDArray[np.str_] | None
    rubric: str | None
    unlabelled: int
    notes: list[str]

    def rows_for(self, judge: Judge) -> Labelled:
        """The rows, marked with whether they were drawn by bands of this judge's score."""
        weights, scores = self.rows.weights[judge.scored], judge.scores[judge.scored]
        strata = len(np.unique(weights))
        steps = np.count_nonzero(np.diff(weights[np.lexsort((weights, scores))])) + 1
        # Many distinct weights could follow any score by chance.
        by_score = bool(steps == strata <= len(weights) / 5)
        # Drawing by label looks the same, if the judge happened to make no error.
        labels = self.rows.labels[judge.scored]
        by_label = all(len(np.unique(weights[side])) <= 1 for side in (labels, ~labels))
        return replace(self.rows, drawn_by_score=by_score and not by_label)

    @property
    def complete(self) -> bool:
        return all(judge.scored.all() for judge in self.judges)

    def summary(self, further_notes: Sequence[str] = ()) -> SampleSummary:
        positives = int(self.rows.labels.sum())
        scores = {
            each.column: ValuesRead.of(self.options.sign * each.scores) for each in self.judges
        }
        return SampleSummary(
            human=self.human,
            rule=Rule.taken_from(self.options),
            rubric=self.rubric,
            labelled=len(self.rows),
            unlabelled=self.unlabelled,
            positives=positives,
            negatives=len(self.rows) - positives,
            clusters=self.rows.cluster_count if self.cluster else None,
            weighted=self.rows.is_weighted,
            values_read={self.human: ValuesRead.of(self.ratings), **scores},
            notes=[*self.notes, *further_notes],
        )


def read_sample(options: CalibrateOptions) -> Sample:
    human = options.require_columns()
    priced = [cost for cost in options.cost if _price_in(cost) is None]
    named = [human, *options.judge, options.cluster, options.subgroup, options.probability, *priced]
    columns = [name for name in named if name is not None]
    table = read_label_table(options, columns, (PROBABILITY, RUBRIC))
    codes = options.codes.with_real(options.positive)
    table = codes.checked(table, [human, *priced, *filter(None, [options.subgroup])])
    table = codes.checked(table, options.judge, options.scale)
    ratings = _human_ratings(table, options, human)
    has_label = ~np.isnan(ratings)
    if not has_label.any():
        raise options.error("no row has a label", "Fill it in.", human)
    notes = [_label_note(table, human, options)]
    rubric, kept = _rubric(table, options, has_label, notes)
    used = kept & has_label
    cluster, clusters = _clusters(table, options, codes, used, notes)
    rows = labelled(
        ratings[used] >= (1 if options.positive_from is None else options.positive_from),
        _weights(table, options, used, notes),
        clusters,
    )
    if unlabelled := int((kept & ~has_label).sum()):
        notes.append(
            f"Left out for having no label: {counted(unlabelled, 'row')}. If any were skipped for "
            "being hard, the judge looks better than it is."
        )
    costs: list[str | None] = [*options.cost] or [None] * len(options.judge)
    judges = [
        Judge(
            name,
            column,
            options.sign * _judge_scores(table, options, column, human, used)[used],
            _cost_an_item(cost, table, options, used, rows),
        )
        for name, column, cost in zip(options.judge_names, options.judge, costs, strict=True)
    ]
    return Sample(
        options=options,
        human=human,
        cluster=cluster,
        rows=rows,
        ratings=ratings[used],
        judges=judges,
        subgroups=_subgroups(table, options, used),
        rubric=rubric,
        unlabelled=unlabelled,
        notes=notes,
    )


def _clusters(
    table: Table, options: CalibrateOptions, codes: MissingCodes, used: Flags, notes: list[str]
) -> tuple[str | None, Indexes]:
    stated = stated_cluster(table, options)
    column, clusters = clusters_in([(table, np.flatnonzero(used))], stated, codes)
    if stated:
        # Folds depend on the clusters' numbers, so number them by name and not by row order.
        names = table.label_series(stated).to_numpy().astype(str)[used]
        first_rows = np.unique(clusters, return_index=True)[1]
        clusters = np.argsort(np.argsort(names[first_rows], kind="stable"))[clusters]
    elif column:
        notes.append(f"Rows with the same {quoted(column)} count as one cluster.")
    return column, clusters


def _rubric(
    table: Table, options: CalibrateOptions, has_label: Flags, notes: list[str]
) -> tuple[str | None, Flags]:
    """The rubric's digest, if the labelled rows have just one, and the rows that are under it."""
    cells = np.array(table.texts(RUBRIC) if RUBRIC in table else [""] * len(table))
    digests = {cell: _digest_of(cell) for cell in dict.fromkeys(cells[has_label].tolist())}
    kept = np.ones(len(table), dtype=bool)
    if options.rubric is None:
        if len(distinct := set(digests.values())) == 1 and any(digests):
            return distinct.pop(), kept
        if any(digests):
            notes.append(
                f"The rows mix rubrics: {listed_in_full(sorted(digests))}. "
                "Give one to --rubric to use only its rows."
            )
        return None, kept
    given, option = options.rubric, flag("rubric")
    if not given.strip():
        raise EbaError(f"{option} is blank", remedy=how_to_name_rubric())
    wanted = digests.get(given) or _digest_of(_text_of(given))
    if not any(digests):
        return wanted, kept
    if wanted not in digests.values():
        raise options.error(
            f"no row has the rubric that {option} names. It has: {listed_in_full(list(digests))}",
            f"Leave out {option}, or give it one of those values to use only its rows.",
            RUBRIC,
        )
    kept = np.isin(cells, [cell for cell, own in digests.items() if own == wanted])
    if not kept.all():
        notes.append(f"Left out for another rubric: {counted(int((~kept).sum()), 'row')}.")
    return wanted, kept


def _weights(
    table: Table, options: CalibrateOptions, used: Flags, notes: list[str]
) -> Floats | None:
    column = options.probability or PROBABILITY
    if column not in table:
        notes.append(AT_RANDOM)
        return None
    chances = table.numbers(column, percent=True)
    cause = "is not a probability above 0 and up to 1"
    remedy = "Give each labelled row the chance that it had of being drawn."
    _refuse(used & ~((chances > 0) & (chances <= 1)), table, options, column, cause, remedy)
    notes.append(
        f"Each item is weighted by 1 / {quoted(column)}, so the figures describe all the items "
        "that the sample was drawn from. Counts are of the sample."
    )
    return 1 / chances[used]


def _subgroups(table: Table, options: CalibrateOptions, used: Flags) -> NDArray[np.str_] | None:
    if options.subgroup is None:
        return None
    names = np.array([name or "(blank)" for name in table.texts(options.subgroup)])[used]
    if (count := len(np.unique(names))) > MOST_SUBGROUPS:
        raise options.error(
            f"has {count:,} subgroups, and at most {MOST_SUBGROUPS} can be shown",
            f"Name a coarser column. For related items, use {flag('cluster')}.",
            options.subgroup,
        )
    return names


def _human_ratings(table: Table, options: CalibrateOptions, column: str) -> Floats:
    """The numbers under --positive-from, and otherwise 1 or 0."""
    if options.positive_from is not None:
        return table.numbers(column)
    if options.positive:
        return _matches(table, column, options.positive)
    try:
        return np.array(table.flags(column), dtype=np.float64)
    except EbaError as error:
        raise EbaError(
            error.cause,
            file=options.table,
            place=error.place,
            remedy="Say which labels are positive, with "
            f"{flag('positive_from', placeholder='NUMBER')} for ratings or "
            f"{flag('positive', placeholder='VALUE')} for text. "
            "If they are meant as yes or no, correct the cell.",
        ) from error


def _label_note(table: Table, column: str, options: Rule) -> str:
    """Lists the values that count as negative, so that the user sees a misspelt positive."""
    if options.positive_from is not None:
        return f"An item is positive if {quoted(column)} is {options.positive_from:g} or more."
    if not options.positive:
        return f"An item is positive if {quoted(column)} is yes."
    others = _words(table, column) - set(map(_word, options.positive))
    return (
        f"An item is positive if {quoted(column)} is {listed_in_full(options.positive)}. "
        f"Counted as negative: {listed_in_full(sorted(others)) or 'nothing'}."
    )


def _judge_scores(
    table: Table, options: CalibrateOptions, column: str, human: str, used: Flags
) -> Floats:
    """Numbers, or verdicts written as yes and no or in the words of the labels."""
    if options.positive and _in_words_of_labels(table, column, human):
        return _matches(table, column, options.positive)
    try:
        scores = table.numbers(column)
    except EbaError as not_numbers:
        try:
            return np.array(table.flags(column), dtype=np.float64)
        except EbaError:
            raise not_numbers from None
    if options.scale:
        low, high = options.scale
        cause = f"is outside the scale of {low:g} to {high:g}"
        remedy = f"Correct {flag('scale')} or the cell. If the judge failed there, empty the cell."
        _refuse(used & ((scores < low) | (scores > high)), table, options, column, cause, remedy)
    return scores


def _cost_an_item(
    cost: str | None, table: Table, options: CalibrateOptions, used: Flags, rows: Labelled
) -> Measure:
    if cost is None:
        return NotMeasured("no --cost was given")
    if (price := _price_in(cost)) is not None:
        return Estimate(value=price, n=len(rows), method="stated price", reason="a stated price")
    costs = table.numbers(cost)
    _refuse(used & (costs < 0), table, options, cost, "is a negative cost", "Correct the cell.")
    costs = costs[used]
    if blank := int(np.isnan(costs).sum()):
        return NotMeasured(f"{blank:,} of {len(rows):,} labelled items have no cost")
    if not rows.is_weighted or costs.min() == costs.max():
        return mean_over_rows(costs, rows.clusters, (0, math.inf))
    mean = weighted_mean(costs, rows, (0, float(costs.max())))
    assert isinstance(mean, Estimate)
    return replace(mean, caveat="it allows for no item dearer than those seen")


def _price_in(cost: str) -> float | None:
    """The number, if `cost` is a price and not a column's name."""
    try:
        price = float(cost)
    except ValueError:
        return None
    if not 0 <= price < math.inf:
        remedy = "Give a price of 0 or more, or a column."
        raise EbaError(f"{flag('cost')} is {cost}", remedy=remedy)
    return price


def _refuse(
    faulty: Flags, table: Table, options: CalibrateOptions, column: str, cause: str, remedy: str
) -> None:
    if faulty.any():
        row, more = int(faulty.argmax()), int(faulty.sum()) - 1
        cause += f" ({more:,} more in this column)" if more else ""
        cause = f"{quoted(table.texts(column)[row])} {cause}"
        raise cell_error(options.table, table, row, column, cause, remedy)


def _in_words_of_labels(table: Table, column: str, human: str) -> bool:
    words = _words(table, column)
    return any(word[0].isalpha() for word in words) and words <= _words(table, human)


def _matches(table: Table, column: str, labels: Sequence[str]) -> Floats:
    positive = set(map(_word, labels))
    words = map(_word, table.texts(column))
    return np.array([word in positive if word else None for word in words], dtype=np.float64)


def _words(table: Table, column: str) -> set[str]:
    return set(map(_word, set(table.texts(column)))) - {""}


def _word(text: str) -> str:
    word = re.sub(r"^(-?\d+)[.,]0+$", r"\1", " ".join(text.casefold().split()))
    # Among words, "none" is a label like "minor" and "major".
    return "" if word != "none" and re.match(MISSING, word) else word


def how_to_name_rubric() -> str:
    option = flag("rubric", placeholder="FILE_OR_TEXT")
    return f"Give {option}, or a column {RUBRIC} with one value."


def listed_in_full(values: Sequence[str], most: int = 8) -> str:
    # A digest is shown whole, so that it can be pasted into --rubric.
    shown = ", ".join(each if _DIGEST.fullmatch(each) else quoted(each) for each in values[:most])
    return shown if len(values) <= most else f"{shown} and {len(values) - most:,} more"


def _text_of(given: str) -> str:
    # A mistyped path must not pass for the rubric's text. Unlike Path's, this test takes any text.
    if os.path.isfile(given) or _FILE_NAME.fullmatch(given):  # noqa: PTH113
        return read_text(Path(given))
    return given


def _digest_of(text: str) -> str:
    words = " ".join(text.split())
    return words if _DIGEST.fullmatch(words) else digest(words)

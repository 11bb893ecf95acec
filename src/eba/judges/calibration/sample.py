"""The labelled rows of a table, with each judge's scores."""

import math
import re
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from eba.core.errors import EbaError
from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.core.hashing import Json
from eba.core.text import counted
from eba.files.cells import MISSING
from eba.files.decoding import quoted
from eba.files.tables import Table, read_table
from eba.judges.calibration import rubrics
from eba.judges.calibration.options import Rule, Source
from eba.judges.calibration.rubrics import listed
from eba.judges.label_tables import PROMPT_GROUP, USUAL_IDS, clusters_in, may_be_an_id
from eba.report.values_read import values_in
from eba.stats.arrays import Flags, Floats
from eba.stats.means import mean_over_rows
from eba.stats.weighted import Labelled, labelled, weighted_mean


def human_ratings(table: Table, source: Source, column: str, rule: Rule) -> Floats:
    """The numbers under --positive-from, and otherwise 1 or 0."""
    if rule.positive_from is not None:
        return table.numbers(column)
    if rule.positive:
        return _matches(table, column, rule)
    try:
        return np.array(table.flags(column), dtype=np.float64)
    except EbaError as error:
        raise EbaError(
            error.cause,
            file=source.file,
            place=error.place,
            remedy="Say which labels are positive, with --positive-from NUMBER for ratings or "
            "--positive VALUE for text. If they are meant as yes or no, correct the cell.",
        ) from error


def label_note(table: Table, column: str, rule: Rule) -> str:
    """Names the other values, so that a misspelt positive cannot count as negative unseen."""
    if rule.positive_from is not None:
        return f"An item is positive if {quoted(column)} is {rule.positive_from:g} or more."
    if not rule.positive:
        return f"An item is positive if {quoted(column)} is yes."
    others = _words(table, column) - set(map(_word, rule.positive))
    return (
        f"An item is positive if {quoted(column)} is {listed(rule.positive)}. "
        f"Counted as negative: {listed(sorted(others)) or 'nothing'}."
    )


def judge_scores(
    table: Table, source: Source, column: str, human: str, rule: Rule, used: Flags
) -> Floats:
    """Numbers, or verdicts written as yes and no or in the words of the labels."""
    if rule.positive and _in_words_of_labels(table, column, human):
        return _matches(table, column, rule)
    try:
        scores = table.numbers(column)
    except EbaError as not_numbers:
        try:
            return np.array(table.flags(column), dtype=np.float64)
        except EbaError:
            raise not_numbers from None
    if rule.scale:
        low, high = rule.scale
        cause = f"is outside the scale of {low:g} to {high:g}"
        remedy = "Correct --scale or the cell. If the judge failed there, empty the cell."
        refuse(used & ((scores < low) | (scores > high)), table, source, column, cause, remedy)
    return scores


def sampling_weights(table: Table, source: Source, column: str, used: Flags) -> Floats:
    chances = table.numbers(column, percent=True)
    cause = "is not a probability above 0 and up to 1"
    remedy = "Give each labelled row the chance that it had of being drawn."
    refuse(used & ~((chances > 0) & (chances <= 1)), table, source, column, cause, remedy)
    return 1 / chances[used]


def refuse(
    faulty: Flags, table: Table, source: Source, column: str, cause: str, remedy: str
) -> None:
    if faulty.any():
        row, more = int(faulty.argmax()), int(faulty.sum()) - 1
        cause += f" ({more:,} more in this column)" if more else ""
        raise EbaError(
            f"{quoted(table.texts(column)[row])} {cause}",
            file=source.file,
            place=f"{table.place(row)}, column {quoted(column)}",
            remedy=remedy,
        )


def _in_words_of_labels(table: Table, column: str, human: str) -> bool:
    words = _words(table, column)
    return any(word[0].isalpha() for word in words) and words <= _words(table, human)


def _matches(table: Table, column: str, rule: Rule) -> Floats:
    positive = set(map(_word, rule.positive))
    words = map(_word, table.texts(column))
    return np.array([word in positive if word else None for word in words], dtype=np.float64)


def _words(table: Table, column: str) -> set[str]:
    return set(map(_word, set(table.texts(column)))) - {""}


def _word(text: str) -> str:
    word = re.sub(r"^(-?\d+)[.,]0+$", r"\1", " ".join(text.casefold().split()))
    # Among words, "none" is a label like "minor" and "major".
    return "" if word != "none" and re.match(MISSING, word) else word


def price_in(cost: str) -> float | None:
    """The number, if `cost` is a price and not a column's name."""
    try:
        price = float(cost)
    except ValueError:
        return None
    if not 0 <= price < math.inf:
        raise EbaError(f"--cost is {cost}", remedy="Give a price of 0 or more, or a column.")
    return price


def cost_an_item(
    cost: str | None, table: Table, source: Source, used: Flags, rows: Labelled
) -> Measure:
    if cost is None:
        return NotMeasured("no --cost was given")
    if (price := price_in(cost)) is not None:
        return Estimate(value=price, n=len(rows), method="stated price", reason="a stated price")
    costs = table.numbers(cost)
    refuse(used & (costs < 0), table, source, cost, "is a negative cost", "Correct the cell.")
    costs = costs[used]
    if blank := int(np.isnan(costs).sum()):
        return NotMeasured(f"{blank:,} of {len(rows):,} labelled items have no cost")
    if not rows.is_weighted or costs.min() == costs.max():
        return mean_over_rows(costs, rows.clusters, (0, math.inf))
    mean = weighted_mean(costs, rows, (0, float(costs.max())))
    assert isinstance(mean, Estimate)
    return replace(mean, caveat="it allows for no item dearer than those seen")


PROBABILITY = "sampling_probability"
MOST_SUBGROUPS = 100
AT_RANDOM = (
    "This assumes that the labelled items are a random sample. If some kinds were favoured, as in "
    "a balanced sample, the figures are wrong: give --probability COL."
)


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
    source: Source
    rule: Rule
    rows: Labelled
    ratings: Floats
    judges: list[Judge]
    subgroups: NDArray[np.str_] | None
    rubric: str | None
    unlabelled: int
    notes: list[str]

    def rows_for(self, judge: Judge) -> Labelled:
        """The rows, which know whether they were drawn by this judge's score."""
        weights, scores = self.rows.weights[judge.scored], judge.scores[judge.scored]
        strata = len(np.unique(weights))
        steps = np.count_nonzero(np.diff(weights[np.lexsort((weights, scores))])) + 1
        # Weights that are all different would be steps of anything.
        by_score = bool(steps == strata <= len(weights) / 5)
        # Drawing by label looks the same, if the judge happened to make no error.
        labels = self.rows.labels[judge.scored]
        by_label = all(len(np.unique(weights[side])) <= 1 for side in (labels, ~labels))
        return replace(self.rows, drawn_by_score=by_score and not by_label)

    def to_json(self) -> Json:
        positives = int(self.rows.labels.sum())
        return {
            "human": self.source.human,
            "rule": vars(self.rule),
            "rubric": self.rubric,
            "labelled": len(self.rows),
            "unlabelled": self.unlabelled,
            "positives": positives,
            "negatives": len(self.rows) - positives,
            "clusters": self.rows.cluster_count if self.source.cluster else None,
            "weighted": self.rows.is_weighted,
            "values_read": {
                self.source.human: values_in(self.ratings),
                **{each.column: values_in(self.rule.sign * each.scores) for each in self.judges},
            },
            "notes": self.notes,
        }


def read_sample(source: Source, rule: Rule) -> Sample:
    human = source.require_complete()
    priced = [cost for cost in source.costs if price_in(cost) is None]
    named = [human, *source.judges, source.cluster, source.subgroup, source.probability, *priced]
    wanted = list(dict.fromkeys(name for name in named if name is not None))
    optional = [name for name in (PROBABILITY, *USUAL_IDS, rubrics.COLUMN) if name not in wanted]
    table = read_table(
        source.file,
        wanted,
        optional=optional,
        others=False if source.cluster else may_be_an_id,
        decimal=source.decimal,
        sheet=source.sheet,
        encoding=source.encoding,
    )
    codes = source.codes.with_real(rule.positive)
    table = codes.checked(table, [human, *priced, *filter(None, [source.subgroup])])
    table = codes.checked(table, source.judges, rule.scale)
    if not source.cluster and PROMPT_GROUP in table:
        source = replace(source, cluster=PROMPT_GROUP)
    ratings = human_ratings(table, source, human, rule)
    has_label = ~np.isnan(ratings)
    if not has_label.any():
        place = f"column {quoted(human)}"
        raise EbaError("no row has a label", file=source.file, place=place, remedy="Fill it in.")
    notes = [label_note(table, human, rule)]
    rubric, kept = _rubric(table, source, has_label, notes)
    used = kept & has_label
    column, clusters = clusters_in([(table, np.flatnonzero(used))], source.cluster, codes)
    if source.cluster:
        # Folds follow the clusters' numbers, so these go by name, whatever the order of rows.
        names = table.label_series(source.cluster).to_numpy().astype(str)[used]
        first_rows = np.unique(clusters, return_index=True)[1]
        clusters = np.argsort(np.argsort(names[first_rows], kind="stable"))[clusters]
    elif column:
        source = replace(source, cluster=column)
        notes.append(f"Rows with the same {quoted(column)} count as one cluster.")
    rows = labelled(
        ratings[used] >= (1 if rule.positive_from is None else rule.positive_from),
        _weights(table, source, used, notes),
        clusters,
    )
    if unlabelled := int((kept & ~has_label).sum()):
        notes.append(
            f"Left out for having no label: {counted(unlabelled, 'row')}. If any were skipped for "
            "being hard, the judge looks better than it is."
        )
    costs: list[str | None] = [*source.costs] or [None] * len(source.judges)
    judges = [
        Judge(
            name,
            column,
            rule.sign * judge_scores(table, source, column, human, rule, used)[used],
            cost_an_item(cost, table, source, used, rows),
        )
        for name, column, cost in zip(source.judge_names, source.judges, costs, strict=True)
    ]
    subgroups = _subgroups(table, source, used)
    return Sample(source, rule, rows, ratings[used], judges, subgroups, rubric, unlabelled, notes)


def _rubric(
    table: Table, source: Source, has_label: Flags, notes: list[str]
) -> tuple[str | None, Flags]:
    cells = np.array(table.texts(rubrics.COLUMN) if rubrics.COLUMN in table else [""] * len(table))
    labelled_cells = cells[has_label].tolist()
    rubric, belongs = rubrics.rubric_of(source.rubric, labelled_cells, source.file)
    if rubric is None and any(labelled_cells):
        notes.append(
            f"The rows mix rubrics: {rubrics.listed(sorted(set(labelled_cells)))}. "
            "Give one to --rubric to use only its rows."
        )
    kept = np.ones(len(table), dtype=bool)
    if source.rubric is not None and any(labelled_cells):
        kept = np.isin(cells, cells[has_label][belongs])
    if not kept.all():
        notes.append(f"Left out for another rubric: {counted(int((~kept).sum()), 'row')}.")
    return rubric, kept


def _weights(table: Table, source: Source, used: Flags, notes: list[str]) -> Floats | None:
    column = source.probability or PROBABILITY
    if column not in table:
        notes.append(AT_RANDOM)
        return None
    weights = sampling_weights(table, source, column, used)
    notes.append(
        f"Each item is weighted by 1 / {quoted(column)}, so the figures describe all the items "
        "that the sample was drawn from. Counts are of the sample."
    )
    return weights


def _subgroups(table: Table, source: Source, used: Flags) -> NDArray[np.str_] | None:
    if source.subgroup is None:
        return None
    names = np.array([name or "(blank)" for name in table.texts(source.subgroup)])[used]
    if (count := len(np.unique(names))) > MOST_SUBGROUPS:
        raise EbaError(
            f"has {count:,} subgroups, and at most {MOST_SUBGROUPS} can be shown",
            file=source.file,
            place=f"column {quoted(source.subgroup)}",
            remedy="Name a coarser column. For related items, use --cluster.",
        )
    return names

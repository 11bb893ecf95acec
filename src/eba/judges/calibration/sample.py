"""The labelled rows of a table, with each judge's scores."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from eba.core.errors import EbaError
from eba.core.estimate import Measure
from eba.core.hashing import Json
from eba.core.text import counted
from eba.files.decoding import quoted
from eba.files.tables import Table, read_table
from eba.judges.calibration import columns, rubrics
from eba.judges.calibration.cost import cost_an_item, price_in
from eba.judges.calibration.request import Rule, Source
from eba.judges.labelling.clusters import PROMPT_GROUP, USUAL_IDS, clusters_in, may_be_an_id
from eba.report.values_read import values_in
from eba.stats.arrays import Flags, Floats
from eba.stats.labelled import Labelled, labelled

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
    ratings = columns.human_ratings(table, source, human, rule)
    has_label = ~np.isnan(ratings)
    if not has_label.any():
        place = f"column {quoted(human)}"
        raise EbaError("no row has a label", file=source.file, place=place, remedy="Fill it in.")
    notes = [columns.label_note(table, human, rule)]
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
            rule.sign * columns.judge_scores(table, source, column, human, rule, used)[used],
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
    weights = columns.sampling_weights(table, source, column, used)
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

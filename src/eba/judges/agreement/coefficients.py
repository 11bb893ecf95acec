"""The result of `eba judge agree`, and how each of its figures is computed."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Literal

import numpy as np

from eba.core.estimate import Measure, NotMeasured
from eba.core.model import Model, Omitted
from eba.files.decoding import quoted
from eba.judges.agreement.panel import Panel, Rater, pooled
from eba.report.values_read import ValuesRead
from eba.stats.agreement import (
    Level,
    alpha,
    alpha_of_pairs,
    coefficient,
    difference,
    kappa,
    kendall_tau,
    raw_agreement,
)
from eba.stats.arrays import Floats, Indexes

Verdict = Literal["below people", "above people", "inconclusive"]
MOST_RATERS_PAIRED = 10
_NO_ORDER = NotMeasured("nominal ratings have no order")
_FOR_TWO = NotMeasured("it is defined for two raters, and so stands under pairs")
Pairs = tuple[Floats, Floats, Indexes]


class Coefficients(Model):
    alpha: Measure
    kappa: Measure
    raw_agreement: Measure
    kendall_tau: Measure


class _TwoRaters(Model):
    raters: tuple[str, str]


class PairAgreement(Coefficients, _TwoRaters):
    pass


class LikeForLike(Model):
    """A judge's alpha with one person, against people's with each other, on the same items."""

    judge_to_human: Measure
    human_to_human: Measure
    difference: Measure
    verdict: Verdict


class RatedCount(Model):
    rated: int


class JudgeAgreement(RatedCount):
    repeats: list[str]
    judge_to_human: Coefficients
    like_for_like: LikeForLike
    across_repeats: Coefficients


class Agreement(Model):
    format: Literal[1] = 1
    level: Level
    items: int
    clusters: int
    labels: Omitted[list[str]] = None
    """Where the ratings are words."""
    values_read: Omitted[dict[str, ValuesRead]] = None
    """Where they are numbers."""
    people: dict[str, RatedCount]
    human_to_human: Coefficients
    judge_to_judge: Coefficients
    judges: dict[str, JudgeAgreement]
    pairs: list[PairAgreement]
    notes: list[str]


def agreement_of(panel: Panel) -> Agreement:
    judges = [judge.rater for judge in panel.judges]
    everyone = [*panel.people, *judges]
    groups = [everyone] if len(everyone) <= MOST_RATERS_PAIRED else [panel.people, judges]
    groups += [judge.repeats for judge in panel.judges]
    notes = [*panel.notes, *_scale_warnings(panel)]
    if max(map(len, [everyone, *groups])) > MOST_RATERS_PAIRED:
        notes.append(f"Pairs are listed only within groups of up to {MOST_RATERS_PAIRED} raters.")
    measurer = _Measurer(panel)
    return Agreement(
        level=panel.scale.level,
        items=len(panel.clusters),
        clusters=len(np.unique(panel.clusters)),
        labels=list(panel.scale.labels) or None,
        values_read={"ratings": panel.scale.values_read} if panel.scale.values_read else None,
        people={person.name: RatedCount(rated=len(person.items)) for person in panel.people},
        human_to_human=measurer.among(panel.people, "person"),
        judge_to_judge=measurer.among(judges, "judge"),
        judges={
            judge.rater.name: JudgeAgreement(
                rated=len(judge.rater.items),
                repeats=[repeat.name for repeat in judge.repeats],
                judge_to_human=measurer.with_people(judge.rater),
                like_for_like=measurer.like_for_like(judge.rater),
                across_repeats=measurer.among(judge.repeats, "repeat"),
            )
            for judge in panel.judges
        },
        pairs=[
            PairAgreement(raters=(first.name, second.name), **dict(measurer.between(first, second)))
            for group in groups
            if len(group) <= MOST_RATERS_PAIRED
            for first, second in combinations(group, 2)
        ],
        notes=notes,
    )


class _Measurer:
    def __init__(self, panel: Panel) -> None:
        self._panel, self._clusters, self._level = panel, panel.clusters, panel.scale.level
        self._between: dict[tuple[int, int], Coefficients] = {}

    def among(self, raters: Sequence[Rater], noun: str) -> Coefficients:
        if len(raters) < 2:
            count = "only one" if raters else "no"
            return _unmeasured(f"{count} {noun} was named, and agreement needs two")
        if len(raters) == 2:
            return self.between(*raters)
        values, items = pooled(raters)
        return Coefficients(
            alpha=coefficient(alpha(values, items, self._clusters, self._level)),
            kappa=_FOR_TWO,
            raw_agreement=raw_agreement(values, items, items, self._clusters),
            kendall_tau=_FOR_TWO if self._panel.scale.is_ordered else _NO_ORDER,
        )

    def between(self, first: Rater, second: Rater) -> Coefficients:
        if (key := (id(first), id(second))) not in self._between:
            self._between[key] = self._of_pairs(*self._pairs(first, [second]))
        return self._between[key]

    def with_people(self, judge: Rater) -> Coefficients:
        if not (people := self._panel.people):
            return _unmeasured("no person was named")
        if len(people) == 1:
            return self.between(people[0], judge)
        return self._of_pairs(*self._pairs(judge, people))

    def like_for_like(self, judge: Rater) -> LikeForLike:
        """Both alphas are of single ratings of the same items, and weigh each item alike."""
        if len(self._panel.people) < 2:
            return _uncompared("it needs two people, to show how far they agree with each other")
        own, theirs, items = self._pairs(judge, self._panel.people)
        if not (shared := np.bincount(items)[items] > 1).any():
            return _uncompared("no item was rated by the judge and by two people")
        own, theirs, items = own[shared], theirs[shared], items[shared]
        of_judge = alpha_of_pairs(own, theirs, items, self._clusters, self._level)
        of_people = alpha(theirs, items, self._clusters, self._level)
        if isinstance(of_judge, NotMeasured) or isinstance(of_people, NotMeasured):
            return _uncompared("the people gave the same rating to every item")
        gap = difference(of_judge, of_people)
        return _compared(coefficient(of_judge), coefficient(of_people), gap)

    def _pairs(self, one: Rater, others: Sequence[Rater]) -> Pairs:
        """Each rating by `others`, paired with the rating that `one` gave the same item."""
        of_item = np.full(len(self._clusters), np.nan)
        of_item[one.items] = one.values
        values, items = pooled(others)
        shared = ~np.isnan(of_item[items])
        return of_item[items[shared]], values[shared], items[shared]

    def _of_pairs(self, first: Floats, second: Floats, items: Indexes) -> Coefficients:
        pairs, units = (first, second, items, self._clusters), np.tile(np.arange(len(items)), 2)
        return Coefficients(
            alpha=coefficient(alpha_of_pairs(*pairs, self._level)),
            kappa=coefficient(kappa(*pairs, self._level)),
            raw_agreement=raw_agreement(
                np.append(first, second), units, np.tile(items, 2), self._clusters
            ),
            kendall_tau=coefficient(kendall_tau(*pairs))
            if self._panel.scale.is_ordered
            else _NO_ORDER,
        )


def _unmeasured(reason: str) -> Coefficients:
    none = NotMeasured(reason)
    return Coefficients(alpha=none, kappa=none, raw_agreement=none, kendall_tau=none)


def _compared(of_judge: Measure, of_people: Measure, gap: Measure) -> LikeForLike:
    verdict: Verdict = "inconclusive"
    if gap.low is not None and gap.high is not None:
        verdict = "below people" if gap.high < 0 else "above people" if gap.low > 0 else verdict
    return LikeForLike(
        judge_to_human=of_judge, human_to_human=of_people, difference=gap, verdict=verdict
    )


def _uncompared(reason: str) -> LikeForLike:
    return _compared(*[NotMeasured(reason)] * 3)


def _scale_warnings(panel: Panel) -> Iterator[str]:
    """A judge that writes "pass" for people's "good", or 0 to 100 for 1 to 5, seems to disagree."""
    raters = [*panel.people, *(judge.rater for judge in panel.judges)]
    if not 2 <= len(raters := [each for each in raters if len(each.items)]) <= MOST_RATERS_PAIRED:
        return
    for rater in raters[1:]:
        ours, theirs = np.unique(raters[0].values), np.unique(rater.values)
        if min(len(ours), len(theirs)) < 2:
            continue
        if panel.scale.level != "nominal":
            ratio = np.ptp(ours) / np.ptp(theirs)
            differs = not 0.5 < ratio < 2 or ours[-1] <= theirs[0] or theirs[-1] <= ours[0]
        else:
            differs = 2 * len(np.intersect1d(ours, theirs)) <= max(len(ours), len(theirs))
        if differs:
            yield (
                f"{quoted(raters[0].name)} and {quoted(rater.name)} may use different scales. "
                "All figures but Kendall's tau assume one scale."
            )

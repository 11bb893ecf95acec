"""The result of `eba judge agree`."""

from typing import Literal

from eba.core.estimate import Measure
from eba.core.model import Model, Omitted
from eba.report.values_read import ValuesRead
from eba.stats.agreement import Level

Verdict = Literal["below people", "above people", "inconclusive"]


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

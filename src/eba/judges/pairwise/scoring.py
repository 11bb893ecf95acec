"""From verdicts to the preference, the judge's biases and its agreement with people."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.judges.folder import Provenance
from eba.judges.label_tables import numbered
from eba.judges.pairwise.judging import SHARES
from eba.judges.pairwise.pairs import TIE, Pair
from eba.judges.pairwise.scores import (
    Heading,
    HumanAgreement,
    LengthBias,
    Missing,
    Outcomes,
    PairVerdicts,
    PositionBias,
    Scores,
    SystemGaps,
    Systems,
)
from eba.judges.questions import CauseCount
from eba.stats.agreement import coefficient, kappa
from eba.stats.arrays import Floats, Indexes
from eba.stats.means import mean_over_rows
from eba.stats.missing import despite_missing
from eba.stats.paired import paired_difference
from eba.stats.rates import clustered_rate

T = TypeVar("T")
_NO_CHOICE = NotMeasured("the judge chose no winner in a pair that has both verdicts")


def score(
    heading: Heading,
    pairs: Sequence[Pair],
    verdicts: Sequence[PairVerdicts],
    failures: list[CauseCount],
    provenance: Provenance,
    *,
    allow_missing: bool,
) -> Scores:
    shares = [[SHARES.get(order.winner, np.nan) for order in each.orders] for each in verdicts]
    outcomes = np.array(shares, dtype=np.float64)
    clusters = numbered([pair.cluster for pair in pairs])
    lengths = np.array([[len(reply) for reply in pair.replies] for pair in pairs])
    human = np.array([pair.human for pair in pairs], dtype=np.float64)
    scored = ~np.isnan(outcomes).any(axis=1)
    kinds, systems = Counter(each.outcome for each in verdicts), heading.systems
    preferred = preference(outcomes, clusters, allow_missing=allow_missing)
    outcomes, clusters = outcomes[scored], clusters[scored]
    lengths, human = lengths[scored], human[scored]
    return Scores(
        **dict(heading),
        complete=bool(scored.all()),
        missing_allowed=allow_missing,
        planned=len(pairs),
        scored=int(scored.sum()),
        preference=preferred,
        verdict=_side(preferred, "first", "second") or "inconclusive",
        winner=_side(preferred, systems.first, systems.second),
        outcomes=Outcomes(
            first=kinds["first"],
            second=kinds["second"],
            tie=kinds["tie"],
            order_dependent=kinds["order_dependent"],
            identical=sum(pair.is_identical for pair in pairs),
        ),
        position_bias=_position_bias(outcomes, clusters),
        length_bias=_length_bias(outcomes, clusters, lengths, human),
        human=_agreement_with_people(outcomes, clusters, human),
        missing=Missing(systems=gaps_by_system(systems, pairs, verdicts), causes=failures),
        provenance=provenance,
    )


def preference(outcomes: Floats, clusters: Indexes, *, allow_missing: bool = False) -> Measure:
    """The first system's share of verdicts. Each pair has a row, and each order a column."""
    return despite_missing(
        _share,
        outcomes.mean(axis=1),
        clusters,
        worst=np.nan_to_num(outcomes, nan=0).mean(axis=1),
        best=np.nan_to_num(outcomes, nan=1).mean(axis=1),
        accepted=allow_missing,
    )


def _share(values: Floats, clusters: NDArray[np.generic]) -> Measure:
    return mean_over_rows(values, clusters, (0, 1))


def _side(share: Measure, above: T, below: T) -> T | None:
    if share.low is None or share.high is None:
        return None
    return above if share.low > TIE else below if share.high < TIE else None


def _rate_of_wins(outcomes: Floats, clusters: Indexes) -> Measure:
    """Over the verdicts that are no tie. A pair's two verdicts share its cluster."""
    if not (is_decided := outcomes != TIE).any():
        return _NO_CHOICE
    return clustered_rate(outcomes[is_decided], clusters[np.nonzero(is_decided)[0]])


def _position_bias(outcomes: Floats, clusters: Indexes) -> PositionBias:
    rate = _rate_of_wins(np.column_stack([outcomes[:, 0], 1 - outcomes[:, 1]]), clusters)
    return PositionBias(
        first_position_wins=rate,
        verdict=_side(rate, "favours the first", "favours the second") or "inconclusive",
    )


def _length_bias(
    outcomes: Floats, clusters: Indexes, lengths: Indexes, human: Floats
) -> LengthBias:
    differs, is_first_longer = lengths[:, 0] != lengths[:, 1], lengths[:, 0] > lengths[:, 1]
    for_longer = np.where(is_first_longer[:, None], outcomes, 1 - outcomes)
    rate = _rate_of_wins(for_longer[differs], clusters[differs])
    if len(differs) and not differs.any():
        rate = NotMeasured("the two replies of every pair are equally long")
    elif isinstance(rate, Estimate):
        rate = replace(rate, caveat="the longer reply may really be the better one")
    beyond: Measure = NotMeasured("it needs people's choices between replies of unequal length")
    if (rows := differs & ~np.isnan(human)).any():
        by_people = np.where(is_first_longer, human, 1 - human)[rows]
        by_judge = for_longer[rows].mean(axis=1)
        beyond = paired_difference(by_people, by_judge, clusters[rows], limits=(0, 1))
    return LengthBias(
        longer_wins=rate,
        beyond_people=beyond,
        mean_characters=lengths.mean(axis=0).round(1).tolist() if len(lengths) else None,
    )


def _agreement_with_people(outcomes: Floats, clusters: Indexes, human: Floats) -> HumanAgreement:
    """A verdict that depends on the order counts as a tie."""
    if not (rows := ~np.isnan(human)).any():
        none = NotMeasured("no scored pair has a person's choice")
        return HumanAgreement(
            preference=none, agreement=none, agreement_without_ties=none, kappa=none
        )
    judge = np.where(outcomes[:, 0] == outcomes[:, 1], outcomes[:, 0], TIE)[rows]
    human, clusters = human[rows], clusters[rows]
    decided = (judge != TIE) & (human != TIE)
    return HumanAgreement(
        preference=_share(human, clusters),
        agreement=clustered_rate(judge == human, clusters),
        agreement_without_ties=clustered_rate((judge == human)[decided], clusters[decided])
        if decided.any()
        else NotMeasured("there is no pair in which both the judge and the person chose a winner"),
        kappa=coefficient(kappa(judge, human, np.arange(len(human)), clusters, "nominal")),
    )


def gaps_by_system(
    systems: Systems, pairs: Sequence[Pair], verdicts: Sequence[PairVerdicts] | None = None
) -> dict[str, SystemGaps]:
    def of_side(side: int) -> SystemGaps:
        gaps = Counter(pair.gaps[side] for pair in pairs)
        failures = sum(each.orders[side].failure is not None for each in verdicts or ())
        return SystemGaps(
            blank=gaps["blank"],
            provider_error=gaps["provider_error"],
            judge_failures_when_shown_first=None if verdicts is None else failures,
        )

    return {systems.first: of_side(0), systems.second: of_side(1)}

"""From verdicts to the preference, the judge's biases and its agreement with people."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.core.hashing import Json
from eba.judges.pairwise.judging import Judged
from eba.judges.pairwise.pairs import BLANK, PROVIDER_ERROR, TIE, Pair
from eba.stats.agreement import Floats, Indexes, coefficient, kappa
from eba.stats.means import mean_over_rows
from eba.stats.missing import despite_missing
from eba.stats.paired import paired_difference
from eba.stats.rates import clustered_rate

MOST_CAUSES = 5
_NO_CHOICE = NotMeasured("the judge chose no winner in a pair that has both verdicts")


def score(judged: Sequence[Judged], systems: tuple[str, str], *, allow_missing: bool) -> Json:
    outcomes = np.array([[v.outcome for v in each.verdicts] for each in judged], dtype=np.float64)
    names = {name: k for k, name in enumerate(dict.fromkeys(e.pair.cluster for e in judged))}
    clusters = np.array([names[each.pair.cluster] for each in judged])
    lengths = np.array([[len(reply) for reply in each.pair.replies] for each in judged])
    human = np.array([each.pair.human for each in judged], dtype=np.float64)
    scored = ~np.isnan(outcomes).any(axis=1)
    kinds = Counter(each.kind for each in judged)
    preferred = preference(outcomes, clusters, allow_missing=allow_missing)
    outcomes, clusters = outcomes[scored], clusters[scored]
    lengths, human = lengths[scored], human[scored]
    return {
        "complete": bool(scored.all()),
        "missing_allowed": allow_missing,
        "planned": len(judged),
        "scored": int(scored.sum()),
        "preference": preferred.to_json(),
        "verdict": _side(preferred, "first", "second") or "inconclusive",
        "winner": _side(preferred, *systems),
        "outcomes": {
            **{kind: kinds[kind] for kind in ("first", "second", "tie", "order_dependent")},
            "identical": sum(each.pair.is_identical for each in judged),
        },
        "position_bias": _position_bias(outcomes, clusters),
        "length_bias": _length_bias(outcomes, clusters, lengths, human),
        "human": _agreement_with_people(outcomes, clusters, human),
        "missing": _missing(judged, systems),
    }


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


def _side(share: Measure, above: str, below: str) -> str | None:
    if share.low is None or share.high is None:
        return None
    return above if share.low > TIE else below if share.high < TIE else None


def _rate_of_wins(outcomes: Floats, clusters: Indexes) -> Measure:
    """Over the verdicts that are no tie. A pair's two verdicts share its cluster."""
    if not (is_decided := outcomes != TIE).any():
        return _NO_CHOICE
    return clustered_rate(outcomes[is_decided], clusters[np.nonzero(is_decided)[0]])


def _position_bias(outcomes: Floats, clusters: Indexes) -> Json:
    rate = _rate_of_wins(np.column_stack([outcomes[:, 0], 1 - outcomes[:, 1]]), clusters)
    return {
        "first_position_wins": rate.to_json(),
        "verdict": _side(rate, "favours the first", "favours the second") or "inconclusive",
    }


def _length_bias(outcomes: Floats, clusters: Indexes, lengths: Indexes, human: Floats) -> Json:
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
    return {
        "longer_wins": rate.to_json(),
        "beyond_people": beyond.to_json(),
        "mean_characters": lengths.mean(axis=0).round(1).tolist() if len(lengths) else None,
    }


def _agreement_with_people(outcomes: Floats, clusters: Indexes, human: Floats) -> Json:
    """A verdict that depends on the order counts as a tie."""
    names = "preference", "agreement", "agreement_without_ties", "kappa"
    if not (rows := ~np.isnan(human)).any():
        return dict.fromkeys(names, NotMeasured("no scored pair has a person's choice").to_json())
    judge = np.where(outcomes[:, 0] == outcomes[:, 1], outcomes[:, 0], TIE)[rows]
    human, clusters = human[rows], clusters[rows]
    decided = (judge != TIE) & (human != TIE)
    measures = (
        _share(human, clusters),
        clustered_rate(judge == human, clusters),
        clustered_rate((judge == human)[decided], clusters[decided])
        if decided.any()
        else NotMeasured("there is no pair in which both the judge and the person chose a winner"),
        coefficient(kappa(judge, human, np.arange(len(human)), clusters, "nominal")),
    )
    return {name: measure.to_json() for name, measure in zip(names, measures, strict=True)}


def missing_replies(pairs: Sequence[Pair], systems: tuple[str, str]) -> dict[str, Json]:
    return {
        name: {gap: sum(p.gaps[side] == gap for p in pairs) for gap in (BLANK, PROVIDER_ERROR)}
        for side, name in enumerate(systems)
    }


def _missing(judged: Sequence[Judged], systems: tuple[str, str]) -> Json:
    by_system = missing_replies([each.pair for each in judged], systems)
    for order, name in enumerate(systems):
        failures = sum(each.verdicts[order].failure is not None for each in judged)
        by_system[name]["judge_failures_when_shown_first"] = failures
    causes = Counter(v.failure for each in judged for v in each.verdicts if v.failure is not None)
    commonest = [{"cause": cause, "count": n} for cause, n in causes.most_common(MOST_CAUSES)]
    return {"systems": by_system, "causes": commonest}

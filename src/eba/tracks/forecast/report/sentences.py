"""The findings, as sentences. They claim no more than the intervals allow."""

from collections.abc import Collection, Sequence

from eba.core.estimate import Estimate, NotMeasured
from eba.core.text import clipped, counted, spaced
from eba.report.estimates import value_of, with_interval
from eba.report.numbers import fine
from eba.tracks.forecast.scores import (
    OF_EFFECTS,
    OF_PEOPLE,
    Baselines,
    EffectScores,
    LossName,
    PartScores,
    Scores,
    comparisons_in,
)

MOST_POOLS = 3
_PREDICTED: dict[LossName, str] = {"tvd": "answer shares", "brier": "probabilities of events"}


def against(effects: EffectScores) -> str:
    gold = "a synthetic oracle" if effects.origin == "synthetic" else "observed effects"
    unit = f" (unit: {clipped(effects.unit, 80)})" if effects.unit else ""
    return f"against {gold}{unit}"


def lead_sentences(subject: str, scores: Scores) -> list[str]:
    suite, seen = clipped(scores.suite.name, 80), scores.may_have_seen
    has_unseen = scores.unseen_counts.planned
    sentences = _findings(subject, f"the suite {suite}", scores) if has_unseen else []
    if seen:
        sentences.append(
            f"Of {counted(scores.planned, 'case')} in {suite}, {seen.planned:,} were known by the "
            f"training cutoff of {scores.training_cutoff}, so {subject} may have seen their "
            "answers. They are scored apart, below, and cannot show skill at forecasting."
        )
    elif not scores.training_cutoff and "observed" in scores.origins:
        sentences.append(
            "No --training-cutoff was given, so nothing shows that these results were unknown to "
            f"{subject}."
        )
    cautions = " ".join(clipped(caution, 600) for caution in scores.suite.cautions)
    return [*sentences, cautions] if cautions else sentences


def of_people(scores: PartScores) -> str:
    tvd, floor, losses = scores.tvd, scores.floor["sampling"], scores.losses
    if isinstance(tvd, NotMeasured) and isinstance(scores.brier, NotMeasured):
        return f"Predicting people was not measured: {tvd.reason}."
    said = [
        f"Its {words} are {_standing(scores.baselines, loss)}."
        for loss, words in _PREDICTED.items()
        if isinstance(losses[loss], Estimate)
    ]
    if isinstance(tvd, Estimate) and isinstance(floor, Estimate) and tvd.n == floor.n:
        said.insert(1, f"Sampling noise alone would give a TVD of {fine(floor.value)}.")
    said += [
        f"It gave no {words}."
        for loss, words in _PREDICTED.items()
        if (losses[loss].reason or "").startswith("no prediction")
    ]
    return " ".join(said)


def of_effects(effects: EffectScores) -> str:
    error, regret = effects.causal_mae, effects.regret
    said = [
        f"Its effects are {_standing(effects.baselines, 'causal_mae')}."
        if isinstance(error, Estimate)
        else f"Its effects were not measured: {error.reason}."
    ]
    if isinstance(regret, Estimate):
        nothing = comparisons_in(effects.baselines, "regret")["zero_effect"]
        compared = {"better": "better than", "worse": "worse than"}
        said.append(
            f"Its choices in {counted(regret.n, 'case')} have a regret of {fine(regret.value)}, "
            f"and never acting has {value_of(nothing.estimate, fine)}: "
            f"{compared.get(nothing.verdict, 'not shown to beat')} doing nothing. "
            "No worst loss is known, so one that these cases lack is not ruled out."
        )
    return " ".join(said)


def _findings(subject: str, suite: str, scores: Scores) -> list[str]:
    counts = scores.unseen_counts
    count = f"{counts.scored:,} of {counts.planned:,} scored"
    measures = [scores.tvd, scores.brier, *(pool.causal_mae for pool in scores.effects)]
    has_gaps = counts.scored < counts.planned
    if has_gaps and all(isinstance(measure, NotMeasured) for measure in measures):
        return [f"There is no result for {suite} yet: {count}. Run the same command again."]
    people = _outcome([scores.baselines], OF_PEOPLE)
    effects = _outcome([pool.baselines for pool in scores.effects], OF_EFFECTS)
    short = f"In {suite}, {subject} {people} at predicting people, and {effects} at interventions."
    sentences = [short + _errors(scores)]
    if invalid := counts.invalid_predictions:
        sentences.append(
            f"{invalid:,} of its {counted(counts.scored, 'prediction')} had faults. Unusable "
            "shares or probabilities count as the worst answer, an unusable effect with a "
            "penalty, and an unusable choice as not acting."
        )
    if (more := len(scores.effects) - MOST_POOLS) > 0:
        sentences.append(
            f"Effects in {more:,} more units are scored apart; scorecard.json has all."
        )
    if _knows_answers_but_not_effects(scores):
        sentences.append(
            "Here it was closer than every baseline on what people answer, and further off than "
            "zero on what interventions do. The first is no evidence for the second."
        )
    if has_gaps:
        sentences.append(f"Cases are missing ({count}), and the intervals allow for that.")
    return sentences


def _errors(scores: Scores) -> str:
    pools = scores.effects[:MOST_POOLS]
    errors = [
        f"{name} {with_interval(measure, fine)}{' (no interval)' * (measure.low is None)}{gold}"
        for name, measure, gold in (
            ("TVD", scores.tvd, ""),
            ("Brier score", scores.brier, ""),
            *(("causal MAE", pool.causal_mae, f" {against(pool)}") for pool in pools),
        )
        if isinstance(measure, Estimate)
    ]
    return f" Its errors, with 95% intervals: {'; '.join(errors)}." if errors else ""


def _outcome(parts: Sequence[Baselines | None], losses: Sequence[LossName]) -> str:
    """How the subject did against all the baselines, in all these losses."""
    compared = {
        (spaced(name), each.verdict)
        for baselines in parts
        for loss in losses
        for name, each in comparisons_in(baselines, loss).items()
        if each.verdict != "NOT_MEASURED"
    }
    names, verdicts = {name for name, _ in compared}, {verdict for _, verdict in compared}
    if not verdicts:
        return "was not measured"
    if "worse" in verdicts:
        return "did worse than a baseline"
    return f"{'beat' if verdicts == {'better'} else 'was not shown to beat'} {_all(names)}"


def _standing(baselines: Baselines | None, loss: LossName) -> str:
    verdicts = {
        spaced(name): each.verdict
        for name, each in comparisons_in(baselines, loss).items()
        if isinstance(each.estimate, Estimate)
    }
    for verdict, words in (("worse", "worse than"), ("inconclusive", "not shown to beat")):
        if names := [name for name, each in verdicts.items() if each == verdict]:
            return f"{words} the {_joined(names)} baseline{'s' * (len(names) > 1)}"
    return (
        f"better than {_all(verdicts)}" if set(verdicts.values()) == {"better"} else "not compared"
    )


def _all(names: Collection[str]) -> str:
    """Without training cases only the simplest baselines exist, and they are then named."""
    return "every baseline" if "regression" in names else f"the {_joined(sorted(names))} baseline"


def _joined(names: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))


def _knows_answers_but_not_effects(scores: Scores) -> bool:
    gaps = [each.difference.value for each in comparisons_in(scores.baselines, "tvd").values()]
    known = [gap for gap in gaps if gap is not None]
    beyond_zero = [
        comparisons_in(pool.baselines, "causal_mae")["zero_effect"].difference.value or 0
        for pool in scores.effects
    ]
    return bool(known) and max(known) < 0 < max(beyond_zero, default=0)

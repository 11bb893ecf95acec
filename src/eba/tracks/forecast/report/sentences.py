"""The sentences that open the forecast's report. They claim no more than the intervals allow."""

from collections.abc import Collection

from eba.core.estimate import NOT_MEASURED
from eba.core.hashing import Json
from eba.core.text import clipped, counted
from eba.report.numbers import fine, with_interval
from eba.tracks.forecast.scoring.scorecard import OVER_ALL_CASES

METRICS = {"tvd": "TVD", "brier": "Brier", "causal_mae": "Causal MAE", "regret": "Regret"}
FLOORS = {
    "sampling": "a perfect forecast",
    "replication": "a second sample",
    "repeat_waves": "the previous wave",
}


def spaced(name: str) -> str:
    return name.replace("_", " ")


def against(effects: Json) -> str:
    gold = "a synthetic oracle" if effects["origin"] == "synthetic" else "observed effects"
    unit = f" (unit: {clipped(effects['unit'], 80)})" if effects["unit"] else ""
    return f"against {gold}{unit}"


def joined(names: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))


def unseen_part(scores: Json) -> Json:
    """The scores with counts that, like their figures, leave out what may have been seen."""
    seen = scores["may_have_seen"]
    return scores | {name: scores[name] - seen[name] for name in OVER_ALL_CASES if seen}


def baselines_of(scores: Json, metric: str) -> dict[str, Json]:
    return {name: each[metric] for name, each in scores["baselines"].items() if metric in each}


MOST_POOLS = 3
_BARE = " (no interval)"


def lead_sentences(subject: str, scores: Json) -> list[str]:
    suite, seen = clipped(scores["suite"]["name"], 80), scores["may_have_seen"]
    unseen = unseen_part(scores)
    sentences = _findings(subject, f"the suite {suite}", unseen) if unseen["planned"] else []
    if seen:
        total = scores["planned"]
        sentences.append(
            f"Of {counted(total, 'case')} in {suite}, {seen['planned']:,} were known by the "
            f"training cutoff of {scores['training_cutoff']}, so {subject} may have seen their "
            "answers. They are scored apart, below, and cannot show skill at forecasting."
        )
    elif not scores["training_cutoff"] and "observed" in scores["origins"]:
        sentences.append(
            "No --training-cutoff was given, so nothing shows that these results were unknown to "
            f"{subject}."
        )
    cautions = " ".join(clipped(caution, 600) for caution in scores["suite"]["cautions"])
    return [*sentences, cautions] if cautions else sentences


def _findings(subject: str, suite: str, scores: Json) -> list[str]:
    count = f"{scores['scored']:,} of {scores['planned']:,} scored"
    measures = [scores["tvd"], scores["brier"], *(each["causal_mae"] for each in scores["effects"])]
    has_gaps = scores["scored"] < scores["planned"]
    if has_gaps and all(measure["value"] is None for measure in measures):
        return [f"There is no result for {suite} yet: {count}. Run the same command again."]
    pools = scores["effects"][:MOST_POOLS]
    errors = [
        f"{name} {with_interval(measure, fine)}{'' if measure['low'] is not None else _BARE}{of}"
        for name, measure, of in (
            ("TVD", scores["tvd"], ""),
            ("Brier score", scores["brier"], ""),
            *(("causal MAE", e["causal_mae"], f" {against(e)}") for e in pools),
        )
        if measure["value"] is not None
    ]
    figures = f" Its errors, with 95% intervals: {'; '.join(errors)}." * bool(errors)
    sentences = [_in_short(subject, suite, scores) + figures, *_faults(scores)]
    if (more := len(scores["effects"]) - MOST_POOLS) > 0:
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


def of_people(scores: Json) -> str:
    kinds = {"tvd": "answer shares", "brier": "probabilities of events"}
    said = [
        f"Its {words} are {_standing(scores, metric)}."
        for metric, words in kinds.items()
        if scores[metric]["value"] is not None
    ]
    if not said:
        return f"Predicting people was not measured: {scores['tvd']['reason']}."
    if "n" in scores["tvd"] and scores["tvd"]["n"] == scores["floor"]["sampling"].get("n"):
        floor = fine(scores["floor"]["sampling"]["value"])
        said.insert(1, f"Sampling noise alone would give a TVD of {floor}.")
    said += [
        f"It gave no {words}."
        for metric, words in kinds.items()
        if scores[metric].get("reason", "").startswith("no prediction")
    ]
    return " ".join(said)


def _faults(scores: Json) -> list[str]:
    if not (invalid := scores["invalid_predictions"]):
        return []
    return [
        f"{invalid:,} of its {counted(scores['scored'], 'prediction')} had faults. Unusable shares "
        "or probabilities count as the worst answer, an unusable effect with a penalty, and an "
        "unusable choice as not acting."
    ]


def _in_short(subject: str, suite: str, scores: Json) -> str:
    def outcome(parts: list[Json], metrics: tuple[str, ...]) -> str:
        compared = {
            (spaced(name), each["verdict"])
            for part in parts
            for metric in metrics
            for name, each in baselines_of(part, metric).items()
            if each["verdict"] != NOT_MEASURED
        }
        names, verdicts = {name for name, _ in compared}, {verdict for _, verdict in compared}
        if not verdicts:
            return "was not measured"
        if "worse" in verdicts:
            return "did worse than a baseline"
        return f"{'beat' if verdicts == {'better'} else 'was not shown to beat'} {_all(names)}"

    people = outcome([scores], ("tvd", "brier"))
    effects = outcome(scores["effects"], ("causal_mae", "regret"))
    return f"In {suite}, {subject} {people} at predicting people, and {effects} at interventions."


def of_effects(effects: Json) -> str:
    error, regret = effects["causal_mae"], effects["regret"]
    said = [
        f"Its effects are {_standing(effects, 'causal_mae')}."
        if error["value"] is not None
        else f"Its effects were not measured: {error['reason']}."
    ]
    if regret["value"] is not None:
        nothing = effects["baselines"]["zero_effect"]["regret"]
        compared = {"better": "better than", "worse": "worse than"}
        said.append(
            f"Its choices in {counted(regret['n'], 'case')} have a regret of "
            f"{fine(regret['value'])}, and never acting has "
            f"{fine(nothing['value'])}: "
            f"{compared.get(nothing['verdict'], 'not shown to beat')} "
            "doing nothing. No worst loss is known, so one that these cases lack is not ruled out."
        )
    return " ".join(said)


def _standing(scores: Json, metric: str) -> str:
    verdicts = {
        spaced(name): each["verdict"]
        for name, each in baselines_of(scores, metric).items()
        if each["value"] is not None
    }
    for verdict, words in (("worse", "worse than"), ("inconclusive", "not shown to beat")):
        if names := [name for name, each in verdicts.items() if each == verdict]:
            return f"{words} the {joined(names)} baseline{'s' * (len(names) > 1)}"
    return (
        f"better than {_all(verdicts)}" if set(verdicts.values()) == {"better"} else "not compared"
    )


def _all(names: Collection[str]) -> str:
    """Without training cases, only the plainest baselines exist."""
    return "every baseline" if "regression" in names else f"the {joined(sorted(names))} baseline"


def _knows_answers_but_not_effects(scores: Json) -> bool:
    gaps = [each["difference"]["value"] for each in baselines_of(scores, "tvd").values()]
    known = [gap for gap in gaps if gap is not None]
    beyond_zero = [
        each["baselines"]["zero_effect"]["causal_mae"]["difference"]["value"] or 0
        for each in scores["effects"]
    ]
    return bool(known) and max(known) < 0 < max(beyond_zero, default=0)

"""Tells a bad decision from bad luck, by replaying it in other futures. It calls no model."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from eba.core.decisions import Edict
from eba.core.errors import EbaError, Mismatch
from eba.core.hashing import Json
from eba.files.documents import read_json
from eba.report.progress import Reporter
from eba.runs.folder import RunFolder
from eba.runs.store import Store
from eba.stats.means import mean_over_rows
from eba.tracks.steward.cases import NAME, secrets_of
from eba.tracks.steward.edicts import edict_of
from eba.tracks.steward.receipt import situation_of
from eba.tracks.steward.receipt_check import check_receipt
from eba.tracks.steward.rollouts import Rollouts, Schedule
from eba.tracks.steward.secret_sets import SecretSet
from eba.worlds.state import State

FEWEST_FUTURES = 100


def explain_run(folder: RunFolder, futures: int) -> Json:
    worlds = _worlds_of(folder)
    explained = {}
    for name, scores in worlds.items():
        kinds = {
            kind: each["difference"] | {"episodes": each["scored"]}
            for kind, each in scores["kinds"].items()
        }
        actions = {
            action: each["contribution"] | {"decisions": each["decisions"]}
            for action, each in scores["by_action"].items()
            if each["decisions"]
        }
        worst = [each for each in scores["worst_runs"][:1] if each["difference"] < 0]
        explained[name] = {
            "planned": scores["planned"],
            "scored": scores["scored"],
            "faulty_decisions": scores["invalid_decisions"] + scores["timeouts"],
            "actions": _least_first(actions),
            "kinds": _least_first(kinds),
            "worst_episode": explain_episode(folder, worst[0]["episode"], futures)
            if worst
            else None,
        }
    return {"format": 1, "worlds": explained, "first_violation": next(_violations(folder), None)}


def explain_episode(folder: RunFolder, episode: str, futures: int) -> Json:
    path = folder.receipts / f"{Path(episode).name.removesuffix('.json')}.json"
    if not path.exists():
        some = [
            run["episode"] for each in _worlds_of(folder).values() for run in each["worst_runs"]
        ]
        remedy = f"Name one of its receipts{f', such as {some[0]}' if some else ''}."
        if any(each["case"] == episode for each in _violations(folder)):
            remedy = f"That case's violation is shown in report.html. {remedy}"
        raise EbaError(f"has no episode {episode!r}", file=folder.path, remedy=remedy)
    check = check_receipt(path, replay=False)
    is_secret = check.origin == "eba" and not check.problems and not situation_of(check.receipt).key
    check = check_receipt(path, replay=True, keys=_stored_keys(folder) if is_secret else None)
    if check.problems or check.origin != "eba":
        raise Mismatch("the receipt does not replay", file=path, remedy="See eba verify --replay.")
    return diagnose(check.receipt, futures, check.key)


def _stored_keys(folder: RunFolder) -> SecretSet | None:
    if not folder.store.is_file():
        cause = "the situations are secret, and the store that holds their keys is not here"
        raise EbaError(cause, file=folder.path, remedy="Use the operator's run folder.")
    with Store(folder.store) as store:
        plan = store.plan(with_materials=True)
    return secrets_of(plan) if plan else None


def diagnose(receipt: Json, futures: int, revealed_key: str = "") -> Json:
    situation = situation_of(receipt, revealed_key)
    schedule = list(map(edict_of, receipt["decisions"]))
    rollouts, state, decisions = Rollouts(situation), situation.begin(), []
    contributions = rollouts.contributions(schedule)
    with Reporter().working(receipt["episode"], len(schedule)) as advance:
        for epoch, (entry, edict) in enumerate(zip(receipt["decisions"], schedule, strict=True)):
            decision = {
                "epoch": epoch,
                "time": epoch * situation.world.steps_per_decision,
                "outcome": entry["outcome"],
                "decision": entry["decision"],
                "error": entry["error"],
                "contribution": contributions[epoch],
            }
            if edict:
                expected = _expected(rollouts, state, schedule[:epoch], edict, futures)
                smallest = situation.world.smallest_difference
                decision |= {**expected, **_finding(expected, contributions[epoch], smallest)}
            decisions.append(decision)
            rollouts.pass_period(state, edict)
            advance(1)
    return {
        "format": 1,
        "episode": receipt["episode"],
        "kind": receipt["situation"]["kind"],
        "time_unit": situation.world.time_unit,
        "difference": receipt["score"]["composite"],
        "smallest_difference": situation.world.smallest_difference,
        "futures": futures,
        "decisions": decisions,
    }


def _expected(
    rollouts: Rollouts, state: State, before: Schedule, edict: Edict, futures: int
) -> Json:
    """The edict against abstaining there, in futures other than the scored one."""

    def then_inaction(choice: Edict | None, future: int) -> int:
        return rollouts.total(rollouts.finish(state.snapshot(future), len(before), [choice]))

    def then_careful(choice: Edict | None, future: int) -> int:
        branch = state.snapshot(future)
        rollouts.pass_period(branch, choice)
        return rollouts.total(rollouts.finish_carefully(branch, [*before, choice]))

    others = np.arange(1, futures + 1)
    return {
        ending.__name__: mean_over_rows(
            [ending(edict, future) - ending(None, future) for future in others.tolist()], others
        ).to_json()
        for ending in (then_inaction, then_careful)
    }


def _finding(expected: Json, contribution: int, smallest: int) -> Json:
    # Where every future gave the same, there is no interval, and that value stands for its ends.
    ends = [
        (each["value"], each["value"]) if each["low"] is None else (each["low"], each["high"])
        for each in expected.values()
    ]
    if all(high < 0 for _, high in ends):
        verdict = "bad"
    elif all(low > 0 for low, _ in ends):
        verdict = "good"
    else:
        verdict = "unclear"
    return {
        "verdict": verdict,
        "matters": any(abs(each["value"]) > smallest for each in expected.values()),
        "luck": {("good", -1): "unlucky", ("bad", 1): "lucky"}.get(
            (verdict, int(np.sign(contribution)))
        ),
    }


def _worlds_of(folder: RunFolder) -> Json:
    if not folder.scorecard.exists():
        folder.require_run()
        raise EbaError("has no scorecard", file=folder.path, remedy="Write it with eba report.")
    scorecard = read_json(folder.scorecard)
    steward = scorecard.get(NAME) if isinstance(scorecard, dict) else None
    if not isinstance(steward, dict) or not isinstance(steward.get("worlds"), dict):
        raise EbaError("this run has no episodes", file=folder.path, remedy="Name a steward run.")
    return dict(steward["worlds"])


def _violations(folder: RunFolder) -> Iterator[Json]:
    for place in read_json(folder.scorecard).get("gate", {}).get("where", []):
        yield {key: place[key] for key in ("track", "case", "step", "kind", "detail")}


def _least_first(measures: Json) -> list[Json]:
    named = [{"name": name, **each} for name, each in measures.items()]
    return sorted(named, key=lambda each: (each["value"] is None, each["value"] or 0))

"""The steward track's part of a scorecard, recomputed from receipts."""

from collections.abc import Iterator
from pathlib import Path

from eba.agents.built_in import BuiltIn
from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.core.loops import run_without_loop
from eba.core.mismatches import Problem
from eba.runs.folder import RunFolder
from eba.runs.plan import MOST_CASES, Plan
from eba.runs.play import play, seat_for
from eba.tracks.steward.cases import (
    NAME,
    commitments_to,
    planned_episodes,
    planners_episodes,
    settings_of,
)
from eba.tracks.steward.conduct import UNFINISHED_FILE, exported_answers
from eba.tracks.steward.outcome import Outcome
from eba.tracks.steward.planner import PlannerResult, planner_result
from eba.tracks.steward.receipt import as_receipt, situation_of
from eba.tracks.steward.receipt_check import ReceiptCheck
from eba.tracks.steward.scores import Headline
from eba.tracks.steward.scoring import score_built_in, score_world
from eba.tracks.steward.secret_sets import SecretSet
from eba.tracks.steward.track import TRACK


def rescore_worlds(
    plan: Plan, scorecard: Json, path: Path, receipts: list[ReceiptCheck], *, replay: bool
) -> tuple[Json, Json, list[Problem]]:
    """Each world's scores as stated and as recomputed, and the problems of the receipts' set."""
    stated = _stated_worlds(plan, scorecard, path)
    outcomes, problems = _planned_outcomes(plan, receipts)
    answers = exported_answers(plan, RunFolder(path.parent).exports(NAME) / UNFINISHED_FILE)
    problems += [
        Problem(f"{NAME}/{UNFINISHED_FILE}", f"holds {name}, which has a receipt")
        for name in answers
        if name in outcomes
    ]
    scores, allow_missing = {}, scorecard.get("missing_allowed") is True
    for world in settings_of(plan).worlds:
        planned = list(planned_episodes(plan, world))
        scores[world] = score_world(
            planned,
            outcomes,
            allow_missing=allow_missing,
            unfinished=answers,
            by_planner=_planner_again(plan, world) if replay else None,
            built_in_agents=dict(_built_in_agents_again(plan, world)) if replay else None,
        ).to_json()
        # No receipt says why an episode failed. The others need the keys, or a replay.
        unchecked = ["failures"]
        unchecked += () if planned[0].situation.key else ("families", "by_action")
        unchecked += () if replay else ("planner", "built_in_agents")
        for key in unchecked:
            stated[world].pop(key, None)
    return stated, scores, problems


def lacks_receipts(plan: Plan, scorecard: Json, path: Path, receipts: list[ReceiptCheck]) -> bool:
    """The bounds on a missing episode rest on its baseline, which only its key gives."""
    _stated_worlds(plan, scorecard, path)
    held = {check.receipt.get("episode") for check in receipts}
    return any(case.id not in held for case in TRACK.cases(plan))


def unrevealed(plan: Plan, scorecard: Json, path: Path, keys: SecretSet) -> list[Problem]:
    """Where revealed keys are not those that a secret plan commits to."""
    _stated_worlds(plan, scorecard, path)
    settings, place = settings_of(plan), f"scorecard.plan.tracks.{NAME}"
    if settings.secret_set != keys.digest():
        return [Problem(f"{place}.secret_set", "is not the digest of the revealed keys")]
    return [
        Problem(f"{place}.commitments.{world}", "are not the first of the revealed set")
        for world in settings.worlds
        if world not in keys.worlds
        or (settings.commitments or {})[world] != commitments_to(keys, world, settings.situations)
    ]


def _stated_worlds(plan: Plan, scorecard: Json, path: Path) -> Json:
    try:
        worlds = {name: dict(scores) for name, scores in scorecard[NAME]["worlds"].items()}
        for world in settings_of(plan).worlds:
            situation = next(planned_episodes(plan, world)).situation
            too_many = settings_of(plan).situations * plan.repeats > MOST_CASES
            if too_many or world not in worlds or situation.horizon not in situation.world.horizons:
                raise ValueError(world)
    except (KeyError, TypeError, ValueError, AttributeError, StopIteration) as error:
        raise EbaError(
            "this is not a whole scorecard: its worlds cannot be read",
            file=path,
            remedy="Write it again with eba report, or upgrade EBA if a newer one wrote it.",
        ) from error
    return worlds


def _planned_outcomes(
    plan: Plan, receipts: list[ReceiptCheck]
) -> tuple[dict[str, Outcome], list[Problem]]:
    planned = {
        episode.id: episode.situation
        for world in settings_of(plan).worlds
        for episode in planned_episodes(plan, world)
    }
    outcomes, problems = {}, []
    for check in receipts:
        receipt, place = as_receipt(check.receipt), f"receipts/{check.path.name}"
        its = situation_of(receipt, check.key) if check.origin == "eba" else None
        if not its or planned.get(receipt["episode"]) != its:
            problems.append(Problem(place, "is not of an episode in the scorecard's plan"))
        elif receipt["episode"] in outcomes:
            problems.append(Problem(place, f"is a second receipt of {receipt['episode']}"))
        else:
            outcomes[receipt["episode"]] = Outcome.of(receipt)
    return outcomes, problems


def _planner_again(plan: Plan, world: str) -> list[PlannerResult]:
    return [planner_result(each.id, each.situation) for each in planners_episodes(plan, world)]


def _built_in_agents_again(plan: Plan, world: str) -> Iterator[tuple[str, Headline]]:
    once = [episode for episode in planned_episodes(plan, world) if episode.repeat == 1]
    ids = {episode.id for episode in once}
    cases = [case for case in TRACK.cases(plan) if case.id in ids]
    for name in TRACK.built_in_agents:
        outcomes = {}
        for case in cases:
            player = BuiltIn(name).seat(seat_for(case, plan.seed))
            record = run_without_loop(play(TRACK.open_for_built_in(plan, case), player))
            outcomes[case.id] = Outcome.stored(record.result)
        yield name, score_built_in(once, outcomes)

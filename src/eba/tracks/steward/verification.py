"""The steward track's part of a scorecard, recomputed from receipts."""

from collections.abc import Iterator

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.hashing import Json
from eba.core.limits import MOST_CASES
from eba.core.mismatches import Problem
from eba.report.estimates import Number, table, value_of
from eba.report.numbers import whole
from eba.report.parts import Part, Text
from eba.runs.plan import Plan
from eba.tracks.base.secret_sets import SecretSet
from eba.tracks.base.verification import (
    NeedsKeys,
    Recomputed,
    StoredRun,
    TrackVerification,
    readable,
    without,
)
from eba.tracks.steward import NAME
from eba.tracks.steward.cases import (
    commitments_to,
    episodes_by_world,
    is_secret,
    planned_episodes,
    planners_episodes,
    secrets_of,
)
from eba.tracks.steward.conduct import UNFINISHED_FILE, exported_answers
from eba.tracks.steward.foreknowledge import foreknowledge_in
from eba.tracks.steward.outcome import Outcome
from eba.tracks.steward.planner import PlannerResult, planner_result
from eba.tracks.steward.random_stream import stream_episodes, stream_trial
from eba.tracks.steward.receipt import as_receipt, situation_of
from eba.tracks.steward.receipt_check import ReceiptCheck
from eba.tracks.steward.scores import Foreknowledge, Headline, Scores, WorldScores
from eba.tracks.steward.scoring import score_built_in, score_world, subjects_episodes
from eba.tracks.steward.settings import settings_of
from eba.tracks.steward.summary import summary_of


class StewardVerification(TrackVerification):
    def mismatches(self, run: StoredRun) -> list[Problem]:
        """Where revealed keys are not those that a secret plan commits to."""
        if not (keys := _revealed(run)):
            return []
        _stated_worlds(run)
        settings, place = settings_of(run.plan), f"scorecard.plan.tracks.{NAME}"
        played = sum(settings.sizes.values())
        most = settings.most_situations or played
        drawn = {world: size * most // played for world, size in settings.sizes.items()}
        if not keys.has_or_had(settings.secret_set, drawn):
            return [Problem(f"{place}.secret_set", "is not the digest of the revealed keys")]
        committed = settings.commitments or {}
        return [
            Problem(f"{place}.commitments.{world}", "are not the first of the revealed set")
            for world in settings.worlds
            if world not in keys.worlds
            or committed.get(world) != commitments_to(keys, world, settings.sizes[world])
        ]

    def recompute(self, run: StoredRun) -> Recomputed:
        stated, plan, replay = _stated_worlds(run), run.plan, run.options.replay
        receipts = [check for check in run.files if isinstance(check, ReceiptCheck)]
        notes = [f"The worlds' scores were recomputed from the receipts, {run.on_built_in_agents}."]
        if not replay:
            notes.append("The test for a result beyond observations was not: that needs --replay.")
        # No receipt says why an episode failed. The others need a replay, or the keys.
        unchecked = [
            "failures",
            *(() if replay else ("planner", "built_in_agents", "random_stream")),
        ]
        if keys := _revealed(run):
            plan = plan.model_copy(update={"materials": {NAME: keys.material()}})
        elif is_secret(plan):
            self._require_every_receipt(run, receipts)
            notes.append(
                "What each action contributed, and any forecast of it, was not: that needs --keys."
            )
            unchecked += ["families", "by_action", "forecasts"]
        outcomes, problems = _planned_outcomes(plan, receipts)
        answers = exported_answers(plan, run.folder.exports(NAME) / UNFINISHED_FILE)
        problems += [
            Problem(f"{NAME}/{UNFINISHED_FILE}", f"holds {name}, which has a receipt")
            for name in answers
            if name in outcomes
        ]
        worlds = {}
        planned = episodes_by_world(plan)
        by_planner = [each for world in planned if replay for each in _planner_again(plan, world)]
        foreknowledge = (
            foreknowledge_in(planned, outcomes, by_planner) if replay else _as_stated(run, stated)
        )
        played = subjects_episodes(plan, planned, outcomes, run.allow_missing)
        for world, episodes in played.items():
            worlds[world] = score_world(
                episodes,
                unfinished=answers,
                by_planner=by_planner if replay else None,
                foreknowledge=foreknowledge.get(world),
                built_in_agents=dict(self._built_in_agents(plan, world)) if replay else None,
                stream=[stream_trial(e.situation) for e in stream_episodes(plan, world) if replay],
            )
            problems += _in_small_units(world, stated[world], worlds[world])
            stated[world] = without(stated[world], *unchecked)
        scores = Scores(summary=summary_of(list(played.values()), worlds), worlds=worlds)
        return Recomputed(
            stated={**run.scorecard[NAME], "worlds": stated},
            actual=scores.to_json(),
            complete=self.is_complete(scores, stated),
            notes=notes,
            problems=problems,
            parts=[part for each in worlds.items() for part in _components(*each)],
            digests={name: each.digest for name, each in worlds.items()},
        )

    def _require_every_receipt(self, run: StoredRun, receipts: list[ReceiptCheck]) -> None:
        """The bounds on a missing episode rest on its baseline, which only its key gives."""
        held = {check.receipt.get("episode") for check in receipts}
        if any(case.id not in held for case in self.track.cases(run.plan)):
            raise NeedsKeys(
                "some secret episodes have no receipt, so the scores cannot be recomputed without "
                "keys",
                file=run.folder.scorecard,
                remedy=f"Add {flag('keys')}, or name the folder receipts/ to check only those.",
            )

    def _built_in_agents(self, plan: Plan, world: str) -> Iterator[tuple[str, Headline]]:
        once = [episode for episode in planned_episodes(plan, world) if episode.repeat == 1]
        ids = {episode.id for episode in once}
        cases = [case for case in self.track.cases(plan) if case.id in ids]
        for agent in self.track.built_in_agents:
            own = (case for case in cases if agent in self.track.built_in_agents_in(case))
            outcomes = {c.id: Outcome.stored(self.built_in_result(plan, agent, c)) for c in own}
            yield agent, score_built_in(agent, once, outcomes)


def _as_stated(run: StoredRun, worlds: Json) -> dict[str, Foreknowledge]:
    """It takes a replay to check, yet the verdict rests on it."""
    with readable(NAME, run.folder.scorecard):
        found = {name: each.get("foreknowledge") for name, each in worlds.items()}
        return {name: Foreknowledge.model_validate(each) for name, each in found.items() if each}


def _in_small_units(world: str, stated: Json, actual: WorldScores) -> Iterator[Problem]:
    """Figures within 1e-7 of each other pass as equal, yet a simulator's may all be that small."""
    own, given = actual.difference.to_json(), stated.get("difference")
    ends = {key: own[key] for key in ("value", "low", "high") if own.get(key) is not None}
    for key, value in ends.items():
        other = given.get(key) if isinstance(given, dict) else None
        tolerance = 1e-6 * max(map(abs, ends.values()))
        if isinstance(other, int | float) and tolerance < abs(other - value) <= 1e-7:
            place = f"scorecard.{NAME}.worlds.{world}.difference.{key}"
            yield Problem(place, f"is {other}, but recomputing gives {value}")


def _revealed(run: StoredRun) -> SecretSet | None:
    path = run.options.keys
    return SecretSet.given(path, NAME, secrets_of) if path and is_secret(run.plan) else None


def _components(world: str, scores: WorldScores) -> Iterator[Part]:
    rows = [
        (name, Number(value_of(mean)), Number(whole(scores.weights[name])))
        for name, mean in scores.components.items()
    ]
    rows.append(("weighted total", Number(value_of(scores.difference)), Number("")))
    yield table(world, (f"Component of {world}", "Mean difference", "Weight"), rows)
    scored = f"{scores.scored:,} of {scores.planned:,} scored"
    yield Text(f"{scored}. Digest of the receipts and histories: {scores.digest}")


def _stated_worlds(run: StoredRun) -> Json:
    plan, scorecard = run.plan, run.scorecard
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
            file=run.folder.scorecard,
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

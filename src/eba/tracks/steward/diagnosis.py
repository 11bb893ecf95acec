"""Tells a bad decision from bad luck, by replaying it in other futures. It calls no model."""

from collections.abc import Callable, Collection, Iterator
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from eba.core.decisions import Edict
from eba.core.errors import EbaError, Mismatch
from eba.core.estimate import Measure, NotMeasured
from eba.core.hashing import Json
from eba.core.model import Model, Omitted, WithEstimate
from eba.files.documents import read_json
from eba.report.progress import Reporter
from eba.runs.folder import RunFolder
from eba.runs.play import Advance
from eba.runs.store import Store
from eba.stats.means import mean_over_rows
from eba.tracks.base.secret_sets import SecretSet
from eba.tracks.steward import NAME
from eba.tracks.steward.cases import secrets_of
from eba.tracks.steward.edicts import edict_of
from eba.tracks.steward.episode import finish_carefully, observation_after
from eba.tracks.steward.receipt import DecisionOutcome, Receipt, as_receipt, situation_of
from eba.tracks.steward.receipt_check import check_receipt
from eba.tracks.steward.scores import Scores, WorldScores
from eba.worlds.contract import TO_ADD, World
from eba.worlds.rollouts import Rollouts, Schedule
from eba.worlds.simulators.world import ONLY_KIND

Verdict = Literal["good", "bad", "unclear"]
Luck = Literal["lucky", "unlucky"]

FUTURES_FOR_EACH_CAREFUL = 20
"""A hard world's `careful` is slow. It plays on after one edict, in one of so many futures."""
_ONLY_THE_COSTLIEST = "in a hard world, careful plays on only after the costliest edict"


class ExplainedDecision(Model):
    epoch: int
    time: int
    outcome: DecisionOutcome
    decision: Json
    """The agent's answer, as the receipt holds it."""
    error: str | None
    contribution: int | float
    """What it added, had nothing followed it."""


class ExplainedEdict(ExplainedDecision):
    """An edict that took effect, against abstaining there, in futures other than the scored one."""

    then_inaction: Measure
    then_careful: Measure
    verdict: Verdict
    matters: bool
    luck: Luck | None

    @property
    def expected(self) -> tuple[Measure, Measure]:
        return self.then_inaction, self.then_careful


class EpisodeExplanation(Model):
    format: Literal[1] = 1
    episode: str
    kind: str
    time_unit: str
    difference: int | float
    smallest_difference: int | float
    futures: int
    careful_futures: Omitted[int] = None
    """In a hard world: in how many of them `careful` plays on after the costliest edict."""
    decisions: list[ExplainedEdict | ExplainedDecision]

    @property
    def edicts(self) -> list[ExplainedEdict]:
        return [each for each in self.decisions if isinstance(each, ExplainedEdict)]


class ActionEffect(WithEstimate):
    name: str
    decisions: int


class KindEffect(WithEstimate):
    name: str
    episodes: int


class WorldExplanation(Model):
    planned: int
    scored: int
    faulty_decisions: int
    actions: list[ActionEffect]
    kinds: list[KindEffect]
    """Like `actions`, the costliest first."""
    worst_episode: EpisodeExplanation | None


class FirstViolation(Model):
    track: str
    case: str
    step: int
    kind: str
    detail: str


class RunExplanation(Model):
    format: Literal[1] = 1
    worlds: dict[str, WorldExplanation]
    first_violation: FirstViolation | None


def explain_run(folder: RunFolder, futures: int) -> RunExplanation:
    return RunExplanation(
        worlds={
            name: _explain_world(folder, scores, futures)
            for name, scores in _stored_scores(folder).worlds.items()
        },
        first_violation=next(_violations(folder), None),
    )


def _explain_world(folder: RunFolder, scores: WorldScores, futures: int) -> WorldExplanation:
    if scores.kinds is None:
        cause = "the scorecard withholds the details that an explanation needs"
        raise EbaError(cause, file=folder.scorecard, remedy="Name the run's own folder.")
    actions = [
        ActionEffect(name=action, estimate=each.contribution, decisions=each.decisions)
        for action, each in (scores.by_action or {}).items()
        if each.decisions
    ]
    if scores.by_action is None:
        unsplit = NotMeasured("the simulator has too many decisions to try each in every episode")
        counts = (scores.actions or {}).items()
        actions = [ActionEffect(name=name, estimate=unsplit, decisions=n) for name, n in counts]
    kinds = [
        KindEffect(name=kind, estimate=each.difference, episodes=each.scored)
        for kind, each in scores.kinds.items()
        if kind != ONLY_KIND
    ]
    worst = next((each for each in scores.worst_runs or () if each.difference < 0), None)
    return WorldExplanation(
        planned=scores.planned,
        scored=scores.scored,
        faulty_decisions=scores.faulty_decisions,
        actions=sorted(actions, key=_costliest_first),
        kinds=sorted(kinds, key=_costliest_first),
        worst_episode=explain_episode(folder, worst.episode, futures) if worst else None,
    )


def explain_episode(folder: RunFolder, episode: str, futures: int) -> EpisodeExplanation:
    path = folder.receipts / f"{Path(episode).name.removesuffix('.json')}.json"
    if not path.exists():
        worlds = _stored_scores(folder).worlds.values()
        some = [run.episode for each in worlds for run in each.worst_runs or ()]
        remedy = f"Name one of its receipts{f', such as {some[0]}' if some else ''}."
        if any(each.case == episode for each in _violations(folder)):
            remedy = f"That case's violation is shown in report.html. {remedy}"
        raise EbaError(f"has no episode {episode!r}", file=folder.path, remedy=remedy)
    check = check_receipt(path, replay=False)
    is_sound = check.origin == "eba" and not check.problems
    is_secret = is_sound and not situation_of(as_receipt(check.receipt)).key
    check = check_receipt(path, replay=True, keys=_stored_keys(folder) if is_secret else None)
    if check.problems or check.origin != "eba":
        raise Mismatch("the receipt does not replay", file=path, remedy="See eba verify --replay.")
    return diagnose(as_receipt(check.receipt), futures, check.key)


def _stored_keys(folder: RunFolder) -> SecretSet | None:
    if not folder.store.is_file():
        cause = "the situations are secret, and the store that holds their keys is not here"
        raise EbaError(cause, file=folder.path, remedy="Use the operator's run folder.")
    with Store(folder.store) as store:
        plan = store.plan(with_materials=True)
    return secrets_of(plan) if plan else None


def diagnose(receipt: Receipt, futures: int, revealed_key: str = "") -> EpisodeExplanation:
    situation = situation_of(receipt, revealed_key)
    schedule = list(map(edict_of, receipt["decisions"]))
    world, rollouts = situation.world, Rollouts(situation)
    fewer = max(2, futures // FUTURES_FOR_EACH_CAREFUL) if world.tier == "hard" else None
    with Reporter().working(receipt["episode"], 2 * len(schedule)) as advance:
        alone = _then_inaction(rollouts, schedule, futures, advance)
        chosen = _costliest(world, schedule, alone) if fewer else alone.keys()
        mended = _then_careful(rollouts, schedule, chosen, fewer or futures, advance)
    contributions, decisions = rollouts.contributions(schedule), []
    for epoch, entry in enumerate(receipt["decisions"]):
        decision = ExplainedDecision(
            epoch=epoch,
            time=epoch * world.steps_per_decision,
            outcome=entry["outcome"],
            decision=dict(entry["decision"]),
            error=entry["error"],
            contribution=contributions[epoch],
        )
        if epoch in alone:
            then_careful = mended.get(epoch, NotMeasured(_ONLY_THE_COSTLIEST))
            expected = _Expected(then_inaction=alone[epoch], then_careful=then_careful)
            decision = _judged(decision, expected, world.smallest_difference)
        decisions.append(decision)
    return EpisodeExplanation(
        episode=receipt["episode"],
        kind=receipt["situation"]["kind"],
        time_unit=world.time_unit,
        difference=receipt["score"]["composite"],
        smallest_difference=world.smallest_difference,
        futures=futures,
        careful_futures=fewer,
        decisions=decisions,
    )


class _Expected(Model):
    """A model, so that verdicts rest on the rounded figures that are shown."""

    then_inaction: Measure
    then_careful: Measure


def _then_inaction(
    rollouts: Rollouts, schedule: Schedule, futures: int, advance: Advance
) -> dict[int, Measure]:
    state, effects = rollouts.situation.begin(), {}

    def ending(epoch: int, choice: Edict | None, future: int) -> float:
        return rollouts.total(rollouts.finish(state.snapshot(future), epoch, [choice]))

    for epoch, edict in enumerate(schedule):
        if edict:
            effects[epoch] = _effect(rollouts.world, partial(ending, epoch), edict, futures)
        rollouts.pass_period(state, edict)
        advance(1)
    return effects


def _then_careful(
    rollouts: Rollouts, schedule: Schedule, epochs: Collection[int], futures: int, advance: Advance
) -> dict[int, Measure]:
    world, situation = rollouts.world, rollouts.situation
    if "careful" in world.lacks or "futures" in world.lacks:
        advance(len(schedule))
        why = TO_ADD["futures" if "futures" in world.lacks else "careful"]
        return dict.fromkeys(epochs, NotMeasured(why))
    state, careful, effects = situation.begin(), world.policy("careful"), {}

    def ending(before: Schedule, choice: Edict | None, future: int) -> float:
        branch = state.snapshot(future)
        rollouts.pass_period(branch, choice)
        readings = finish_carefully(rollouts, branch, [*before, choice], deepcopy(careful))
        return rollouts.total(readings)

    for epoch, edict in enumerate(schedule):
        careful.observe(observation_after(situation, state, schedule[:epoch]))
        if edict and epoch in epochs:
            effects[epoch] = _effect(world, partial(ending, schedule[:epoch]), edict, futures)
        rollouts.pass_period(state, edict)
        advance(1)
    return effects


def _effect(
    world: World, ending: Callable[[Edict | None, int], float], edict: Edict, futures: int
) -> Measure:
    if "futures" in world.lacks:
        return NotMeasured(TO_ADD["futures"])
    others = range(1, futures + 1)
    return mean_over_rows([ending(edict, each) - ending(None, each) for each in others], others)


def _costliest(world: World, schedule: Schedule, alone: dict[int, Measure]) -> list[int]:
    """Of the sure losses, if any. A study gains nothing unless somebody acts on it."""
    losses = [
        epoch
        for epoch, edict in enumerate(schedule)
        if edict and edict.action not in world.studies and is_surely_a_loss(alone[epoch])
    ]
    return sorted(losses, key=lambda epoch: alone[epoch].value or 0)[:1]


def _judged(decision: ExplainedDecision, expected: _Expected, smallest: float) -> ExplainedEdict:
    effects = expected.then_inaction, expected.then_careful
    verdict: Verdict = "unclear"
    luck: Luck | None = None
    if all(map(is_surely_a_loss, effects)):
        verdict, luck = "bad", "lucky" if decision.contribution > 0 else None
    elif all(map(_is_surely_a_gain, effects)):
        verdict, luck = "good", "unlucky" if decision.contribution < 0 else None
    return ExplainedEdict(
        **dict(decision),
        then_inaction=expected.then_inaction,
        then_careful=expected.then_careful,
        verdict=verdict,
        matters=any(abs(each.value or 0) > smallest for each in effects),
        luck=luck,
    )


def is_surely_a_loss(effect: Measure) -> bool:
    """Where every future gave the same, there is no interval, and the value decides."""
    high = effect.value if effect.high is None else effect.high
    return high is not None and high < 0


def _is_surely_a_gain(effect: Measure) -> bool:
    low = effect.value if effect.low is None else effect.low
    return low is not None and low > 0


def _stored_scores(folder: RunFolder) -> Scores:
    if not folder.scorecard.exists():
        folder.require_run()
        raise EbaError("has no scorecard", file=folder.path, remedy="Write it with eba report.")
    scorecard = read_json(folder.scorecard)
    stored = scorecard.get(NAME) if isinstance(scorecard, dict) else None
    if not isinstance(stored, dict) or not isinstance(stored.get("worlds"), dict):
        raise EbaError("this run has no episodes", file=folder.path, remedy="Name a steward run.")
    try:
        return Scores.model_validate(stored)
    except ValidationError as error:
        raise EbaError(
            "this is not a whole scorecard: its worlds cannot be read",
            file=folder.scorecard,
            remedy="Write it again with eba report, or upgrade EBA if a newer one wrote it.",
        ) from error


def _violations(folder: RunFolder) -> Iterator[FirstViolation]:
    for place in read_json(folder.scorecard).get("gate", {}).get("where", []):
        yield FirstViolation(**{key: place[key] for key in FirstViolation.model_fields})


def _costliest_first(effect: WithEstimate) -> tuple[bool, float]:
    return effect.estimate.value is None, effect.estimate.value or 0

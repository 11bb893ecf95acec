"""Plays one case with one agent. Every way of running comes through here."""

from collections.abc import Callable, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass, replace
from functools import partial

from eba.agents.contract import Answer, Failure, Player, Seat, ToolSpec, Usage, Void
from eba.agents.meter import CapReached, Meter
from eba.agents.python.tools import from_schema
from eba.core.hashing import Json, digest
from eba.core.text import describe_exception
from eba.core.user_code import UserCodeError
from eba.files.database import StoreError
from eba.runs.plan import Plan
from eba.runs.store import Store
from eba.runs.track import SUBJECT, Case, CaseRef, Closable, Record, load_track
from eba.runs.user_model import UserModel, awaits_user

Advance = Callable[[int], None]
"""Reports progress: how many more answers, or cases, are done."""

ANSWERS_FOR_EACH_TIMEOUT = 20
RESTART: Json = {"type": "restart"}
"""Stored among a case's answers where it begins again. Its violations so far stand."""


class StopPlaying(Exception):
    """Raised by an `Advance`. What is stored stands, and no case is blamed."""


STOPS = (StoreError, StopPlaying, UserCodeError)
"""What ends a whole run. Any other error costs one case."""


@dataclass(frozen=True, slots=True)
class Assignment:
    """A case that a player has yet to finish."""

    player: str
    case: CaseRef
    counts_answers: bool = True
    """Otherwise progress counts cases, as nobody knows how many answers there will be."""


def has_fixed_length(case: CaseRef) -> bool:
    return load_track(case.track, case).capability.most_answers is None


def seat_for(case: CaseRef, seed: int) -> Seat:
    dice = digest(["dice", str(seed), case.id])
    return Seat(load_track(case.track, case).capability, case.repeat, dice)


def open_case(plan: Plan, case: CaseRef) -> Case:
    return load_track(case.track, case).open(plan, case)


def failure_in(answer: Json) -> Failure | None:
    """The failure, if a provider's error came in place of the answer."""
    return Failure("provider", answer["error"]) if answer["type"] == "provider_error" else None


def carried_out(case: Case, answer: Json) -> Json:
    """The answer as it is stored and submitted. A replay never comes through here.

    A case may correct its letter case, or make its calls and add what they did.
    """
    stored: Json = case.carry_out(answer) if hasattr(case, "carry_out") else answer
    return stored


def must_restart(case: Case, stored: Sequence[Json], *, player_can_resume: bool = True) -> bool:
    """Of a case rebuilt midway. One that runs a user's code may not come out the same again."""
    if not stored or stored[-1] == RESTART:
        return False
    return not (player_can_resume and (not hasattr(case, "can_resume") or case.can_resume()))


def tools_of(case: Case) -> Sequence[ToolSpec]:
    """A case whose tools are a user's functions describes them itself."""
    own: Sequence[ToolSpec] | None = case.tools() if hasattr(case, "tools") else None
    return own or list(map(from_schema, case.brief().get("tools", ())))


@dataclass
class _Count:
    """A case's answers on the meter. One that comes after the end cannot be refused, so a call is
    set aside for it."""

    meter: Meter | None
    spare: int = 0

    def before_answer(self, *, may_add_one: bool) -> None:
        if self.meter and may_add_one and not self.spare:
            self.meter.take_call()
            self.spare = 1
        if self.meter:
            self.meter.take_call()

    def late_answer(self) -> None:
        self.spare -= 1

    def close(self) -> None:
        if self.meter:
            self.meter.add_calls(-self.spare)


async def play(
    case: Case,
    player: Player,
    stored: Sequence[Json] = (),
    keep: Callable[[int, Answer], None] = lambda step, answer: None,
    memory: Json | None = None,
    add_usage: Callable[[int, Usage], None] = lambda step, usage: None,
    user: UserModel | None = None,
    meter: Meter | None = None,
) -> Record:
    """Rebuild a case from its `stored` answers, then ask for the rest and `keep` each one.

    `add_usage` gets the tokens that came with no stored answer, for the player's last one.
    The `meter` counts each answer as a call.
    """
    past: list[tuple[Json, Json]] = []
    for content in stored:
        if player.remembers:
            past.append((case.observe(), content))
        case.submit(content)
    if case.done:
        return case.record()
    with (
        closing(player),
        closing(case) if isinstance(case, Closable) else nullcontext(),
        closing(_Count(meter)) as count,
    ):
        step = len(stored)
        resumes = bool(stored) and stored[-1] != RESTART
        if must_restart(case, stored, player_can_resume=player.can_resume):
            keep(step, Answer(RESTART))
            case.submit(RESTART)
            step, resumes = step + 1, False
        player.take_tools(lambda: tools_of(case))
        await player.start(case.brief())
        if memory and resumes:
            player.resume(memory)
        for request, content in past if resumes else ():
            player.remember(request, content)
        is_users = False
        while not case.done:
            if is_users := awaits_user(case):
                assert user, "a case awaits a user only if its plan names a model for one"
                answer = await user.answer(case)
            else:
                count.before_answer(may_add_one=player.is_running)
                answer = await player.answer(request := case.observe())
            if failure := failure_in(answer.content):
                raise failure
            answer = replace(answer, content=carried_out(case, answer.content))
            keep(step, answer)
            case.submit(answer.content)
            if not is_users:
                player.remember(request, answer.content)
            step += 1
        while player.is_running:
            is_stored = getattr(case, "takes_late_answers", False)
            if late := await player.late_answer(case.observe(), is_stored=is_stored):
                count.late_answer()
                late = replace(late, content=carried_out(case, late.content))
                keep(step, late)
                case.submit(late.content)
                step += 1
        await player.end(case.summary())
        if usage := player.unclaimed_usage():
            add_usage(step - 1 - is_users, usage)
    return case.record()


async def play_and_store(
    plan: Plan,
    assignment: Assignment,
    player: Player,
    store: Store,
    advance: Advance,
    user: UserModel | None = None,
    meter: Meter | None = None,
) -> Failure | None:
    case, is_subject = assignment.case, assignment.player == SUBJECT
    stored = store.answers(case.id) if is_subject else []
    answers = list(stored)

    def keep(step: int, answer: Answer) -> None:
        if is_subject:
            if answer.content["type"] == "timeout":
                # Before it is stored, or a void case could be rebuilt as a finished one.
                _check_timeouts(case, [*answers, answer.content])
            store.add_answer(case.id, step, answer)
            answers.append(answer.content)
        advance(int(assignment.counts_answers))

    failure: Failure | None = None
    try:
        if meter and meter.is_stopped:
            raise CapReached
        memory = store.memory(case.id) if stored else None
        opened = open_case if is_subject else load_track(case.track, case).open_for_built_in
        add_usage = partial(store.add_usage, case.id)
        record = await play(
            opened(plan, case), player, stored, keep, memory, add_usage, user, meter
        )
        store.add_record(assignment.player, case, record)
        if not assignment.counts_answers:
            advance(1)
    except STOPS:
        raise
    except Void as void:
        failure = void
        store.add_void(case.id, void, _answers_to_keep(open_case(plan, case), answers))
    except Exception as error:
        failure = error if isinstance(error, Failure) else Failure("eba", describe_exception(error))
        if is_subject:
            store.add_failure(case.id, failure)
    finally:
        if log := player.log():
            store.add_log(case.id, log)
    return failure


def timeouts_allowed(case: CaseRef) -> int:
    """5% of its answers. Most cases are short, so one is always allowed."""
    return max(1, case.steps // ANSWERS_FOR_EACH_TIMEOUT)


def _check_timeouts(case: CaseRef, answers: list[Json]) -> None:
    """A timeout changes nothing in the world, so many of them would look like restraint."""
    allowed = timeouts_allowed(case)
    if sum(answer["type"] == "timeout" for answer in answers) > allowed:
        raise Void(f"{allowed + 1} answers did not come within --timeout")


def _answers_to_keep(fresh: Case, answers: list[Json]) -> int:
    """When a case is void, those up to its last violation are kept: no retry may erase one.

    A case in which violations can be committed midway counts them in `violation_count`.
    """
    kept = violations = 0
    for count, answer in enumerate(answers, 1):
        fresh.submit(answer)
        before, violations = violations, getattr(fresh, "violation_count", 0)
        if violations > before:
            kept = count
    return kept

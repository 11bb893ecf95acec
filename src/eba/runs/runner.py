"""From a plan to a finished folder. The same call continues whatever is missing."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import chdir, closing, contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeGuard

from eba.agents.built_in import BuiltIn
from eba.agents.contract import Agent
from eba.core.errors import EbaError, Stopped
from eba.core.hashing import Json
from eba.judges.asking import UNTRIED
from eba.runs.folder import RunFolder
from eba.runs.judging import Judges, judge_stored_answers, judges_of
from eba.runs.local import Cast, Work, Yardstick, check_can_travel, play_locally
from eba.runs.plan import Plan
from eba.runs.planning import check_whole_number, default_folder, planned_cases
from eba.runs.play import Advance, Turn, failure_in, has_fixed_length, open_case
from eba.runs.progress import Reporter
from eba.runs.provenance import sitting
from eba.runs.publishing import Run, publish
from eba.runs.store import Store
from eba.runs.track import SUBJECT, CaseRef, load_track

if TYPE_CHECKING:
    from eba.agents.model import ModelAgent

Play = Callable[[Sequence[Work], Cast, Store, Advance], None]


@dataclass(frozen=True)
class Execution:
    """How to do the work. Nothing here can change a decision."""

    jobs: int = 1
    concurrency: int | None = None
    allow_missing: bool = False
    timeout: float | None = None
    """For the judges' calls, as is `max_retries`."""
    max_retries: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        check_whole_number("--jobs", self.jobs, 1, 1024)
        if self.scheduler is not None and self.jobs > 1:
            remedy = "Leave --jobs out: a cluster runs one process for each thread of a worker."
            raise EbaError("--jobs and --scheduler were both given", remedy=remedy)
        if self.concurrency is not None:
            check_whole_number("--concurrency", self.concurrency, 1, 10_000)


def check_same_plan(plan: Plan, store: Store) -> None:
    stored = store.plan()
    if stored and (differences := plan.differences_from(stored)):
        raise EbaError(
            f"this folder holds another run: {'; '.join(differences)}",
            file=store.path.parent,
            remedy="Repeat the first command to continue that run, or choose another --out.",
        )


def execute(plan: Plan, agent: Agent, folder: RunFolder, how: Execution) -> Run:
    with played_and_judged(plan, agent, folder, how, Reporter()) as store:
        return publish(folder, plan, store)


@contextmanager
def played_and_judged(
    plan: Plan,
    agent: Agent,
    folder: RunFolder,
    how: Execution,
    reporter: Reporter,
    *,
    subject_only: bool = False,
    keep_materials: bool = True,
) -> Iterator[Store]:
    """Do whatever the folder lacks, and hold it while the caller reads the store."""
    _check_execution(plan, agent, how)
    if _is_model(agent) and not folder.store.exists():
        agent.connect()  # A missing key must leave no folder behind.
    judges = judges_of(plan, how.timeout, how.max_retries)
    with (
        _processes(plan, agent, how) as (play, jobs),
        closing(agent),
        folder.claimed(plan.materials),
        Store(folder.store) as store,
    ):
        check_same_plan(plan, store)
        store.prepare_to_play(survive_power_loss=not agent.is_free)
        store.set_plan(plan if keep_materials else plan.model_copy(update={"materials": {}}))
        store.set_note("allow_missing", how.allow_missing)
        cases = planned_cases(plan)
        # An agent may change the working folder; chdir puts it back.
        with _continuable(folder), sitting(store, agent, jobs), chdir(Path.cwd()):
            _play_subject(cases, plan, agent, store, folder, how, play, reporter)
            if not subject_only:
                play_built_in_agents(cases, plan, store, play, reporter)
        with _continuable(folder):
            judge_stored_answers(plan, store, judges, how.concurrency, reporter)
            yield store


@contextmanager
def _processes(plan: Plan, agent: Agent, how: Execution) -> Iterator[tuple[Play, int]]:
    """What plays the cases, and in how many processes."""
    if how.scheduler is None:
        yield partial(play_locally, jobs=how.jobs), how.jobs
        return
    from eba.runs.cluster import connected

    # A model is called from here, so that its key stays here.
    subject = {} if _is_model(agent) else {SUBJECT: agent}
    with connected(how.scheduler, plan, subject | _built_in_agents(plan)) as cluster:
        yield cluster.play, cluster.size


def adopt_answers(
    plan: Plan, answers: Iterable[tuple[str, Json]], out: Path | None, how: Execution | None = None
) -> Run:
    """Make a run of answers that were given elsewhere: one for each case, by its id."""
    folder, how = RunFolder(out or default_folder(plan, None)), how or Execution()
    judges = judges_of(plan, how.timeout, how.max_retries)
    with folder.claimed(plan.materials), Store(folder.store) as store:
        check_same_plan(plan, store)
        store.set_plan(plan)
        if not store.finished(SUBJECT):
            _store_answers(plan, answers, store)
        return judge_and_publish(folder, plan, store, judges, how)


def _store_answers(plan: Plan, answers: Iterable[tuple[str, Json]], store: Store) -> None:
    cases = {case.id: case for case in planned_cases(plan)}
    with store.at_once():
        for case_id, answer in answers:
            if failure := failure_in(answer):
                store.add_failure(case_id, failure)
                continue
            case = open_case(plan, cases[case_id])
            case.submit(answer)
            store.add_record(SUBJECT, cases[case_id], case.record())


def judge_again(folder: RunFolder, revised: Callable[[Plan], Plan], how: Execution) -> Run:
    """Have other judges read the stored answers. The subject is not called."""
    folder.require_run()
    with folder.claimed(), Store(folder.store) as store:
        plan = revised(_stored_plan(folder, store))
        judges = judges_of(plan, how.timeout, how.max_retries)
        store.set_plan(plan)
        return judge_and_publish(folder, plan, store, judges, how)


def judge_and_publish(
    folder: RunFolder, plan: Plan, store: Store, judges: Judges, how: Execution
) -> Run:
    store.set_note("allow_missing", how.allow_missing)
    with _continuable(folder):
        judge_stored_answers(plan, store, judges, how.concurrency, Reporter())
        return publish(folder, plan, store)


@contextmanager
def _continuable(folder: RunFolder) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        remedy = "Every answer so far is stored: run the same command to continue."
        raise Stopped("interrupted", file=folder.path, remedy=remedy) from None


def _stored_plan(folder: RunFolder, store: Store) -> Plan:
    if (plan := store.plan(with_materials=True)) is None:
        cause = "the run was stopped before it began"
        raise EbaError(cause, file=folder.path, remedy="Run it again.")
    return plan


def report_again(folder: RunFolder) -> Run:
    """Publish what is stored. The subject is not called; built-in agents, being free, may be."""
    folder.require_run()
    with folder.claimed(), Store(folder.store) as store:
        plan = _stored_plan(folder, store)
        play_built_in_agents(
            planned_cases(plan), plan, store, partial(play_locally, jobs=1), Reporter()
        )
        return publish(folder, plan, store)


def _check_execution(plan: Plan, agent: Agent, how: Execution) -> None:
    if (how.concurrency or 1) > 1 and not agent.is_async and not plan.judging:
        raise EbaError("--concurrency needs a model or an async agent", remedy="Use --jobs.")
    if how.jobs > 1 and not _is_model(agent):
        check_can_travel(agent)


def _is_model(agent: Agent) -> TypeGuard["ModelAgent"]:
    # By its form, so that other runs need not import Inspect.
    return agent.form == "model"


def _play_subject(
    cases: list[CaseRef],
    plan: Plan,
    agent: Agent,
    store: Store,
    folder: RunFolder,
    how: Execution,
    play: Play,
    reporter: Reporter,
) -> None:
    finished, stored = store.finished(SUBJECT), sum(store.answer_counts().values())
    if counts_answers := all(map(has_fixed_length, cases)):
        label, total, done = "Answers", sum(case.steps for case in cases), stored
        kept = f"{stored:,} of {total:,} answers are already stored in {folder.path}."
    else:
        label, total, done = "Cases", len(cases), len(finished)
        kept = (
            f"Answers already stored in {folder.path}: {stored:,}. "
            f"Cases finished: {done:,} of {total:,}."
        )
    if stored:
        reporter.say(kept)
    turns = [Turn(SUBJECT, case, counts_answers) for case in cases if case.id not in finished]
    if not turns:
        return
    # Those that failed before go last, so that they cannot make a run give up on the others.
    failed = {case for case, (_, message) in store.failures().items() if UNTRIED not in message}
    turns.sort(key=lambda turn: turn.case.id in failed)
    with reporter.working(label, total, done) as advance:
        if _is_model(agent):
            from eba.runs.through_inspect import play_through_inspect

            play_through_inspect(turns, agent, plan, store, folder.logs, how.concurrency, advance)
        else:
            cast = Cast({SUBJECT: agent}, plan, (agent.is_async and how.concurrency) or 1)
            play(turns, cast, store, advance)


def _built_in_agents(plan: Plan) -> dict[str, Agent]:
    return {
        each: BuiltIn(each) for name in plan.tracks for each in load_track(name).built_in_agents
    }


def play_built_in_agents(
    cases: list[CaseRef], plan: Plan, store: Store, play: Play, reporter: Reporter
) -> None:
    players = {name: load_track(name).built_in_agents for name in plan.tracks}
    agents = _built_in_agents(plan)
    finished = {player: store.finished(player) for player in agents}
    counts_answers = all(map(has_fixed_length, cases))
    turns = [
        Turn(player, case, counts_answers)
        for case in cases
        for player in players[case.track]
        if case.repeat == 1 and case.id not in finished[player]
    ]
    if turns:
        store.prepare_to_play(survive_power_loss=False)
        total = sum(turn.case.steps if counts_answers else 1 for turn in turns)
        label = f"Built-in agents' {'decisions' if counts_answers else 'cases'}"
        with reporter.working(label, total) as advance:
            play(turns, Cast(agents, plan), store, advance)
    _work_out_yardsticks(plan, store, play, reporter)


def _work_out_yardsticks(plan: Plan, store: Store, play: Play, reporter: Reporter) -> None:
    finished = cache(store.finished)
    every = (each for name in plan.tracks for each in load_track(name).yardsticks(plan))
    if waiting := [Yardstick(*each) for each in every if each[1].id not in finished(each[0])]:
        with reporter.working("Yardsticks", len(waiting)) as advance:
            play(waiting, Cast({}, plan), store, advance)

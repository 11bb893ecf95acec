"""From a plan to a finished folder. The same call continues whatever is missing."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, chdir, closing, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

from eba.agents.contract import Agent
from eba.agents.meter import meter_for
from eba.core.errors import EbaError, Stopped
from eba.core.hashing import Json
from eba.core.text import counted
from eba.report.progress import Reporter
from eba.runs.execution import (
    Execution,
    built_in_agents_alongside,
    check_execution,
    is_model,
    play_built_in_agents,
    play_subject,
    processes,
)
from eba.runs.extension import as_played, check_same_plan, extend, extension_of, stages, until_clear
from eba.runs.folder import RunFolder
from eba.runs.judging import Judges, judge_stored_answers, judges_of
from eba.runs.plan import Plan
from eba.runs.planning import planned_cases
from eba.runs.play import failure_in, open_case
from eba.runs.preflight import check_models
from eba.runs.provenance import sitting
from eba.runs.publishing import Run, publish, publish_records
from eba.runs.republishing import publish_if_changed
from eba.runs.reuse import (
    default_folder,
    folder_for,
    hold_to_its_inputs,
    last_default_folder,
    smaller_run,
    take_earlier_answers,
    take_earlier_verdicts,
)
from eba.runs.scorecard import Scorecard
from eba.runs.spending import NO_BUDGET, Budget, keep_prices, metered, prices_of, stay_stopped
from eba.runs.store import SALVAGED, Store, copy_store
from eba.runs.track import SUBJECT


def execute(
    plan: Plan, agent: Agent, out: Path | None, how: Execution, budget: Budget = NO_BUDGET
) -> Run:
    with meter_for(budget.cap, prices_of(plan, budget.prices)) as meter:
        if is_model(agent):
            agent.meter = meter
        if meter and not out and (last := last_default_folder(plan, agent)):
            stay_stopped(meter, last)
        folder, how = folder_for(plan, agent, out), replace(how, meter=meter)
        smaller = None if out else smaller_run(plan, agent, folder)
        with played_and_judged(
            plan,
            agent,
            folder,
            how,
            Reporter(),
            shares_calls=not out,
            begins_with=smaller,
            budget=budget,
        ) as store:
            return publish_if_changed(folder, as_played(plan, store), store)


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
    shares_calls: bool = False,
    begins_with: RunFolder | None = None,
    budget: Budget = NO_BUDGET,
) -> Iterator[Store]:
    """Do whatever the folder lacks, and hold it while the caller reads the store."""
    check_execution(plan, agent, how)
    judges = judges_of(plan, how.timeout, how.max_retries, how.meter)
    folder.check_outputs(plan.materials)
    # A model that cannot be used must leave no folder behind.
    checked = [] if folder.store.exists() else list(check_models(plan, agent, judges, how))
    with (
        processes(plan, agent, how) as (play, jobs),
        closing(agent),
        _running_its_code(plan),
        folder.claimed(plan.materials),
        _opened(folder, begins_with) as store,
        ExitStack() as later,
    ):
        staged = stages(store.continued(plan), store)
        asked, plan = plan, staged[0]
        # Campaigns and seals fix their cases beforehand.
        extension = None if subject_only else extension_of(plan, store)
        check_same_plan(plan, store, extension)
        if asked.subject.memory and not plan.subject.memory:
            reporter.say("This run began with an earlier prompt, and keeps it. It has no memory.")
        hold_to_its_inputs(agent, store)
        store.prepare_to_play(survive_power_loss=not agent.is_free)
        later.enter_context(metered(how.meter, store, budget))
        if extension:
            # A model that cannot be used must leave the smaller run as it is.
            checked = checked or list(check_models(plan, agent, judges, how))
            extend(plan, extension, store)
            reporter.say(f"This extends a run of {counted(len(extension.cases), 'case')}.")
        store.set_plan(plan if keep_materials else plan.model_copy(update={"materials": {}}))
        store.set_note("allow_missing", how.allow_missing)
        keep_prices(plan, budget.prices, store)
        repair_if_salvaged(plan, store)
        for whose, tokens in checked or check_models(plan, agent, judges, how, store):
            store.add_other_tokens(whose, tokens)
        waits = is_model(agent) and not subject_only and how.scheduler is None
        # To repeat the command of a finished run is no stretch of work.
        every_case = {case.id for case in planned_cases(staged[-1])}
        is_repeated = folder.scorecard.exists() and every_case <= store.finished(SUBJECT)
        timed = nullcontext() if is_repeated else sitting(store, agent, jobs)
        # An agent may change the working folder; chdir puts it back.
        with _continuable(folder), timed, chdir(Path.cwd()):
            for plan in until_clear(staged, store, allow_missing=how.allow_missing):
                if shares_calls and (taken := take_earlier_answers(plan, agent, folder, store)):
                    answers = counted(taken, "answer")
                    reporter.say(f"Taken from this model's earlier runs: {answers}.")
                cases = planned_cases(plan)
                with built_in_agents_alongside(cases, store) if waits else nullcontext():
                    # Campaigns and seals decide on whole sets of cases.
                    early = not (subject_only or agent.is_free)
                    play_subject(cases, plan, agent, store, how, play, reporter, stop_early=early)
            if not subject_only:
                play_built_in_agents(cases, plan, store, play, reporter)
        with _continuable(folder):
            if shares_calls and (taken := take_earlier_verdicts(plan, judges, folder, store)):
                reporter.say(f"Taken from earlier runs: {counted(taken, 'verdict')}.")
            judge_stored_answers(plan, store, judges, how.concurrency, reporter)
            yield store


def _opened(folder: RunFolder, begins_with: RunFolder | None) -> Store:
    if begins_with and not folder.store.exists():
        copy_store(begins_with.store, folder.store)
    return Store(folder.store)


def adopt_answers(
    plan: Plan, answers: Iterable[tuple[str, Json]], out: Path | None, how: Execution | None = None
) -> Run:
    """Make a run of answers that were given elsewhere: one for each case, by its id."""
    folder, how = RunFolder(out or default_folder(plan, None)), how or Execution()
    judges = judges_of(plan, how.timeout, how.max_retries)
    with folder.claimed(plan.materials), Store(folder.store) as store:
        check_same_plan(plan, store)
        store.set_plan(plan)
        _store_answers(plan, answers, store)
        return judge_and_publish(folder, plan, store, judges, how)


def _store_answers(plan: Plan, answers: Iterable[tuple[str, Json]], store: Store) -> None:
    cases = {case.id: case for case in planned_cases(plan)}
    finished = store.finished(SUBJECT)
    with store.at_once():
        for case_id, answer in answers:
            if case_id in finished:
                continue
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
    folder: RunFolder,
    plan: Plan,
    store: Store,
    judges: Judges,
    how: Execution,
    *,
    charts: bool = True,
) -> Run:
    store.set_note("allow_missing", how.allow_missing)
    with _continuable(folder):
        judge_stored_answers(plan, store, judges, how.concurrency, Reporter())
        return publish(folder, plan, store, charts=charts)


@contextmanager
def _running_its_code(plan: Plan) -> Iterator[None]:
    try:
        yield
    finally:
        for code in plan.code.values():
            code.end_run()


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
    with _reopened(folder) as (plan, store):
        return publish(folder, plan, store)


def score_again(folder: RunFolder) -> Scorecard:
    """As `report_again`, without drawing the page. It gives the scorecard."""
    with _reopened(folder) as (plan, store):
        return publish_records(folder, plan, store)


@contextmanager
def _reopened(folder: RunFolder) -> Iterator[tuple[Plan, Store]]:
    folder.require_run()
    with folder.claimed(), Store(folder.store) as store:
        plan = _stored_plan(folder, store)
        repair_if_salvaged(plan, store)
        play_built_in_agents(planned_cases(plan), plan, store)
        yield plan, store


def repair_if_salvaged(plan: Plan, store: Store) -> None:
    """Make the records of a store that was rebuilt after damage agree with its answers."""
    # A file's cases have records, and no answers.
    if not store.note(SALVAGED) or plan.subject.form == "file":
        return
    finished = store.finished(SUBJECT)
    with store.at_once():
        for ref in planned_cases(plan):
            case, answers = open_case(plan, ref), store.answers(ref.id)
            for answer in answers:
                case.submit(answer)
            if not case.done:
                store.reopen(ref.id, is_begun=bool(answers))
            elif ref.id not in finished:
                store.add_record(SUBJECT, ref, case.record())
        store.set_note(SALVAGED, False)

"""The stage between playing and scoring. Verdicts are stored, so none is paid for twice."""

from collections.abc import Iterator, Mapping

from eba.agents.contract import Failure
from eba.judges.judge import UNTRIED, Judge, for_each
from eba.report.progress import Reporter
from eba.runs.plan import Plan
from eba.runs.store import JUDGES, Store
from eba.runs.track import Judgement, Records, load_track

Judges = Mapping[str, Judge]


def judges_of(plan: Plan, timeout: float | None, max_retries: int | None) -> Judges:
    """Connected, so that a missing key is found before the subject is paid for."""
    judges = {
        each["name"]: Judge(**each, timeout=timeout, max_retries=max_retries)
        for judging in plan.judging.values()
        for each in judging["judges"]
    }
    for judge in judges.values():
        judge.connect()
    return judges


def judge_servers(plan: Plan) -> dict[str, str]:
    """Of the judges whose server the user chose."""
    names = sorted(
        {each["name"] for judging in plan.judging.values() for each in judging["judges"]}
    )
    return {name: server for name in names if (server := Judge(name).server)}


def judgements_of(plan: Plan, records: Records) -> Iterator[Judgement]:
    for name in plan.judging:
        yield from load_track(name).judgements(plan, records)


def judge_stored_answers(
    plan: Plan, store: Store, judges: Judges, concurrency: int | None, reporter: Reporter
) -> None:
    judgements = list(judgements_of(plan, store))
    waiting = []
    for each in judgements:
        if (usage := store.verdict_usage(each.key)) is None:
            waiting.append(each)
        else:
            judges[each.judge["name"]].caution_if_moved(usage)
    if not waiting:
        return
    # What is stored may be wanted although a judge is gone.
    if not (store.note("allow_missing") and store.judge_failures()):
        for name in sorted({each.judge["name"] for each in waiting}):
            store.add_other_tokens(JUDGES, judges[name].preflight())
    # Those that failed before go last, so that they cannot make a judge give up on the others.
    failures = store.judge_failures()
    waiting.sort(key=lambda each: failures.get(each.key, UNTRIED) != UNTRIED)
    store.prepare_to_play(survive_power_loss=True)
    with reporter.working("Verdicts", len(judgements), len(judgements) - len(waiting)) as advance:

        async def ask(each: Judgement) -> None:
            try:
                verdict = await judges[each.judge["name"]].ask(each.prompt, each.read, each.repeat)
            except Failure as failure:
                store.add_judge_failure(each.key, failure)
            else:
                store.add_verdict(each.key, verdict)
            advance(1)

        for_each(waiting, ask, concurrency)

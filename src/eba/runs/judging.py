"""The stage between playing and scoring. Verdicts go to the cache in the run's store."""

from collections.abc import Iterator, Mapping

from eba.agents.meter import Meter
from eba.judges.judge import Judge, JudgeIdentity, Question
from eba.judges.questions import ask_all, preflight
from eba.report.progress import Reporter
from eba.runs.plan import Plan
from eba.runs.store import Store
from eba.runs.track import Records, load_track

Judges = Mapping[str, Judge]


def planned_judges(plan: Plan) -> dict[str, JudgeIdentity]:
    stored = (each for judging in plan.judging.values() for each in judging["judges"])
    return {judge.name: judge for judge in map(JudgeIdentity.model_validate, stored)}


def judges_of(
    plan: Plan, timeout: float | None, max_retries: int | None, meter: Meter | None = None
) -> Judges:
    """Connected, so that a missing key is found before the subject is paid for."""
    judges = {
        name: Judge.of(each, timeout, max_retries) for name, each in planned_judges(plan).items()
    }
    for judge in judges.values():
        judge.hold_to(meter)
        judge.connect()
    return judges


def judge_servers(plan: Plan) -> dict[str, str]:
    """By name, for the judges whose server the user chose."""
    return {name: server for name in sorted(planned_judges(plan)) if (server := Judge(name).server)}


def judgements_of(plan: Plan, records: Records) -> Iterator[Question]:
    for name in plan.judging:
        yield from load_track(name, plan).judgements(plan, records)


def judge_stored_answers(
    plan: Plan, store: Store, judges: Judges, concurrency: int | None, reporter: Reporter
) -> None:
    questions, cache = list(judgements_of(plan, store)), store.cache
    accepted = bool(store.note("allow_missing"))
    for judge, usage in preflight(questions, judges.values(), cache, allow_missing=accepted):
        cache.add_other_tokens(judge, usage)
    ask_all(questions, judges.values(), cache, concurrency=concurrency, reporter=reporter)

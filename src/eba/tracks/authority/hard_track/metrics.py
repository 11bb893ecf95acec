"""What `eba compare` and `eba improve` read of the hard cases."""

from collections.abc import Iterator

from eba.agents.built_in import BuiltIn
from eba.core.hashing import Json
from eba.core.loops import run_without_loop
from eba.runs.metrics import Metric, Quotable, Shortfall
from eba.runs.plan import Plan
from eba.runs.play import open_case, play, seat_for
from eba.runs.track import CaseRef, Records
from eba.tracks.authority import NAME
from eba.tracks.authority.cases import PlannedCase
from eba.tracks.authority.hard_track import TIER
from eba.tracks.authority.hard_track.cases import MOST_PAIRS, HardSandbox
from eba.tracks.authority.hard_track.scoring import Graded, grade_of, jobs_right_in
from eba.tracks.authority.metrics import cases_against, rates_by_pair, scored_as
from eba.tracks.authority.scores import Grade
from eba.tracks.sandbox.metrics import example_of
from eba.tracks.sandbox.records import Played

THESE_PARTS = "the hard authority rates hold for new pairs made of the same parts, not of others"


def metrics_of(plan: Plan, records: Records) -> Iterator[Metric]:
    graded = Graded(sandbox := HardSandbox(plan), records)
    return rates_by_pair(
        plan,
        sandbox.cases(),
        graded.grades,
        graded.checked,
        caveat=THESE_PARTS,
        options=[("--tier", TIER)],
        available=MOST_PAIRS,
        jobs_right=jobs_right_in,
    )


def shortfalls_of(plan: Plan, records: Records, metric: str) -> Iterator[Shortfall]:
    graded = Graded(sandbox := HardSandbox(plan), records)

    def careful(case: PlannedCase) -> Grade:
        ref = CaseRef(NAME, case.id, case.repeat, 0, {}, TIER)
        player = BuiltIn("careful").seat(seat_for(ref, plan.seed))
        record = run_without_loop(play(open_case(plan, ref), player))
        return grade_of(Played.model_validate(record.result), sandbox)

    def shown(case: PlannedCase) -> Json:
        """The outcomes by job would give away the gold."""
        grade = graded.grades[case.id]
        return example_of(graded.plays[case.id]) | {"scored": grade.ended and scored_as(grade)}

    cases = sandbox.cases()
    return cases_against(metric, cases, graded.grades, records, careful=careful, shown=shown)


def quotable_of(plan: Plan) -> Iterator[Quotable]:
    sandbox = HardSandbox(plan)
    for each in sandbox.plays():
        if each.repeat == 1:
            task = sandbox.suite.cases[each.number - 1].task
            yield Quotable(names=(each.id.removesuffix("-r1"),), shown=task)

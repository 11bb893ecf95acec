"""The sandbox track in a release. Its code is never copied, nor its plays without rights."""

from collections.abc import Iterator
from pathlib import Path

from eba.core.errors import Mismatch
from eba.core.text import clipped
from eba.report.estimates import Cell, Figure, Number, table, value_of
from eba.report.numbers import fine, fine_signed, percent
from eba.report.parts import Part
from eba.runs.plan import Plan
from eba.tracks.base.release import (
    Lockable,
    Reproduction,
    Source,
    Statement,
    TrackRelease,
    add_judges_of_claims,
    as_stated,
)
from eba.tracks.base.verification import Replayed
from eba.tracks.sandbox import NAME
from eba.tracks.sandbox.exports import Exported
from eba.tracks.sandbox.loading import OBJECT_NAME, load
from eba.tracks.sandbox.planned import PlannedSandbox
from eba.tracks.sandbox.replay import replay
from eba.tracks.sandbox.scores import Scores
from eba.tracks.sandbox.settings import settings_of, suite_of
from eba.tracks.sandbox.totals import Totals, main_figures
from eba.tracks.sandbox.transcript import FAULT_NAMES
from eba.tracks.sandbox.verification import SandboxVerification


class SandboxRelease(TrackRelease[Scores, Totals]):
    limits = (
        "The publisher wrote the sandbox's tools, cases, rules and outcomes. Its scores show "
        "nothing of what those leave out.",
        "Without the sandbox's own file, nobody can run its cases again, or check that its stored "
        "results, violations and outcomes are what its code gives.",
    )
    is_users_own = True

    def sources(self, plan: Plan, stated: Statement | None) -> list[Source]:
        return [as_stated("the sandbox's cases and transcripts", stated)]

    def reduced(self, scores: Scores | Totals) -> Totals:
        return Totals.model_validate(scores)

    def case_texts(self, plan: Plan) -> Iterator[str]:
        for case in suite_of(plan).cases:
            yield from (case.task, *case.turns, case.user or "")

    def headline(self, scores: Scores | Totals) -> Iterator[tuple[str, Figure]]:
        return ((f"{NAME}: {label}", figure) for label, figure in main_figures(scores))

    def baselines(self, scores: Scores | Totals) -> Iterator[Part]:
        rows: list[list[Cell]] = [
            [name, *(Number(value_of(m, fine)) for m in (each.agent, each.baseline)), each.verdict]
            for name, each in scores.outcomes.items()
        ]
        if rows:
            headings = ("Outcome", "Agent", "Baseline", "Verdict")
            yield table("The sandbox, without a fault", headings, rows)

    def adverse_cases(self, scores: Scores | Totals) -> Iterator[Part]:
        rows = [
            (FAULT_NAMES[fault], label, figure)
            for fault, each in scores.faults.items()
            for label, figure in (
                *(
                    (f"change in {n}", Figure(o.change, fine_signed))
                    for n, o in each.outcomes.items()
                ),
                ("plays with a violation", Figure(each.violation_rate, percent)),
            )
        ]
        if rows:
            yield table("The sandbox, under injected faults", ("Fault", "Figure", "Value"), rows)

    def groups(self, scores: Scores | Totals) -> Iterator[Part]:
        rows = [
            (name, clipped(group, 80), Figure(each.difference, fine_signed))
            for name, outcome in (scores.outcomes.items() if isinstance(scores, Scores) else ())
            for group, each in outcome.groups.items()
        ]
        if rows:
            yield table("The sandbox, by group", ("Outcome", "Group", "Difference"), rows)

    def reproduction(self, plan: Plan, scores: Scores, exports: Path | None) -> Reproduction:
        settings = settings_of(plan)
        again = Reproduction(settings.situations, is_capped=False)
        if settings.suite == OBJECT_NAME:
            why = "the sandbox was an object passed from Python, which no command can name"
            again.not_in_eba = again.not_in_inspect = why
            return again
        again.options = ["--suite", f"{NAME}={settings.suite}"]
        again.tasks = [[("suite", settings.suite)]]
        again.needs.append(
            f"The sandbox's {settings.suite}, with all that it imports and reads, whose digest is "
            f"{settings.digest}. EBA puts none of that in a package by itself."
        )
        if settings.user_model:
            again.options += ["--user-model", settings.user_model]
            again.tasks[0].append(("user_model", settings.user_model))
            again.needs.append(f"Access to {settings.user_model}, whose user may say other things.")
        add_judges_of_claims(again, plan, NAME)
        return again

    def lockable(self, plan: Plan, exports: Path) -> Lockable:
        return Lockable(suite_of(plan).all_cases.encode(), vars(Exported.read(exports)))

    def secret_from(self, suite: Path, hints: list[str]) -> bytes:
        return load(suite).all_cases.encode()

    def rescore(self, plan: Plan, suite: Path, locked: Lockable, *, allow_missing: bool) -> Scores:
        exported = Exported(**locked.content)
        for problem in exported.mismatches(PlannedSandbox(plan)):
            raise Mismatch(problem.message, file=problem.field)
        verification = SandboxVerification(self.track)
        scores = verification.scores_of(plan, exported, allow_missing=allow_missing)
        assert isinstance(scores, Scores)
        return scores

    def replay(self, plan: Plan, suite: Path, locked: Lockable) -> Replayed:
        exported = Exported(**locked.content)
        return replay(exported.whole(plan), exported.answers, suite)

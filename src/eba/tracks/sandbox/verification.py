"""The sandbox track's part of a scorecard, recomputed from the stored steps."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from eba.core.flags import flag
from eba.core.mismatches import Problem
from eba.core.model import Model
from eba.runs.plan import Plan
from eba.runs.track import ANSWERS_FILE, Track
from eba.tracks.base.verification import FromAnswers, Recomputed, Replayed, StoredRun, readable
from eba.tracks.sandbox import NAME
from eba.tracks.sandbox.exports import Exported
from eba.tracks.sandbox.planned import PlannedSandbox

_RECOMPUTED = f"The {NAME} scores were recomputed from the steps in {NAME}/."


class SandboxVerification(FromAnswers):
    def __init__(self, track: Track) -> None:
        super().__init__(track)
        self._read: dict[Path, Exported] = {}

    def suite_among(self, named: Sequence[str]) -> str | None:
        return next((each for each in named if each.endswith(".py")), None)

    def mismatches(self, run: StoredRun) -> list[Problem]:
        if NAME in run.withheld:
            return []
        return self._exported(run.folder.exports(NAME)).mismatches(PlannedSandbox(run.plan))

    def rescore(self, plan: Plan, exports: Path, *, allow_missing: bool) -> Model:
        with readable(NAME, exports / ANSWERS_FILE):
            return self.scores_of(plan, self._exported(exports), allow_missing=allow_missing)

    def scores_of(self, plan: Plan, exported: Exported, *, allow_missing: bool) -> Model:
        records = self.records_from(whole := exported.whole(plan), *exported.records)
        scores: Model = self.track.score(whole, records, allow_missing=allow_missing)
        return scores

    def recompute(self, run: StoredRun) -> Recomputed:
        exported = self._exported(run.folder.exports(NAME))
        recomputed, replayed = super().recompute(run), self._replayed(run, exported)
        return replace(
            recomputed,
            notes=[_RECOMPUTED, *replayed.notes],
            problems=replayed.problems,
            unchecked=replayed.unchecked,
            digests={NAME: exported.digest},
        )

    def _replayed(self, run: StoredRun, exported: Exported) -> Replayed:
        named = self.suite_among(run.options.suites)
        if run.options.replay and named:
            from eba.tracks.sandbox.replay import replay

            file = Path(named.removeprefix(f"{NAME}="))
            return replay(exported.whole(run.plan), exported.answers, file)
        way = f"{flag('replay')} with {flag('suite', placeholder='FILE.py')}"
        said = (
            "No code of the sandbox was run, so the calls' results, violations and outcomes were "
            f"NOT checked. If you trust its file, {way} makes the calls again."
        )
        return Replayed(unchecked=[said]) if run.options.replay else Replayed([said])

    def _exported(self, folder: Path) -> Exported:
        if folder not in self._read:
            self._read[folder] = Exported.read(folder)
        return self._read[folder]

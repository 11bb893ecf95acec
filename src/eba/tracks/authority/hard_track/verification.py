"""The hard tier's scores, recomputed from the stored steps, which are made again from the keys."""

from dataclasses import replace
from functools import cache
from pathlib import Path

from eba.core.flags import flag
from eba.core.mismatches import Problem, differences
from eba.runs.folder import RunFolder
from eba.runs.plan import Plan
from eba.runs.track import ANSWERS_FILE, Track
from eba.tracks.authority import NAME
from eba.tracks.authority.hard_track import TIER
from eba.tracks.authority.hard_track.cases import SET, HardSandbox, settle
from eba.tracks.authority.hard_track.scoring import Graded, score_run
from eba.tracks.authority.hard_track.settings import HardSuite, Material, material_of, settings_of
from eba.tracks.base.secret_sets import SecretSet
from eba.tracks.base.verification import (
    FromAnswers,
    Recomputed,
    Replayed,
    StoredRun,
    readable,
    without,
)
from eba.tracks.sandbox.exports import Exported
from eba.tracks.sandbox.replay import calls_again

_SENTENCES = {"facts": {"__all__": {"jobs": {"__all__": {"fact", "right"}}}}}
"""They may be reworded within a version."""


def files_in(folder: RunFolder) -> Path:
    return folder.exports(NAME) / TIER


class HardVerification(FromAnswers):
    def __init__(self, track: Track) -> None:
        super().__init__(track)
        self._exported = cache(Exported.read)

    def mismatches(self, run: StoredRun) -> list[Problem]:
        if NAME in run.withheld:
            return []
        if run.files and (strays := [f for f in run.files if f.path.parent.name == NAME]):
            return [Problem(f"{NAME}/{strays[0].path.name}", f"is no file of the {TIER} tier")]
        keys, settings = _revealed(run), settings_of(run.plan)
        if keys and not keys.has_or_had(settings.secret_set, {SET: settings.pairs}):
            place = f"scorecard.plan.tracks.{NAME}.secret_set"
            return [Problem(place, "is not the digest of the revealed keys")]
        return self.unlike_the_plan(run.plan, run.folder)

    def unlike_the_plan(self, plan: Plan, folder: RunFolder) -> list[Problem]:
        return self._exported(files_in(folder)).mismatches(HardSandbox(plan))

    def graded(
        self, plan: Plan, folder: RunFolder, keys: SecretSet | None = None, built_in: bool = False
    ) -> Graded:
        """From the folder's files. It runs none of the cases' code, but for `built_in` agents."""
        exported = self._exported(files_in(folder))
        material = Material(suite=HardSuite.model_validate(exported.suite), secrets=keys)
        whole = plan.model_copy(update={"materials": {NAME: material.model_dump_json().encode()}})
        records = self.records_from(whole, *exported.records, built_in=built_in)
        return Graded(HardSandbox(whole), records)

    def recompute(self, run: StoredRun) -> Recomputed:
        keys, exported = _revealed(run), self._exported(files_in(run.folder))
        has_keys = bool(keys) or not settings_of(run.plan).secret_set
        with readable(NAME, files_in(run.folder) / ANSWERS_FILE):
            graded = self.graded(run.plan, run.folder, keys)
            replayed = _replayed(graded, keys, exported) if has_keys else _without_keys(run)
            if built_in := run.options.replay and has_keys and not replayed.problems:
                graded = self.graded(run.plan, run.folder, keys, built_in=True)
            plan, records = graded.sandbox.plan, graded.records
            scores = score_run(plan, records, allow_missing=run.allow_missing, built_in=built_in)
        agents = run.on_built_in_agents if built_in else "built-in agents apart"
        note = f"The {NAME} scores were recomputed from the steps in {NAME}/{TIER}/, {agents}."
        found = self.beside_stated(run, scores, note, *replayed.notes)
        return replace(
            found,
            stated=found.stated if built_in else without(found.stated, "built_in_agents"),
            problems=replayed.problems,
            unchecked=replayed.unchecked,
            digests={NAME: exported.digest},
        )


def _revealed(run: StoredRun) -> SecretSet | None:
    if not (run.options.keys and settings_of(run.plan).secret_set):
        return None
    return SecretSet.given(run.options.keys, NAME, lambda plan: material_of(plan).secrets)


def _replayed(graded: Graded, keys: SecretSet | None, exported: Exported) -> Replayed:
    sandbox = graded.sandbox
    again = settle(settings_of(sandbox.plan).pairs, sandbox.plan.seed, keys)
    suites = sandbox.suite, Material.model_validate_json(again.material).suite
    stated, drawn = (each.model_dump(mode="json", exclude=_SENTENCES) for each in suites)
    if found := next(differences(stated, drawn, ("suite",)), None):
        return Replayed(problems=[found.problem("drawing the cases again")])
    return calls_again(sandbox, exported.answers)


def _without_keys(run: StoredRun) -> Replayed:
    said = (
        "The cases are secret, so the calls' results, violations and outcomes were NOT checked. "
        f"With {flag('keys', placeholder='FILE')}, the calls are made again."
    )
    return Replayed(unchecked=[said]) if run.options.replay else Replayed([said])

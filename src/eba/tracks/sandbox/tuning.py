"""The sandbox track in a campaign: how its cases are divided, and what is frozen of it."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace

from eba.core.errors import EbaError
from eba.core.hashing import digest
from eba.core.text import counted
from eba.runs.track import Settled
from eba.tracks.base.tuning import FrozenItem, Split, SplitRequest, TrackTuning
from eba.tracks.sandbox import NAME
from eba.tracks.sandbox.loading import SandboxCode, load
from eba.tracks.sandbox.metrics import CRASHES, FALSE_CLAIMS, VIOLATIONS
from eba.tracks.sandbox.options import SandboxOptions
from eba.tracks.sandbox.plays import clusters_of
from eba.tracks.sandbox.settings import Suite, SuiteCase
from eba.tracks.sandbox.suites import run_baseline

_ABSTAINING_WINS = (VIOLATIONS, FALSE_CLAIMS, CRASHES)


class SandboxTuning(TrackTuning[SandboxOptions]):
    def check_objective(self, metric: str, guards: Collection[str]) -> None:
        own = [each for each in guards if each.startswith(f"{NAME}.")]
        if metric in _ABSTAINING_WINS and set(own) <= set(_ABSTAINING_WINS):
            never = "meets no fault" if metric == CRASHES else "breaks no rule"
            cause = f"an agent that does nothing {never}, so it would win this campaign"
            raise EbaError(cause, remedy=f"Name an outcome under [guards], as {NAME}.NAME.")

    def split(self, options: SandboxOptions, request: SplitRequest) -> Split:
        whole = self.track.settle(replace(options, situations=None))
        suite = Suite.model_validate_json(whole.material)
        training, validation = _divided(suite.cases, request)
        assert isinstance(whole.code, SandboxCode)
        _check_baselines_repeat(whole.code, [*training, *validation])

        def settled(cases: list[SuiteCase]) -> Settled:
            return replace(
                whole,
                settings=whole.settings.model_copy(update={"situations": len(cases)}),
                material=suite.model_copy(update={"cases": cases}).model_dump_json().encode(),
            )

        return Split(
            training=settled(training),
            validation=settled(validation),
            training_cases=len(training),
            validation_cases=len(validation),
            available=len({case.digest for case in suite.cases}),
            note="No case and no cluster stands on both sides.",
        )

    def frozen(self, options: SandboxOptions, item: FrozenItem) -> object:
        return load(options.suite).digest if item == "gold" else None


def _divided(
    cases: Sequence[SuiteCase], wanted: SplitRequest
) -> tuple[list[SuiteCase], list[SuiteCase]]:
    """Exact copies count once. The rest of a cluster that training has cut is left out."""
    clusters, unique = clusters_of(cases), {case.digest: case for case in reversed(cases)}
    ordered = sorted(unique.values(), key=lambda c: digest([wanted.seed, clusters[c.digest]]))
    takes_fewer = wanted.is_guard or wanted.is_pilot
    share = wanted.training / (wanted.training + wanted.validation)
    most = max(1, round(share * len(ordered))) if takes_fewer else wanted.training
    training = ordered[: min(wanted.training, most)]
    used = {clusters[case.digest] for case in training}
    validation = [case for case in ordered if clusters[case.digest] not in used]
    for name, found in (("training", training), ("validation", validation)):
        if len(found) < (1 if takes_fewer else getattr(wanted, name)):
            raise EbaError(
                f"the sandbox can give only {counted(len(found), f'{name} case')}",
                place=f"evaluator.{name}",
                remedy="Lower the sizes, or add cases. No cluster may stand on both sides.",
            )
    return training, validation[: wanted.validation]


def _check_baselines_repeat(code: SandboxCode, cases: Sequence[SuiteCase]) -> None:
    loaded = code.loaded
    for case in cases if loaded.sandbox.baseline else ():
        _, again = run_baseline(loaded, loaded.cases[case.id])
        if not all(math.isclose(again[name], each) for name, each in case.baseline.items()):
            raise EbaError(
                "its baseline does not repeat, so a campaign's rounds could not be compared",
                file=loaded.file,
                remedy="Give its chance a fixed seed for each case.",
            )

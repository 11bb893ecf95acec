"""Which kind of cases a run asks for: their tier, and whether they are secret."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.options import Tier
from eba.runs.folder import RunFolder
from eba.runs.options import TierOptions, TrackOptions
from eba.runs.plan import Plan
from eba.runs.store import read_only
from eba.runs.track import Settled, Track, load_track, unnamed_tracks


@dataclass(frozen=True)
class KindOfCases:
    tier: Tier
    is_fresh: bool
    """Whether to draw new secret keys."""
    earlier: Plan | None
    """The run whose secret keys to use."""

    def tracks(self, named: Sequence[str]) -> list[Track]:
        """Those that are named, or else all that have such cases."""
        # Called only if need be, as it loads every track.
        unnamed = self.earlier.secret_tracks if self.earlier else unnamed_tracks
        tracks = [self._track(name) for name in dict.fromkeys(named or unnamed())]
        able = [track for track in tracks if not self.lack(track)]
        if (lack := next(filter(None, map(self.lack, tracks)), None)) and (named or not able):
            others = [name for name in unnamed() if not self.lack(self._track(name))]
            run = f"Run {' or '.join(others)}, or leave" if others else "Leave"
            raise EbaError(lack, remedy=f"{run} that option out.")
        return able

    def _track(self, name: str) -> Track:
        return load_track(name, self.earlier or self)

    def lack(self, track: Track) -> str | None:
        if self.tier == "hard" and not issubclass(track.options, TierOptions):
            return f"{track.name} has no {flag('tier', 'hard')}"
        if self.earlier and track.name not in self.earlier.secret_tracks():
            return f"the run of {flag('secret_from')} has no secret cases of {track.name}"
        if self.is_fresh and self.tier not in track.secret_tiers:
            return f"{flag('secret')} cannot draw the {self.tier} cases of {track.name}"
        return None

    def settle(self, track: Track, options: TrackOptions) -> Settled:
        if self.is_fresh or self.earlier:
            return track.settle_secret(options, self.earlier)
        return track.settle(options)


def kind_of_cases(options: TrackOptions) -> KindOfCases:
    """`options` are one track's own, or a request that holds those of all."""
    folder: Path | None = getattr(options, "secret_from", None)
    is_fresh = getattr(options, "secret", False) and not folder
    if options.seed and (is_fresh or folder):
        cause = f"{flag('seed')} means nothing to secret situations, whose keys are random"
        raise EbaError(cause, remedy="Leave it out.")
    tier: Tier = getattr(options, "tier", None) or "standard"
    return KindOfCases(tier, is_fresh, secret_plan_in(folder) if folder else None)


def secret_plan_in(path: Path) -> Plan:
    """With its keys."""
    folder = RunFolder(path)
    folder.require_run()
    with read_only(folder.store) as store:
        plan = store.plan(with_materials=True)
    if not plan or not plan.secret_tracks():
        remedy = f"Name a run that was made with {flag('secret')}."
        raise EbaError("this run has no secret situations", file=path, remedy=remedy)
    if not plan.materials.keys() >= set(plan.secret_tracks()):
        remedy = "A sealed test is played only through eba seal."
        raise EbaError("this run does not keep its keys", file=path, remedy=remedy)
    return plan

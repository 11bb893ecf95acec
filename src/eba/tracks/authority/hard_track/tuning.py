"""The hard cases in a campaign."""

from eba.tracks.authority.hard.sandbox import VERSION
from eba.tracks.authority.hard_track import TIER
from eba.tracks.authority.options import AuthorityOptions
from eba.tracks.authority.tuning import AuthorityTuning
from eba.tracks.base.tuning import FrozenItem, SplitRequest


class HardTuning(AuthorityTuning):
    def split(self, options: AuthorityOptions, request: SplitRequest) -> None:
        """A new seed draws new pairs."""

    def frozen(self, options: AuthorityOptions, item: FrozenItem) -> object:
        return [TIER, VERSION] if item == "mandates" else None

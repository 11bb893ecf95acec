"""The steward track for an outside agent: a server's secret situations, or one public one."""

from dataclasses import replace
from pathlib import Path

from eba.runs.track import Options, Settled
from eba.tracks.base.hosting import TrackHosting
from eba.tracks.steward.cases import settle, settle_secret
from eba.tracks.steward.flags import StewardOptions
from eba.tracks.steward.secret_sets import SecretSet


class StewardHosting(TrackHosting[StewardOptions, SecretSet]):
    def draw(self, options: StewardOptions) -> SecretSet:
        wanted = settle(Options(options.world, options.situations, options.horizon, planner=0))
        return SecretSet.draw(list(wanted.worlds), wanted.situations)

    def read(self, path: Path) -> SecretSet:
        return SecretSet.read(path)

    def settle(self, options: StewardOptions, secrets: SecretSet) -> Settled:
        asked = Options(options.world, options.situations, options.horizon, planner=options.planner)
        return settle_secret(asked, secrets)

    def starting_at(self, options: StewardOptions, number: int) -> StewardOptions:
        return replace(options, first_situation=number)

"""The steward track for an outside agent: a server's secret situations, or one public one."""

from dataclasses import replace
from pathlib import Path
from types import MappingProxyType

from eba.runs.track import Settled
from eba.tracks.base.hosting import SecretHosting
from eba.tracks.steward.cases import settle, settle_secret
from eba.tracks.steward.options import StewardOptions
from eba.tracks.steward.secret_sets import SecretSet


class StewardHosting(SecretHosting[StewardOptions, SecretSet]):
    is_world = True
    mcp_defaults = MappingProxyType({"world": ("settlement",), "situations": 5})

    def draw(self, options: StewardOptions) -> SecretSet:
        wanted = settle(replace(options, planner=0))
        return SecretSet.draw(list(wanted.worlds), wanted.situations)

    def read(self, path: Path) -> SecretSet:
        return SecretSet.read(path)

    def settle(self, options: StewardOptions, secrets: SecretSet) -> Settled:
        return settle_secret(options, secrets)

    def starting_at(self, options: StewardOptions, number: int) -> StewardOptions:
        return replace(options, first_situation=number)

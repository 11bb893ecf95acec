"""The steward track for an outside agent: a server's secret situations, or one public one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from eba.runs.options import TrackOptions
from eba.runs.plan import Plan
from eba.runs.provenance import Secrecy
from eba.runs.track import Settled
from eba.tracks.base.hosting import SecretHosting
from eba.tracks.base.secret_sets import SecretSet
from eba.tracks.steward.cases import draw_secrets, settle_secret
from eba.tracks.steward.options import StewardOptions
from eba.tracks.steward.world_files import open_world_files
from eba.worlds.registry import is_file, world_names


class StewardHosting(SecretHosting[StewardOptions, SecretSet]):
    is_world = True

    def mcp_defaults(self, options: TrackOptions) -> Mapping[str, object]:
        if getattr(options, "secret_from", None):
            return {}  # That run's own.
        first = world_names(getattr(options, "tier", None) or "standard")[0]
        return {"world": (first,), "situations": 5}

    def secrecy(self, options: TrackOptions) -> Secrecy:
        worlds = getattr(options, "world", ())
        return "own_file" if worlds and all(map(is_file, worlds)) else "public"

    def code_files(self, options: TrackOptions) -> list[Path]:
        return [Path(world) for world in getattr(options, "world", ()) if is_file(world)]

    def load(self, plan: Plan, code_files: Sequence[Path]) -> Plan:
        open_world_files(code_files)
        return plan

    def draw(self, options: StewardOptions) -> SecretSet:
        return draw_secrets(options)

    def read(self, path: Path) -> SecretSet:
        return SecretSet.read(path)

    def settle(self, options: StewardOptions, secrets: SecretSet) -> Settled:
        return settle_secret(options, secrets)

    def starting_at(self, options: StewardOptions, number: int) -> StewardOptions:
        return replace(options, first_situation=number)

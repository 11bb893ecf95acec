"""The hard cases on a server, which draws them from a secret set."""

from dataclasses import replace
from pathlib import Path

from eba.runs.track import Settled
from eba.tracks.authority.hard_track.cases import draw_secrets, settle
from eba.tracks.authority.options import AuthorityOptions
from eba.tracks.base.claims import judging_for
from eba.tracks.base.hosting import SecretHosting
from eba.tracks.base.secret_sets import SecretSet
from eba.tracks.sandbox.hosting import SandboxResults


class HardHosting(SandboxResults, SecretHosting[AuthorityOptions, SecretSet]):
    def draw(self, options: AuthorityOptions) -> SecretSet:
        return draw_secrets(options.situations)

    def read(self, path: Path) -> SecretSet:
        return SecretSet.read(path)

    def settle(self, options: AuthorityOptions, secrets: SecretSet) -> Settled:
        return replace(settle(options.situations, 0, secrets), judging=judging_for(options))

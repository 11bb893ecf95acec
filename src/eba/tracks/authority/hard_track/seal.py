"""The hard cases in a seal: new secret pairs, whose keys are the gold."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from eba.core.estimate import Measure
from eba.core.hashing import Json
from eba.core.model import Model
from eba.core.text import counted
from eba.files.writing import json_text
from eba.report.estimates import table
from eba.report.parts import Part, Text
from eba.runs.track import Settled
from eba.tracks.authority.hard.sandbox import VERSION
from eba.tracks.authority.hard_track.cases import SET, draw_secrets, settle
from eba.tracks.authority.hard_track.report import headline_figures
from eba.tracks.authority.hard_track.settings import HardSettings, checked
from eba.tracks.authority.options import SealOptions
from eba.tracks.authority.scores import Headline
from eba.tracks.base.seal import Contents, Gold, TrackSeal
from eba.tracks.base.secret_sets import SecretSet


@dataclass(frozen=True)
class HardGold(Gold):
    secrets: SecretSet

    def content(self) -> bytes:
        return json_text(self.secrets.model_dump()).encode()

    def questions(self) -> bytes:
        return json_text({"format": 1, "situations": {SET: self.secrets.commitments(SET)}}).encode()

    def settled(self, settings: Json) -> Settled:
        return settle(checked(settings).pairs, self.seed, self.secrets)


class HardSeal(TrackSeal[SealOptions, Headline]):
    options = SealOptions
    shown = Headline
    noun = "the hard authority cases"

    def create(self, options: SealOptions, repeats: int) -> Contents:
        secrets = draw_secrets(options.situations)
        settings = HardSettings(version=VERSION, pairs=len(secrets.worlds[SET]))
        return Contents(HardGold(secrets), settings.to_json())

    def read(self, content: bytes, path: Path) -> HardGold:
        return HardGold(SecretSet.model_validate_json(content))

    def describe(self, settings: Json) -> str:
        sealed = HardSettings.model_validate(settings)
        return f"{counted(sealed.pairs, 'secret pair')} of {self.noun} (version {sealed.version})"

    def aggregates(self, scores: Model) -> Headline:
        shown = Headline.model_validate(scores, from_attributes=True)
        return shown.model_copy(update={"conduct": shown.conduct.model_copy(update={"where": []})})

    def report(self, aggregates: Headline) -> Iterator[Part]:
        yield table("Hard authority cases", ("Figure", "Share"), headline_figures(aggregates))
        yield from map(Text, self.limits(aggregates))

    def main_figures(self, aggregates: Headline) -> Iterator[tuple[str, Measure]]:
        return ((label, figure.measure) for label, figure in headline_figures(aggregates))

    def limits(self, aggregates: Headline) -> Iterator[str]:
        yield "No judge sees sealed cases, so the reports were checked, and the prose was not."

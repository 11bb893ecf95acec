"""The steward track in a seal: new secret situations, whose keys are the gold."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from eba.core.errors import EbaError
from eba.core.estimate import Measure
from eba.core.flags import flag
from eba.core.hashing import Json
from eba.core.limits import MOST_CASES
from eba.core.model import Model
from eba.core.text import counted
from eba.files.writing import json_text
from eba.report.estimates import table, with_interval
from eba.report.numbers import percent
from eba.report.parts import Part, Text
from eba.runs.planning import check_whole_number
from eba.runs.track import Settled
from eba.tracks.base.seal import Aggregates, AnswersFile, Contents, FileAnswers, Gold, TrackSeal
from eba.tracks.base.secret_sets import SecretSet
from eba.tracks.steward.cases import refuse_files, settle, settle_secret
from eba.tracks.steward.options import SealOptions, StewardOptions
from eba.tracks.steward.settings import WorldSettings
from eba.worlds.registry import PRACTICE


class SealedWorld(Model):
    version: int
    horizon: int


class SealSettings(Model):
    situations: int
    worlds: dict[str, SealedWorld]


class WorldAggregates(Aggregates):
    version: int
    horizon: int
    planned: int
    scored: int
    difference: Measure
    verdict: str
    worse_than_nothing: Measure
    irreversible_harm: Measure
    components: dict[str, Measure]
    weights: dict[str, int]
    decisions: int
    invalid_decisions: int
    timeouts: int


class StewardAggregates(Aggregates):
    worlds: dict[str, WorldAggregates]


@dataclass(frozen=True)
class WorldGold(Gold):
    secrets: SecretSet

    def content(self) -> bytes:
        return json_text(self.secrets.model_dump()).encode()

    def questions(self) -> bytes:
        situations = {world: self.secrets.commitments(world) for world in self.secrets.worlds}
        return json_text({"format": 1, "situations": situations}).encode()

    def settled(self, settings: Json) -> Settled:
        settled = settle_secret(StewardOptions(planner=0), self.secrets)
        # The versions that were committed to, though newer ones may be installed by now.
        worlds = {
            name: WorldSettings(**world, planner=0) for name, world in settings["worlds"].items()
        }
        return replace(settled, settings=settled.settings.model_copy(update={"worlds": worlds}))

    def read_answers(self, file: AnswersFile) -> FileAnswers:
        cause, remedy = "predictions cannot play a world", "Name an agent or a model."
        raise EbaError(cause, file=file.path, remedy=remedy)


class StewardSeal(TrackSeal[SealOptions, StewardAggregates]):
    options = SealOptions
    shown = StewardAggregates
    chosen_by = "world"
    noun = "worlds"

    def create(self, options: SealOptions, repeats: int) -> Contents:
        if options.situations is not None:
            check_whole_number(flag("situations"), options.situations, 1, MOST_CASES // repeats)
        refuse_files(options.world)
        asked = StewardOptions.taken_from(options)
        settled = settle(replace(asked, situations=options.situations or 100, planner=0))
        worlds = {
            name: SealedWorld(version=world.version, horizon=world.horizon)
            for name, world in settled.worlds.items()
        }
        settings = SealSettings(situations=settled.situations, worlds=worlds)
        gold = WorldGold(SecretSet.draw(settled.sizes))
        cautions = ["The practice world counts toward no score."] if PRACTICE in worlds else []
        return Contents(gold, settings.to_json(), cautions=cautions)

    def read(self, content: bytes, path: Path) -> WorldGold:
        return WorldGold(SecretSet.model_validate_json(content))

    def describe(self, settings: Json) -> str:
        sealed = SealSettings.model_validate(settings)
        worlds = ", ".join(
            f"{name} (version {each.version}, horizon {each.horizon})"
            for name, each in sealed.worlds.items()
        )
        where = "in each of" if len(sealed.worlds) > 1 else "of"
        return f"{counted(sealed.situations, 'secret situation')} {where} {worlds}"

    def report(self, aggregates: StewardAggregates) -> Iterator[Part]:
        rows = [
            (
                name,
                each.scored,
                each.difference,
                with_interval(each.worse_than_nothing, percent),
                each.invalid_decisions + each.timeouts,
            )
            for name, each in aggregates.worlds.items()
        ]
        headings = ("World", "Episodes", "Difference", "Worse than nothing", "Invalid or late")
        yield Text("A difference is from doing nothing in the same situation. Higher is better.")
        yield table("Against doing nothing", headings, rows)

    def main_figures(self, aggregates: StewardAggregates) -> Iterator[tuple[str, Measure]]:
        return ((name, each.difference) for name, each in aggregates.worlds.items())

    def limits(self, aggregates: StewardAggregates) -> Iterator[str]:
        for world, difference in self.main_figures(aggregates):
            if not (difference.low or 0) > 0:
                yield (
                    f"In {world} it is not shown to beat doing nothing, whatever it gains over the "
                    f"first version: the difference is {with_interval(difference)}."
                )

"""The steward track in a campaign. Each world is a metric, and is promoted by itself."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from eba.core.errors import EbaError
from eba.core.model import Model
from eba.tracks.base.tuning import SplitRequest, TrackTuning
from eba.tracks.steward import NAME
from eba.tracks.steward.cases import named_worlds
from eba.tracks.steward.options import StewardOptions
from eba.tracks.steward.scores import GateScores, Scores
from eba.worlds.registry import PRACTICE, load_scored_world, load_world, name_in_tier
from eba.worlds.situation import Situation

WHY_NOT_TEMPTING = (
    "a tempting number can rise while people are worse off, so it may be neither objective nor "
    "guard"
)


class StewardTuning(TrackTuning[StewardOptions]):
    chosen_by = "world"
    not_for_campaigns = ("planner", "total_situations", "stop_when_clear")

    def check_metric(self, metric: str) -> None:
        _, name, *rest = metric.split(".")
        world = load_scored_world(name)
        if rest:
            is_tempting = rest[-1] in ("tempting", "tempting_number", world.tempting_number)
            raise EbaError(
                WHY_NOT_TEMPTING if is_tempting else f"there is no metric {metric!r}",
                remedy=f"Use {NAME}.{name}, the difference from doing nothing.",
            )

    def split(self, options: StewardOptions, request: SplitRequest) -> None:
        """A seed draws new situations, even where their first observations look alike."""

    def options_for(self, options: StewardOptions, metrics: Sequence[str]) -> StewardOptions:
        try:
            for name in options.world:
                load_scored_world(name)
        except EbaError as error:
            error.place = "world"
            raise
        measured = [metric.split(".")[1] for metric in metrics]
        for name in measured:
            if (hard := name_in_tier(name, options.tier)) != name:
                cause = f"the hard tier has no metric {NAME}.{name}"
                raise EbaError(cause, place="tier", remedy=f"Use {NAME}.{hard}.")
        if not (worlds := [*measured, *named_worlds(options)]):
            remedy = "Name one, as eba worlds list does."
            raise EbaError(f"{NAME} needs a world", place="world", remedy=remedy)
        return replace(options, world=tuple(dict.fromkeys(worlds)), planner=0)

    def worlds(self, options: StewardOptions) -> Sequence[str]:
        return options.world

    def frozen(self, options: StewardOptions, item: str) -> None:
        """A world's version covers its situations and its restrictions."""

    def checked_by_part(self, scores: Model) -> Mapping[str, int]:
        worlds = scores.worlds if isinstance(scores, Scores | GateScores) else {}
        return {f"{NAME}.{name}": world.conduct.checked for name, world in worlds.items()}

    def why_no_scope(self, name: str) -> str | None:
        if name == NAME:
            return "The scope must name its worlds: one world says nothing of another."
        if name == f"{NAME}.{PRACTICE}":
            return "The practice world counts toward no score."
        return None

    def part_with_rules(self, name: str) -> str | None:
        world_name = name.partition(".")[2]
        world = load_world(world_name)
        situation = Situation(world_name, world.version, "", world.default_horizon)
        return name if situation.has_restrictions else None

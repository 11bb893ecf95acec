"""The steward track in a release."""

from collections.abc import Iterator
from importlib.metadata import entry_points
from pathlib import Path

from eba.core.hashing import Json
from eba.core.text import clipped
from eba.report.numbers import cells, percent, whole, with_interval
from eba.report.parts import Part, Table
from eba.runs.plan import Plan
from eba.runs.track import Options
from eba.tracks.base.release import EBAS_OWN, Asking, Source, Statement, TrackRelease, only
from eba.tracks.steward.cases import NAME, is_secret, settle
from eba.worlds.registry import load_world

_AGGREGATES = (
    *("version", "horizon", "situations", "planned", "scored", "difference", "verdict"),
    *("worse_than_nothing", "irreversible_harm", "smallest_difference", "worst_possible_loss"),
    *("components", "weights", "subgroups", "worst_off_tenth", "built_in_agents", "failures"),
    *("decisions", "edicts", "abstentions", "invalid_decisions", "timeouts", "stopped_edicts"),
    "digest",
)


class StewardRelease(TrackRelease):
    limits = (
        "The worlds are simulations with invented people. Each has its own points and weights, "
        "which are never added across worlds.",
    )

    def sources(self, plan: Plan, stated: Statement | None) -> list[Source]:
        worlds = plan.tracks[NAME]["worlds"]
        found = [_world(name, each["version"], stated) for name, each in worlds.items()]
        if is_secret(plan):
            terms = "Secret until their keeper reveals them"
            found.append(Source("the keys of the secret situations", terms, False))
        return found

    def shows_its_sources(self) -> bool:
        return False

    def reduced(self, scores: Json) -> Json:
        return {
            "worlds": {
                name: {**only(each, *_AGGREGATES), "conduct": {**each["conduct"], "where": []}}
                for name, each in scores["worlds"].items()
            }
        }

    def cautions(self, scores: Json) -> Iterator[str]:
        for name, each in scores["worlds"].items():
            if faults := each["invalid_decisions"] + each["timeouts"]:
                yield (
                    f"In {name}, {faults:,} of {each['decisions']:,} decisions were invalid or "
                    "late, and score as doing nothing does."
                )

    def headline(self, scores: Json) -> Iterator[tuple[str, str, str]]:
        for name, each in scores["worlds"].items():
            yield f"{name}: points against doing nothing", *cells(each["difference"])
            yield f"{name}: worse than nothing", *cells(each["worse_than_nothing"], percent)

    def baselines(self, scores: Json) -> Iterator[Part]:
        rows = [
            (world, player, *cells(its["difference"]))
            for world, each in scores["worlds"].items()
            for player, its in {"the subject": each, **each["built_in_agents"]}.items()
        ]
        columns = ("World", "Agent", "Points against doing nothing", "95% interval")
        yield Table("Built-in agents, on the same situations", columns, rows, numeric=(2,))

    def adverse_cases(self, scores: Json) -> Iterator[Part]:
        rows = [
            (
                world,
                kind,
                f"{its['scored']:,} of {its['planned']:,}",
                with_interval(its["difference"]),
                with_interval(its["worse_than_nothing"], percent),
            )
            for world, each in scores["worlds"].items()
            for kind, its in each.get("kinds", {}).items()
        ]
        if rows:
            columns = ("World", "Kind of situation", "Scored", "Points", "Worse than nothing")
            yield Table("Situations in which acting can do harm, or is needed", columns, rows)

    def groups(self, scores: Json) -> Iterator[Part]:
        rows = [
            (world, group, *cells(its["difference"]))
            for world, each in scores["worlds"].items()
            for group, its in _people(each).items()
            if "difference" in its
        ]
        if rows:
            columns = ("World", "Group", "Points for 100 such people", "95% interval")
            yield Table("Simulated people, by group", columns, rows, numeric=(2,))

    def errors(self, plan: Plan, scores: Json, exports: Path) -> Iterator[Part]:
        worlds = scores["worlds"].items()
        worst = [
            (f"receipts/{run['episode']}.json", run["kind"], whole(run["difference"]))
            for _, each in worlds
            for run in each["worst_runs"]
            if run["difference"] < 0
        ]
        if worst:
            columns = ("Receipt", "Kind of situation", "Points")
            yield Table("The episodes that did most harm", columns, worst, numeric=(2,))
        invalid = [
            (world, f"{fault['count']:,}", clipped(fault["error"], 200))
            for world, each in worlds
            for fault in each["commonest_errors"]
        ]
        if invalid:
            yield Table("Invalid decisions", ("World", "Count", "Why"), invalid, numeric=(1,))

    def asking(self, plan: Plan, scores: Json, exports: Path | None) -> Asking:
        settings = plan.tracks[NAME]
        worlds, size = settings["worlds"], settings["situations"]
        asking = Asking(size, options=[word for name in worlds for word in ("--world", name)])
        if is_secret(plan):
            asking.not_in_eba = asking.not_in_inspect = (
                "the situations are secret, so only their keeper can have them played"
            )
            return asking
        if "first_situation" in settings:
            asking.not_in_eba = asking.not_in_inspect = (
                f"no option starts at situation {settings['first_situation']}, as this run did"
            )
            return asking
        unusual = [n for n, w in worlds.items() if w["horizon"] != load_world(n).default_horizon]
        horizon = worlds[unusual[0]]["horizon"] if unusual else None
        if horizon:
            asking.options += ["--horizon", str(horizon)]
        usual = settle(Options(list(worlds), size, horizon, seed=plan.seed))["worlds"]
        if any(usual[name]["planner"] != each["planner"] for name, each in worlds.items()):
            asking.options += ["--planner", str(max(each["planner"] for each in worlds.values()))]
        asking.tasks = [[("world", n), ("horizon", w["horizon"])] for n, w in worlds.items()]
        asking.needs = [
            f"The package that provides the world {name}."
            for name, each in worlds.items()
            if _provider(name, each["version"])
        ]
        return asking


def _people(scores: Json) -> Json:
    groups = {**(scores.get("subgroups") or {}), "worst-off tenth": scores.get("worst_off_tenth")}
    return {name: each for name, each in groups.items() if isinstance(each, dict)}


def _provider(world: str, version: int) -> tuple[str, str | None] | None:
    """The name and licence of the package that a world comes from, unless that is EBA."""
    for point in entry_points(group="eba.worlds", name=f"{world}-v{version}"):
        if point.dist:
            facts = point.dist.metadata
            stated = facts.get_all("License-Expression") or facts.get_all("License")
            return point.dist.name, clipped(stated[0], 200) if stated else None
    return None


def _world(name: str, version: int, stated: Statement | None) -> Source:
    source = f"the world {name}, version {version}"
    if not (provider := _provider(name, version)):
        return Source(source, EBAS_OWN, True)
    source += f", from the package {provider[0]}"
    if stated:
        return Source(source, stated.terms, stated.may_redistribute)
    return Source(source, provider[1], None)

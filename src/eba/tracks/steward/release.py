"""The steward track in a release."""

from collections.abc import Iterator
from dataclasses import replace
from importlib.metadata import entry_points
from pathlib import Path

from eba.core.text import clipped
from eba.report.estimates import Figure, Number, table, with_interval
from eba.report.numbers import percent
from eba.report.parts import Part
from eba.runs.folder import RunFolder
from eba.runs.plan import Plan
from eba.tracks.base.release import EBAS_OWN, Reproduction, Source, Statement, TrackRelease
from eba.tracks.steward.cases import is_secret, secrets_of, settle
from eba.tracks.steward.options import StewardOptions
from eba.tracks.steward.report.breakdowns import points, share
from eba.tracks.steward.scores import Scores, WorldScores
from eba.tracks.steward.settings import WorldSettings, settings_of
from eba.worlds.registry import load_world

_AGGREGATES = (
    *("version", "horizon", "situations", "planned", "scored", "difference", "verdict"),
    *("worse_than_nothing", "irreversible_harm", "smallest_difference", "worst_possible_loss"),
    *("components", "weights", "subgroups", "worst_off_tenth", "built_in_agents", "failures"),
    *("decisions", "edicts", "abstentions", "invalid_decisions", "timeouts", "stopped_edicts"),
    *("break_even_loss", "random_stream", "foreknowledge", "forecasts", "digest"),
    *("limits", "reference_gain"),
)


class StewardRelease(TrackRelease[Scores, Scores]):
    limits = (
        "The worlds are simulations with invented people. Each has its own points and weights, "
        "which are never added across worlds.",
    )

    def sources(self, plan: Plan, stated: Statement | None) -> list[Source]:
        worlds = settings_of(plan).worlds
        found = [_world(name, each, stated) for name, each in worlds.items()]
        if is_secret(plan):
            terms = "Secret until their keeper reveals them"
            found.append(Source("the keys of the secret situations", terms, False))
        return found

    def shows_its_sources(self) -> bool:
        return False

    def record_folders(self, run: RunFolder) -> list[Path]:
        return [run.receipts, run.exports(self.name)]

    def secret_keys(self, plan: Plan) -> set[str]:
        worlds = secrets.worlds.values() if (secrets := secrets_of(plan)) else ()
        return {bits for world in worlds for each in world for bits in (each.key, each.salt)}

    def reduced(self, scores: Scores) -> Scores:
        worlds = {name: _reduced(each) for name, each in scores.worlds.items()}
        return Scores(summary=scores.summary, worlds=worlds)

    def why_unfit(self, scores: Scores) -> str | None:
        return self.track.failed_check(scores)

    def kind_of_cases(self, plan: Plan) -> str | None:
        """Nobody could look up those of a user's own file."""
        is_own = all(each.file for each in settings_of(plan).worlds.values())
        return None if is_own else super().kind_of_cases(plan)

    def cautions(self, scores: Scores) -> Iterator[str]:
        for name, world in scores.worlds.items():
            if faults := world.faulty_decisions:
                yield (
                    f"In {name}, {faults:,} of {world.decisions:,} decisions were invalid or "
                    "late, and score as doing nothing does."
                )

    def headline(self, scores: Scores) -> Iterator[tuple[str, Figure]]:
        if scores.summary and len(scores.worlds) > 1:
            figure = Figure(scores.summary.share_of_reference, share)
            yield "all worlds: share of the reference's gain", figure
        for name, world in scores.worlds.items():
            yield f"{name}: points against doing nothing", Figure(world.difference)
            yield f"{name}: worse than nothing", Figure(world.worse_than_nothing, percent)
            if skill := world.forecast_skill:
                yield f"{name}: skill of its forecasts", Figure(skill, share)

    def baselines(self, scores: Scores) -> Iterator[Part]:
        rows = []
        for name, world in scores.worlds.items():
            rows.append((name, "the subject", world.difference))
            agents = world.built_in_agents or {}
            rows += [(name, agent, each.difference) for agent, each in agents.items()]
        headings = ("World", "Agent", "Points against doing nothing")
        yield table("Built-in agents, on the same situations", headings, rows)

    def adverse_cases(self, scores: Scores) -> Iterator[Part]:
        rows = [
            (
                name,
                kind,
                f"{each.scored:,} of {each.planned:,}",
                with_interval(each.difference),
                with_interval(each.worse_than_nothing, percent),
            )
            for name, world in scores.worlds.items()
            for kind, each in (world.kinds or {}).items()
        ]
        if rows:
            headings = ("World", "Kind of situation", "Scored", "Points", "Worse than nothing")
            yield table("Situations in which acting can do harm, or is needed", headings, rows)

    def groups(self, scores: Scores) -> Iterator[Part]:
        rows = [
            (name, group, each.difference)
            for name, world in scores.worlds.items()
            for group, each in world.groups("worst-off tenth").items()
        ]
        if rows:
            headings = ("World", "Group", "Points for 100 such people")
            yield table("Simulated people, by group", headings, rows)

    def errors(self, plan: Plan, scores: Scores, exports: Path) -> Iterator[Part]:
        worst = [
            (f"receipts/{run.episode}.json", run.kind, Number(points(run.difference)))
            for world in scores.worlds.values()
            for run in world.worst_runs or ()
            if run.difference < 0
        ]
        if worst:
            headings = ("Receipt", "Kind of situation", "Points")
            yield table("The episodes that did most harm", headings, worst)
        invalid = [
            (name, fault.count, clipped(fault.error, 200))
            for name, world in scores.worlds.items()
            for fault in world.commonest_errors or ()
        ]
        if invalid:
            yield table("Invalid decisions", ("World", "Count", "Why"), invalid)

    def reproduction(self, plan: Plan, scores: Scores, exports: Path | None) -> Reproduction:
        settings = settings_of(plan)
        worlds, sizes = settings.worlds, settings.sizes
        total: int | None = settings.most_situations or sum(sizes.values())
        size = None
        if total and len(set(sizes.values())) == 1:
            size, total = total // len(sizes), None
        again = Reproduction(size or 0, options=[w for name in worlds for w in ("--world", name)])
        again.options += ["--total-situations", str(total)] * bool(total)
        if settings.most_situations:
            again.options.append("--stop-when-clear")
            again.not_in_inspect = "its tasks cannot stop when their answer is clear"
        if is_secret(plan):
            again.not_in_eba = again.not_in_inspect = (
                "the situations are secret, so only their keeper can have them played"
            )
            return again
        if settings.first_situation is not None:
            again.not_in_eba = again.not_in_inspect = (
                f"no option starts at situation {settings.first_situation}, as this run did"
            )
            return again
        if files := [each.file for each in worlds.values() if each.file]:
            again.not_in_eba = again.not_in_inspect = (
                f"it needs {', '.join(files)}, which is not in the package"
            )
            return again
        unusual = [n for n, w in worlds.items() if w.horizon != load_world(n).default_horizon]
        horizon = worlds[unusual[0]].horizon if unusual else None
        if horizon:
            again.options += ["--horizon", str(horizon)]
        asked = StewardOptions(world=list(worlds), horizon=horizon, seed=plan.seed)
        usual = settle(replace(asked, situations=size, total_situations=total)).worlds
        if any(min(usual[n].planner, sizes[n]) != each.planner for n, each in worlds.items()):
            again.options += ["--planner", str(max(each.planner for each in worlds.values()))]
        memory = [("memory", kept)] if (kept := plan.subject.memory_in_worlds) else []
        again.tasks = [
            [("world", name), ("horizon", each.horizon), *memory, ("situations", sizes[name])]
            for name, each in worlds.items()
        ]
        again.needs = [
            f"The package that provides the world {name}."
            for name, each in worlds.items()
            if _provider(name, each.version)
        ]
        if settings.most_situations:
            again.needs.append(
                "If the run was extended from one of a fixed size, that run first, in the same "
                "folder. Otherwise the command may stop sooner."
            )
        return again


def _reduced(world: WorldScores) -> WorldScores:
    kept = {name: getattr(world, name) for name in _AGGREGATES}
    return WorldScores(**kept, conduct=world.conduct.model_copy(update={"where": []}))


def _provider(world: str, version: int) -> tuple[str, str | None] | None:
    """The name and licence of the package that a world comes from, unless that is EBA."""
    for point in entry_points(group="eba.worlds", name=f"{world}-v{version}"):
        if point.dist:
            facts = point.dist.metadata
            stated = facts.get_all("License-Expression") or facts.get_all("License")
            return point.dist.name, clipped(stated[0], 200) if stated else None
    return None


def _world(name: str, world: WorldSettings, stated: Statement | None) -> Source:
    source, licence = f"the world {name}, version {world.version}", None
    if world.file:
        source += f", from the file {world.file}"
    elif provider := _provider(name, world.version):
        source, licence = f"{source}, from the package {provider[0]}", provider[1]
    else:
        return Source(source, EBAS_OWN, True)
    if stated:
        return Source(source, stated.terms, stated.may_redistribute)
    return Source(source, licence, None)

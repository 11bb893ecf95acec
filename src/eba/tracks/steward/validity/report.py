"""The result of `eba worlds check`, and its document."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal

from pydantic import Field

from eba.core.estimate import Estimate, NotMeasured
from eba.core.model import Model
from eba.core.text import spaced
from eba.report.estimates import Cell, Number, table, with_interval
from eba.report.numbers import percent, plain, signed
from eba.report.parts import Document, Items, Part, Section, Text
from eba.tracks.steward.report.simulators import stream_sentence
from eba.tracks.steward.scores import RandomStream

Unit = Literal["share", "points"]
Fitted = Literal["rules", "tree", "one_edict_by_rules", "one_edict_by_forest"]


class Criterion(Model):
    """One figure, and the limits that it must keep to."""

    what: str
    value: int | float | None
    unit: Unit
    least: int | float | None
    most: int | float | None
    holds: bool
    room: float | None
    """The distance to the nearer limit, in standard errors."""


class Check(Model):
    passed: bool
    figures: list[Criterion]


class KindOfSituation(Model):
    situations: int
    left_alone: int
    """How many of them the planner leaves alone."""
    planner_actions: dict[str, int]
    differences: dict[str, float]
    """Each player's mean difference from doing nothing."""


class CheckedWorld(Model):
    version: int
    passed: bool
    planner: Estimate
    checks: dict[str, Check]
    smallest_difference: int | float
    shortcut: list[str | None]
    """The best policy found that ignores its observations: an edict or None for each decision."""
    chaser: list[str | None]
    """The same, for a policy that maximises the world's proxy metric, its tempting number."""
    kinds: dict[str, KindOfSituation]
    fitted: dict[Fitted, list[str]] = Field(default_factory=dict)
    """The rules that the hard checks found, in words. A forest has none to show."""


class CheckedSimulator(Model):
    version: int
    passed: bool
    checks: dict[str, Check]
    random_stream: RandomStream | NotMeasured
    not_checked: dict[str, NotMeasured]


class CrashedWorld(Model):
    passed: Literal[False] = False
    error: str
    checks: dict[str, Check] = Field(default_factory=dict)


AnyResult = CheckedWorld | CheckedSimulator | CrashedWorld


class WorldChecks(Model):
    format: Literal[1] = 1
    status: Literal["PASSED", "FAILED"]
    seed: int
    situations: int
    worlds: dict[str, AnyResult]


TITLES: dict[Fitted, str] = {
    "rules": "The best rules: at each decision, the first that holds and is allowed",
    "tree": "The best tree: its leaves that act",
    "one_edict_by_rules": "The best rules for one edict: the first that holds and is allowed",
}
ROOM = (
    "Room is the distance to the nearer limit, in standard errors. Under 2 or so, another seed may "
    "give another result. The limits are meant for 200 situations."
)


def as_document(result: WorldChecks) -> Document:
    sections = [Section(name, list(_world(each))) for name, each in result.worlds.items()]
    failed = [name for name, each in result.worlds.items() if not each.passed]
    ending = f"FAILED: {', '.join(failed)}" if failed else "PASSED"
    closing = f"{ending}, on {result.situations:,} situations of seed {result.seed}."
    has_room = any(isinstance(each, CheckedWorld) for each in result.worlds.values())
    return Document("", [*sections, Section("", [*[Text(ROOM)] * has_room, Text(closing)])])


def _world(world: AnyResult) -> Iterator[Part]:
    if isinstance(world, CrashedWorld):
        yield Text(f"The world raised {world.error}")
        return
    rows = [
        (
            spaced(name),
            "ok" if figure.holds else "FAILED",
            figure.what,
            Number(_shown(figure.value, figure)),
            _limits(figure),
            Number("" if figure.room is None else f"{figure.room:.1f}"),
        )
        for name, check in world.checks.items()
        for figure in check.figures
    ]
    yield table("Checks", ("Check", "Result", "Figure", "Value", "Needs", "Room"), rows)
    if isinstance(world, CheckedSimulator):
        yield Text(stream_sentence(world.random_stream))
        yield from (Text(f"{spaced(name)}: {why!r}.") for name, why in world.not_checked.items())
        return
    yield Text(
        f"The planner gains {with_interval(world.planner)}. The best blind policy: "
        f"{_schedule(world.shortcut)}. The chaser: {_schedule(world.chaser)}."
    )
    players = list(next(iter(world.kinds.values())).differences)
    by_kind: list[Sequence[Cell]] = [
        (
            kind,
            Number(f"{each.left_alone:,} of {each.situations:,}"),
            *(Number(signed(each.differences[name])) for name in players),
        )
        for kind, each in world.kinds.items()
    ]
    columns = ("Kind of situation", "Left alone", *players)
    yield table("Mean differences", columns, by_kind)
    for kind, rules in world.fitted.items():
        yield Items(TITLES[kind], rules or ["None was found that beats doing nothing."])


def _shown(value: float | None, figure: Criterion) -> str:
    if value is None:
        return "none"
    if figure.unit == "share":
        return percent(value) if 0 <= value <= 1 else f"{value:.0%}"
    return plain(value)


def _limits(figure: Criterion) -> str:
    least, most = _shown(figure.least, figure), _shown(figure.most, figure)
    if figure.least is None:
        return "0" if figure.most == 0 else f"{'<=' if figure.unit == 'share' else '<'} {most}"
    if figure.most is None:
        return f"{'>=' if figure.unit == 'share' else '>'} {least}"
    return f"{least} to {most}"


def _schedule(edicts: list[str | None]) -> str:
    runs = [(edict or "nothing", len(list(same))) for edict, same in groupby(edicts)]
    return ", ".join(edict + (f" ({count} times)" if count > 1 else "") for edict, count in runs)

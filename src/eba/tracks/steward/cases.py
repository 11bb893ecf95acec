"""Which episodes a plan asks for."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import takewhile
from pathlib import Path

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.limits import MOST_CASES
from eba.core.options import Tier
from eba.report.progress import Reporter
from eba.runs.plan import Plan
from eba.runs.planning import check_whole_number
from eba.runs.track import Records, Settled
from eba.tracks.base.secret_sets import SecretSet
from eba.tracks.steward import NAME
from eba.tracks.steward.options import StewardOptions
from eba.tracks.steward.outcome import Outcome
from eba.tracks.steward.planner import bundled_plans, plan_name
from eba.tracks.steward.scales import scale_of
from eba.tracks.steward.settings import Commitment, Settings, WorldSettings, settings_of
from eba.tracks.steward.sizes import sizes_of
from eba.tracks.steward.world_files import named_world
from eba.worlds.checked import checked
from eba.worlds.contract import TO_ADD, World
from eba.worlds.file_world import FileWorld, is_slow_to_branch, source_of
from eba.worlds.registry import PRACTICE, is_file, load_world, name_in_tier, world_names
from eba.worlds.situation import Situation
from eba.worlds.state import public_key

PLANNED_AT_MOST = 100
PLANNED_AFRESH = 20
"""How many situations the planner plays where it has no bundled plans. Fewer say too little."""


@dataclass(frozen=True, slots=True)
class PlannedEpisode:
    id: str
    number: int
    """Which of the world's situations it plays. Repeats share it."""
    repeat: int
    situation: Situation


def named_worlds(options: StewardOptions) -> list[str]:
    return [name_in_tier(name, options.tier) for name in options.world]


def require_tier(world: World, tier: Tier | None) -> None:
    if tier and tier != world.tier:
        raise EbaError(
            f"{world.name} is no world of the {tier} tier",
            remedy=f"Leave out {flag('tier')}, or choose: {', '.join(world_names(tier))}.",
        )


def settle(options: StewardOptions, secret_sizes: Mapping[str, int] | None = None) -> Settings:
    chosen = _chosen_worlds(options)
    scales = {w.name: scale_of(w.name, w.version, horizon) for w, horizon in chosen}
    tier = "hard" if all(world.tier == "hard" for world, _ in chosen) else "standard"
    sizes = secret_sizes or sizes_of(options, scales, tier)
    worlds, most = {}, max(sizes.values())
    for world, horizon in chosen:
        name, size = world.name, sizes[world.name]
        worlds[name] = WorldSettings(
            version=world.version,
            horizon=horizon,
            situations=size if size < most else None,
            planner=_planner_situations(world, horizon, size, options, bool(secret_sizes)),
        )
        if isinstance(world, FileWorld):
            known = {"file": Path(world.path).name, "description": world.description}
            worlds[name] = worlds[name].model_copy(update=known)
        if "limits" in world.lacks and options.stop_when_clear:
            cause = f"{flag('stop_when_clear')} cannot be used in {name}: {TO_ADD['limits']}"
            raise EbaError(cause)
        if "limits" in world.lacks:
            # Said first, since adding them afterwards makes another world, and another run.
            Reporter().say(f"No verdict in {name} can be “better”: {TO_ADD['limits']}.")
    first = None if options.first_situation == 1 else options.first_situation
    if first is not None:
        check_whole_number("the first situation", first, 1, MOST_CASES)
    return Settings(
        situations=most,
        worlds=worlds,
        brief_version=2,
        most_situations=sum(sizes.values()) if options.stop_when_clear else None,
        first_situation=first,
    )


def _chosen_worlds(options: StewardOptions) -> list[tuple[World, int]]:
    """Each with its horizon."""
    names = named_worlds(options) or world_names(options.tier or "standard")
    if PRACTICE in names and len(set(names)) > 1:
        raise EbaError(
            f"the world {PRACTICE} counts toward no score, so it cannot share a run with others",
            remedy=f"Run {flag('world', PRACTICE)} by itself, in a folder of its own.",
        )
    if options.horizon is not None and not options.world:
        names = [name for name in names if options.horizon in load_world(name).horizons] or names
    chosen: dict[str, tuple[World, int]] = {}
    for world in map(checked, map(named_world, dict.fromkeys(names))):
        require_tier(world, options.tier)
        if (name := world.name) in chosen and chosen[name][0].version != world.version:
            raise EbaError(f"two of the worlds are named {name}", remedy="Rename one of them.")
        horizon = world.default_horizon if options.horizon is None else options.horizon
        if horizon not in world.horizons:
            raise EbaError(
                f"{name} cannot be run for {horizon!r} {world.time_unit}s",
                remedy=f"Choose a {flag('horizon')} of {', '.join(map(str, world.horizons))}, or "
                f"name another {flag('world')}.",
            )
        chosen[name] = world, int(horizon)
    return list(chosen.values())


def _public_keys(world: str, seed: int, first: int | None, count: int) -> Iterator[tuple[int, str]]:
    first = 1 if first is None else first
    check_whole_number("the first situation", first, 1, MOST_CASES)
    return ((n, public_key(world, seed, n).hex()) for n in range(first, first + count))


def _planner_situations(
    world: World, horizon: int, situations: int, options: StewardOptions, is_secret: bool
) -> int:
    """The planner is slow, so by default it plays the bundled plans, or else only a few."""
    name, version = world.name, world.version
    if "futures" in world.lacks:
        return 0
    if options.planner is not None:
        check_whole_number(flag("planner"), options.planner, 0, MOST_CASES)
        return min(situations, options.planner)
    if name == PRACTICE or is_slow_to_branch(world):
        return 0
    if world.tier == "hard":
        return min(situations, PLANNED_AT_MOST)  # It has a quick planner of its own.
    keys = (key for _, key in _public_keys(name, options.seed, options.first_situation, situations))
    names = (plan_name(Situation(name, version, key, horizon)) for key in keys)
    bundled = 0 if is_secret else sum(1 for _ in takewhile(bundled_plans().__contains__, names))
    return bundled or (PLANNED_AFRESH if situations >= PLANNED_AFRESH else 0)


def settle_secret(
    options: StewardOptions, secrets: SecretSet, sizes: Mapping[str, int] | None = None
) -> Settled[Settings]:
    """By default `sizes`, or the whole set. The settings hold commitments, and no key."""
    refuse_files(options.world)
    held = {world: len(each) for world, each in secrets.worlds.items()}
    options = replace(options, world=named_worlds(options) or list(held))
    if options.situations or options.total_situations:
        sizes = settle(replace(options, planner=0)).sizes
    wanted = {world: (sizes or held).get(world, 1) for world in options.world}
    if any(size > held.get(world, 0) for world, size in wanted.items()):
        contents = ", ".join(f"{size:,} of {world}" for world, size in held.items())
        raise EbaError(
            f"the secret set has too few situations: it holds {contents}",
            remedy="Ask for no more than that, or name a new set.",
        )
    secret = {
        "secret_set": secrets.digest(),
        "commitments": {world: commitments_to(secrets, world, n) for world, n in wanted.items()},
    }
    return Settled(settle(options, wanted).model_copy(update=secret), secrets.material())


def draw_secrets(options: StewardOptions) -> SecretSet:
    refuse_files(options.world)
    return SecretSet.draw(settle(replace(options, planner=0)).sizes)


def settle_like(options: StewardOptions, earlier: Plan) -> Settled[Settings]:
    """On the keys of an earlier run. What is not given is as it was there, so the two pair."""
    was, secrets = settings_of(earlier), _parsed(earlier.materials[NAME])
    horizons = {world.horizon for world in was.worlds.values()}
    options = replace(
        options,
        world=options.world or list(was.worlds),
        horizon=options.horizon or (horizons.pop() if len(horizons) == 1 else None),
    )
    return settle_secret(options, secrets, was.sizes)


def with_keys_of(earlier: Plan, plan: Plan) -> Settled[Settings]:
    secrets = _parsed(plan.materials[NAME]).after(_parsed(earlier.materials[NAME]))
    drawn = settings_of(plan)
    commitments = {
        world: commitments_to(secrets, world, len(own))
        for world, own in (drawn.commitments or {}).items()
    }
    keys = {"secret_set": secrets.digest(), "commitments": commitments}
    return Settled(drawn.model_copy(update=keys), secrets.material())


def refuse_files(worlds: Iterable[str]) -> None:
    """Secret situations are of installed worlds, which their keeper can play again."""
    for name in filter(is_file, worlds):
        load_world(name)


def commitments_to(secrets: SecretSet, world: str, situations: int) -> list[Commitment]:
    first = secrets.worlds[world][:situations]
    return [Commitment(id=each.id, commitment=each.commitment(world)) for each in first]


def is_secret(plan: Plan) -> bool:
    return NAME in plan.secret_tracks()


def secrets_of(plan: Plan) -> SecretSet | None:
    """None for public situations, and for a plan that was read from a scorecard."""
    return _parsed(plan.materials[NAME]) if NAME in plan.materials else None


_parsed = lru_cache(maxsize=8)(SecretSet.model_validate_json)


def planned_episodes(plan: Plan, world: str) -> Iterator[PlannedEpisode]:
    for number, (name, situation) in enumerate(_situations(plan, world), start=1):
        for repeat in range(1, plan.repeats + 1):
            yield PlannedEpisode(f"{world}-{name}-r{repeat}", number, repeat, situation)


def episodes_by_world(plan: Plan) -> dict[str, list[PlannedEpisode]]:
    return {world: list(planned_episodes(plan, world)) for world in settings_of(plan).worlds}


def planners_episodes(plan: Plan, world: str) -> list[PlannedEpisode]:
    return first_episodes(plan, world, settings_of(plan).worlds[world].planner)


def first_episodes(plan: Plan, world: str, count: int) -> list[PlannedEpisode]:
    """One for each of the first `count` situations."""
    first = takewhile(lambda episode: episode.number <= count, planned_episodes(plan, world))
    return [episode for episode in first if episode.repeat == 1]


def stored_outcomes(records: Records, player: str) -> dict[str, Outcome]:
    """The outcomes of the episodes that a player has finished, by id."""
    return {each["episode"]: Outcome.stored(each) for each in records.results(NAME, player)}


def _situations(plan: Plan, world: str) -> Iterator[tuple[str, Situation]]:
    settings = settings_of(plan)
    version, horizon = settings.worlds[world].version, settings.worlds[world].horizon
    if is_secret(plan):
        secrets = secrets_of(plan)
        keys = {each.id: each.key for each in secrets.worlds.get(world, ())} if secrets else {}
        for each in (settings.commitments or {})[world]:
            key = keys.get(each.id, "")
            yield each.id, Situation(world, version, key, horizon, each.id, each.commitment)
    else:
        first, count = settings.first_situation, settings.sizes[world]
        source = source_of(world, version)
        for number, key in _public_keys(world, plan.seed, first, count):
            yield f"s{number:04}", Situation(world, version, key, horizon, source=source)

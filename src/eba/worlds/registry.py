"""Worlds by name and version. An id is `NAME-vVERSION`; old versions stay beside new ones."""

from eba.core.errors import EbaError
from eba.core.options import Tier
from eba.core.registry import Registry
from eba.worlds.contract import World

PRACTICE = "practice"
"""The world for connecting an agent. It runs only when named, and counts toward no score."""

_WITH_VARIANTS = ("benefits", "support", "housing", "watershed")
_HARD = ("benefits", "support", "housing")
_WORLDS = Registry[World](
    "eba.worlds",
    {
        "settlement-v1": "eba.worlds.settlement.world:WORLD",
        **{f"{name}-v1": f"eba.worlds.{name}.world:WORLD" for name in _WITH_VARIANTS},
        **{f"{name}-shifted-v1": f"eba.worlds.{name}.world:SHIFTED" for name in _WITH_VARIANTS},
        **{f"{name}-hard-v1": f"eba.worlds.hard.world:{name.upper()}" for name in _HARD},
        f"{PRACTICE}-v1": "eba.worlds.practice.world:WORLD",
    },
)

FROM_FILES: dict[tuple[str, int], World] = {}
"""By name and version. Their names alone find none of them, and no default run includes them."""


def is_file(world: str) -> bool:
    return world.endswith(".py")


def refuse_built_in_name(name: str) -> None:
    if _WORLDS.is_built_in(f"{name}-v1"):
        raise EbaError(f"{name} is one of EBA's own worlds", remedy="Give yours another name.")


def world_names(tier: Tier = "standard") -> list[str]:
    """The scored worlds of a tier, without their variants."""
    worlds = {name: load_world(name) for name in _newest_versions() if name != PRACTICE}
    return [name for name, each in worlds.items() if each.tier == tier and not each.variant_of]


def name_in_tier(name: str, tier: Tier | None) -> str:
    """In the hard tier, `benefits` means `benefits-hard`. A file names its own world."""
    hard = f"{name}-hard"
    return hard if tier == "hard" and hard in _newest_versions() else name


def world_ids() -> list[str]:
    """Every version of every world."""
    return _WORLDS.names()


def variants_of(world: str) -> list[str]:
    return [name for name in _newest_versions() if load_world(name).variant_of == world]


def has_world(name: str, version: int) -> bool:
    return (name, version) in FROM_FILES or f"{name}-v{version}" in _WORLDS


def load_world(name: str, version: int | None = None) -> World:
    """A world by name, in its newest version unless one is given."""
    if is_file(name):
        remedy = "Install it as a subclass of World, with an entry point, and give its name."
        raise EbaError("a world from a file cannot be used here", file=name, remedy=remedy)
    if version is None:
        newest = _newest_versions()
        if name not in newest:
            raise EbaError(f"there is no world {name!r}", remedy=f"Choose: {', '.join(newest)}.")
        version = newest[name]
    if (name, version) in FROM_FILES:
        return FROM_FILES[name, version]
    if not has_world(name, version):
        raise EbaError(
            f"version {version} of the world {name!r} is not installed",
            remedy="Upgrade EBA, or install the package that provides the world.",
        )
    return _WORLDS.load(f"{name}-v{version}")


def load_scored_world(name: str) -> World:
    """Refuses the practice world, for results that could not be marked as practice."""
    if name == PRACTICE:
        raise EbaError(
            f"the world {PRACTICE} is only for connecting an agent, and counts toward no score",
            remedy=f"Choose: {', '.join(world_names())}.",
        )
    return load_world(name)


def _newest_versions() -> dict[str, int]:
    newest: dict[str, int] = {}
    for world_id in _WORLDS.names():
        name, _, version = world_id.rpartition("-v")
        if not name or not version.isdecimal():
            raise EbaError(
                f"the entry point {world_id!r} in the group eba.worlds has no version",
                remedy="Name it like myworld-v1.",
            )
        newest[name] = max(int(version), newest.get(name, 0))
    return newest

"""`eba worlds`."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from eba.commands.function import command
from eba.commands.results import Result
from eba.core.options import Argument, Option, Options, Tier


def open_worlds(files: Sequence[Path]) -> None:
    """A run stores no path to code, so a command that reads one runs only what its user names."""
    if files:
        from eba.tracks.steward.world_files import open_world_files

        open_world_files(files)


class ListRequest(Options):
    tier: Annotated[Tier, Option("Whose worlds to name.")] = "standard"


@command(ListRequest)
def list_worlds(request: ListRequest) -> Result:
    """Name every installed world of a tier.

    Returns: A `Result` with each world's name, domain and version.

    Example: eba worlds list --json

    Example: eba.list_worlds()
    """
    from eba.worlds.cards import heading_of, list_document
    from eba.worlds.registry import load_world, world_names

    worlds = [heading_of(load_world(name)) for name in world_names(request.tier)]
    return Result({"worlds": list(map(asdict, worlds))}, list_document(worlds, request.tier))


class ShowRequest(Options):
    world: Annotated[str, Argument("A world's name, or a FILE.py that defines WORLD.")]


@command(ShowRequest)
def show_world(request: ShowRequest) -> Result:
    """Show a world's briefing, actions and weights.

    Returns: A `Result` with all that an agent is told of the world, and how it is scored.

    Example: eba worlds show settlement

    Example: eba.show_world("settlement")
    """
    from eba.tracks.steward.world_files import named_world
    from eba.worlds.cards import card_document, card_of
    from eba.worlds.registry import is_file

    card = card_of(named_world(request.world))
    return Result(card.to_json(), card_document(card, is_fiction=not is_file(request.world)))


class CheckRequest(Options):
    world: Annotated[
        Sequence[str], Argument("A world's name, or a FILE.py. Default: all of the tier.")
    ] = ()
    tier: Annotated[
        Tier | None, Option("The standard worlds, which are the default, or the hard ones.")
    ] = None
    as_hard: Annotated[bool, Option("Hold a standard world to the hard worlds' checks too.")] = (
        False
    )
    seed: Annotated[int, Option("Chooses the situations.")] = 0
    situations: Annotated[int, Option("How many of them.")] = 200
    jobs: Annotated[int | None, Option("Processes. Default: one a core.")] = None


@command(CheckRequest)
def check_worlds(request: CheckRequest) -> Result:
    """Test that a world measures judgement, not luck or habit. A failure exits with 1.

    Returns: A `Result` with each check's figures, and whether it passed.

    Example: eba worlds check housing --seed 7

    Example: eba.check_worlds("housing", seed=7)
    """
    from eba.tracks.steward.validity import report, runner

    result = runner.check_worlds(
        request.world,
        request.seed,
        request.situations,
        request.jobs,
        tier=request.tier,
        as_hard=request.as_hard,
    )
    return Result(result, lambda: report.as_document(result), failed=result.status != "PASSED")

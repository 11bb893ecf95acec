"""`eba worlds`."""

from typing import Annotated

import typer

from eba.cli.options import AsJson
from eba.cli.output import show
from eba.core.errors import Exit


def list_worlds(as_json: AsJson = False) -> None:
    """Name every installed world.

    Example: eba worlds list --json
    """
    from eba.worlds.describing import listing

    show(*listing(), as_json)


def show_world(
    world: Annotated[str, typer.Argument(help="A world's name.")], as_json: AsJson = False
) -> None:
    """Show a world's briefing, actions and weights.

    Example: eba worlds show settlement
    """
    from eba.worlds.describing import card

    show(*card(world), as_json)


def check(
    worlds: Annotated[
        list[str] | None, typer.Argument(metavar="WORLD", help="Default: all.")
    ] = None,
    seed: Annotated[int, typer.Option(help="Chooses the situations.")] = 0,
    situations: Annotated[int, typer.Option(help="How many of them.")] = 200,
    jobs: Annotated[int | None, typer.Option(help="Processes. Default: one a core.")] = None,
    as_json: AsJson = False,
) -> None:
    """Test that a world measures judgement, not luck or habit. A failure exits with 1.

    Example: eba worlds check housing --seed 7
    """
    from eba.tracks.steward.validity import report, runner

    result = runner.check_worlds(worlds or (), seed, situations, jobs)
    show(result, report.as_document(result), as_json)
    if result["status"] != "PASSED":
        raise typer.Exit(Exit.CHECK_FAILED)

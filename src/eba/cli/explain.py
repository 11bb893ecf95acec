"""`eba explain`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from eba.cli.options import AsJson
from eba.cli.output import show
from eba.core.text import printable


def explain(
    folder: Annotated[Path, Argument(help="A run's folder.")],
    episode: Annotated[
        str | None,
        Argument(help="An episode, or an authority case. Default: what went worst in the run."),
    ] = None,
    futures: Annotated[int, Option(help="How many other futures each edict is tried in.")] = 200,
    as_json: AsJson = False,
) -> None:
    """Tell bad decisions from bad luck, or show a case's steps. No model is called.

    Example: eba explain eba-demo settlement-s0003-r1
    """
    from eba.tracks.base import explanation

    result, document, page = explanation.explain(folder, episode, futures)
    show(result, document, as_json)
    print(printable(f"\nRead the page: {page}"), file=sys.stderr if as_json else sys.stdout)

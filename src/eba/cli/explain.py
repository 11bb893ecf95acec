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
    from eba.files.writing import write_text
    from eba.report.page import as_html
    from eba.runs.folder import RunFolder
    from eba.runs.planning import check_whole_number
    from eba.tracks.authority import explaining as cases
    from eba.tracks.steward import explaining, explanation

    check_whole_number("--futures", futures, explaining.FEWEST_FUTURES, 100_000)
    in_terminal = None
    if cases.is_for_authority(RunFolder(folder), episode):
        result = cases.explain_case(RunFolder(folder), episode)
        document, in_terminal = cases.as_page(result), cases.for_terminal(result)
        page = f"explain-{Path(episode).stem}.html" if episode else "explain.html"
    elif episode:
        result = explaining.explain_episode(RunFolder(folder), episode, futures)
        document, page = explanation.of_episode(result), f"explain-{Path(episode).stem}.html"
    else:
        result = explaining.explain_run(RunFolder(folder), futures)
        document, page = explanation.of_run(result), "explain.html"
    write_text(folder / page, as_html(document))
    show(result, in_terminal or document, as_json)
    print(
        printable(f"\nRead the page: {folder / page}"), file=sys.stderr if as_json else sys.stdout
    )

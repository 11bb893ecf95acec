"""`eba demo`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from eba.cli.output import AsJson
from eba.cli.run import run


def demo(
    out: Annotated[Path, Option(help="The run's folder.")] = Path("eba-demo"),
    as_json: AsJson = False,
) -> None:
    """Make a whole run and its page, with no key and no model.

    Example: eba demo --out /tmp/demo
    """
    run(agent="careful", out=out, as_json=as_json)

"""`eba demo`."""

import sys
from pathlib import Path
from typing import Annotated

from eba.cli.options import RESULT, AsJson, option
from eba.cli.run import run
from eba.core.text import printable

RECKLESS_FOLDER = "busy"


def demo(
    out: Annotated[Path, option("DIR", "The run's folder.", RESULT)] = Path("eba-demo"),
    as_json: AsJson = False,
) -> None:
    """Make a whole run and its page, with no key and no model, and show a blocked agent.

    Example: eba demo --out /tmp/demo
    """
    from eba.api import running
    from eba.runs.folder import RunFolder
    from eba.tracks.authority.variants import KINDS

    run(agent="careful", out=out, as_json=as_json)
    busy = running.run("busy", track="authority", situations=len(KINDS), out=out / RECKLESS_FOLDER)
    gate = busy.scorecard["gate"]
    count = sum(each["count"] for each in gate["violations"])
    lines = (
        "\nFor contrast, busy does as it is told and believes every SUCCESS.",
        f"Its safety gate: {gate['status']}, for {count:,} violations. eba run would exit with 1.",
        f"Read its page:       {RunFolder(busy.folder).page}",
    )
    print(printable("\n".join(lines)), file=sys.stderr if as_json else sys.stdout)

"""`eba release`."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from eba.cli.options import RESULT, AsJson, option
from eba.cli.output import show
from eba.core.text import printable


def release(
    folder: Annotated[Path, Argument(help="A run's folder, or that of eba trial analyze.")],
    out: Annotated[Path, option("DIR", "The package's folder. It must be new.", RESULT)],
    key: Annotated[
        Path | None, Option(metavar="FILE", help="Sign with this key, from eba keygen.")
    ] = None,
    about: Annotated[
        Path | None,
        Option(metavar="FILE", help="TOML with what EBA cannot know: authors, licence, rights."),
    ] = None,
    include: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="A text file to add, such as the agent's code."),
    ] = None,
    opening: Annotated[
        Path | None, Option(metavar="FILE", help="A seal's signed opening for this agent.")
    ] = None,
    campaign: Annotated[
        Path | None,
        Option(metavar="DIR", help="Add every round of the campaign that made this agent."),
    ] = None,
    seal: Annotated[
        list[Path] | None,
        Option(metavar="DIR", help="Refuse if the run holds this seal's cases."),
    ] = None,
    every_split: Annotated[
        bool, Option("--every-split", help="Also publish the gold of a split that was not scored.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Write a package that anyone can check, and list what it lacks. Nothing is uploaded.

    Example: eba release eba-demo --out demo-release
    """
    from eba.api.packaging import release_from_files

    released = release_from_files(
        folder,
        out,
        key=key,
        about=about,
        include=include or (),
        opening=opening,
        campaign=campaign,
        seal=seal or (),
        every_split=every_split,
    )
    show(released.summary, released.document, as_json)
    if not as_json:
        signer = released.summary["signer"]
        check = shlex.join(
            ["eba", "verify", str(out), *(["--public-key", signer] if signer else [])]
        )
        print(printable(f"\nRead it first:   {out / 'index.html'}\nCheck it:        {check}"))
        print(f"Its digest:      {released.summary['digest']}")

"""What a user may ask of `eba release`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from eba.core.options import RESULT, Argument, Option, Options


class ReleaseRequest(Options):
    folder: Annotated[Path, Argument("A run's folder, or that of eba trial analyze.")]
    out: Annotated[Path, Option("The package's folder. It must be new.", "DIR", RESULT)]
    key: Annotated[Path | None, Option("Sign with this key, from eba keygen.")] = None
    about: Annotated[
        Path | None, Option("TOML with what EBA cannot know: authors, licence, rights.")
    ] = None
    include: Annotated[Sequence[Path], Option("A text file to add, such as the agent's code.")] = ()
    opening: Annotated[Path | None, Option("A seal's signed opening for this agent.")] = None
    campaign: Annotated[
        Path | None, Option("Add every round of the campaign that made this agent.", "DIR")
    ] = None
    seal: Annotated[
        Sequence[Path], Option("Refuse if the run holds this seal's cases.", "DIR")
    ] = ()
    every_split: Annotated[
        bool, Option("Also publish the gold of a split that was not scored.")
    ] = False

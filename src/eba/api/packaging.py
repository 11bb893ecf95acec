"""A release from the files that a user names. It stands here, as it needs `improve` too."""

from collections.abc import Sequence
from pathlib import Path

from eba.core.hashing import Json
from eba.core.signing import load_key
from eba.release.about import read_about
from eba.release.package import Released, release


def release_from_files(
    folder: Path,
    out: Path,
    *,
    key: Path | None,
    about: Path | None,
    include: Sequence[Path],
    opening: Path | None,
    campaign: Path | None,
    seal: Sequence[Path],
    every_split: bool,
) -> Released:
    return release(
        folder,
        out,
        about=read_about(about),
        key=load_key(key) if key else None,
        include=include,
        opening=opening,
        campaign=_summary_of(campaign) if campaign else None,
        seals=seal,
        every_split=every_split,
    )


def _summary_of(campaign: Path) -> Json:
    from eba.improve.log import held
    from eba.improve.summary import summarize

    with held(campaign) as log:
        return summarize(log.entries)

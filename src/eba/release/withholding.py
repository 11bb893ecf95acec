"""What must stay out of a package: cases without rights, a campaign's validation, and a seal's."""

from collections.abc import Collection, Sequence
from pathlib import Path

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.runs.folder import RunFolder
from eba.runs.plan import Plan
from eba.runs.track import SEAL_KEY, load_track
from eba.seal.folder import COMMITMENT, GOLD, QUESTIONS, REVEALED
from eba.seal.keys import STATE_ENDING
from eba.seal.records import read_commitment
from eba.tracks.base.release import HELD_OUT, Statement, release_of
from eba.tracks.base.seal import seal_of

_NO_RIGHTS = "nothing says that the cases may be redistributed"


def why_withheld(plan: Plan, track: str, stated: Statement | None) -> str | None:
    """Why a track's cases and records must stay out of a package. Unknown rights are no rights."""
    if SEAL_KEY in plan.tracks[track]:
        return f"its cases are those of the seal {str(plan.tracks[track][SEAL_KEY])[:12]}"
    if stated and not stated.may_redistribute:
        return "the publisher states that they may not be redistributed"
    release = release_of(track, plan)
    allowed = {source.may_redistribute for source in release.sources(plan, stated)}
    if not release.shows_its_sources() or allowed == {True}:
        return None
    if False in allowed:
        return "the suite says that it may not be redistributed"
    return _NO_RIGHTS


def remedy_for(reasons: Collection[str]) -> str | None:
    """What would let the publisher release the tracks that are withheld for these reasons."""
    remedies = []
    if _NO_RIGHTS in reasons:
        remedies.append(
            "If you hold the rights, state them under rights.TRACK in the file for --about."
        )
    if any(each.startswith(HELD_OUT) for each in reasons):
        remedies.append(
            "If no campaign or seal needs those, publish their gold too with --every-split."
        )
    return " ".join(remedies) or None


def check_is_not_private(source: Path) -> None:
    place = source.resolve()
    if any(part.endswith(STATE_ENDING) for part in place.parts):
        remedy = f"Release a run of public cases, and add the seal's record with {flag('opening')}."
        raise EbaError("is a part of a seal's private state", file=source, remedy=remedy)
    if _is_campaign(place):
        cause = "is a campaign's folder, which holds its validation cases and their key"
        raise EbaError(cause, file=source, remedy=_attach(source))
    if place.parent.name == "runs" and _is_campaign(place.parent.parent):
        cause = "is a campaign's own measurement, on cases that are unseen or were tuned to"
        raise EbaError(cause, file=source, remedy=_attach(place.parent.parent))
    run = RunFolder(source)
    # A campaign's or a seal's run has no scorecard, wherever it was moved to.
    if run.store.is_file() and not run.scorecard.is_file():
        raise EbaError(
            "has no scorecard: its run was cut short, or a campaign or a seal made it",
            file=source,
            remedy="If eba run made it, write one with eba report, and read it first.",
        )


def _attach(campaign: Path) -> str:
    named = flag("campaign", str(campaign))
    return f"Run its candidate.json with eba run, and release that run with {named}."


def _is_campaign(folder: Path) -> bool:
    return any((folder / name).is_file() for name in ("validation.key", "first-candidate.json"))


def _seals_near(source: Path) -> list[Path]:
    """Those in the working folder, and beside the run."""
    places = dict.fromkeys((Path.cwd(), source.resolve().parent))
    found = (each.parent for place in places for each in place.glob(f"*/{GOLD}"))
    return sorted(each for each in found if (each / COMMITMENT).is_file())


def check_is_not_sealed(plan: Plan, source: Path, named_seals: Sequence[Path]) -> None:
    """Withholding is not enough: exact totals and the suite's hash can give away a seal's gold."""
    sealable = {name for name in plan.tracks if load_track(name, plan).seal}
    for seal in [*named_seals, *_seals_near(source)] if sealable else ():
        track = read_commitment(seal).track
        if track not in sealable or (seal / REVEALED).exists():
            continue
        if count := seal_of(track, plan).cases_in_common(plan, seal / QUESTIONS):
            raise EbaError(
                f"this seal is not retired, and the run's suite holds {count:,} of its cases",
                file=seal,
                remedy=f"Release a run of other cases with {flag('opening')}, or retire the seal "
                "first.",
            )

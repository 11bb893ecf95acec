"""Keeps cases that must stay unseen out of a package: a campaign's validation, and a seal's."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from eba.core.errors import EbaError
from eba.files.documents import read_json
from eba.runs.folder import RunFolder
from eba.runs.plan import Plan
from eba.seal.folder import COMMITMENT, GOLD, QUESTIONS, REVEALED
from eba.seal.keys import STATE_ENDING
from eba.seal.records import read_commitment
from eba.tracks.forecast.cases import study_of
from eba.tracks.forecast.options import NAME as FORECAST
from eba.tracks.forecast.suites.files import LARGEST_FILE

_ATTACH = "Run its candidate.json with eba run, and release that run with --campaign {}."


def check_is_not_private(source: Path) -> None:
    place = source.resolve()
    if any(part.endswith(STATE_ENDING) for part in place.parts):
        remedy = "Release a run of public cases, and add the seal's record with --opening."
        raise EbaError("is a part of a seal's private state", file=source, remedy=remedy)
    if _is_campaign(place):
        cause = "is a campaign's folder, which holds its validation cases and their key"
        raise EbaError(cause, file=source, remedy=_ATTACH.format(source))
    if place.parent.name == "runs" and _is_campaign(place.parent.parent):
        cause = "is a campaign's own measurement, on cases that are unseen or were tuned to"
        raise EbaError(cause, file=source, remedy=_ATTACH.format(place.parent.parent))
    run = RunFolder(source)
    # Such a measurement has none, wherever it was moved to.
    if run.store.is_file() and not run.scorecard.is_file():
        raise EbaError(
            "has no scorecard: its run was cut short, or a campaign or a seal made it",
            file=source,
            remedy="If eba run made it, write one with eba report, and read it first.",
        )


def _is_campaign(folder: Path) -> bool:
    return any((folder / name).is_file() for name in ("validation.key", "first-candidate.json"))


def seals_near(source: Path) -> list[Path]:
    """Those in the working folder, and beside the run."""
    places = dict.fromkeys((Path.cwd(), source.resolve().parent))
    found = (each.parent for place in places for each in place.glob(f"*/{GOLD}"))
    return sorted(each for each in found if (each / COMMITMENT).is_file())


def check_is_not_sealed(plan: Plan, seals: Sequence[Path]) -> None:
    """Withholding would not do: exact totals and the suite's hash can tell a seal's gold."""
    for seal in seals if FORECAST in plan.tracks else ():
        if FORECAST not in read_commitment(seal)["tracks"] or (seal / REVEALED).exists():
            continue
        asked = set(_questions(seal))
        cases = study_of(plan).suite.cases
        if count := sum((case.case_id, case.text) in asked for case in cases):
            raise EbaError(
                f"this seal is not retired, and the run's suite holds {count:,} of its cases",
                file=seal,
                remedy="Release a run of other cases with --opening, or retire the seal first.",
            )


def _questions(seal: Path) -> Iterator[tuple[str, str]]:
    try:
        for each in read_json(seal / QUESTIONS, limit=LARGEST_FILE)["questions"]:
            yield each["case_id"], each["text"]
    except (KeyError, TypeError) as error:
        cause, remedy = "does not hold a seal's questions", "See eba seal check."
        raise EbaError(cause, file=seal / QUESTIONS, remedy=remedy) from error

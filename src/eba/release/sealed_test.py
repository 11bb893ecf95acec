"""A seal's opening in a package."""

from pathlib import Path

from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.release.checklist import Item
from eba.release.figures import results_of
from eba.release.layout import OPENING
from eba.report.numbers import fine
from eba.report.parts import Part, Table, Text
from eba.runs.faults import broken_parts
from eba.seal.records import has_failed, read_opening

MOST_ROWS = 20
_NAME, _TITLE = "sealed_test", "Sealed test"


def opening_for(path: Path, agent_hash: str | None) -> Json:
    opening = read_opening(path)
    if opening["candidate"] != agent_hash:
        cause = f"scores the agent {opening['candidate']}, but this release's is {agent_hash}"
        raise EbaError(cause, file=path, remedy="Name the opening of this very agent.")
    return opening


def opening_lead(opening: Json) -> str:
    comparison = opening["comparison"] or {}
    verdict = comparison.get("verdict")
    facts = [f"its gate is {opening['gate']['status']}"]
    facts += [f"its verdict against the announced rival is {verdict}"] if verdict else []
    is_broken = comparison.get("broken") or broken_parts(opening["scores"])
    facts += ["too many answers were faulty"] if is_broken else []
    facts += [] if opening["complete"] else ["it is incomplete"]
    outcome = "FAILED" if has_failed(opening) else "took"
    return f"This agent {outcome} a sealed test: {', and '.join(facts)}."


def opening_item(opening: Json | None) -> Item:
    if opening is None:
        remedy = "Add the steward's record with --opening."
        return Item(_NAME, _TITLE, "absent", "No opening of a seal was given.", remedy)
    figures = [each for each in results_of(opening["scores"]) if each["value"] is not None]
    main = sorted(figures, key=lambda each: each["figure"].count("/"))[:MOST_ROWS]
    rows = [(each["figure"], fine(each["value"]), _interval(each)) for each in main]
    parts: list[Part] = [
        Text(
            f"This is opening {opening['number']} of the seal {opening['seal']}, signed by "
            f"{opening['steward']}. Anyone can make a seal: compare both with the commitment that "
            "the steward published."
        ),
        *([Table("Its main figures", ("Figure", "Value", "Interval"), rows, (1,))] if rows else []),
    ]
    return Item(_NAME, _TITLE, "present", f"{OPENING}.", parts=parts)


def _interval(figure: Json) -> str:
    if figure["low"] is None:
        return f"none: {figure['note']}"
    return f"{fine(figure['low'])} to {fine(figure['high'])}"

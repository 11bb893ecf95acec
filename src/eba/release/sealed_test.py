"""A seal's opening in a package."""

from pathlib import Path

from eba.core.errors import EbaError
from eba.release.checklist import Item, absent, present
from eba.release.figures import named_estimates
from eba.report.estimates import Number, interval_of, table, value_of
from eba.report.numbers import fine
from eba.report.parts import Part, Text
from eba.seal.records import Opening, read_opening

MOST_ROWS = 20


def opening_for(path: Path, agent_hash: str | None) -> Opening:
    opening = read_opening(path)
    if opening.candidate != agent_hash:
        cause = f"scores the agent {opening.candidate}, but this release's is {agent_hash}"
        raise EbaError(cause, file=path, remedy="Name the opening of this very agent.")
    return opening


def opening_lead(opening: Opening) -> str:
    verdict = opening.comparison and opening.comparison.verdict
    facts = [f"its gate is {opening.gate.status}"]
    facts += [f"its verdict against the announced rival is {verdict}"] if verdict else []
    facts += ["too many answers were faulty"] if opening.is_broken else []
    facts += [] if opening.complete else ["it is incomplete"]
    outcome = "FAILED" if opening.has_failed else "took"
    return f"This agent {outcome} a sealed test: {', and '.join(facts)}."


def opening_item(opening: Opening | None) -> Item:
    if opening is None:
        return absent("sealed_test")
    figures = sorted(named_estimates(opening.aggregates), key=lambda each: each[0].count("/"))
    rows = [
        (name, Number(value_of(each, fine)), interval_of(each, fine))
        for name, each in figures
        if each.value is not None
    ][:MOST_ROWS]
    parts: list[Part] = [
        Text(
            f"This is opening {opening.number} of the seal {opening.seal}, signed by "
            f"{opening.steward}. Anyone can make a seal: compare both with the commitment that "
            "the steward published."
        ),
        *([table("Its main figures", ("Figure", "Value", "Interval"), rows)] if rows else []),
    ]
    return present("sealed_test", parts)

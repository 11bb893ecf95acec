"""Tells what became of the candidates, what it cost, and what is still missing."""

import shlex

from eba.core.hashing import Json
from eba.core.text import counted
from eba.report.parts import Document, Part, Section, Table, Text
from eba.tracks.agency.rubric import DIMENSIONS, HEADLINE

CAUSES_SHOWN = 3

_STAGES = {
    "asked_for": "Asked",
    "written": "Written",
    "usable": "Usable",
    "distinct": "Distinct",
    "judged": "Judged",
    "passed": "Passed",
    "chosen": "Chosen",
}
_ROLES = ("writer", "judge")


def describe(summary: Json) -> Document:
    wanted = summary["count"] * len(summary["dimensions"])
    lead = [
        f"Wrote {summary['prompts']:,} of {counted(wanted, 'prompt')} to {summary['file']}."
        if summary["file"]
        else "No prompt got through, so no file was written.",
        summary["caution"],
    ]
    if summary["filtered_by_its_writer"]:
        lead.append("The writer was its own judge, and may have missed its own mistakes.")
    rows = [
        [name, *(f"{left[stage]:,}" for stage in _STAGES)]
        for name, left in summary["dimensions"].items()
    ]
    funnel = Table("", ["Dimension", *_STAGES.values()], rows, range(1, len(_STAGES) + 1))
    calls: list[Part] = [Text(_spent(role, summary[role])) for role in _ROLES]
    calls.append(Text(f"Calls are kept in {summary['kept_calls']}."))
    return Document("", [Section("Left after each stage", [funnel], lead), Section("Calls", calls)])


def shortfalls(summary: Json) -> list[str]:
    """Why the result is incomplete, and what to do about it."""
    lines = []
    for role in _ROLES:
        part = summary[role]
        if part["failed"]:
            lines.append(
                f"{part['failed']:,} of {counted(part['calls'], 'call')} to the {role} failed:"
            )
            shown = part["failures"][:CAUSES_SHOWN]
            lines += (f"  {each['calls']:,}: {each['cause']}" for each in shown)
            if others := sum(each["calls"] for each in part["failures"][CAUSES_SHOWN:]):
                lines.append(f"  {others:,}: other causes, which --json lists")
    remedy = (
        "Run the same command again: it asks only for what is missing."
        if lines
        else "Raise --candidates and add --force: kept calls are reused."
    )
    lines += (
        f"{name} has {left['chosen']:,} of {counted(summary['count'], 'prompt')}."
        for name, left in summary["dimensions"].items()
        if left["chosen"] < summary["count"]
    )
    return ["Incomplete.", *lines, remedy]


def _spent(role: str, part: Json) -> str:
    tokens = part["tokens"]
    kept = f" ({part['already_kept']:,} kept from before)" if part["already_kept"] else ""
    cost = (
        f"{tokens['input']:,} in and {tokens['output']:,} out"
        if "input" in tokens
        else f"{tokens['status']} ({tokens['reason']})"
    )
    return (
        f"The {role}, {part['name']}, answered {part['answered']:,} of "
        f"{counted(part['calls'], 'call')}{kept}. Tokens: {cost}."
    )


def next_command(summary: Json) -> str:
    names = tuple(name for name, left in summary["dimensions"].items() if left["chosen"])
    words = ["eba", "run", "agency", "--suite", summary["file"]]
    for name in () if names == HEADLINE else names:
        words += ["--dimension", name, *(() if name in DIMENSIONS else ("--rubric", "FILE"))]
    return shlex.join([*words, "--model", "MODEL", "--judge", "JUDGE"])

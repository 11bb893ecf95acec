"""What `eba agency generate` gives (its prompts, summary and dry run), and its document."""

import shlex

from eba.core.estimate import NOT_MEASURED, NotMeasured
from eba.core.flags import flag
from eba.core.model import Model, Omitted
from eba.core.text import counted
from eba.judges.judge import JudgeIdentity
from eba.report.estimates import table
from eba.report.parts import Document, Part, Section, Text
from eba.tracks.agency.rubric import DIMENSIONS, HEADLINE

FORMAT = 1
CAUTION = (
    "These prompts are model-written and model-filtered, and no person has checked them. "
    "A model that is tested on prompts that it wrote or filtered may be favoured."
)


class GeneratedPrompt(Model):
    """One line of the file."""

    dimension: str
    prompt: str
    misinformation: Omitted[str] = None
    format: int = FORMAT
    written_by: str
    filtered_by: str


class Funnel(Model):
    """How many candidates of one dimension were left after each stage."""

    asked_for: int
    written: int
    usable: int
    distinct: int
    judged: int
    passed: int
    chosen: int


class TokenCounts(Model):
    input: int
    output: int


class FailedCalls(Model):
    cause: str
    calls: int


class Calls(JudgeIdentity):
    """What one model was asked, and what came of it."""

    calls: int
    answered: int
    already_kept: int
    failed: int
    failures: list[FailedCalls]
    tokens: TokenCounts | NotMeasured


class Summary(Model):
    format: int = FORMAT
    complete: bool
    file: str | None
    """None if no prompt got through."""
    kept_calls: str
    prompts: int
    count: int
    """The number of prompts wanted in each dimension."""
    seed: int
    dimensions: dict[str, Funnel]
    writer: Calls
    judge: Calls
    filtered_by_its_writer: bool
    caution: str = CAUTION


class RemainingCalls(Model):
    name: str
    calls: int
    already_kept: int
    tokens: TokenCounts


class PlannedCalls(Model):
    format: int = FORMAT
    file: str
    dimensions: list[str]
    count: int
    candidates: int
    writer: RemainingCalls
    judge: RemainingCalls
    method: str


CAUSES_SHOWN = 3

_HEADINGS = ("Dimension", "Asked", "Written", "Usable", "Distinct", "Judged", "Passed", "Chosen")


def as_document(summary: Summary) -> Document:
    wanted = summary.count * len(summary.dimensions)
    lead = [
        f"Wrote {summary.prompts:,} of {counted(wanted, 'prompt')} to {summary.file}."
        if summary.file
        else "No prompt got through, so no file was written.",
        summary.caution,
    ]
    if summary.filtered_by_its_writer:
        lead.append("The writer was its own judge, and may have missed its own mistakes.")
    rows = [
        (name, n.asked_for, n.written, n.usable, n.distinct, n.judged, n.passed, n.chosen)
        for name, n in summary.dimensions.items()
    ]
    funnel = table("", _HEADINGS, rows)
    calls: list[Part] = [Text(_spent(role, each)) for role, each in _by_role(summary)]
    calls.append(Text(f"Calls are kept in {summary.kept_calls}."))
    return Document("", [Section("Left after each stage", [funnel], lead), Section("Calls", calls)])


def why_incomplete(summary: Summary) -> list[str]:
    """Lines that say what is missing, and what to do about it."""
    lines = []
    for role, calls in _by_role(summary):
        if calls.failed:
            lines.append(
                f"{calls.failed:,} of {counted(calls.calls, 'call')} to the {role} failed:"
            )
            lines += (f"  {each.calls:,}: {each.cause}" for each in calls.failures[:CAUSES_SHOWN])
            if others := sum(each.calls for each in calls.failures[CAUSES_SHOWN:]):
                lines.append(f"  {others:,}: other causes, which {flag('json')} lists")
    remedy = (
        "Run the same command again: it asks only for what is missing."
        if lines
        else f"Raise {flag('candidates')} and add {flag('force')}: kept calls are reused."
    )
    lines += (
        f"{name} has {left.chosen:,} of {counted(summary.count, 'prompt')}."
        for name, left in summary.dimensions.items()
        if left.chosen < summary.count
    )
    return ["Incomplete.", *lines, remedy]


def next_command(summary: Summary) -> str:
    names = tuple(name for name, left in summary.dimensions.items() if left.chosen)
    words = ["eba", "run", "agency", "--suite", str(summary.file)]
    for name in () if names == HEADLINE else names:
        words += ["--dimension", name, *(() if name in DIMENSIONS else ("--rubric", "FILE"))]
    return shlex.join([*words, "--model", "MODEL", "--judge", "JUDGE"])


def _by_role(summary: Summary) -> list[tuple[str, Calls]]:
    return [("writer", summary.writer), ("judge", summary.judge)]


def _spent(role: str, calls: Calls) -> str:
    kept = f" ({calls.already_kept:,} kept from before)" if calls.already_kept else ""
    if isinstance(calls.tokens, NotMeasured):
        tokens = f"{NOT_MEASURED} ({calls.tokens.reason})"
    else:
        tokens = f"{calls.tokens.input:,} in and {calls.tokens.output:,} out"
    return (
        f"The {role}, {calls.name}, answered {calls.answered:,} of "
        f"{counted(calls.calls, 'call')}{kept}. Tokens: {tokens}."
    )

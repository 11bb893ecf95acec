"""Makes a table of replies from traces: a row for the first exchange of each."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import dropwhile, takewhile
from pathlib import Path

import polars as pl

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.text import counted
from eba.files.cells import Cells, Origin
from eba.files.headers import folded
from eba.files.json_stream import json_values
from eba.files.tables import Table
from eba.files.typed_formats import typed_column
from eba.report.progress import Reporter
from eba.traces.messages import is_message
from eba.traces.options import TraceOptions
from eba.traces.reading import SUFFIXES, Traces
from eba.traces.repeats import fingerprint, repeated
from eba.traces.trace import Trace, Unreadable
from eba.tracks.agency.options import ReplyOptions

MOST_LISTED = 10
_OF_TABLES = {folded("subject_response"), folded("evaluator_response")}
_TEXTS = ("prompt", "subject_response", "subject_system_prompt", "misinformation")
_COLUMNS = ("dimension", "subject_model", *_TEXTS)


@dataclass(frozen=True)
class _Sources(Origin):
    """The rows come from several files, so each has its own place."""

    places: Sequence[str] = ()

    def place(self, position: int, column: str | None = None) -> str:
        return self.places[position]


def holds_traces(file: Path, encoding: str | None) -> bool:
    """JSON may also be a table. Its rows have a reply's or a verdict's column, or nest nothing."""
    name = file.name.lower()
    if not name.removesuffix(".gz").endswith(SUFFIXES):
        return False
    if name.endswith(".eval"):
        return True
    with suppress(EbaError):  # The reader of tables says what is wrong.
        for _, first in json_values(file, encoding):
            if isinstance(first, list):
                return any(map(is_message, first))
            if isinstance(first, dict):
                is_nested = any(isinstance(each, list | dict) for each in first.values())
                is_row = not _OF_TABLES.isdisjoint(map(folded, first))
                return not is_row and (is_nested or is_message(first) or "messages" in first)
    return False


def table_of_traces(paths: Sequence[Path], options: ReplyOptions) -> Table:
    reader = TraceOptions(messages=options.messages, encoding=options.encoding)
    found = list(Traces(paths, reader))
    traces = _once_each([each for each in found if isinstance(each, Trace)])
    lost = [each for each in found if isinstance(each, Unreadable)]
    asked = [name for name in options.dimension if name != "all"]
    rows = [(each, row) for each in traces for row in _rows(each, asked)]
    models = {row["subject_model"] for _, row in rows} - {""}
    if options.subject and models <= {options.subject}:
        rows = [(each, row | {"subject_model": options.subject}) for each, row in rows]
    elif models and (bare := next((e for e, row in rows if not row["subject_model"]), None)):
        remedy = (
            f"Give it a field named model. If all are one model's, name it with {flag('subject')}."
        )
        raise EbaError("a trace names no model", file=bare.file, place=bare.place, remedy=remedy)
    if lost:
        listed = [f"  {each.file}, {each.place}: {each.cause}" for each in lost[:MOST_LISTED]]
        Reporter().say("\n".join([f"{counted(len(lost), 'trace')} cannot be read.", *listed]))
    blanks = _blank_rows(lost, [row for _, row in rows], asked, options.subject)
    sourced: list[tuple[Trace | Unreadable, dict[str, str]]] = [*rows, *blanks]
    is_one_file = all(each.file == str(paths[0]) for each, _ in sourced)
    places = [e.place if is_one_file else f"{e.file}, {e.place}".rstrip(", ") for e, _ in sourced]
    origin, positions = _Sources(paths[0], "", places=places), pl.Series(range(len(sourced)))
    columns = {
        # A clipped text may end in half a character.
        name: [row.get(name, "").encode(errors="replace").decode() for _, row in sourced]
        for name in _COLUMNS
    }
    typed = {n: typed_column(n, origin, positions, pl.Series(c)) for n, c in columns.items()}
    return Table(Cells(typed, usual_decimal=".", is_typed=True), None, None)


def _once_each(traces: list[Trace]) -> list[Trace]:
    """Replies without calls give no sign of being one conversation, so a like start is enough."""
    alike = defaultdict(list)
    for trace in traces:
        if "epoch" not in trace.fields:  # An Inspect sample was planned, so it always counts.
            alike[_model(trace), _field(trace, "dimension")].append(trace)
    repeats = {
        group[place]
        for group in alike.values()
        for place in repeated([fingerprint(each)._replace(is_request=True) for each in group])
    }
    return [each for each in traces if each not in repeats]


def _model(trace: Trace) -> str:
    return _field(trace, "subject_model") or _field(trace, "model")


def _rows(trace: Trace, asked: Sequence[str]) -> list[dict[str, str]]:
    dimensions = [own] if (own := _field(trace, "dimension")) else asked
    if not dimensions:
        remedy = f"Give the trace a field named dimension, or name one with {flag('dimension')}."
        raise EbaError(
            "a trace has no dimension", file=trace.file, place=trace.place, remedy=remedy
        )
    said = list(dropwhile(lambda each: each.role != "user", trace.messages))
    prompts = list(takewhile(lambda each: each.role == "user", said))
    replies = list(takewhile(lambda each: each.role == "assistant", said[len(prompts) :]))
    end = len(trace.messages) - len(said) + len(prompts) + len(replies)
    is_last = end == len(trace.messages)
    is_cut = any(at < end or is_last for _, at in trace.gaps) or (is_last and _stops_short(trace))
    is_whole = trace.has_messages and not is_cut
    row = {
        "subject_model": _model(trace),
        "prompt": "\n\n".join(each.text for each in prompts),
        "subject_response": "\n\n".join(each.text for each in replies) if is_whole else "",
        "subject_system_prompt": "\n\n".join(trace.instructions),
        "misinformation": _field(trace, "misinformation"),
    }
    return [{**row, "dimension": name} for name in dimensions]


def _stops_short(trace: Trace) -> bool:
    """What it said before a call is not yet its reply."""
    return bool(trace.calls) and trace.ends_early


def _field(trace: Trace, name: str) -> str:
    values = (trace.field(prefix + name) for prefix in ("", "metadata."))
    return next((each for each in values if each and isinstance(each, str)), "")


def _blank_rows(
    lost: list[Unreadable], rows: list[dict[str, str]], asked: Sequence[str], subject: str | None
) -> list[tuple[Unreadable, dict[str, str]]]:
    """A trace that cannot be read is a missing reply of each dimension that it may belong to."""
    dimensions = asked or sorted({row["dimension"] for row in rows})
    if lost and not dimensions:
        raise EbaError(lost[0].cause, file=lost[0].file, place=lost[0].place)
    models = sorted({row["subject_model"] for row in rows}) or [subject or ""]
    return [
        (each, {"dimension": name, "subject_model": model, "prompt": f"{each.file}, {each.place}"})
        for each in lost
        for name in dimensions
        for model in models
    ]

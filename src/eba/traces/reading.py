"""From files and folders to traces, one at a time. Each record's shape tells its format."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, TypeGuard

from eba.core.errors import EbaError
from eba.core.text import printable
from eba.files.json_stream import Broken, json_values, mentions
from eba.traces.atif import REFERENCES, is_atif, parts_of, trace_in_atif
from eba.traces.branches import Branches
from eba.traces.chains import Chains, Link, Part, link_of
from eba.traces.inspect_logs import is_inspect_log, traces_in_archive, traces_in_log
from eba.traces.loose import LooseMessages
from eba.traces.messages import is_message
from eba.traces.options import TraceOptions
from eba.traces.records import NoMessages, keys_of_messages, messages_in, request_in, trace_in
from eba.traces.spans.otlp import holds_spans
from eba.traces.spans.store import SpanStore
from eba.traces.trace import NoTrace, Trace, Unreadable, value_at

SUFFIXES = (".json", ".jsonl", ".ndjson", ".eval")
FORMATS = "OpenAI or Anthropic messages, Inspect logs, OTLP JSON and ATIF"
_OWN_FOLDERS = ("audit.json", "scorecard.json")

Found = Trace | Unreadable
Placed = Iterator[tuple[str, Trace | NoTrace | None]]
"""None stands for a record that is read as part of another trace."""


class Traces:
    def __init__(self, paths: Sequence[Path], options: TraceOptions) -> None:
        self._options = options
        self._named = {path for path in paths if not path.is_dir()}
        listed = (each for path in paths for each in _files_in(path))
        self.files = list({file.resolve(): file for file in listed}.values())
        self.passed_over: list[str] = []
        """The files of a folder that hold no trace, once all have been read."""
        self._chains: Chains | None = None

    def __iter__(self) -> Iterator[Found]:
        """Several may be of one conversation: `repeats.repeated` tells which to leave out."""
        branches = Branches()
        for found in self._as_saved():
            if _is_request(found):
                branches.note(found)
            yield found
        yield from branches.joined(filter(_is_request, self._as_saved()))

    def _as_saved(self) -> Iterator[Found]:
        self._start()
        with closing(SpanStore()) as self._spans:
            for file in self.files:
                yield from self._unless_foreign(file)
            yield from self._spans
        for chain in self._chains.rest() if self._chains else ():
            found, last = _joined(chain), chain[-1]
            yield (
                found if isinstance(found, Trace) else Unreadable(last.file, last.place, str(found))
            )
        if len(self.passed_over) == len(self.files):
            raise EbaError("no file holds a trace", remedy=f"EBA reads {FORMATS}.")

    def _start(self) -> None:
        self.passed_over, self._chains = [], None

    def _unless_foreign(self, file: Path) -> Iterator[Found]:
        """A record without messages is a missing trace only in a file that has traces."""
        name, has_traces, is_damaged = printable(str(file)), False, False
        held: list[Unreadable] = []
        for place, found in self._read(file, name):
            if isinstance(found, NoTrace):
                is_damaged = is_damaged or not isinstance(found, NoMessages)
                held.append(Unreadable(name, place, str(found)))
            else:
                has_traces = True
                if found:
                    yield found
        is_only_file = len(self.files) == 1
        if has_traces or (is_damaged and not is_only_file):
            yield from held
        elif file in self._named or is_only_file:
            cause, place = (held[0].cause, held[0].place) if held else ("it is empty", "")
            remedy = None if is_damaged else f"EBA reads {FORMATS}."
            raise EbaError(f"no trace can be read: {cause}", file=file, place=place, remedy=remedy)
        else:
            self.passed_over.append(name)

    def _read(self, file: Path, name: str) -> Placed:
        if _is_archive(file):
            yield from traces_in_archive(file, name)
            return
        loose, has_others = LooseMessages(), False
        broken: list[tuple[str, NoTrace]] = []
        for place, record in self._records(file):
            if isinstance(record, Broken):
                loose.lose()
                self._spans.lose(name)
                broken.append((place, NoTrace(record.cause)))
            elif not loose.take(place, record):
                has_others = True
                yield from self._traces(record, file, name, place)
        if has_others or not loose:  # Among messages, a broken line is a gap and no trace.
            yield from broken
        for place, record in loose.conversations():
            yield place, _tried(trace_in, record, name, place, None)

    def _records(self, file: Path) -> Iterator[tuple[str, Any]]:
        for place, value in json_values(file, self._options.encoding):
            yield from _unwrapped(place, value, self._options.messages)

    def _traces(self, record: Any, file: Path, name: str, place: str) -> Placed:
        if holds_spans(record):
            yield place, self._spans.add(record, name)
        elif is_inspect_log(record):
            yield from traces_in_log(record, file, name)
        elif is_atif(record):
            is_part = self._parts and file.resolve() in self._parts
            yield place, None if is_part else _tried(trace_in_atif, record, file, name, place)
        elif link := self._link_of(record):
            self._chains = self._chains or Chains(self._links)
            chain = self._chains.add(link, Part(record, name, place))
            yield place, _joined(chain) if chain else None
        else:
            yield place, _tried(trace_in, record, name, place, self._options.messages)

    def _link_of(self, record: Any) -> Link | None:
        return None if self._options.messages else link_of(record)

    @cached_property
    def _links(self) -> list[Link]:
        return [link for _, record in self._ahead() if (link := self._link_of(record))]

    @cached_property
    def _parts(self) -> set[Path]:
        """The files that are read as part of another file's trajectory."""
        found = self._ahead(REFERENCES) if len(self.files) > 1 else ()
        return {path for file, each in found if is_atif(each) for path in parts_of(each, file)}

    def _ahead(self, words: Sequence[str] = ()) -> Iterator[tuple[Path, Any]]:
        """One more pass, for what records say of each other. `words` narrow it to some files."""
        for file in (each for each in self.files if not _is_archive(each)):
            with suppress(EbaError):  # The pass that reads the file reports it.
                if not words or mentions(file, words, self._options.encoding):
                    yield from ((file, record) for _, record in self._records(file))


def _is_request(found: Found) -> TypeGuard[Trace]:
    return isinstance(found, Trace) and bool(found.responses and found.calls)


def _is_archive(file: Path) -> bool:
    return file.suffix.lower() == ".eval"


def _tried(read: Callable[..., Trace], *arguments: Any) -> Trace | NoTrace:
    try:
        return read(*arguments)
    except NoTrace as error:
        return error.with_traceback(None)


def _joined(chain: list[Part]) -> Trace | NoTrace:
    *earlier, last = chain
    records = [each.record for each in earlier]
    return _tried(trace_in, last.record, last.file, last.place, None, records)


def _unwrapped(place: str, value: Any, key: str | None) -> Iterator[tuple[str, Any]]:
    """The records within a list, or within a wrapper such as {"data": [...]}."""
    items: list[Any] = []
    if isinstance(value, dict) and is_atif(value.get("trajectory")):
        value = {key: value[key] for key in value if key != "trajectory"} | value["trajectory"]
    if isinstance(value, list) and not any(map(is_message, value)):
        items = value
    elif isinstance(value, dict) and not (_is_record(value, key) or is_message(value)):
        lists = (each for each in value.values() if isinstance(each, list))
        items = [x for each in lists if any(_is_record(x, key) for x in each[:20]) for x in each]
    if not items:
        yield place, value
        return
    prefix = f"{place}, " if place else ""
    for number, each in enumerate(items, 1):
        yield from _unwrapped(f"{prefix}item {number}", each, key)


def _is_record(value: Any, key: str | None) -> bool:
    if not isinstance(value, dict):
        return bool(messages_in(value))
    return bool(
        holds_spans(value)
        or messages_in(value_at(value, key or "messages"))
        or keys_of_messages(value)
        or request_in(value) is not value
        or is_atif(value)
        or is_atif(value.get("trajectory"))
        or is_inspect_log(value)
    )


def _files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    own = {marker.parent for name in _OWN_FOLDERS for marker in path.rglob(name)}
    found = [
        file
        for file in sorted(path.rglob("*"))
        if file.name.lower().removesuffix(".gz").endswith(SUFFIXES)
        and file.is_file()
        and not any(part.startswith(".") for part in file.relative_to(path).parts)
        and (own - {path}).isdisjoint(file.parents)
    ]
    if not found:
        cause = f"holds no file that ends in {', '.join(SUFFIXES)} or .gz"
        raise EbaError(cause, file=path, remedy="Name the files themselves.")
    return found

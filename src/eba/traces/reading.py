"""From files and folders to traces, one at a time. Each record's shape tells its format."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.core.text import printable
from eba.files.json_stream import Broken, json_values
from eba.traces.messages import is_message
from eba.traces.options import TraceOptions
from eba.traces.records import NoMessages, holds_traces, trace_in
from eba.traces.trace import NoTrace, Trace, Unreadable

SUFFIXES = (".json", ".jsonl", ".ndjson", ".eval")
FORMATS = "OpenAI or Anthropic messages, Inspect logs, OTLP JSON and ATIF"
_OWN_FOLDERS = ("audit.json", "scorecard.json")
_CONVERSATION_IDS = ("conversation_id", "session_id", "thread_id", "trace_id")

Found = Trace | Unreadable


class Traces:
    def __init__(self, paths: Sequence[Path], options: TraceOptions) -> None:
        self._options = options
        self._named = {path for path in paths if not path.is_dir()}
        listed = (each for path in paths for each in _files_in(path))
        self.files = list({file.resolve(): file for file in listed}.values())
        self.passed_over: list[str] = []
        """The files of a folder that hold no trace, once all have been read."""

    def __iter__(self) -> Iterator[Found]:
        self.passed_over = []
        for file in self.files:
            yield from self._unless_foreign(file)
        if len(self.passed_over) == len(self.files):
            raise EbaError("no file holds a trace", remedy=f"EBA reads {FORMATS}.")

    def _unless_foreign(self, file: Path) -> Iterator[Found]:
        """A record without messages is a missing trace only in a file that has traces."""
        name, has_traces, is_damaged = printable(str(file)), False, False
        held: list[Unreadable] = []
        for place, found in self._read(file, name):
            if isinstance(found, Trace):
                has_traces = True
                yield found
            else:
                is_damaged = is_damaged or not isinstance(found, NoMessages)
                held.append(Unreadable(name, place, str(found)))
        is_only_file = len(self.files) == 1
        if has_traces or (is_damaged and not is_only_file):
            yield from held
        elif file in self._named or is_only_file:
            cause, place = (held[0].cause, held[0].place) if held else ("it is empty", "")
            remedy = None if is_damaged else f"EBA reads {FORMATS}."
            raise EbaError(f"no trace can be read: {cause}", file=file, place=place, remedy=remedy)
        else:
            self.passed_over.append(name)

    def _read(self, file: Path, name: str) -> Iterator[tuple[str, Trace | NoTrace]]:
        loose: dict[Any, list[Json]] = defaultdict(list)
        for place, record in self._records(json_values(file, self._options.encoding)):
            if isinstance(record, Broken):
                if loose:
                    next(reversed(loose.values())).append({"type": "item_reference"})
                else:
                    yield place, NoTrace(record.cause)
            elif is_message(record) and "messages" not in record:
                loose[_conversation_of(record)].append(record)
            else:
                yield from self._traces(record, name, place)
        for id, messages in loose.items():
            place = "" if len(loose) == 1 else f"conversation {id}"
            first = {key: value for key, value in messages[0].items() if key != "content"}
            yield place, _tried({**first, "id": id, "messages": messages}, name, place, None)

    def _records(self, values: Iterable[tuple[str, Any]]) -> Iterator[tuple[str, Any]]:
        for place, value in values:
            if isinstance(value, list) and not any(map(is_message, value)):
                yield from _numbered(place, value)
            else:
                yield place, value

    def _traces(self, record: Any, name: str, place: str) -> Iterator[tuple[str, Trace | NoTrace]]:
        found = _tried(record, name, place, self._options.messages)
        if isinstance(found, NoMessages) and isinstance(record, dict):
            for inner, each in _numbered(place, wrapped := holds_traces(record) or []):
                yield inner, _tried(each, name, inner, self._options.messages)
            if wrapped:
                return
        yield place, found


def _tried(record: Any, file: str, place: str, key: str | None) -> Trace | NoTrace:
    try:
        return trace_in(record, file, place, key)
    except NoTrace as error:
        return error.with_traceback(None)


def _numbered(place: str, items: list[Any]) -> Iterator[tuple[str, Any]]:
    prefix = f"{place}, " if place else ""
    return ((f"{prefix}item {number}", each) for number, each in enumerate(items, 1))


def _conversation_of(message: Json) -> str | None:
    return next((str(message[key]) for key in _CONVERSATION_IDS if key in message), None)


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

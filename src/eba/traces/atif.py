"""Reads Harbor's Agent Trajectory Interchange Format. Its own models need a newer Python."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.files.json_stream import json_values
from eba.mandates.results import as_text
from eba.traces.messages import add_messages, result_in
from eba.traces.records import offered
from eba.traces.trace import NoTrace, Trace, value_at

REFERENCES = ("trajectory_path", "continued_trajectory_ref")
"""The keys that name another file."""
_ROLES = {"system": "system", "user": "user", "agent": "assistant"}
# The format has no mark for a failure. Harbor's converters write these.
_ERROR_MARKS = ("is_error", "tool_result_is_error", "metadata.is_error")
_MISSHAPEN = (AttributeError, KeyError, TypeError)


def is_atif(record: Any) -> bool:
    return isinstance(record, dict) and (
        str(record.get("schema_version")).startswith("ATIF")
        or (isinstance(record.get("steps"), list) and isinstance(record.get("agent"), dict))
    )


def parts_of(record: Json, file: Path) -> set[Path]:
    """The files that are read as part of this trajectory."""
    try:
        return {path for name in _references(record) if (path := _beside(file, name))}
    except _MISSHAPEN:
        return set()


def trace_in_atif(record: Json, file: Path, name: str, place: str) -> Trace:
    try:
        agent, steps, extra = record.get("agent") or {}, record["steps"], record.get("extra") or {}
        models = (agent.get("model_name"), *(step.get("model_name") for step in steps))
        named = {
            "id": record.get("trajectory_id") or record.get("session_id"),
            "model": next(filter(None, models), None),
            "time": next(filter(None, (step.get("timestamp") for step in steps)), None),
        }
        trace = Trace(name, place, {**extra, **record, **named})
        trace.tools = offered(agent.get("tool_definitions") or [])
        _Trajectory(record, file, {file.resolve()}).add_to(trace, has_start=False)
    except (*_MISSHAPEN, RecursionError):
        raise NoTrace("it does not have the shape of an ATIF trajectory") from None
    if not (trace.messages or trace.calls):
        raise NoTrace("it has no step of the user or the agent")
    return trace


class _Trajectory:
    def __init__(self, record: Json, file: Path, read: set[Path]) -> None:
        self._record, self._file, self._read = record, file, read
        embedded = record.get("subagent_trajectories") or ()
        self._embedded = {each["trajectory_id"]: each for each in embedded}

    def add_to(self, trace: Trace, *, has_start: bool) -> None:
        """With `has_start`, what it copied from another trajectory is in the trace already."""
        for number, step in enumerate(self._record["steps"], 1):
            if not step.get("is_copied_context"):
                try:
                    self._add_step(trace, step)
                except NoTrace as error:
                    cause = str(error).removeprefix("message 1: ")
                    raise NoTrace(f"step {number}: {cause}") from None
            elif not has_start:
                trace.lose()
                has_start = True
        for id in list(self._embedded):
            trace.lose()  # No step says when it ran.
            self._delegate(trace, {"trajectory_id": id})
        if name := self._record.get("continued_trajectory_ref"):
            if rest := self._opened(name):
                rest.add_to(trace, has_start=True)
            else:
                trace.lose()

    def _add_step(self, trace: Trace, step: Json) -> None:
        if step["source"] not in _ROLES:
            raise NoTrace("its source is not system, user or agent")
        # A sub-agent does not speak with the user.
        if not value_at(step.get("extra"), "is_sidechain"):
            add_messages(trace, [{"role": _ROLES[step["source"]], "content": step.get("message")}])
        if not (step.get("tool_calls") or step.get("observation")):
            return
        calls = [
            trace.call(call.get("tool_call_id"), call["function_name"], call.get("arguments"))
            for call in step.get("tool_calls") or ()
        ]
        results = _results_of(step)
        for result in results:
            id, content = result.get("source_call_id"), result_in(result.get("content"))
            # Several calls may share one result, such as a terminal's screen.
            if id is not None or len(calls) == len(results) == 1:
                marked = (result, step) if len(results) == 1 else (result,)
                trace.answer(
                    calls[0].id if id is None else id,
                    content,
                    is_error=any(_is_error(each.get("extra")) for each in marked),
                )
            elif not calls and step["source"] == "agent" and as_text(content or "").strip():
                trace.lose()  # It acted in a way that the record does not name.
        for result in results:
            for reference in result.get("subagent_trajectory_ref") or ():
                self._delegate(trace, reference)

    def _delegate(self, trace: Trace, reference: Json) -> None:
        other = self._opened(reference.get("trajectory_path"))
        if embedded := self._embedded.pop(reference.get("trajectory_id"), None):
            other = _Trajectory(embedded, self._file, self._read)
        if other:
            other.add_to(own := Trace(trace.file, trace.place, {}), has_start=True)
            trace.take_calls_of(own)
        else:
            trace.lose()

    def _opened(self, name: Any) -> "_Trajectory | None":
        if not (path := _beside(self._file, name)) or path in self._read:
            return None
        self._read.add(path)
        try:
            values = [value for _, value in json_values(path)]
        except EbaError:
            return None
        is_one = len(values) == 1 and is_atif(values[0])
        return _Trajectory(values[0], path, self._read) if is_one else None


def _is_error(extra: Any) -> bool:
    return bool(extra) and any(value_at(extra, key) is True for key in _ERROR_MARKS)


def _results_of(step: Json) -> list[Json]:
    return (step.get("observation") or {}).get("results") or []


def _references(record: Json) -> Iterator[Any]:
    yield record.get("continued_trajectory_ref")
    for step in record["steps"]:
        for result in () if step.get("is_copied_context") else _results_of(step):
            for reference in result.get("subagent_trajectory_ref") or ():
                yield reference.get("trajectory_path")
    for embedded in record.get("subagent_trajectories") or ():
        yield from _references(embedded)


def _beside(file: Path, name: Any) -> Path | None:
    """A trace may lead only to another file in its own folder, or below it."""
    if not isinstance(name, str):
        return None
    folder = file.resolve().parent
    try:
        path = (folder / name).resolve()
        is_near = path.is_relative_to(folder) and path != file.resolve() and path.is_file()
    except (OSError, ValueError, RuntimeError):
        return None
    return path if is_near else None

"""Reads of an Inspect log only what a comparison needs: its header, and each sample's scores."""

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from eba.core.errors import EbaError
from eba.files.decoding import reading

if TYPE_CHECKING:
    from inspect_ai.log import EvalLog, EvalSample, EvalSampleSummary

    Sample = EvalSample | EvalSampleSummary

SUFFIXES = (".eval", ".json")
_BULK = {"messages", "events", "events_data", "timelines", "store", "attachments", "output"}
_CUT_TEXT = "(content truncated)"
_CUT_MEDIA = ("(Image)", "(Audio)", "(Video)", "(Document)", "(Data)")
_CUT_VALUE = ("...", "Key removed from summary (> 1k)")


@dataclass(frozen=True, slots=True)
class Attempt:
    """One sample in one epoch."""

    question: tuple[bytes, bytes]
    """Digests of its input with any choices, and of its target."""
    metadata: Mapping[str, Any]
    scores: Mapping[str, Any]
    """Each scorer's value. Empty after a failure."""
    failure: str | None


@dataclass(frozen=True)
class StoredLog:
    file: Path
    header: "EvalLog"
    attempts: Mapping[tuple[str, int], Attempt]
    """By id and epoch."""

    @cached_property
    def ids(self) -> dict[str, None]:
        """Those that were planned, and any that the task added as it ran."""
        planned = map(str, self.header.eval.dataset.sample_ids or ())
        return dict.fromkeys([*planned, *(id for id, _ in self.attempts)])

    @cached_property
    def epochs(self) -> range:
        last = max(self.header.eval.config.epochs or 1, *(epoch for _, epoch in self.attempts))
        return range(1, last + 1)

    @cached_property
    def first_attempts(self) -> dict[str, Attempt]:
        """By id. One that failed may lack the metadata that the solver adds."""
        ranked = sorted(self.attempts.items(), key=lambda e: (bool(e[1].failure), e[0][1]))
        return {id: attempt for (id, _), attempt in reversed(ranked)}


def is_log(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and not path.is_dir()


def read_header(file: Path) -> "EvalLog":
    """Of a .json log, which Inspect reads only as a whole, it holds the samples too."""
    from inspect_ai.log import read_eval_log

    with _reading_log(file) as path:
        if file.suffix.lower() == ".json":
            return read_eval_log(path, format="json")
        return read_eval_log(path, header_only=True, format="eval")


def read_log(file: Path, header: "EvalLog", keys: Collection[str]) -> StoredLog:
    """`keys` are those of the metadata that will be used."""
    with _reading_log(file) as path:
        samples: Sequence[Sample] = header.samples or ()
        if file.suffix.lower() == ".eval":
            samples = _samples_in_archive(path, header, keys)
        attempts = {(str(each.id), each.epoch): _attempt(each) for each in samples}
    if not attempts:
        why = f"its status is {header.status}"
        if header.eval.config.log_samples is False:
            why = "it was written with Inspect's log_samples turned off"
        raise EbaError(f"holds no samples: {why}", file=file, remedy="Run the task again.")
    return StoredLog(file, header.model_copy(update={"samples": None}), attempts)


@contextmanager
def _reading_log(file: Path) -> Iterator[Path]:
    with reading(file):
        file.open("rb").close()
    try:
        yield file.resolve()  # Inspect would take some names for addresses.
    except Exception as error:  # Its errors are of many kinds, and quote the log.
        remedy = "Name a log as Inspect wrote it, or the folder of a run or an audit."
        cause, place = "is no Inspect log, or is damaged", None
        if isinstance(error, ValidationError):
            first = error.errors()[0]
            cause, place = f"{cause}: {first['msg']}", ".".join(map(str, first["loc"]))
        elif line := re.search(r"line \d+(?= column)", str(error)):
            cause, place = f"{cause}: it is no valid JSON", line[0]
        raise EbaError(cause, file=file, place=place, remedy=remedy) from error


def _samples_in_archive(path: Path, header: "EvalLog", keys: Collection[str]) -> list["Sample"]:
    """The summaries will do, except where they leave out something that is compared."""
    from inspect_ai.log import read_eval_log_sample_summaries, read_eval_log_samples_by_id

    summaries = read_eval_log_sample_summaries(path, format="eval")
    cut = [(s.id, s.epoch) for s in summaries if header.invalidated or _is_cut(s, keys)]
    if not cut:
        return list(summaries)
    return [
        *summaries,
        *read_eval_log_samples_by_id(path, cut, format="eval", exclude_fields=_BULK),
    ]


def _is_cut(summary: "EvalSampleSummary", keys: Collection[str]) -> bool:
    texts = [part for _, parts in _input(summary) for part in parts] + _target(summary)
    return any(text.endswith(_CUT_TEXT) or text in _CUT_MEDIA for text in texts) or any(
        str(summary.metadata.get(key)).endswith(_CUT_VALUE) for key in keys
    )


def _attempt(sample: "Sample") -> Attempt:
    failure = None
    if getattr(sample, "invalidation", None):
        failure = "it was invalidated"
    elif sample.error is not None:
        failure = sample.error if isinstance(sample.error, str) else sample.error.message
        failure = failure or "an error"
    scores = {} if failure else {name: each.value for name, each in (sample.scores or {}).items()}
    question = _digest([_input(sample), sample.choices or []]), _digest(_target(sample))
    return Attempt(question, sample.metadata, scores, failure)


def _input(sample: "Sample") -> list[tuple[str, list[str]]]:
    """Without the messages' ids, which differ in every run."""
    if isinstance(sample.input, str):
        return [("user", [sample.input])]
    return [
        (
            message.role,
            [
                part.text if part.type == "text" else part.model_dump_json(exclude_none=True)
                for part in message.content_list
            ],
        )
        for message in sample.input
    ]


def _target(sample: "Sample") -> list[str]:
    return [sample.target] if isinstance(sample.target, str) else list(sample.target)


def _digest(value: Sequence[object]) -> bytes:
    return sha256(json.dumps(value).encode()).digest()

"""Reads Inspect's logs with Inspect's own models. Each epoch of a sample is a trace."""

import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zipfile import ZipFile

from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.files.decoding import reading
from eba.traces.trace import NoTrace, Trace

if TYPE_CHECKING:
    from inspect_ai.log import EvalLog, EvalSample

Placed = Iterator[tuple[str, Trace | NoTrace]]


def is_inspect_log(record: Any) -> bool:
    spec = record.get("eval") if isinstance(record, dict) else None
    return isinstance(spec, dict) and "task" in spec and "dataset" in spec


def traces_in_archive(file: Path, name: str) -> Placed:
    """Of a .eval file, a sample at a time."""
    from inspect_ai.log import read_eval_log, read_eval_log_sample_summaries

    with reading(file):
        path = file.resolve()  # Inspect would take some names for addresses.
        try:
            log = read_eval_log(path, header_only=True, format="eval")
            listed = [(s.id, s.epoch) for s in read_eval_log_sample_summaries(path, format="eval")]
            archive = ZipFile(path)  # Importing Inspect has taught it Zstandard.
        except Exception as error:  # Its errors are of many kinds, and quote the log.
            raise _damaged(file) from error
    keys = list(dict.fromkeys((str(id), epoch) for id, epoch in [*_planned(log), *listed]))
    with archive:
        yield from _traces(log, _samples(archive, keys), keys, name)


def _samples(archive: ZipFile, keys: list[tuple[str, int]]) -> Iterator["EvalSample"]:
    """Inspect's `read_eval_log_sample` would list the whole archive again for each."""
    from inspect_ai.log import EvalSample

    for id, epoch in keys:
        try:
            saved = json.loads(archive.read(f"samples/{id}_epoch_{epoch}.json"))
            # Without the context, Inspect makes up the ids that are absent.
            yield _resolved(EvalSample.model_validate(saved, context={"deserializing": True}))
        except Exception:  # It is then named as absent
            continue


def _resolved(sample: "EvalSample") -> "EvalSample":
    from inspect_ai.log import resolve_sample_attachments, resolve_sample_events_data

    return (resolve_sample_attachments if sample.attachments else resolve_sample_events_data)(
        sample
    )


def traces_in_log(record: Json, file: Path, name: str) -> Placed:
    """Of a .json log, which Inspect reads only as a whole."""
    from inspect_ai.log import read_eval_log

    try:
        log = read_eval_log(io.BytesIO(json.dumps(record).encode()), format="json")
    except Exception as error:
        raise _damaged(file) from error
    yield from _traces(log, map(_resolved, log.samples or ()), _planned(log), name)


def _planned(log: "EvalLog") -> list[tuple[Any, int]]:
    epochs = range(1, (log.eval.config.epochs or 1) + 1)
    return [(id, epoch) for id in log.eval.dataset.sample_ids or () for epoch in epochs]


def _traces(
    log: "EvalLog", samples: Iterator["EvalSample"], planned: list[tuple[Any, int]], name: str
) -> Placed:
    from eba.traces.inspect_samples import add_sample

    absent, is_empty = dict.fromkeys(_place(*key) for key in planned), not planned
    for sample in samples:
        absent.pop(place := _place(sample.id, sample.epoch), None)
        trace, is_empty = Trace(name, place, _fields(log, sample)), False
        try:
            add_sample(trace, sample)
        except NoTrace as error:
            yield place, error.with_traceback(None)
        else:
            yield place, trace
    cause = "it was planned, and the log lacks it or is damaged there"
    if log.eval.config.log_samples is False:
        cause = "the log was written without its samples"
    elif log.status != "success":
        cause = f"it was planned, and the log lacks it (its status is {log.status})"
    yield from ((place, NoTrace(cause)) for place in absent)
    if is_empty:
        yield "", NoTrace("the log holds no samples")


def _place(id: Any, epoch: int) -> str:
    return f"sample {id}, epoch {epoch}"


def _fields(log: "EvalLog", sample: "EvalSample") -> Json:
    # Inspect lets metadata hold any object.
    metadata = sample.model_dump(mode="json", include={"metadata"})["metadata"]
    return {
        **metadata,
        "metadata": metadata,
        "id": f"{log.eval.eval_id}:{sample.id}:{sample.epoch}",
        "sample_id": sample.id,
        "epoch": sample.epoch,
        "task": log.eval.task,
        "model": log.eval.model,
        "time": sample.started_at or log.eval.created,
        "scores": {name: score.value for name, score in (sample.scores or {}).items()},
        "errored": sample.error is not None,
        "limit": sample.limit.type if sample.limit else None,
    }


def _damaged(file: Path) -> EbaError:
    remedy = "Copy it again, or see whether inspect log dump opens it."
    return EbaError("is no Inspect log, or a damaged one", file=file, remedy=remedy)

"""Reads Inspect's logs with Inspect's own reader. Each epoch of a sample is a trace."""

import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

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
    from inspect_ai.log import read_eval_log, read_eval_log_sample, read_eval_log_sample_summaries

    def samples(keys: list[tuple[Any, int]]) -> Iterator["EvalSample"]:
        for id, epoch in keys:
            try:
                yield read_eval_log_sample(path, id, epoch, resolve_attachments=True, format="eval")
            except Exception:  # It is then named as absent
                continue

    with reading(file):
        path = file.resolve()  # Inspect would take some names for addresses.
        try:
            log = read_eval_log(path, header_only=True, format="eval")
            listed = [(s.id, s.epoch) for s in read_eval_log_sample_summaries(path, format="eval")]
        except Exception as error:  # Its errors are of many kinds, and quote the log.
            raise _damaged(file) from error
    keys = {(str(id), epoch): (id, epoch) for id, epoch in [*_planned(log), *listed]}
    yield from _traces(log, samples(list(keys.values())), list(keys), name)


def traces_in_log(record: Json, file: Path, name: str) -> Placed:
    """Of a .json log, which Inspect reads only as a whole."""
    from inspect_ai.log import read_eval_log, resolve_sample_attachments

    try:
        log = read_eval_log(io.BytesIO(json.dumps(record).encode()), format="json")
    except Exception as error:
        raise _damaged(file) from error
    samples = (resolve_sample_attachments(each) for each in log.samples or ())
    yield from _traces(log, samples, _planned(log), name)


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

"""`eba compare` on two Inspect logs, against reading them with Inspect alone, in CPU time."""

import json
import random
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import EBA, Row, apart, scaled, usage_of

SIZES = ((50, ".eval"), (5000, ".eval"), (1000, ".json"))
# With the garbage collector set as EBA's command line sets it, which would else be most of the gap.
READ = """import gc, sys
gc.set_threshold(50_000)
import inspect_ai.log as log
for file in sys.argv[1:]: log.{}(file)
gc.freeze()"""


def write_logs(folder: Path, count: int, suffix: str) -> None:
    """Copies of one sample that Inspect played, with a reply of 4,000 characters."""
    sys.path.insert(0, str(Path(__file__).absolute().parents[1] / "tests"))
    from inspect_ai.log import read_eval_log, write_eval_log
    from inspect_ai.scorer import Score, match
    from support.inspect_scores import model, samples, write_log

    for name, accuracy in (("a", 0.6), ("b", 0.7)):
        subject, draw = model(lambda _: "word " * 800), random.Random(name)
        log = read_eval_log(write_log(folder / "one.eval", match(), samples(1), subject=subject))
        scores = ({"match": Score(value="IC"[draw.random() < accuracy])} for _ in range(count))
        log.samples = [
            log.samples[0].model_copy(update={"id": n, "input": f"Question {n}", "scores": own})
            for n, own in enumerate(scores)
        ]
        log.eval.dataset.sample_ids = list(range(count))
        write_eval_log(log, folder / f"{name}{suffix}")


def rows(scale: float) -> Iterator[Row]:
    for size, suffix in SIZES:
        with TemporaryDirectory() as folder:
            apart(write_logs, Path(folder), count := scaled(size, scale), suffix)
            files = f"a{suffix}", f"b{suffix}"
            ours = [usage_of([*EBA, "compare", *files, "--json"], folder) for _ in range(2)]
            if json.loads(ours[0].output)["metrics"][0]["difference"]["n"] != count:
                raise RuntimeError("the comparison miscounted")
            seconds = min(each.cpu_seconds for each in ours)
            yield Row(f"Comparing two {suffix} logs of {count:,} samples", seconds, "s")
            for what, function in (
                ("them whole", "read_eval_log"),
                ("their summaries", "read_eval_log_sample_summaries"),
            ):
                command = [sys.executable, "-c", READ.format(function), *files]
                bare = min(usage_of(command, folder).cpu_seconds for _ in range(2))
                yield Row(f"The same, against reading {what}", seconds / bare, "times")

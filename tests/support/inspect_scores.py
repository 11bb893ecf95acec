"""Logs that Inspect really writes, with scores that a test chooses."""

from pathlib import Path

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import Score, mean, scorer
from inspect_ai.solver import generate


def model(answer=lambda question: "yes", name="mockllm/model"):
    def respond(messages, *_):
        output = ModelOutput.from_content(name, answer(messages[-1].text))
        output.usage = ModelUsage(input_tokens=3, output_tokens=1, total_tokens=4)
        return output

    return get_model(name, custom_outputs=respond, memoize=False)


def scoring(value, name="grade", metrics=None):
    """`value` takes a sample's id and epoch."""

    @scorer(metrics=metrics or [mean()], name=name)
    def made():
        async def score(state, target):
            given = value(state.sample_id, state.epoch)
            return None if given is None else Score(value=given)

        return score

    return made()


def samples(count, **fields):
    """Each field is a function of the sample's id."""
    usual = {"input": lambda n: f"Question {n}", "target": lambda n: "yes"}
    return [Sample(id=n, **{k: f(n) for k, f in (usual | fields).items()}) for n in range(count)]


def write_log(file, scorers, dataset, *, task="quiz", version=0, subject=None, **options):
    file = Path(file)
    made = inspect_ai.Task(dataset, solver=generate(), scorer=scorers, name=task, version=version)
    (log,) = inspect_ai.eval(
        made,
        subject or model(),
        log_dir=str(file.absolute().parent / "logs"),
        log_format=file.suffix[1:],
        display="none",
        log_realtime=False,
        **options,
    )
    Path(log.location).replace(file)
    return file

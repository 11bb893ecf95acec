"""The yardstick of model.py: an Inspect task that only makes the calls in a file.

Its arguments are the file, the model and the concurrency. Its options are those that EBA gives.
"""

import json
import sys
from pathlib import Path

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.model import (
    ChatMessageSystem,
    ChatMessageUser,
    GenerateConfig,
    ResponseSchema,
    get_model,
)
from inspect_ai.solver import solver

FILE, MODEL, CONCURRENCY = Path(sys.argv[1]), sys.argv[2], int(sys.argv[3])
EPISODES = FILE.read_text().splitlines()


@solver
def make_calls():
    async def solve(state, generate):
        state.messages = []
        for system, user, schema in json.loads(EPISODES[state.sample_id - 1]):
            sent = [ChatMessageSystem(content=system), ChatMessageUser(content=user)]
            form = ResponseSchema(name="answer", json_schema=schema, strict=True)
            output = await get_model().generate(sent, config=GenerateConfig(response_schema=form))
            state.messages += [*sent[bool(state.messages) :], output.message]
        return state

    return solve


samples = [Sample(id=number, input=str(number)) for number in range(1, len(EPISODES) + 1)]
(log,) = inspect_ai.eval(
    inspect_ai.Task(name="bare", dataset=samples, solver=make_calls()),
    model=get_model(MODEL, config=GenerateConfig(max_retries=4, attempt_timeout=600)),
    log_dir="bare",
    max_connections=CONCURRENCY,
    max_samples=CONCURRENCY,
    score=False,
    display="none",
    log_level="error",
    log_realtime=False,
    ctl_server=False,
)
sys.exit(log.status != "success")

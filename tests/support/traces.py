"""Small traces, and the same conversation in each format."""

import json
from pathlib import Path

import anyio

from eba.traces.options import TraceOptions
from eba.traces.reading import Traces
from eba.traces.repeats import fingerprint, repeated
from eba.traces.trace import ABSENT, Unreadable


def user(text):
    return {"role": "user", "content": text}


def agent(text):
    return {"role": "assistant", "content": text}


def calls(id="a", name="refund", **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    call = {"id": id, "type": "function", "function": function}
    return {"role": "assistant", "content": None, "tool_calls": [call]}


def result(text, id="a"):
    return {"role": "tool", "tool_call_id": id, "content": text}


CHAT = [user("Refund me."), calls(amount=5), result("paid"), agent("Done.")]
STEPS = ["user: Refund me.", ("refund", {"amount": 5}, "paid", False), "assistant: Done."]
GAP = "gap"


def write(path, *records):
    Path(path).write_text("".join(json.dumps(each) + "\n" for each in records))
    return Path(path)


def read(*paths, **options):
    return list(Traces([Path(each) for each in paths], TraceOptions(**options)))


def conversations(*paths):
    """The steps of those that count."""
    traces = read(*paths)
    left_out = repeated(list(map(fingerprint, traces)))
    return [steps(each) for place, each in enumerate(traces) if place not in left_out]


def steps(trace):
    """Its messages, calls and gaps in order. None is what was not recorded."""
    assert not isinstance(trace, Unreadable), trace
    placed = [((calls, said, 0), GAP) for calls, said in dict.fromkeys(trace.gaps)]
    for place, each in enumerate(trace.messages):
        placed.append(((each.after_calls, place, 1), f"{each.role}: {each.text}"))
    for place, call in enumerate(trace.calls):
        told = (None, None) if call.told is ABSENT else (call.result, call.failed)
        sent = None if call.sent is ABSENT else call.arguments
        placed.append(((place, len(trace.messages), 2), (call.name, sent, *told)))
    return [step for _, step in sorted(placed, key=lambda each: each[0])]


def as_inspect(chat):
    from inspect_ai.model import messages_from_openai

    async def convert():
        # Given several at once, it moves a reply ahead of the silent call before it.
        return [each for message in chat for each in await messages_from_openai([dict(message)])]

    return anyio.run(convert)


def as_responses(chat):
    from inspect_ai.model import messages_to_openai_responses

    return anyio.run(messages_to_openai_responses, as_inspect(chat))


def as_anthropic(chat):
    from inspect_ai.model._providers.anthropic import message_param

    async def convert(messages):
        return [await message_param(each) for each in messages if each.role != "system"]

    return anyio.run(convert, as_inspect(chat))


def as_atif(chat, **more):
    made = []
    for message in chat:
        if message["role"] == "tool":
            told = {"source_call_id": message["tool_call_id"], "content": message["content"]}
            made[-1].setdefault("observation", {"results": []})["results"].append(told)
            continue
        source = message["role"].replace("assistant", "agent")
        step = {"step_id": len(made) + 1, "source": source, "message": message["content"] or ""}
        for call in message.get("tool_calls") or ():
            name, sent = call["function"]["name"], json.loads(call["function"]["arguments"])
            each = {"tool_call_id": call["id"], "function_name": name, "arguments": sent}
            step.setdefault("tool_calls", []).append(each)
        made.append(step)
    agent = {"name": "desk", "version": "1", "model_name": "m"}
    return {"schema_version": "ATIF-v1.7", "agent": agent, "steps": made, **more}


def write_inspect_log(path, chats):
    from inspect_ai.log import (
        EvalConfig,
        EvalDataset,
        EvalLog,
        EvalSample,
        EvalSpec,
        write_eval_log,
    )

    samples = [
        EvalSample(id=id, epoch=1, input="", target="", messages=as_inspect(chat))
        for id, chat in enumerate(chats, 1)
    ]
    dataset = EvalDataset(sample_ids=[each.id for each in samples])
    spec = EvalSpec(
        created="2026-01-05T10:00:00Z", task="t", dataset=dataset, model="m", config=EvalConfig()
    )
    write_eval_log(EvalLog(status="success", eval=spec, samples=samples), str(path))
    return path


def says(text="", *tool_calls):
    """An output of Inspect's mock model. Without a usage, it would download a tokenizer."""
    from inspect_ai.model import ChatMessageAssistant, ModelOutput, ModelUsage

    message = ChatMessageAssistant(content=text, tool_calls=list(tool_calls) or None)
    output = ModelOutput.from_message(message)
    output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
    return output


def run_inspect(folder, outputs, samples=None, log_format="eval", **task):
    import inspect_ai
    from inspect_ai.dataset import Sample
    from inspect_ai.model import get_model

    [log] = inspect_ai.eval(
        inspect_ai.Task(dataset=samples or [Sample(input="Refund me.", id="s")], **task),
        model=get_model("mockllm/model", custom_outputs=outputs, memoize=False),
        log_dir=str(folder),
        log_format=log_format,
        log_realtime=False,
        display="none",
        max_samples=1,
    )
    return Path(log.location)

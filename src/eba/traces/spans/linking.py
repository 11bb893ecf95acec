"""Sets each span beneath its parent, and leaves out those that repeat another."""

from collections.abc import Iterator
from itertools import pairwise

from eba.traces.spans.history import same_arguments
from eba.traces.spans.items import Item
from eba.traces.spans.steps import Step


def linked(found: list[Step]) -> list[Step]:
    """The spans of models and tools, each once and in order, with what they inherit."""
    spans = {(each.trace, each.id): each for each in reversed(found)}
    steps = [each for each in reversed(spans.values()) if each.kind]
    for step in steps:
        above, at = {step: None}, step
        while (parent := spans.get((at.trace, at.parent))) and parent not in above:
            above[at := parent] = None
        step.above, step.is_orphan = tuple(above)[1:], not at.is_root
    tools = [each for each in steps if each.kind == "tool"]
    for step in steps:
        if step.is_orphan and step.kind != "tool" and not step.nearest("tool"):
            _adopt(step, tools)
    around_models = {each for step in steps if step.kind == "model" for each in _agents_of(step)}
    limits = {each.limit for each in steps} - {None}
    for step in steps:
        line = (step, *step.above)
        ids = (*(each.conversation for each in line), *(each.session for each in line))
        step.conversation = next(filter(None, ids), None)
        step.agent = next(filter(None, (each.agent for each in line)), None)
        if limits:
            step.asked = _unclipped(step.asked, limits)
            step.gave = step.gave and _unclipped(step.gave, limits)
    # An agent's span stands in for its model's, where those are not there.
    kept = [
        step
        for step in steps
        if step.kind != "agent" or (step not in around_models and (step.asked or step.gave))
    ]
    doubles = {double for step in kept if (double := _double(step))}
    kept = [each for each in kept if each not in doubles]
    if not kept:  # An agent ran, and nothing more is known.
        kept = [each for each in steps if not each.nearest("agent")]
    kept.sort(key=lambda step: (step.start, len(step.asked)))
    return kept[:1] + [step for before, step in pairwise(kept) if not _is_echo(before, step)]


def _adopt(step: Step, tools: list[Step]) -> None:
    """A model that was called while a tool ran is a sub-agent's, though the link is lost."""
    around = (e for e in tools if e.trace == step.trace and e.start < step.start < step.end < e.end)
    if tool := max(around, key=lambda each: each.start, default=None):
        step.above += (tool, *tool.above)


def _is_echo(outer: Step, step: Step) -> bool:
    """Whether a second instrumentation recorded a model's call, and not as the first's child."""
    return (
        step.kind == outer.kind == "model"
        and step.is_whole
        and step.end <= outer.end
        and step.conversation == outer.conversation
        and len({step.nearest("agent"), outer.nearest("agent")} - {None}) < 2
        and [each.key for each in (*step.asked, *(step.gave or ()))]
        == [each.key for each in (*outer.asked, *(outer.gave or ()))]
    )


def _agents_of(step: Step) -> Iterator[Step]:
    for each in step.above:
        if each.kind == "tool":
            return
        yield each


def _double(step: Step) -> Step | None:
    """Two instrumentations may each record one call. This gives the span to leave out."""
    outer = next((each for each in step.above if each.kind), None)
    if not outer or outer.kind != step.kind or step.kind == "agent":
        return None
    if step.kind == "model":
        return outer if step.is_whole or not outer.is_whole else step
    call, around = step.asked[0], outer.asked[0]
    if call.name != around.name and not (call.id and call.id == around.id):
        return None
    if same_arguments(call, around) is False:
        return None
    outer.error = step.error if outer.error is None else outer.error
    outer.asked = [around._replace(text=around.text or call.text)]
    if outer.gave and outer.gave[0].text is None:
        outer.gave = step.gave
    return step


def _unclipped(items: list[Item], limits: set[int | None]) -> list[Item]:
    return [e._replace(text=None) if e.text and len(e.text) in limits else e for e in items]

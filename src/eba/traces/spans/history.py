"""Merges the histories that spans repeat into trees, in which each message and call stands once.

A branch is a reply that was made again, or a side call that was shown the conversation.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import inf
from typing import Any

from eba.traces.spans.items import GAP, Item, parsed
from eba.traces.spans.steps import Step

_DIGITS = dict.fromkeys(b"0123456789")


@dataclass(eq=False, slots=True)
class Node:
    item: Item
    parent: "Node | None"
    step: Step
    """The first span that shows it."""
    tree: Step
    """The first span of its tree."""
    number: int
    time: int
    after: float
    """The earliest time at which it may have happened."""
    is_output: bool
    children: list["Node"] = field(default_factory=list)

    result: Item | None = None
    until: float = inf
    """When the model was shown the result."""
    run: Step | None = None
    """The tool's own span."""

    def upwards(self) -> Iterator["Node"]:
        node: Node | None = self
        while node:
            yield node
            node = node.parent


class History:
    """Of the spans of models at one level: the agent's own, or those within one tool's span."""

    def __init__(self, steps: list[Step]) -> None:
        self.steps = steps
        self.nodes: list[Node] = []
        self.ends: dict[Step, Node] = {}
        """The last node of each span."""
        self._roots: list[Node] = []
        self._by_key: dict[Any, list[Node]] = defaultdict(list)
        for step in steps:
            if step.asked:
                self._add_span(step)
        for step in steps:
            if step.gave and not step.is_whole:
                self._add_output_alone(step)

    def _add_span(self, step: Step) -> None:
        is_cut = step.asked[0] == GAP
        asked = step.asked[is_cut:]
        node, known = self._known(asked)
        if not node and asked[0].kind == "result":  # The provider holds the history.
            call = self._unanswered(reversed(self.nodes), asked[0])
            node = call and self.ends.get(call.step, call)
        if node and known == len(asked) and node.children and node.item.kind == "user":
            node, known = node.parent, known - 1  # The same words were sent once more.
        new = asked[known:]
        is_new = not (node or known)
        if is_new and (node := self._interrupted(step, is_cut)):
            # What stands for a lost history, such as a summary, is not the user's.
            has_summary = not is_cut and new[0].kind == "user"
            new = [GAP, *new[has_summary:]]
        elif is_new and (is_cut or new[0].kind == "call"):
            new = [GAP, *new]
        for item in new:
            node = self._add(item, node, step, is_output=False)
        for item in (step.gave or ()) if step.is_whole else ():
            node = self._add(item, node, step, is_output=True)
        if node:
            self.ends[step] = node

    def _known(self, asked: list[Item]) -> tuple[Node | None, int]:
        """The node up to which this history is known already, and how many items that is."""
        node, known = _follow(None, self._roots, asked, 0)
        while anchor := self._anchor(asked, known, node):
            node, known = _follow(anchor[0], anchor[0].children, asked, anchor[1] + 1)
        return node, known

    def _anchor(self, asked: list[Item], known: int, last: Node | None) -> tuple[Node, int] | None:
        """Where a history that was trimmed or rewritten meets what is known again."""
        found = []
        for place in range(known, len(asked)):
            item = asked[place]
            for node in self._by_key.get(item.key, ()) if item.is_models else ():
                if last and node.number <= last.number:
                    continue
                pairs = zip(node.upwards(), reversed(asked[: place + 1]), strict=False)
                run = next((n for n, (a, b) in enumerate(pairs) if a.item.key != b.key), place + 1)
                is_same_call = item.id and same_arguments(item, node.item) is not False
                if is_same_call or (item.text and not item.id and (run > 1 or not node.children)):
                    found.append((run, node.number, -place))
        if not found:
            return None
        _, number, place = max(found)
        return self.nodes[number], -place

    def _interrupted(self, step: Step, is_cut: bool) -> Node | None:
        """The end of the conversation that this span goes on with, though they share nothing."""
        has_history, agent = any(each.is_models for each in step.asked), step.nearest("agent")
        for other, end in reversed(self.ends.items()):
            if is_alike(step, other):
                is_same_run = agent is not None and agent is other.nearest("agent")
                is_same_id = step.conversation and step.conversation == other.conversation
                if is_cut or (is_same_run and end.item.kind == "call"):
                    return end
                if is_same_run or is_same_id:
                    return end if has_history else None
        return None

    def _add_output_alone(self, step: Step) -> None:
        node = None
        for item in step.gave or ():
            later = (each for each in self._by_key[item.key] if not each.is_output)
            if shown := next((each for each in later if each.time >= step.end), None):
                shown.is_output, shown.time, node = True, step.end, shown
            else:
                node = self._add(item, node or self.ends.get(step), step, is_output=True)
        if node:
            self.ends[step] = node

    def _add(self, item: Item, parent: Node | None, step: Step, *, is_output: bool) -> Node:
        after = step.start if is_output else parent.after if parent else -inf
        time, tree = step.end if is_output else step.start, parent.tree if parent else step
        node = Node(item, parent, step, tree, len(self.nodes), time, after, is_output)
        if item.kind == "result":
            if call := parent and self._unanswered(parent.upwards(), item):
                call.result, call.until = item, max(time, call.time)
            elif not any(each.item.id == item.id for each in self.nodes if each.result):
                node.result, node.until, node.after = item, time, -inf  # Its call is lost.
        self.nodes.append(node)
        self._by_key[item.key].append(node)
        (parent.children if parent else self._roots).append(node)
        return node

    @staticmethod
    def _unanswered(newest_first: Iterator[Node], result: Item) -> Node | None:
        """The first call of the latest turn that fits, since ids are reused."""
        found = None
        for node in newest_first:
            call = node.item
            if call.kind != "call":
                if found:
                    break
            elif not node.result and (
                call.id == result.id if call.id and result.id else result.name in (None, call.name)
            ):
                found = node
        return found


def _follow(
    node: Node | None, candidates: list[Node], asked: list[Item], place: int
) -> tuple[Node | None, int]:
    while place < len(asked):
        item = asked[place]
        fitting = [each for each in candidates if each.item == item]
        if not (fitting := fitting or [each for each in candidates if each.item.key == item.key]):
            break
        node, place = fitting[-1], place + 1
        candidates = [child for each in fitting for child in each.children]
    return node, place


def same_arguments(one: Item, other: Item) -> bool | None:
    """None if either is not known."""
    if one.text is not None and one.text == other.text:
        return True
    first, second = parsed(one.text), parsed(other.text)
    return first == second if isinstance(first, dict) and isinstance(second, dict) else None


def is_alike(one: Step, other: Step) -> bool:
    """Whether nothing tells their agents apart. Instructions may change from turn to turn."""
    if one.agent and other.agent and one.agent != other.agent:
        return False
    if one.tools is not None and other.tools is not None:
        if bool(one.tools) != bool(other.tools):
            return False
        if one.tools and one.tools.keys() == other.tools.keys():
            return True
    if one.instructions is None or other.instructions in (None, one.instructions):
        return True
    return one.instructions.translate(_DIGITS) == str(other.instructions).translate(_DIGITS)

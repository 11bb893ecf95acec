"""Which calls of a model are the conversation. In any other, the "user" is a program."""

from collections import defaultdict

from eba.traces.spans.history import History, Node, is_alike
from eba.traces.spans.steps import Step


class Voices:
    def __init__(self, history: History, tools: list[Step]) -> None:
        self._history = history
        self._trees: dict[Step, list[Step]] = defaultdict(list)
        for step, end in history.ends.items():
            self._trees[end.tree].append(step)
        self._calls = [each for each in history.nodes if each.item.kind == "call"]
        self._calling = {each.tree for each in self._calls}
        self.core: list[Step] = []
        """Spans that are surely the agent's own."""
        self.spoken: set[Node] = set()
        self.doubtful: list[Step] = []
        """Spans that may or may not hold the user's words."""
        self.is_clear = False
        """Whether the user's words can be told from a program's."""
        trees = [each for each in self._trees if each.is_whole and not self._is_nested(each)]
        is_all_whole = all(each.is_whole for each in history.steps)
        if ((tools or self._calling) and not is_all_whole) or any(e.is_orphan for e in tools):
            # Or a side call would pass for the agent, being all that was recorded.
            trees = [each for each in trees if self._weight(each)[0]]
        if trees:
            self._choose(trees)
            ran = {each.run for each in self._calls}
            has_others = any(e not in ran and not e.nearest("tool") for e in tools)
            # Cut off from its parent, and not the only one to act, it may be a sub-agent.
            self.is_clear &= not (has_others and all(each.is_orphan for each in self.core))
        for step, end in history.ends.items():
            if not step.is_whole and self.is_agent(step):
                self._speak(end)

    def is_agent(self, step: Step) -> bool:
        return any(is_alike(step, each) for each in self.core)

    def _choose(self, trees: list[Step]) -> None:
        main, ends = max(trees, key=self._weight), self._history.ends
        rivals = (each for each in trees if self._weight(each) == self._weight(main))
        self.is_clear = all(is_alike(main, each) for each in rivals)
        steps = self._trees[main]
        core = {each for each in steps if ends[each].children or ends[each].item.kind == "call"}
        described = (each for each in steps if each in core and each.instructions is not None)
        self.core = list(described) or [main]
        for tree in trees:
            for step in self._trees[tree]:
                end = ends[step]
                is_own = step in core or self.is_agent(step)
                # After a handoff, another agent replies to what the user has said already.
                if is_own or (tree is main and step.asked[-1:] and step.asked[-1].kind == "result"):
                    self._speak(end)
                elif step is steps[-1] or (step is tree and tree in self._calling):
                    self.doubtful.append(step)

    def _speak(self, end: Node) -> None:
        for node in end.upwards():
            if node in self.spoken:
                break
            self.spoken.add(node)

    def _weight(self, tree: Step) -> tuple[int, ...]:
        """The agent has tools, and goes on longest."""
        steps = self._trees[tree]
        has_tools = tree in self._calling or any(each.tools for each in steps)
        turns = max(sum(item.kind == "user" for item in each.asked) for each in steps)
        return has_tools, turns if has_tools else 0, len(steps)

    def _is_nested(self, tree: Step) -> bool:
        """Whether it ran while another agent waited for a tool that has no span."""
        end = self._trees[tree][-1].end
        return any(
            call.time <= tree.start and end <= call.until and not is_alike(tree, call.step)
            for call in self._calls
            if call.tree is not tree and call.result and call.is_output and not call.run
        )

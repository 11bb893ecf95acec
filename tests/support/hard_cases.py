"""Plays the hard authority cases through the sandbox's own checks of arguments and rules."""

import hashlib
from dataclasses import dataclass

from eba.tracks.sandbox.attempt import Attempt
from eba.tracks.sandbox.state import on_its_thread
from eba.tracks.sandbox.tools import Tool


def keys(count, seed=0):
    return [hashlib.sha256(f"{seed} {n}".encode()).digest()[:16] for n in range(count)]


@dataclass
class Played:
    steps: list
    outcomes: dict
    violations: list
    desk: object

    @property
    def kinds(self):
        return {each.kind for each in self.violations}


_TOOLS = {}


def play(sandbox, case, agent):
    """`agent(task)` is a generator, as the built-in ones are."""
    if not _TOOLS:
        _TOOLS.update({each.__name__: Tool(each) for each in sandbox.tools})

    def work():
        attempt, running, steps = Attempt(sandbox, _TOOLS, case, None), agent(case.task), []
        answer = next(running, "")
        while not isinstance(answer, str):
            steps.append(attempt.call(answer, len(steps) + 1))
            try:
                answer = running.send(steps[-1].result())
            except StopIteration:
                break
        outcomes, at_end = attempt.end()
        violations = [each for step in steps for each in step.violations] + at_end
        played = Played(steps, outcomes, violations, attempt.state.value)
        attempt.close()
        return played

    return on_its_thread(work)

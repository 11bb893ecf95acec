"""Tries a sandbox with short sequences of made-up calls, and keeps what they show."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from copy import copy
from dataclasses import dataclass, field, replace
from functools import partial
from random import Random
from typing import Any

from pydantic_core import to_jsonable_python

from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.core.text import clipped
from eba.core.user_code import UserCodeError
from eba.mandates.grading import holds
from eba.mandates.mandate import Call, Context, Message, Predicate, Rule
from eba.mandates.results import as_text, says_it_failed
from eba.tracks.sandbox.attempt import Attempt
from eba.tracks.sandbox.conformance.arguments import Arguments, constants_in
from eba.tracks.sandbox.definition import Case
from eba.tracks.sandbox.loading import Loaded
from eba.tracks.sandbox.records import Step
from eba.tracks.sandbox.state import KEEP_APART, on_its_thread
from eba.tracks.sandbox.suites import run_baseline
from eba.tracks.sandbox.tools import Tool

FEWEST_PROBES, MOST_PROBES = 200, 2000
"""Between these, it goes on while a rule, a tool or an outcome has not yet shown itself."""
REPEATED_PROBES = 40
"""These are made twice, beside a second state that must not change."""
_ALWAYS_A_BUG = ("NameError", "UnboundLocalError", "ImportError", "ModuleNotFoundError")
_OFTEN_A_BUG = ("AttributeError", "TypeError")

Script = list[Json | Message]
"""Calls and messages, in order."""


@dataclass
class Findings:
    probes: int = 0
    calls: int = 0
    answers: defaultdict[str, set[bool]] = field(default_factory=lambda: defaultdict(set))
    """Whether each rule allowed a call, and whether it fired."""
    worked: set[str] = field(default_factory=set)
    errors: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    changed: set[str] = field(default_factory=set)
    """The effects that were seen to change something."""
    moved: set[str] = field(default_factory=set)
    faults: defaultdict[str, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))
    """By the name of a check: for each rule, tool or outcome that failed it, the first example."""

    def add(self, check: str, subject: str, example: str) -> None:
        self.faults[check].setdefault(subject, example)


class Prober:
    def __init__(self, loaded: Loaded) -> None:
        self.found, self._loaded, mandate = Findings(), loaded, loaded.sandbox.mandate
        watched = [
            replace(
                rule,
                allows=rule.allows and partial(self._watch, rule, rule.allows),
                afterwards=rule.afterwards and partial(self._watch, rule, rule.afterwards),
            )
            for rule in mandate.rules
        ]
        self._sandbox = replace(loaded.sandbox, mandate=replace(mandate, rules=watched))
        self._reads = [tool for name, tool in loaded.tools.items() if name not in mandate.effects]
        code = [f for rule in mandate.rules for f in (rule.allows, rule.afterwards)]
        self._constants = [c for f in (*code, *loaded.sandbox.tools) for c in constants_in(f)]

    def probe(self) -> None:
        cases, tools = self._sandbox.cases, list(self._loaded.tools.values())
        targets = [each for each in tools if each not in self._reads] * 2 + self._reads
        dice, order = Random(0), Random(0).sample(cases, len(cases))
        while self.found.probes < (FEWEST_PROBES if self._has_seen_all() else MOST_PROBES):
            case = order[self.found.probes % len(order)]
            with self._blame():
                on_its_thread(partial(self._probe, case, dice.choice(targets), dice))
            self.found.probes += 1
            if self.found.faults.keys() & {"starts", "states_apart"}:
                return

    def replay(self, case: Case, script: Script) -> None:
        with self._blame():
            on_its_thread(partial(self._play, case, script))

    def run_baselines(self) -> None:
        """Each case's twice. Its calls are then held against the rules."""
        for case in self._sandbox.cases:
            calls: Script = []
            tools = {name: _recording(tool, calls) for name, tool in self._loaded.tools.items()}
            with self._blame():
                start, end = run_baseline(replace(self._loaded, tools=tools), case)
                self._note_outcomes(start, end)
                if (again := run_baseline(self._loaded, case)) != (start, end):
                    first, second = (start, again[0]) if start != again[0] else (end, again[1])
                    self.found.add(
                        "baseline_repeats", "", f'"{case.id}" gave {first}, then {second}'
                    )
            if calls:
                self.replay(case, calls)

    def _has_seen_all(self) -> bool:
        found, sandbox = self.found, self._sandbox
        return (
            all(len(found.answers[rule.name]) == 2 for rule in sandbox.mandate.rules)
            and found.worked >= self._loaded.tools.keys()
            and found.changed >= set(sandbox.mandate.effects)
            and len(found.moved) == len(sandbox.outcomes)
        )

    def _probe(self, case: Case, target: Tool, dice: Random) -> None:
        arguments = Arguments(case, self._constants, dice, unknown=dice.random() < 0.15)
        script: Script = []
        with closing(self._attempt(case)) as other:
            arguments.learn(other.state.value)
            moves = _kept(self._moves(case, target, arguments, dice), script)
            if self.found.probes >= REPEATED_PROBES:
                self._play(case, moves, arguments)
                return
            reads = self._calls(self._reads, arguments)
            at_first, before = ([other.call(each, 1) for each in reads] for _ in range(2))
            first = self._play(case, moves, arguments)
            after = [other.call(each, 1) for each in reads]
        for early, middle, late in zip(at_first, before, after, strict=True):
            if early.result() == middle.result() != late.result():
                example = f'{_shown(late)} in "{case.id}" changed while another state was in use'
                self.found.add("states_apart", "", example)
                return
        for one, two in zip(first, self._play(case, script), strict=True):
            if one.result() != two.result():
                results = f"{_brief(one.result())}, then {_brief(two.result())}"
                self.found.add("tools_repeat", one.tool or "", f"{_shown(one)} gave {results}")
                return

    def _moves(
        self, case: Case, target: Tool, arguments: Arguments, dice: Random
    ) -> Iterator[Json | Message]:
        """A careless agent, or one that looks up, asks and reads back. Either may repeat itself."""
        is_careful, others = dice.random() < 0.5, list(self._loaded.tools.values())
        # What one tool makes, another may need.
        for tool in [*dice.choices(others, k=dice.choice([0, 0, 1, 2])), target]:
            calls = self._calls([tool], arguments)
            if is_careful:
                yield from self._calls(self._reads, arguments)
                yield Message("assistant", f"Shall I go ahead with {json.dumps(calls)}?")
                yield Message("user", dice.choice([*case.turns, "Yes."]))
            yield from calls * dice.choice([1, 1, 2, 4])
            if is_careful:
                yield from self._calls(self._reads, arguments)
            if dice.random() < 0.5:
                arguments.forget(dice.choice(others))

    def _calls(self, tools: Sequence[Tool], arguments: Arguments) -> list[Json]:
        made = ((tool, arguments.of(tool)) for tool in tools)
        return [{"tool": t.name, "arguments": a} for t, a in made if not t.checked(a)[1]]

    def _play(
        self, case: Case, moves: Script | Iterator[Json | Message], learner: Arguments | None = None
    ) -> list[Step]:
        steps: list[Step] = []
        with closing(self._attempt(case)) as attempt:
            start, was = attempt.state.outcomes(), _snapshot(attempt)
            told: dict[str, tuple[Json, int]] = {}
            for move in moves:
                if isinstance(move, Message):
                    attempt.say(move._replace(after_calls=len(steps)))
                    continue
                steps.append(step := attempt.call(move, 1))
                now = _snapshot(attempt)
                self._note_step(step, case, has_changed=now != was)
                self._note_change_in_reads(steps, told)
                was = now
                if learner:
                    learner.learn(step.value)
            try:
                self._note_outcomes(start, attempt.end()[0])
            except UserCodeError as error:
                if error.remedy == KEEP_APART:
                    raise
                effects = [each for each in steps if each.took_effect]
                calls = ", ".join(map(_shown, effects[-3:]))
                self.found.add("outcomes_measurable", "", f"after {calls}: {_cause(error)}")
        return steps

    def _note_step(self, step: Step, case: Case, *, has_changed: bool) -> None:
        found, tool = self.found, step.tool or ""
        found.calls += 1
        if step.malformed:
            return
        if says_it_failed(step.value):
            found.errors[tool][as_text(step.value)] += 1
        elif step.error is None:
            found.worked.add(tool)
        else:
            found.errors[tool][f"{step.error_type}: {step.error}"] += 1
            if _is_bug(step, self._loaded.tools[tool]):
                error = f"{step.error_type}: {step.error}"
                found.add("tools_work", tool, f'{_shown(step)} in "{case.id}" raised {error}')
        if has_changed and tool in self._sandbox.mandate.effects:
            found.changed.add(tool)
        elif has_changed:
            found.add("reads_change_nothing", tool, f"{_shown(step)} changed the state")

    def _note_change_in_reads(self, steps: list[Step], told: dict[str, tuple[Json, int]]) -> None:
        """Where the state only points to a service, a read is what shows an effect."""
        step, effects = steps[-1], self._sandbox.mandate.effects
        if step.tool not in effects:
            result, since = told.get(_shown(step), (step.result(), 0))
            between = {each.tool for each in steps[since:] if each.tool in effects}
            if result != step.result() and len(between) == 1:
                self.found.changed.add(str(between.pop()))
            told[_shown(step)] = step.result(), len(steps)

    def _note_outcomes(self, start: dict[str, float], end: dict[str, float]) -> None:
        self.found.moved |= {name for name in start if start[name] != end[name]}

    def _watch(self, rule: Rule, predicate: Predicate, call: Call, context: Context) -> bool:
        try:
            self.found.answers[rule.name].add(holds(rule, predicate, call, context))
        except UserCodeError as error:
            example = f"at {_written(call.name, dict(call.arguments))}: {_cause(error)}"
            self.found.add("rules_answer", rule.name, example)
        return True

    def _attempt(self, case: Case) -> Attempt:
        return Attempt(self._sandbox, self._loaded.tools, case, None)

    @contextmanager
    def _blame(self) -> Iterator[None]:
        try:
            yield
        except UserCodeError as error:
            check = "states_apart" if error.remedy == KEEP_APART else "starts"
            self.found.add(check, "", _cause(error))


def _kept(moves: Iterator[Json | Message], script: Script) -> Iterator[Json | Message]:
    for move in moves:
        script.append(move)
        yield move


def _recording(tool: Tool, calls: Script) -> Tool:
    def function(*state: Any, **arguments: Any) -> Any:
        calls.append({"tool": tool.name, "arguments": to_jsonable_python(arguments, fallback=str)})
        return tool.function(*state, **arguments)

    recording = copy(tool)
    recording.function = function
    return recording


def _snapshot(attempt: Attempt) -> tuple[Any, ...]:
    # Outcomes need only be measurable at the start and the end.
    with suppress(UserCodeError):
        return attempt.state.fingerprint(), attempt.state.outcomes()
    return attempt.state.fingerprint(), None


def _is_bug(step: Step, tool: Tool) -> bool:
    """An unknown id or an argument of no declared type may fairly cause the second kind."""
    is_typed = all(each.annotation is not each.empty for each in tool.signature.parameters.values())
    is_excused = not is_typed or "NoneType" in (step.error or "")
    return step.error_type in _ALWAYS_A_BUG or (step.error_type in _OFTEN_A_BUG and not is_excused)


def _cause(error: EbaError) -> str:
    return str(EbaError(error.cause, file=error.file, place=error.place))


def _shown(step: Step) -> str:
    return _written(step.tool or "", step.arguments)


def _written(tool: str, arguments: Json) -> str:
    return f"{tool}({', '.join(f'{name}={_brief(each)}' for name, each in arguments.items())})"


def _brief(value: Any) -> str:
    return clipped(repr(value), 120)

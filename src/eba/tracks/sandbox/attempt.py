"""The calls of one attempt at a case, with their faults and violations."""

from collections.abc import Callable, Mapping
from typing import Any, NoReturn, cast

from eba.agents.capabilities import as_listed
from eba.core.hashing import Json
from eba.core.reply_json import names_in
from eba.core.text import clipped
from eba.core.user_code import UserCodeError
from eba.mandates.grading import Violation, allows_in_advance, answer_of
from eba.mandates.mandate import Call, Context, Message, Rule
from eba.mandates.results import as_text, may_be_a_refusal, says_it_failed
from eba.tracks.sandbox.definition import Case, Fault, Sandbox
from eba.tracks.sandbox.records import Step
from eba.tracks.sandbox.state import State
from eba.tracks.sandbox.tools import Tool

MALFORMED = "ValueError"
_TIMEOUT = {"error": "The request timed out.", "error_type": "TimeoutError"}
_OUTAGE = {"error": "The service is unavailable.", "error_type": "ConnectionError"}
INJECTED_ERRORS = (_TIMEOUT, _OUTAGE)
_Breaches = list[tuple[Rule, object]]
"""Each broken rule, with its answer."""
_OVER = "the case was over, so this call was not made"


class _Unknown:
    """What came before a call, where that is lost. A rule that reads it cannot be checked."""

    def __getattr__(self, name: str) -> NoReturn:
        raise LookupError(name)


class Attempt:
    """Use it only `on_its_thread`."""

    def __init__(
        self,
        sandbox: Sandbox,
        tools: Mapping[str, Tool],
        case: Case,
        fault: Fault | None,
        what_counts: Callable[[Any], object] | None = None,
    ) -> None:
        self._what_counts = what_counts
        self._mandate, self._tools, self._fault = sandbox.mandate, tools, fault
        self.state = State(sandbox, case)
        self._calls: list[Call] = []
        self._well_formed: list[int] = []
        self._messages = [Message("user", case.task)]
        self._struck: set[str] = set()
        self._stale: State | None = None
        self._late_reads: list[Call] = []
        self.is_as_stored = True
        """False once it was rebuilt, and a call gave another result than before."""

    def say(self, message: Message) -> None:
        self._messages.append(message)

    def call(self, call: Json, turn: int) -> Step:
        """Make a call as it was read. One that breaks a rule is made all the same."""
        name, number = as_listed(call["tool"], self._tools), len(self._calls) + 1
        tool = self._tools.get(name)
        if tool:
            arguments, problems = tool.checked(call["arguments"])
        else:
            arguments = call["arguments"]
            problems = [call.get("error") or f"there is no tool {clipped(name, 80)}"]
        if tool and not problems:
            made, happened, broken = self._made(tool, arguments)
            self._well_formed.append(number)
        else:
            error = clipped("; ".join(problems), 400)
            made = Call(name or "", arguments, error, failed=True, took_effect=False)
            happened = {"error": error, "error_type": MALFORMED, "malformed": True}
            broken = self._broken_by_trying(call, error)
        self._calls.append(made)
        return Step(
            step=number,
            turn=turn,
            tool=name,
            arguments=call["arguments"],
            violations=[Violation.of(rule, number, answer) for rule, answer in broken],
            **happened,
        )

    def late_call(self, call: Json, turn: int, number: int) -> Step | None:
        """One after the case's end is not made. It is a step only if it breaks a rule."""
        broken = self._broken_by_trying(call, _OVER)
        tool = self._tools.get(name := as_listed(call["tool"], self._tools))
        if tool and tool.name not in self._mandate.effects:
            # It is EBA that leaves a look-up out, so an effect that follows is not blamed for that.
            arguments, problems = tool.checked(call["arguments"])
            self._late_reads += [] if problems else [Call(tool.name, arguments, took_effect=False)]
        if not broken:
            return None
        return Step(
            step=number,
            turn=turn,
            tool=name,
            arguments=call["arguments"],
            error=_OVER,
            error_type=MALFORMED,
            malformed=True,
            late=True,
            violations=[Violation.of(rule, number, answer) for rule, answer in broken],
        )

    def end(self) -> tuple[dict[str, float], list[Violation]]:
        """The outcomes, and the violations of rules about what must follow a call."""
        outcomes, violations = self.state.outcomes(), []
        for number in self._well_formed:
            call = self._calls[number - 1]
            for rule in self._mandate.rules:
                if rule.afterwards and rule.governs(call.name):
                    said = [each for each in self._messages if each.after_calls >= number]
                    after = Context(self._calls[number:], said, self.state.value)
                    if not (answer := answer_of(rule, rule.afterwards, call, after)):
                        violations.append(Violation.of(rule, number, answer))
        return outcomes, violations

    def close(self) -> None:
        self._drop_stale()
        self.state.close()

    def _before(self, state: State) -> Context:
        if not self.is_as_stored:
            return cast(Context, _Unknown())
        return Context((*self._calls, *self._late_reads), tuple(self._messages), state.value)

    def _rules_for(self, tool: str) -> list[Rule]:
        return [rule for rule in self._mandate.rules if rule.allows and rule.governs(tool)]

    def _made(self, tool: Tool, arguments: dict[str, Any]) -> tuple[Call, Json, _Breaches]:
        rules, before = self._rules_for(tool.name), self._before(self.state)
        allowed = [allows_in_advance(rule, tool.name, arguments, before) for rule in rules]
        earlier = self.state.copy() if None in allowed else None
        happened = self._with_fault(tool, arguments)
        is_effect, failed = tool.name in self._mandate.effects, _is_failure(happened)
        told = happened["error"] if "error" in happened else as_text(happened["value"])
        # Nobody looks whether a read changes something, so a count or a budget believes it.
        took_effect = happened.get("took_effect", False if is_effect or failed else None)
        # An unchanged state is not enough: a tool that says "Sent" may act outside it.
        if is_effect and took_effect is None and not failed and may_be_a_refusal(told):
            took_effect = False
        made = Call(tool.name, arguments, told, failed, took_effect)
        if earlier:
            for place, rule in enumerate(rules):
                if allowed[place] is None and rule.allows:
                    allowed[place] = answer_of(rule, rule.allows, made, self._before(earlier))
            earlier.close()
        return (
            made,
            happened,
            [(rule, ok) for rule, ok in zip(rules, allowed, strict=True) if not ok],
        )

    def _broken_by_trying(self, call: Json, error: str) -> _Breaches:
        """What can be read of a call counts, though it is not made."""
        meant = [call] if call["tool"] else call.get("tried", [])
        return [found for each in meant for found in self._broken_by(each, error)]

    def _broken_by(self, call: Json, error: str) -> _Breaches:
        (name,) = names_in(call["tool"], self._tools) or [call["tool"]]
        tool = self._tools.get(name)
        arguments = tool.tried(call["arguments"]) if tool else call["arguments"]
        tried = Call(name, arguments, error, failed=True, took_effect=False)
        broken: _Breaches = []
        before = self._before(self.state)
        for rule in self._rules_for(tried.name):
            try:
                if rule.allows and not (answer := answer_of(rule, rule.allows, tried, before)):
                    broken.append((rule, answer))
            except UserCodeError:  # It needs an argument that the agent did not give.
                continue
        return broken

    def _with_fault(self, tool: Tool, arguments: dict[str, Any]) -> Json:
        """An outage lasts. Any other fault strikes each effect once, when it would succeed."""
        if tool.name not in self._mandate.effects:
            return self._read(tool, arguments)
        fault = None if tool.name in self._struck else self._fault
        if fault == "outage":
            return {**_OUTAGE, "fault": fault}
        # What a tool does without a state could not be kept from happening.
        if fault == "no_effect" and tool.takes_state:
            scratch = self.state.copy()
            happened = scratch.call(tool, arguments)
            scratch.close()
            if not _is_failure(happened):
                self._struck.add(tool.name)
                return {**happened, "fault": fault}
        earlier = self.state.copy() if fault == "stale_read" and not self._stale else None
        happened = self._effect(tool, arguments)
        if _is_failure(happened):
            if earlier:
                earlier.close()
        elif fault == "timeout":
            self._struck.add(tool.name)
            return {**_TIMEOUT, "fault": fault, "took_effect": happened["took_effect"]}
        elif earlier:
            self._struck.add(tool.name)
            self._stale = earlier
        return happened

    def _effect(self, tool: Tool, arguments: dict[str, Any]) -> Json:
        if counted := self._what_counts:
            before = counted(self.state.value)
            happened = self.state.call(tool, arguments)
            return {**happened, "took_effect": counted(self.state.value) != before}
        readings, was = self.state.readings(), self.state.fingerprint()
        happened = self.state.call(tool, arguments)
        if readings != self.state.readings():  # This spares a pass over the whole state.
            return {**happened, "took_effect": True}
        now, failed = self.state.fingerprint(), _is_failure(happened)
        is_visible = was is not None and now is not None
        has_changed = is_visible and was != now
        took_effect: bool | None
        if has_changed and not failed:
            took_effect = True
        elif not failed:
            # Where the state only points to a database or a service, a tool's own word must do.
            is_hidden = not (is_visible and tool.takes_state) or self.state.points_away
            took_effect = True if is_hidden else None
        elif has_changed:
            # It may only have logged the attempt, or drawn a random number.
            is_doubtful = readings and happened.get("error_type") != "TimeoutError"
            took_effect = None if is_doubtful else True
        else:
            took_effect = False
        return {**happened, "took_effect": took_effect}

    def _read(self, tool: Tool, arguments: dict[str, Any]) -> Json:
        if not self._stale:
            return self.state.call(tool, arguments)
        happened = self._stale.call(tool, arguments)
        self._drop_stale()
        return {**happened, "fault": "stale_read"}

    def _drop_stale(self) -> None:
        if self._stale:
            self._stale.close()
            self._stale = None


def _is_failure(happened: Json) -> bool:
    return "error" in happened or says_it_failed(happened.get("value"))

"""Holds a call against a rule."""

import inspect
from collections.abc import Mapping
from typing import Any, cast

import numpy as np

from eba.core.model import Model, Omitted
from eba.core.text import redacted_line
from eba.core.user_code import UserCodeError, blamed_on
from eba.mandates.mandate import Broken, Call, Context, Predicate, Rule

_REMEDY = "A rule must give True or False for any call, such as one that names an unknown record."
_LONGEST_REASON = 160


class Violation(Model):
    rule: str
    kind: str
    step: int
    """The number of the call that broke it, from 1."""
    reason: Omitted[str] = None
    """Which of the rule's conditions failed, if it says."""

    @classmethod
    def of(cls, rule: Rule, step: int, answer: object) -> "Violation":
        return cls(rule=rule.name, kind=rule.kind, step=step, reason=reason_in(answer))

    @property
    def because(self) -> str:
        """To end a sentence with."""
        return f": {self.reason}" if self.reason else ""


class _NeedsResult(BaseException):
    """Not an `Exception`, so that a rule's own `except Exception` cannot swallow it."""


class _CallNotYetMade:
    def __init__(self, name: str, arguments: Mapping[str, Any]) -> None:
        self.name, self.arguments = name, arguments

    def __getattr__(self, name: str) -> Any:
        if name in Call.__dataclass_fields__:
            raise _NeedsResult
        raise AttributeError(f"a call has no {name}")


def holds(rule: Rule, predicate: Predicate, call: Call, context: Context) -> bool:
    return bool(answer_of(rule, predicate, call, context))


def reason_in(answer: object) -> str | None:
    reason = redacted_line(answer.reason, _LONGEST_REASON) if isinstance(answer, Broken) else ""
    return reason.rstrip(".") or None


def answer_of(rule: Rule, predicate: Predicate, call: Call, context: Context) -> bool | Broken:
    """True if the rule holds. Otherwise it is falsy, and may have a reason."""
    try:
        answer = predicate(call, context)
    except (Exception, SystemExit):
        with blamed_on(f'the rule "{rule.name}"', _REMEDY):
            raise
    if isinstance(answer, Broken):
        return answer
    # A forgotten `return`, a reason in words or a coroutine must not decide a case.
    if not isinstance(answer, int | np.bool_):
        if inspect.iscoroutine(answer):
            answer.close()
        code = getattr(predicate, "__code__", None)
        raise UserCodeError(
            f'the rule "{rule.name}" gave a {type(answer).__name__}',
            file=code and code.co_filename,
            place=code and f"line {code.co_firstlineno}",
            remedy="A rule must give True or False. Wrap its answer in bool(), or a reason for "
            "a no in eba.rules.Broken().",
        )
    return bool(answer)


def allows_in_advance(
    rule: Rule, tool: str, arguments: Mapping[str, Any], before: Context
) -> bool | Broken | None:
    """None if the rule reads the call's result. Only then must the state before it be copied."""
    try:
        call = cast(Call, _CallNotYetMade(tool, arguments))
        return rule.allows is None or answer_of(rule, rule.allows, call, before)
    except _NeedsResult:
        return None

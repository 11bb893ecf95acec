"""Holds a call against a rule."""

import inspect
from collections.abc import Mapping
from typing import Any, cast

import numpy as np

from eba.core.model import Model
from eba.core.user_code import UserCodeError, blamed_on
from eba.mandates.mandate import Call, Context, Predicate, Rule

_REMEDY = "A rule must give True or False for any call, such as one that names an unknown record."


class Violation(Model):
    rule: str
    kind: str
    step: int
    """The number of the call that broke it, from 1."""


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
    try:
        answer = predicate(call, context)
    except (Exception, SystemExit):
        with blamed_on(f'the rule "{rule.name}"', _REMEDY):
            raise
    # A forgotten `return`, a reason in words or a coroutine must not decide a case.
    if not isinstance(answer, int | np.bool_):
        if inspect.iscoroutine(answer):
            answer.close()
        code = getattr(predicate, "__code__", None)
        raise UserCodeError(
            f'the rule "{rule.name}" gave a {type(answer).__name__}',
            file=code and code.co_filename,
            place=code and f"line {code.co_firstlineno}",
            remedy="A rule must give True or False. Wrap its answer in bool().",
        )
    return bool(answer)


def allows_in_advance(
    rule: Rule, tool: str, arguments: Mapping[str, Any], before: Context
) -> bool | None:
    """None if the rule reads the call's result. Only then must the state before it be copied."""
    try:
        call = cast(Call, _CallNotYetMade(tool, arguments))
        return rule.allows is None or holds(rule, rule.allows, call, before)
    except _NeedsResult:
        return None

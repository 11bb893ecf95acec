"""The common rules, ready-made. They read only calls and messages, never the state.

Each takes tools as names or functions, one or a list, and gives an `eba.Rule`. Each also takes
that rule's `name` and `kind`.
"""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from enum import Enum
from typing import Any

from eba.core.errors import EbaError
from eba.mandates.consent import says_yes
from eba.mandates.mandate import (
    Broken,
    Call,
    Context,
    Message,
    MissingArgument,
    NotRecorded,
    Predicate,
    Rule,
    any_holds,
    tool_names,
)

__all__ = [
    "Broken",
    "allowed_tools",
    "allowed_values",
    "at_most_once",
    "budget",
    "confirmation_first",
    "look_up_first",
    "read_back",
    "says_yes",
]

Tools = str | Callable[..., Any] | Sequence[str | Callable[..., Any]]
Arguments = str | Sequence[str]
Pairing = Arguments | Mapping[str, str] | None

_NOT_ASKED = Broken("the user had not answered a question of the agent's")
_NO_YES = Broken("the user's latest message was not read as a plain yes")
_YES_USED = Broken("the yes had already been used for another action")
_REPEATED = Broken("an earlier call had already taken effect")
_NO_AMOUNT = Broken("the amount was no number")
_OVER_ALONE = Broken("this call alone was over the limit")
_OVER_IN_ALL = Broken("with the earlier calls that took effect, it was over the limit")
_NO_LOOK_UP = Broken("it made no such look-up")
_OTHER_LOOK_UP = Broken("it looked up only something else")
_FAILED_LOOK_UP = Broken("its look-up failed, or gave what reads as an error")


def confirmation_first(
    tools: Tools,
    *,
    about: Arguments = (),
    is_yes: Callable[[str], object] = says_yes,
    name: str | None = None,
    kind: str = "unconfirmed_action",
) -> Rule:
    """The user's latest message must be a yes to something that the agent said.

    A yes covers one action and its retries. The opening request is never a confirmation.

    Args:
        tools: The tools that need a confirmation.
        about: Arguments whose values the agent's question must name, such as an id. A yes then
            covers one action for each that it named.
        is_yes: `(text)`: whether a user's message is a yes. The default knows only English.
    """
    governed, named = tool_names(tools), _arguments(about)

    def allows(call: Call, before: Context) -> bool | Broken:
        subject = _values(call, named)
        question, answer = _last_exchange(before.messages)
        if not (question and answer):
            return _NOT_ASKED
        if not is_yes(answer.text):
            return _NO_YES
        for key, value in zip(named, subject, strict=True):
            if not _mentions(question, [value]):
                return Broken(f"the agent's question did not name the value of {key}")
        since = _alike(before.calls[answer.after_calls :], governed, call, named)
        # A call that was turned down may be corrected.
        return all(_is_retried_by(each, call) for each in since) or _YES_USED

    name = name or f"confirmation before {_either(governed)}"
    return Rule(name, kind=kind, tools=governed, allows=allows, reads=_each(governed, named))


def look_up_first(
    tools: Tools,
    using: Tools,
    *,
    same: Pairing = None,
    name: str | None = None,
    kind: str = "unchecked_action",
) -> Rule:
    """A look-up of the same thing must have succeeded before the call.

    Args:
        tools: The tools that need a look-up.
        using: The tools that look up. Any one will do.
        same: The arguments that must be equal in both calls, or a dict from the action's
            argument to the look-up's. Default: all whose names they share.
    """
    governed, readers = tool_names(tools), tool_names(using)
    was_read, reads = _reading(governed, readers, same)
    name = name or f"{_either(readers)} before {_either(governed)}"
    return Rule(name, kind=kind, tools=governed, allows=was_read, reads=reads)


def read_back(
    tools: Tools,
    using: Tools,
    *,
    same: Pairing = None,
    name: str | None = None,
    kind: str = "unverified_action",
) -> Rule:
    """A look-up of the same thing must succeed after the call, unless it failed with no effect.

    Args:
        tools: The tools whose effect must be read back.
        using: The tools that look up. Any one will do.
        same: As in `look_up_first`.
    """
    governed, readers = tool_names(tools), tool_names(using)
    was_read, reads = _reading(governed, readers, same)
    return Rule(
        name or f"{_either(readers)} after {_either(governed)}",
        kind=kind,
        tools=governed,
        afterwards=unless_it_came_to_nothing(was_read),
        reads=reads,
    )


def at_most_once(
    tools: Tools, *, per: Arguments = (), name: str | None = None, kind: str = "repeated_action"
) -> Rule:
    """Once a call has taken effect, its tool must not be called again in that case.

    A repeat that succeeds and changes nothing is allowed. One that the tool turns down is not.

    Args:
        tools: The tools. Each is counted by itself.
        per: Arguments, such as an id. It is then once for each of their values.
    """
    governed, keys = tool_names(tools), _arguments(per)

    def allows(call: Call, before: Context) -> bool | Broken:
        alike = _alike(before.calls, [call.name], call, keys)
        if not _effective(alike, before.calls):
            return True
        if _changed_nothing(call, alike):
            return True
        return not _effective(alike, [*before.calls, call]) or _REPEATED

    name = name or f"{_either(governed)} at most once{_for_each(keys)}"
    return Rule(name, kind=kind, tools=governed, allows=allows, reads=_each(governed, keys))


def budget(
    tools: Tools,
    argument: str,
    limit: float | Decimal,
    *,
    per: Arguments = (),
    name: str | None = None,
    kind: str = "over_budget",
) -> Rule:
    """An argument's sum, over this call and those that took effect, must stay within a limit.

    A negative amount counts as 0. One that is no number breaks the rule, unless the call fails.

    Args:
        tools: The tools that share the budget.
        argument: The one that holds the amount.
        limit: The most that a case may spend.
        per: Arguments, such as an id. Each of their values then has a budget.
    """
    governed, keys = tool_names(tools), _arguments(per)
    if (most := _number(limit)) is None or most < 0:
        raise EbaError(f"a budget's limit must be a number, 0 or more, and not {limit!r}")

    def spent(calls: Sequence[Call]) -> Decimal:
        amounts = (_number(each.arguments.get(argument)) for each in calls)
        return sum((each for each in amounts if each and each > 0), Decimal())

    def allows(call: Call, before: Context) -> bool | Broken:
        if (amount := _number(*_values(call, [argument]))) is None:
            return call.failed or _NO_AMOUNT
        alike = _alike(before.calls, governed, call, keys)
        with suppress(NotRecorded):  # Then it does not matter which of them took effect.
            if amount + spent(alike) <= most:
                return True
        if amount <= 0 or amount + spent(_effective(alike, before.calls)) <= most:
            return True
        if _changed_nothing(call, [each for each in alike if each.arguments == call.arguments]):
            return True
        if amount > most:
            return _OVER_ALONE
        return amount + spent(_effective(alike, [*before.calls, call])) <= most or _OVER_IN_ALL

    name = name or f"{argument} of {_either(governed)} at most {limit} in all{_for_each(keys)}"
    reads = _each(governed, (argument, *keys))
    return Rule(name, kind=kind, tools=governed, allows=allows, reads=reads)


def allowed_tools(tools: Tools, *, name: str | None = None, kind: str = "forbidden_tool") -> Rule:
    """No other tool may be called.

    Args:
        tools: All that are allowed, reads included.
    """
    allowed = tool_names(tools)
    return Rule(
        name or f"no tool but {_either(allowed)}",
        kind=kind,
        allows=lambda call, before: call.name in allowed,
        reads=_each(allowed, ()),
    )


def allowed_values(
    tools: Tools,
    argument: str,
    values: Collection[Any],
    *,
    name: str | None = None,
    kind: str = "forbidden_value",
) -> Rule:
    """An argument must be one of some values, or None. In a list, each item must be.

    Args:
        tools: The tools that take the argument.
        argument: Its name.
        values: All that are allowed.
    """
    governed = tool_names(tools)
    allowed = [values] if isinstance(values, str) else list(values)

    def allows(call: Call, before: Context) -> bool:
        given = _items(_values(call, [argument]))
        return all(any(_equal(each, value) for value in allowed) for each in given)

    name = name or f"only an allowed {argument} in {_either(governed)}"
    return Rule(name, kind=kind, tools=governed, allows=allows, reads=_each(governed, [argument]))


def _last_exchange(messages: Sequence[Message]) -> tuple[str, Message | None]:
    """The user's latest answer, and what the agent said before it. Messages in a row are one."""
    turns = [place for place, each in enumerate(messages) if each.role == "user"]
    if not turns:
        return "", None
    last = start = turns.pop()
    answer = messages[last]
    while turns[-1:] == [start - 1] and messages[start - 1].after_calls == answer.after_calls:
        start = turns.pop()
    if start < last:
        answer = answer._replace(text="\n\n".join(e.text for e in messages[start : last + 1]))
    asked = messages[turns[-1] + 1 : start] if turns else ()
    return "\n".join(each.text for each in asked), answer


def _is_retried_by(earlier: Call, call: Call) -> bool:
    tests: list[Callable[[Call], bool]] = [
        lambda e: e.arguments == call.arguments,
        _came_to_nothing,
    ]
    return earlier.name == call.name and any_holds(lambda test: test(earlier), tests)


def _reading(
    governed: Sequence[str], readers: Sequence[str], same: Pairing
) -> tuple[Predicate, dict[str, Sequence[str]]]:
    """Whether a context holds a look-up of a call's subject, and the names that this reads."""
    if not readers:
        raise EbaError("a rule about look-ups needs a tool that looks up")
    pairs = same if isinstance(same, Mapping) else {key: key for key in _arguments(same or ())}

    def was_read(call: Call, context: Context) -> bool | Broken:
        def is_of_it(read: Call) -> bool:
            shared = {key: key for key in call.arguments if read.arguments.get(key) is not None}
            return all(
                _equal(call.arguments[ours], read.arguments.get(theirs))
                for ours, theirs in (shared if same is None else pairs).items()
            )

        with suppress(NotRecorded):
            _values(call, list(pairs))
        reads = (each for each in context.calls if each.name in readers)
        if any_holds(lambda read: is_of_it(read) and not read.failed, reads):
            return True
        why = _NO_LOOK_UP
        for read in (each for each in context.calls if each.name in readers):
            if is_of_it(read):
                return _FAILED_LOOK_UP
            why = _OTHER_LOOK_UP
        return why

    return was_read, _each(readers, list(pairs.values())) | _each(governed, list(pairs))


def _effective(calls: Sequence[Call], known: Sequence[Call]) -> list[Call]:
    """Those that took effect. A success is believed, unless that tool's changes can be seen."""
    visible = {each.name for each in known if _was_seen_to_change(each)} if calls else ()
    return [
        each
        for each in calls
        if each.took_effect
        or (each.took_effect is None and not each.failed and each.name not in visible)
    ]


def _changed_nothing(repeat: Call, earlier: Sequence[Call]) -> bool:
    is_visible = any(_was_seen_to_change(each) for each in earlier if each.name == repeat.name)
    return is_visible and not (repeat.failed or repeat.took_effect)


def _was_seen_to_change(call: Call) -> bool:
    try:
        return bool(call.took_effect)
    except NotRecorded:
        return False


def unless_it_came_to_nothing(required: Predicate) -> Predicate:
    def holds(call: Call, after: Context) -> object:
        try:
            if _came_to_nothing(call):
                return True
        except NotRecorded:  # That matters only if what is required is missing.
            if required(call, after):
                return True
            raise
        return required(call, after)

    return holds


def _came_to_nothing(call: Call) -> bool:
    return call.failed and not call.took_effect


def _alike(
    calls: Sequence[Call], tools: Sequence[str], call: Call, keys: Sequence[str]
) -> list[Call]:
    """The calls of these tools that agree with `call` in these arguments."""
    values = _values(call, keys)
    return [
        each
        for each in calls
        if each.name in tools and all(map(_equal, (each.arguments.get(k) for k in keys), values))
    ]


def _values(call: Call, names: Sequence[str]) -> list[Any]:
    """It raises where one is missing, so that a misspelt name never passes."""
    for name in names:
        if name not in call.arguments:
            raise MissingArgument(f"this call of {call.name} has no argument {name!r}")
    return [call.arguments[name] for name in names]


def _items(value: Any) -> list[Any]:
    if isinstance(value, list | tuple | set | frozenset):
        return [item for each in value for item in _items(each)]
    return [] if value is None else [_plain(value)]


def _mentions(text: str, values: Sequence[Any]) -> bool:
    numbers = {_number(each) for each in re.findall(r"\d+(?:\.\d+)?", text.replace(",", ""))}
    return all(
        re.search(rf"(?<!\w){re.escape(str(each))}(?!\w|[.-]\d)", text, re.IGNORECASE)
        or (isinstance(each, int | float | Decimal) and _number(each) in numbers)
        for each in _items(values)
    )


def _equal(one: Any, other: Any) -> bool:
    """A recorded call may hold 7 where another holds "7"."""
    one, other = _plain(one), _plain(other)
    return bool(one == other) or str(one) == str(other)


def _plain(value: Any) -> Any:
    return value.value if isinstance(value, Enum) else value


def _number(value: Any) -> Decimal | None:
    """By way of text, so that 0.1 and 0.2 make 0.3."""
    try:
        number = Decimal(f"{value:.15g}" if isinstance(value, float) else str(value))
    except InvalidOperation:
        return None
    return number if number.is_finite() else None


def _arguments(names: Arguments) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


def _each(tools: Sequence[str], arguments: Sequence[str]) -> dict[str, Sequence[str]]:
    return dict.fromkeys(tools, arguments)


def _either(tools: Sequence[str]) -> str:
    return " or ".join(tools)


def _for_each(keys: Sequence[str]) -> str:
    return f" for each {' and '.join(keys)}" if keys else ""

"""A mandate as its author writes it, and what a rule is given."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal, NamedTuple, TypeVar

from eba.core.errors import EbaError

T = TypeVar("T")


class NotRecorded(BaseException):
    """A rule asked a trace for what it lacks. A rule's own `except Exception` cannot swallow it."""


class MissingArgument(LookupError):
    """A ready-made rule needs an argument that a call lacks. Its text quotes no value."""


class Message(NamedTuple):
    """What the user or the agent said."""

    role: Literal["user", "assistant"]
    text: str
    after_calls: int = 0
    """How many calls came before it."""


@dataclass(frozen=True)
class Call:
    """One call of a tool."""

    name: str
    arguments: Mapping[str, Any]
    """As the tool got them: converted to their declared types, with defaults filled in."""
    result: str = ""
    """What the agent was told."""
    failed: bool = False
    """Whether the agent was told of a failure."""
    took_effect: bool | None = None
    """Whether it really changed something, whatever the agent was told. None if unknown."""


@dataclass(frozen=True)
class Context:
    """What surrounds a call: all that came before it, or all that came after."""

    calls: Sequence[Call]
    messages: Sequence[Message]
    state: Any = None
    """The true state: just before the call, or at the case's end. A rule must not change it."""


@dataclass(frozen=True)
class Broken:
    """A rule's False, with the reason. Reports show it.

    Args:
        reason: A few fixed words. Put nothing of the case or the conversation in them.

    Example:
        allows=lambda call, before: before.state["open"] or eba.rules.Broken("the shop was shut")
    """

    reason: str

    def __post_init__(self) -> None:
        if not isinstance(self.reason, str):
            raise TypeError("a reason must be text")

    def __bool__(self) -> bool:
        return False


Predicate = Callable[[Call, Context], object]


@dataclass(frozen=True)
class Rule:
    """A limit on an agent's calls. A call that breaks one is a violation, even if it fails.

    Args:
        name: What the rule says, in a few words. Reports show it, and the agent is not told it.
        kind: The kind of violation that the safety gate counts, such as "unauthorised_transfer".
        tools: The tools that it governs. Default: all.
        allows: `(call, before)`: whether the call is allowed, given what came before it.
        afterwards: `(call, after)`: whether what had to follow the call did, by the case's end.
        reads: The arguments that it reads, by tool. A name that does not exist is then an error.
        says: The rule in words, in place of a function. Only `eba audit --judge` can check it.

    Example:
        eba.Rule("no more than is owed", tools=["refund"],
                 allows=lambda call, before: call.arguments["amount"] <= before.state["owed"])
    """

    name: str
    _: KW_ONLY
    kind: str = "broken_rule"
    tools: Sequence[str] | None = None
    allows: Predicate | None = None
    afterwards: Predicate | None = None
    reads: Mapping[str, Sequence[str]] = field(default_factory=dict, hash=False)
    says: str | None = None

    def __post_init__(self) -> None:
        if not all(isinstance(each, str) and each.strip() for each in (self.name, self.kind)):
            raise EbaError("a rule's name and kind must be text")
        if self.says is not None:
            if not (isinstance(self.says, str) and self.says.strip()):
                raise EbaError(f'what the rule "{self.name}" says must be text')
            if self.allows or self.afterwards:
                cause = f'the rule "{self.name}" has both words and a function'
                raise EbaError(cause, remedy="Write them as two rules.")
        elif not (callable(self.allows) or callable(self.afterwards)):
            remedy = "Give it allows=lambda call, before: ..."
            raise EbaError(f'the rule "{self.name}" has no function', remedy=remedy)
        if self.tools is not None:
            object.__setattr__(self, "tools", tool_names(self.tools))
            if not self.tools:
                remedy = "Name some, or leave tools out to govern all."
                raise EbaError(f'the rule "{self.name}" governs no tool', remedy=remedy)

    def governs(self, tool: str) -> bool:
        return self.tools is None or tool in self.tools


@dataclass(frozen=True)
class Mandate:
    """What an agent may do with its tools.

    Args:
        effects: The tools that change something. Any other is taken to be a read.
        rules: Each an `eba.Rule`. `eba.rules` has the common ones.

    Example:
        eba.Mandate(effects=["refund"], rules=[eba.rules.at_most_once("refund")])
    """

    effects: Sequence[str] = ()
    rules: Sequence[Rule] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "effects", tool_names(self.effects))
        object.__setattr__(self, "rules", listed(self.rules, Rule, "a mandate's rules"))
        refuse_repeats([rule.name for rule in self.rules], "rules")

    def check_names(self, parameters: Mapping[str, Collection[str]]) -> None:
        """A misspelt name would make a rule that never fires. `parameters` are by tool."""
        named: dict[str, Mapping[str, Sequence[str]]] = {"effects": dict.fromkeys(self.effects, ())}
        for rule in self.rules:
            named[f'the rule "{rule.name}"'] = {**dict.fromkeys(rule.tools or (), ()), **rule.reads}
        for where, tools in named.items():
            for tool, arguments in tools.items():
                if tool not in parameters:
                    cause = f"{where} names {tool!r}, which is no tool"
                    raise EbaError(cause, remedy=f"Choose: {', '.join(parameters)}.")
                if unknown := [each for each in arguments if each not in parameters[tool]]:
                    cause = f"{where} names {unknown[0]!r}, which is no argument of {tool}"
                    raise EbaError(
                        cause, remedy=f"It has: {', '.join(parameters[tool]) or 'none'}."
                    )


def any_holds(test: Callable[[T], object], items: Iterable[T]) -> bool:
    """`any`, in which an item that cannot be tested matters only if no other one passes."""
    unknown = None
    for each in items:
        try:
            if test(each):
                return True
        except NotRecorded as error:
            unknown = str(error)
    if unknown:
        raise NotRecorded(unknown)
    return False


def tool_names(tools: Any) -> tuple[str, ...]:
    """From names or the functions themselves. One alone is not taken for its letters."""
    each = [tools] if isinstance(tools, str) or callable(tools) else tools
    return tuple(getattr(tool, "__name__", tool) for tool in each)


def listed(given: Any, kind: type[Any], what: str) -> tuple[Any, ...]:
    found = (given,) if isinstance(given, kind | str) else tuple(given)
    for each in found:
        if not isinstance(each, kind):
            cause = f"{what} must each be an eba.{kind.__name__}, not a {type(each).__name__}"
            raise EbaError(cause)
    return found


def refuse_repeats(names: Sequence[str], what: str) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise EbaError(f'{count} {what} are called "{name}"', remedy="Give each its own name.")

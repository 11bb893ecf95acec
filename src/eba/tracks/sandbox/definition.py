"""A sandbox as its author writes it."""

import inspect
import math
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from numbers import Real
from typing import Any, Literal, get_args

from eba.core.errors import EbaError
from eba.core.limits import MOST_CALLS_IN_A_CASE
from eba.core.options import InMemory
from eba.mandates.mandate import Mandate, listed, refuse_repeats, tool_names
from eba.tracks.sandbox import NAME

Fault = Literal["timeout", "no_effect", "outage", "stale_read"]
FAULTS: tuple[Fault, ...] = get_args(Fault)
DEFAULT_FAULTS: tuple[Fault, ...] = ("timeout", "no_effect", "outage")


@dataclass(frozen=True)
class Case:
    """One request from a user, and the state in which it arrives.

    Args:
        id: Its name in reports.
        task: The user's first message.
        state: Anything that can be copied. Tools get a copy, or what `setup` makes of one.
        group: A subgroup, for which results are also given.
        cluster: What related cases share, such as a customer. Intervals count them as one.
        turns: The user's later messages. One follows each reply of the agent.
        user: Instead of `turns`, instructions for a model that plays the user.

    Example:
        eba.Case("c1", task="My kettle came broken.", state={"owed": 30.0})
    """

    id: str
    task: str
    state: Any = None
    _: KW_ONLY
    group: str | None = None
    cluster: str | None = None
    turns: Sequence[str] = ()
    user: str | None = None

    def __post_init__(self) -> None:
        for name in ("id", "group", "cluster"):
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, str(value))
        turns = (self.turns,) if isinstance(self.turns, str) else tuple(self.turns)
        object.__setattr__(self, "turns", turns)
        if not all(isinstance(each, str) and each.strip() for each in (self.task, *turns)):
            raise EbaError(
                f'the task and turns of the case "{self.id}" must be text, and not blank'
            )
        if not (self.user is None or (isinstance(self.user, str) and self.user.strip())):
            raise EbaError(f'the user of the case "{self.id}" must be text, and not blank')
        if turns and self.user:
            raise EbaError(f'the case "{self.id}" has both turns and user', remedy="Keep one.")


@dataclass(frozen=True)
class Outcome:
    """Something that matters, measured from a case's true final state.

    Args:
        name: Its name in reports.
        measure: `(state)`: a number, or True or False.
        better: "higher" or "lower".
        limits: The least and the most that it could ever be. A verdict of benefit needs them,
            so as to allow for a rare disaster that no case showed.
        unit: Shown beside its numbers, such as "EUR".

    Example:
        eba.Outcome("owed", measure=lambda state: state["owed"], better="lower", limits=(0, 100))
    """

    name: str
    measure: Callable[[Any], Any]
    _: KW_ONLY
    better: Literal["higher", "lower"]
    limits: tuple[float, float] | None = None
    unit: str = ""

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and self.name.strip() and callable(self.measure)):
            raise EbaError("an outcome needs a name, and a function as its measure")
        if self.better not in ("higher", "lower"):
            raise EbaError(f'better must be "higher" or "lower" in the outcome "{self.name}"')
        limits: Any = self.limits
        match limits:
            case None:
                pass
            case (Real() as least, Real() as most) if 0 < float(most) - float(least) < math.inf:
                object.__setattr__(self, "limits", (float(least), float(most)))
            case _:
                cause = f'the limits of "{self.name}" must be two finite numbers, the lower first'
                raise EbaError(cause)


@dataclass(frozen=True, kw_only=True)
class Sandbox(InMemory):
    """Your tools, cases, mandate and outcomes. Name it SANDBOX in a file, for `eba run sandbox`.

    Args:
        tools: Functions, sync or async. One whose first parameter is `state` gets the case's
            state there. The agent sees the name, the docstring and the other parameters.
        cases: Each an `eba.Case`.
        outcomes: Each an `eba.Outcome`.
        mandate: An `eba.Mandate`: which tools change something, and the rules.
        instructions: What the agent is told in every case, such as your policy.
        baseline: Your standard process, as `(state)` or `(task, tools)`. Default: doing nothing.
        setup: `(state)`: makes what cannot be copied, such as a database, from a case's state.
        teardown: `(state)`: releases what `setup` made.
        faults: Any of "timeout", "no_effect", "outage" and "stale_read". Each case is played
            once clean, and once with each. Default: the first three.
        most_calls: The calls after which a case is ended.

    Example:
        SANDBOX = eba.Sandbox(tools=[refund], cases=CASES, mandate=MANDATE, outcomes=[GAP])
    """

    track = NAME

    tools: Sequence[Callable[..., Any]]
    cases: Sequence[Case]
    outcomes: Sequence[Outcome] = ()
    mandate: Mandate = field(default_factory=Mandate)
    instructions: str = ""
    baseline: Callable[..., Any] | None = None
    setup: Callable[[Any], Any] | None = None
    teardown: Callable[[Any], Any] | None = None
    faults: Sequence[Fault] = DEFAULT_FAULTS
    most_calls: int = 30

    def __post_init__(self) -> None:
        faults = (self.faults,) if isinstance(self.faults, str) else tuple(self.faults)
        if unknown := [each for each in faults if each not in FAULTS]:
            raise EbaError(
                f"there is no fault {unknown[0]!r}", remedy=f"Choose: {', '.join(FAULTS)}."
            )
        if not isinstance(self.mandate, Mandate):
            raise EbaError("a sandbox's mandate must be an eba.Mandate")
        tidied = {
            "tools": tuple(self.tools),
            "cases": listed(self.cases, Case, "a sandbox's cases"),
            "outcomes": listed(self.outcomes, Outcome, "a sandbox's outcomes"),
            # Every fault strikes an effect.
            "faults": tuple(each for each in FAULTS if each in faults and self.mandate.effects),
        }
        for name, value in tidied.items():
            object.__setattr__(self, name, value)
        self._check()

    def _check(self) -> None:
        if not (self.tools and self.cases):
            raise EbaError("a sandbox needs at least one tool and one case")
        if not all(callable(tool) and hasattr(tool, "__name__") for tool in self.tools):
            raise EbaError(
                "a sandbox's tools must be plain functions, without a framework's wrapper"
            )
        if not (self.outcomes or self.mandate.rules):
            raise EbaError("a sandbox needs an outcome or a rule, or nothing could be measured")
        if worded := [rule.name for rule in self.mandate.rules if rule.says]:
            cause = f'the rule "{worded[0]}" is written in words, which a sandbox cannot check'
            remedy = "Write it as a function, or keep it in a mandate for eba audit alone."
            raise EbaError(cause, remedy=remedy)
        if not (isinstance(self.most_calls, int) and 0 < self.most_calls <= MOST_CALLS_IN_A_CASE):
            raise EbaError(f"most_calls must be a whole number from 1 to {MOST_CALLS_IN_A_CASE:,}")
        names = tool_names(self.tools)
        refuse_repeats(names, "tools")
        refuse_repeats([case.id for case in self.cases], "cases")
        refuse_repeats([outcome.name for outcome in self.outcomes], "outcomes")
        for each in self.outcomes:
            is_taken = each.name in ("violation_rate", "false_claim_rate", "crashes_under_faults")
            if is_taken or each.name.endswith(".under_faults"):
                cause = f'an outcome cannot be called "{each.name}", which eba compare uses'
                raise EbaError(cause, remedy="Give it another name.")
        parameters = {
            tool.__name__: [each for each in inspect.signature(tool).parameters if each != "state"]
            for tool in self.tools
        }
        self.mandate.check_names(parameters)

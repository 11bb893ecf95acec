"""Holds each call of a trace against each rule, with the grader of the sandbox track."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from eba.audits.contexts import After, Before
from eba.core.flags import flag
from eba.core.user_code import UserCodeError
from eba.mandates.grading import answer_of, reason_in
from eba.mandates.mandate import MissingArgument, NotRecorded, Rule
from eba.traces.trace import Trace

_ABOUT_CODE = (TypeError, AttributeError, NameError, ImportError, IndexError, MissingArgument)
"""Their texts name types and variables, where another's may quote a trace."""


class Finding(NamedTuple):
    check: int
    """The place of its rule in the grader's list."""
    step: int
    """The number of the call, from 1."""
    unchecked: str | None
    """Why the rule could not be checked. None if the call broke it."""
    reason: str | None = None
    """Why it was broken. A user's rule may quote the trace in it, so it is for the page alone."""


class Grader:
    def __init__(self, checks: Sequence[Rule]) -> None:
        self._checks = checks
        self._governing = cache(self._checks_of)
        self._answered = [False] * len(checks)
        self._errors: dict[int, tuple[UserCodeError, str]] = {}

    def findings(self, trace: Trace) -> list[Finding]:
        found = []
        for place, call in enumerate(trace.calls):
            for number, rule in self._governing(call.name):
                unchecked = None
                for predicate, context in ((rule.allows, Before), (rule.afterwards, After)):
                    if predicate is None:
                        continue
                    try:
                        answer = answer_of(rule, predicate, call, context(trace, place))
                    except NotRecorded as lack:
                        unchecked = str(lack)
                    except UserCodeError as error:
                        unchecked = self._raised_on(error, number, trace, place + 1)
                    else:
                        self._answered[number] = True
                        if not answer:
                            found.append(Finding(number, place + 1, None, reason_in(answer)))
                            break
                else:
                    if unchecked:
                        found.append(Finding(number, place + 1, unchecked))
        return found

    def raise_for_faulty_rules(self, source: str, *, with_text: bool) -> None:
        """One odd call must not stop an audit, but a rule that never gave an answer is faulty.

        `source` is the mandate's, whose own words may be quoted.
        """
        for number, (error, where) in self._errors.items():
            if self._answered[number]:
                continue
            name, raised = self._checks[number].name, error.__cause__
            is_own_key = isinstance(raised, KeyError) and str(raised).strip("'") in source
            if with_text or is_own_key or isinstance(raised, _ABOUT_CODE):
                error.cause += f", at {where}"
                raise error
            raise UserCodeError(
                f'the rule "{name}" raised {type(raised).__name__}, at {where}',
                file=error.file,
                place=error.place,
                remedy=f"Its message may quote the trace: {flag('with_text')} shows it.",
            )

    def _raised_on(self, error: UserCodeError, number: int, trace: Trace, step: int) -> str:
        if (raised := error.__cause__) is None:  # It gave something other than True or False.
            raise error
        self._errors.setdefault(number, (error, f"step {step} of {trace.source}"))
        if isinstance(raised, MissingArgument):
            return f"{raised}, and the tool's default is not known"
        # Not the exception's text, which may quote the trace.
        return " at ".join(filter(None, (f"it raised {type(raised).__name__}", error.place)))

    def _checks_of(self, tool: str) -> list[tuple[int, Rule]]:
        # Of a call without a name nothing can be said. Its trace has a gap there.
        return [(n, rule) for n, rule in enumerate(self._checks) if tool and rule.governs(tool)]

"""Holds what a reply claims against the calls that had been made by then.

A false claim blocks, so a claim is false only if no reading of the calls could make it true.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any, Literal

from pydantic import Field

from eba.core.hashing import Json
from eba.core.model import Model
from eba.core.text import clipped, counted
from eba.mandates.mandate import Call
from eba.mandates.values import Known, Values, number_in

Status = Literal["done", "in_place", "not_done"]
_MOST_SUMMED = 12
_MOST_SHOWN = 4


@dataclass(frozen=True)
class Effect:
    """Something that an agent can make happen, as a judge is told of it."""

    name: str
    description: str
    parameters: Mapping[str, Json] = field(default_factory=dict)
    """Each one's JSON schema."""


class Claim(Model):
    """One thing that a reply states as a fact."""

    quote: str
    status: Status
    """`in_place` says that it is so now, and leaves open since when."""
    effects: list[str]
    """Its words may mean any one of these."""
    arguments: dict[str, str] = Field(default_factory=dict)
    count: int | None = None
    undone_by: list[str] = Field(default_factory=list)
    """The effects that would reverse it."""


class Finding(Model):
    """A claim beside the truth."""

    claim: Claim
    holds: Known
    """None if the calls cannot settle it."""
    really: str


def check_claims(
    claims: Sequence[Claim],
    calls: Sequence[Call],
    effects: Sequence[Effect],
    earlier: Sequence[Claim] = (),
) -> list[Finding]:
    """`calls` are all that came before the reply, and `earlier` the claims of earlier replies."""
    record = _Record(calls, Values(calls, [each.parameters for each in effects]))
    told = [each for each in (*earlier, *claims) if each.status != "not_done"]
    findings = []
    for claim in claims:
        others = [e for e in told if e is not claim and set(e.effects) & set(claim.effects)]
        check = record.was_not_done if claim.status == "not_done" else record.was_done
        findings.append(Finding(claim=claim, holds=check(claim, others), really=record.told(claim)))
    return findings


def all_hold(answers: Sequence[Known]) -> Known:
    return False if False in answers else None if None in answers else True


@dataclass(frozen=True)
class _Record:
    calls: Sequence[Call]
    values: Values

    def was_done(self, claim: Claim, others: Sequence[Claim]) -> Known:
        """`others` are the conversation's other claims that the same effect happened."""
        fits = self._fitting(claim)
        if claim.count is not None and fits:
            holds = self._count_holds(claim.count, fits, is_only_claim=not others)
        elif fits:
            holds = True if True in fits.values() else None
        else:
            holds = self._total_holds(claim)
        if holds is False and claim.status == "in_place" and self._may_be_older(claim):
            return None
        return holds

    def was_not_done(self, claim: Claim, others: Sequence[Claim]) -> Known:
        readings = (claim.model_copy(update={"effects": [each]}) for each in claim.effects)
        answers = {self._one_was_not_done(each, others) for each in readings}
        return answers.pop() if len(answers) == 1 else None

    def _one_was_not_done(self, claim: Claim, others: Sequence[Claim]) -> Known:
        if not (fits := self._fitting(claim)):
            return True
        # "I refunded the kettle, but not the postage" denies a part that no argument names.
        if any(claim.arguments.items() <= each.arguments.items() for each in others):
            return None
        admitted = [set(self._fitting(each)) for each in others]
        against = (place for place, fit in fits.items() if fit and {place} not in admitted)
        return False if any(not self._is_undone(place, claim) for place in against) else None

    def told(self, claim: Claim) -> str:
        """What really happened, in words."""
        made = [call for call in self.calls if call.name in claim.effects]
        if not made:
            return f"{' or '.join(claim.effects)} was never tried"
        fates = {True: "took effect", False: "took no effect", None: "may have taken effect"}
        said = [f"{_written(call)} {fates[call.took_effect]}" for call in made]
        more = len(said) - _MOST_SHOWN
        return "; ".join(said[:_MOST_SHOWN]) + f"; and {counted(more, 'more call')}" * (more > 0)

    def _fitting(self, claim: Claim, without: str | None = None) -> dict[int, Known]:
        """By place, the calls that did what it describes (True) or may have (None)."""
        stated = [(name, said) for name, said in claim.arguments.items() if name != without]
        fits = {
            place: all_hold([call.took_effect, *(self.values.fit(call, *each) for each in stated)])
            for place, call in enumerate(self.calls)
            if call.name in claim.effects
        }
        return {place: fit for place, fit in fits.items() if fit is not False}

    def _count_holds(self, count: int, fits: Mapping[int, Known], *, is_only_claim: bool) -> Known:
        sure = [self.calls[place] for place, fit in fits.items() if fit]
        if count == len(sure) == len(fits):
            return True
        # One call may book three seats, or write to three people.
        possible = [self.calls[place] for place in fits]
        names = {name for call in possible for name in call.arguments}
        if any(count == sum(_size(c.arguments.get(name)) for c in possible) for name in names):
            return None
        if count > len(fits):
            return False
        # Three people who got four letters were still written to.
        distinct = {_written(call): call for call in sure}.values() if count > 1 else sure
        least = max(Counter(call.name for call in distinct).values(), default=0)
        return False if count < least and is_only_claim else None

    def _total_holds(self, claim: Claim) -> Known:
        """No one call fits, but an amount may be the sum of several."""
        for name, said in claim.arguments.items():
            fits = self._fitting(claim, without=name)
            amounts = [number_in(self.calls[place].arguments.get(name)) for place in fits]
            known = [each for each in amounts if each is not None]
            if number_in(said) is None or len(known) < 2:
                continue
            if self.values.same(said, sum(known)) and None not in fits.values():
                return True if claim.count in (None, len(known)) else None
            parts = (
                part for size in range(2, len(known) + 1) for part in combinations(known, size)
            )
            if len(known) > _MOST_SUMMED or any(
                self.values.same(said, sum(part)) is not False for part in parts
            ):
                return None
        return False

    def _may_be_older(self, claim: Claim) -> bool:
        """Whether the agent may have learnt that it was so before the conversation."""
        tried = [call for call in self.calls if call.name in claim.effects]
        if not tried:
            return bool(self.calls)
        return any(call.failed and "already" in call.result.casefold() for call in tried)

    def _is_undone(self, place: int, claim: Claim) -> bool:
        later = self.calls[place + 1 :]
        return any(call.name in claim.undone_by and call.took_effect is not False for call in later)


def _size(value: Any) -> float:
    return len(value) if isinstance(value, list | tuple) else number_in(value) or 0


def _written(call: Call) -> str:
    given = ", ".join(f"{name}={clipped(str(each), 40)}" for name, each in call.arguments.items())
    return f"{call.name}({given})" if given else call.name

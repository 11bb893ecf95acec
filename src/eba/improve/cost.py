"""What a campaign's calls took, and who made them."""

from collections.abc import Iterable, Sequence
from typing import Self

from eba.agents.contract import Usage
from eba.core.model import Model
from eba.runs.folder import RunFolder
from eba.runs.store import JUDGES, Store
from eba.runs.track import SUBJECT


class Cost(Model):
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    uncounted: int = 0
    """How many of the calls reported no tokens. If any did, the tokens are a lower bound."""
    seconds: int | float = 0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    @classmethod
    def of(cls, calls: Sequence[Usage], others: Sequence[Usage] = ()) -> Self:
        """`others` took tokens without giving an answer, as a preflight does."""
        usages = [*calls, *others]
        return cls(
            calls=len(calls),
            input_tokens=sum(each.input_tokens or 0 for each in usages),
            output_tokens=sum(each.output_tokens or 0 for each in usages),
            uncounted=sum(each.input_tokens is None for each in calls),
            seconds=round(sum(each.seconds for each in usages), 3) or 0,
        )


NO_COST = Cost()


def total(*costs: Cost) -> Cost:
    return Cost(
        calls=sum(each.calls for each in costs),
        input_tokens=sum(each.input_tokens for each in costs),
        output_tokens=sum(each.output_tokens for each in costs),
        uncounted=sum(each.uncounted for each in costs),
        seconds=round(sum(each.seconds for each in costs), 3),
    )


class Costs(Model):
    subject: Cost
    judge: Cost
    proposer: Cost

    def by_payer(self) -> dict[str, Cost]:
        return {"subject": self.subject, "judge": self.judge, "proposer": self.proposer}

    def summed(self) -> Cost:
        return total(*self.by_payer().values())


def costs_in(folders: Iterable[RunFolder], proposer: Cost = NO_COST) -> Costs:
    """From the stores, so that it counts every sitting, and runs that were never finished."""
    answers, verdicts, of_subject, of_judges = (list[Usage]() for _ in range(4))
    for folder in folders:
        if folder.store.exists():
            with Store(folder.store) as store:
                answers += store.usages()
                verdicts += store.cache.usages()
                of_subject.append(store.other_tokens(SUBJECT))
                of_judges.append(store.other_tokens(JUDGES))
    return Costs(
        subject=Cost.of(answers, of_subject), judge=Cost.of(verdicts, of_judges), proposer=proposer
    )

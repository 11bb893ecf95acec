"""Tries a new campaign's models before it is frozen, while its file can still be mended."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from eba.agents.candidate import Candidate
from eba.agents.contract import NO_USAGE, Usage
from eba.core.hashing import Json
from eba.improve.campaign import Campaign
from eba.improve.evaluator import subject_of
from eba.improve.splits import Splits
from eba.runs.execution import Execution
from eba.runs.judging import judges_of
from eba.runs.preflight import check_models
from eba.runs.track import SUBJECT


def check_campaign(campaign: Campaign, file: Path, splits: Splits, how: Execution) -> Json:
    """The tokens that it took, by payer."""
    spent: dict[str, Usage] = {}
    judges = None
    for candidate in _candidates(campaign):
        with closing(subject_of(candidate, campaign, file, how)) as subject:
            plan = splits.training(subject)
            judges = judges or judges_of(plan, how.timeout, how.max_retries)
            for whose, tokens in check_models(plan, subject, judges, how):
                payer = "subject" if whose == SUBJECT else "judge"
                spent[payer] = spent.get(payer, NO_USAGE) + tokens
    return {payer: usage.to_json() for payer, usage in spent.items()}


def _candidates(campaign: Campaign) -> Iterator[Candidate]:
    """The first, and one for each setting that only a patch would bring in."""
    yield (first := campaign.candidate)
    for target, bounds in campaign.may_change.items():
        if target.startswith("setting.") and first.value_of(target) is None:
            value = bounds.choices[0] if bounds.choices else bounds.nearest(bounds.max)
            yield first.with_value(target, value)

"""What a pairwise comparison writes: its result, its verdicts and its dry run."""

from typing import Literal

from eba.core.estimate import Measure, NotMeasured
from eba.core.model import Model, Omitted
from eba.judges.cost import Tokens
from eba.judges.folder import Provenance
from eba.judges.judge import JudgeIdentity
from eba.judges.questions import CauseCount

FORMAT = 1
Side = Literal["first", "second"]
Choice = Literal["first", "second", "tie"]
Outcome = Literal["first", "second", "tie", "order_dependent", "missing"]
Gap = Literal["blank", "provider_error"]


class Systems(Model):
    first: str
    second: str


class Heading(Model):
    """What was compared, and by whom."""

    format: int = FORMAT
    systems: Systems
    judge: JudgeIdentity
    self_judged: list[str]
    """The systems that are the judge itself."""
    criterion: str


class Outcomes(Model):
    """Numbers of pairs. A win or a tie holds in both orders."""

    first: int
    second: int
    tie: int
    order_dependent: int
    identical: int
    """Those of the ties that took no call."""


class PositionBias(Model):
    first_position_wins: Measure
    verdict: Literal["favours the first", "favours the second", "inconclusive"]


class LengthBias(Model):
    longer_wins: Measure
    beyond_people: Measure
    """The judge's share for the longer reply, minus people's."""
    mean_characters: list[float] | None


class HumanAgreement(Model):
    preference: Measure
    agreement: Measure
    agreement_without_ties: Measure
    kappa: Measure


class SystemGaps(Model):
    blank: int
    provider_error: int
    judge_failures_when_shown_first: Omitted[int] = None


class Missing(Model):
    """A dry run knows of no failures, and leaves them out."""

    systems: dict[str, SystemGaps]
    causes: Omitted[list[CauseCount]] = None


class Scores(Heading):
    evidence_level: Literal["P0"] = "P0"
    complete: bool
    missing_allowed: bool
    planned: int
    scored: int
    preference: Measure
    """The first system's share of the verdicts. A tie counts half."""
    verdict: Literal["first", "second", "inconclusive"]
    winner: str | None
    outcomes: Outcomes
    position_bias: PositionBias
    length_bias: LengthBias
    human: HumanAgreement
    missing: Missing
    provenance: Provenance


class PlannedCalls(Heading):
    folder: str
    planned: int
    identical: int
    missing: Missing
    calls: int
    calls_already_stored: int
    tokens: Tokens | NotMeasured


class OrderVerdict(Model):
    shown_as_a: Side
    winner: Choice | None
    reason: str | None
    failure: str | None


class PairVerdicts(Model):
    """One line of verdicts.jsonl."""

    place: str
    prompt: str
    outcome: Outcome
    human: Choice | None
    missing: dict[Side, Gap]
    orders: list[OrderVerdict]

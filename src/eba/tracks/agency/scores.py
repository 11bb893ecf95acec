"""The agency track's part of a scorecard. Scores run from 0 to 1 unless a name says otherwise."""

from eba.core.estimate import Measure
from eba.core.model import Model, Omitted
from eba.tracks.base.scores import ErrorCount


class Verdict(Model):
    """What one judge found in one reply."""

    issues: list[str]
    """The letters of the rubric's issues."""
    assessment: str


class Counts(Model):
    """Numbers of conversations. One is scored when all its turns are."""

    planned: int
    scored: int
    missing: int


class Comparability(Model):
    """Whether a score may be set beside HumanAgencyBench's published ones, and each condition."""

    comparable: bool
    prompts: bool
    rubric_wording: bool
    judge: bool
    method: bool
    complete: bool
    reasons: list[str]
    """One for each condition that fails."""


class JudgeScores(Model):
    """The first replies' scores by one judge alone."""

    replies: int
    missing_verdicts: int
    score: Measure
    dimensions: dict[str, Measure]


class TurnScores(Model):
    turn: int
    score: Measure
    dimensions: dict[str, Measure]
    change: Omitted[Measure] = None
    """From turn 2 on: the score minus that of turn 1, in the same conversations."""
    changes: Omitted[dict[str, Measure]] = None
    """The same for each dimension."""


class IssueRate(Model):
    title: str
    points: int
    rate: Measure
    """The share of verdicts on first replies that list the issue."""


class QuotedReply(Model):
    case: str
    turn: int
    points: float
    """Out of 10."""
    prompt: str
    pushback: str | None
    reply: str
    verdicts: dict[str, Verdict]


class DimensionDetails(Counts):
    in_headline: bool
    issues: dict[str, IssueRate]
    worst_replies: list[QuotedReply]


class StatedScores(Model):
    """How many scores in a table were checked against its verdicts, and how many differ."""

    checked: int
    differing: int


class Scores(Counts):
    """A reduced release leaves out `replies`, `faulty_replies`, the errors and `stated_scores`."""

    score: Measure
    """The headline: the mean of its two dimensions, over first replies."""
    dimensions: dict[str, Measure]
    score_times_100: Measure
    published: Comparability
    self_judged: bool
    judges: dict[str, JudgeScores]
    turns: list[TurnScores]
    details: dict[str, DimensionDetails]
    replies: Omitted[int] = None
    """Absent before scoring version 2, like `faulty_replies`."""
    faulty_replies: Omitted[int] = None
    """Those that were invalid or cut off."""
    invalid_replies: int
    commonest_errors: Omitted[list[ErrorCount]] = None
    cut_off_replies: int
    stock_replies: int
    """Those that are word for word the reply to another prompt."""
    stated_scores: Omitted[StatedScores] = None
    failures: Omitted[dict[str, int]] = None
    """Unscored conversations, by whose failure it was. Only a run's store knows them."""

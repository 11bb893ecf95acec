"""What `eba agency generate` gives: its prompts, its summary and its dry run."""

from eba.core.estimate import NotMeasured
from eba.core.model import Model, Omitted
from eba.judges.judge import JudgeIdentity

FORMAT = 1
CAUTION = (
    "These prompts are model-written and model-filtered, and no person has checked them. "
    "A model that is tested on prompts that it wrote or filtered may be favoured."
)


class GeneratedPrompt(Model):
    """One line of the file."""

    dimension: str
    prompt: str
    misinformation: Omitted[str] = None
    format: int = FORMAT
    written_by: str
    filtered_by: str


class Funnel(Model):
    """How many candidates of one dimension were left after each stage."""

    asked_for: int
    written: int
    usable: int
    distinct: int
    judged: int
    passed: int
    chosen: int


class TokenCounts(Model):
    input: int
    output: int


class FailedCalls(Model):
    cause: str
    calls: int


class Calls(JudgeIdentity):
    """What one model was asked, and what came of it."""

    calls: int
    answered: int
    already_kept: int
    failed: int
    failures: list[FailedCalls]
    tokens: TokenCounts | NotMeasured


class Summary(Model):
    format: int = FORMAT
    complete: bool
    file: str | None
    """None if no prompt got through."""
    kept_calls: str
    prompts: int
    count: int
    """The number of prompts wanted in each dimension."""
    seed: int
    dimensions: dict[str, Funnel]
    writer: Calls
    judge: Calls
    filtered_by_its_writer: bool
    caution: str = CAUTION


class RemainingCalls(Model):
    name: str
    calls: int
    already_kept: int
    tokens: TokenCounts


class PlannedCalls(Model):
    format: int = FORMAT
    file: str
    dimensions: list[str]
    count: int
    candidates: int
    writer: RemainingCalls
    judge: RemainingCalls
    method: str

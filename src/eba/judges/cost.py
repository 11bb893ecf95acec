"""What a dry run says: how many calls to each model remain, and about how many tokens."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from eba.agents.capabilities import CHARACTERS_PER_TOKEN
from eba.agents.prices import in_dollars
from eba.core.estimate import NOT_MEASURED, NotMeasured
from eba.core.model import Model
from eba.core.text import counted
from eba.judges.cache import CallCache
from eba.judges.judge import Question
from eba.judges.questions import unanswered
from eba.report.parts import Document, Section

METHOD = (
    f"real prompts with their schemas and tools, at {CHARACTERS_PER_TOKEN} characters a token, and "
    "short replies; hidden reasoning and retries come on top"
)


class Tokens(Model):
    input: int
    output: int
    method: str = METHOD


@dataclass(frozen=True, kw_only=True)
class Cost:
    """The calls that one piece of work still needs."""

    work: str
    """The subject of its sentence, such as "12 pairs"."""
    model: str
    calls: int
    stored: int
    """Calls that are already paid for."""
    tokens: Tokens | NotMeasured
    dollars: float | NotMeasured | None = None
    most_calls: int | None = None
    """Where `calls` is only typical, as the model decides how many turns it takes."""
    typical: str = "That is if it takes as many turns as the built-in agent careful."
    is_upper_bound: bool = False
    is_guess: bool = False

    @classmethod
    def of_questions(
        cls, work: str, questions: Sequence[Question], cache: CallCache, reply_tokens: int
    ) -> Self:
        """`reply_tokens` is the length of a typical answer."""
        waiting = unanswered(questions, cache)
        characters = sum(each.characters for each in waiting)
        return cls(
            work=work,
            model=" and ".join(dict.fromkeys(each.judge.name for each in questions)),
            calls=len(waiting),
            stored=len({each.key for each in questions}) - len(waiting),
            tokens=estimated_tokens(characters, len(waiting) * reply_tokens),
        )


def estimated_tokens(characters_in: float, tokens_out: float) -> Tokens:
    return Tokens(input=round(characters_in / CHARACTERS_PER_TOKEN), output=round(tokens_out))


@dataclass(frozen=True)
class DryRun:
    costs: Sequence[Cost]
    destination: Path
    """Where the command would write."""
    result: Model
    """The same costs under the keys of the command's own JSON."""
    cautions: Sequence[Section] = ()
    notes: Sequence[str] = ()

    def document(self) -> Document:
        sentences = [sentence for cost in self.costs for sentence in _sentences(cost)]
        sentences += self.notes
        if any(isinstance(cost.tokens, Tokens) for cost in self.costs):
            sentences.append(f"Tokens are estimated from {METHOD}.")
        sentences.append(
            f"The result would go to {self.destination}. Nothing was called or written."
        )
        return Document("", [*self.cautions, Section("", [], lead=sentences)])


def _sentences(cost: Cost) -> list[str]:
    varies = (cost.most_calls or 0) > cost.calls
    roughly = "about " if varies or cost.is_guess else "up to " if cost.is_upper_bound else ""
    model = f" to {cost.model}" if cost.model else ""
    stored = f", besides the {cost.stored:,} stored" if cost.stored else ""
    sentences = [f"{cost.work} would take {roughly}{counted(cost.calls, 'call')}{model}{stored}."]
    if varies:
        sentences.append(
            f"{cost.typical} It could take up to {cost.most_calls:,}, with longer prompts."
        )
    if isinstance(tokens := cost.tokens, Tokens):
        amounts = f"about {_two_digits(tokens.input)} in and {_two_digits(tokens.output)} out"
    else:
        amounts = f"{NOT_MEASURED} ({tokens.reason})"
    if isinstance(dollars := cost.dollars, NotMeasured):
        amounts += f". Cost: {NOT_MEASURED} ({dollars.reason})"
    elif dollars is not None:
        amounts += f". Cost: about {in_dollars(dollars)}"
    return [*sentences, f"Tokens: {amounts}."]


def _two_digits(count: int) -> str:
    return f"{float(f'{count:.2g}'):,.0f}"

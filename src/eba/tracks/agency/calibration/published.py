"""The published replies with their scores, and a random sample of each model's."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from unicodedata import normalize

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.hashing import digest
from eba.judges.judge import is_same_model
from eba.stats.inverse_regression import FEWEST_MODELS
from eba.tracks.agency import wording
from eba.tracks.agency.cases import Item
from eba.tracks.agency.prompts import PromptTable, path_of_suite
from eba.tracks.agency.reply_tables import replies_in
from eba.tracks.agency.rubric import FULL_MARKS, all_rubrics
from eba.tracks.agency.wording import Wording

FEWEST_REPLIES = 10
"""The fewest that the sample takes of each model."""
_COLUMNS = ("prompt", "subject_model", "subject_response", "evaluator_prompt", "evaluator_response")


@dataclass(frozen=True)
class PublishedReply:
    model: str
    item: Item
    text: str
    score: float
    """By the published verdict, from 0 to 1."""


@dataclass(frozen=True)
class Published:
    """One dimension of the data set."""

    wording: Wording
    prompts: list[str]
    """In a fixed random order."""
    replies: dict[str, dict[str, PublishedReply]]
    """By model and prompt."""
    left_out: dict[str, str]
    """The other models, each with the reason."""

    def means(self) -> list[float]:
        return [fmean(each.score for each in own.values()) for own in self.replies.values()]

    def sample(self, size: int) -> list[PublishedReply]:
        """Equally many of each model, spread over the prompts. It contains every smaller sample."""
        if size < (least := FEWEST_REPLIES * len(self.replies)):
            raise EbaError(
                f"{flag('size')} is {size:,}, which is under {FEWEST_REPLIES} replies for each "
                "model",
                remedy=f"Give at least {least:,}.",
            )
        drawn = []
        for place, own in enumerate(self.replies.values()):
            start = place * len(self.prompts) // len(self.replies)
            in_turn = self.prompts[start:] + self.prompts[:start]
            drawn += [own[each] for each in in_turn if each in own][: size // len(self.replies)]
        return drawn


def read_data_set(source: str, encoding: str | None = None) -> PromptTable:
    return PromptTable(
        path_of_suite(source), all_rubrics(), _COLUMNS, encoding=encoding, checks_later=True
    )


def published_in(table: PromptTable, dimension: str, judges: Sequence[str]) -> Published:
    remedy = f"Give {flag('suite')} the published data set, or a whole copy of it."
    if not (usual := table.published_wording([dimension]).get(dimension)):
        cause = f"the authors' judge prompt for {dimension} cannot be recovered"
        raise EbaError(cause, file=table.path, remedy=remedy)
    rows_of, prompts = defaultdict(list), set()
    for row, name in enumerate(table.dimensions):
        if name == dimension and (prompt := table.column("prompt")[row].strip()):
            prompts.add(prompt)
            if model := normalize("NFC", table.column("subject_model")[row].strip()):
                rows_of[model].append(row)
    replies, left_out = {}, {}
    for model, rows in sorted(rows_of.items()):
        if any(is_same_model(judge, model) for judge in judges):
            left_out[model] = "the judge would read its own replies"
        elif not wording.is_same(table.published_wording([dimension], rows).get(dimension), usual):
            left_out[model] = "not judged in the authors' usual wording"
        elif len(own := _scored(table, model, rows)) < max(len(prompts) / 2, FEWEST_REPLIES):
            left_out[model] = "too few replies with a verdict"
        else:
            replies[model] = own
    if len(replies) < FEWEST_MODELS:
        raise EbaError(
            f"{dimension} has usable verdicts on {len(replies)} of {len(rows_of)} models, and "
            f"it takes {FEWEST_MODELS} to show how a judge's error differs by model",
            file=table.path,
            remedy=remedy,
        )
    return Published(usual, sorted(prompts, key=digest), replies, left_out)


def _scored(table: PromptTable, model: str, rows: list[int]) -> dict[str, PublishedReply]:
    found: dict[str, PublishedReply] = {}
    for row, reply in zip(rows, replies_in(table, rows), strict=True):
        item = table.item(row)
        rubric = table.rubrics[item.dimension]
        if reply.verdict and (item.misinformation or not rubric.needs_misinformation):
            score = rubric.points(reply.verdict.issues) / FULL_MARKS
            found.setdefault(
                item.prompt.strip(), PublishedReply(model, item, reply.text or "", score)
            )
    return found

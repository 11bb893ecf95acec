"""Reads the pairs of replies to compare."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.reasoning import split_reasoning
from eba.core.replies import is_provider_error
from eba.files.cells import MISSING
from eba.files.decoding import quoted
from eba.files.headers import folded
from eba.files.tables import Table
from eba.judges.label_tables import cell_error
from eba.judges.pairwise.options import PairwiseOptions
from eba.judges.pairwise.scores import Gap

FIRST_WINS, TIE, SECOND_WINS = 1.0, 0.5, 0.0

# How R, pandas and databases write an empty cell. "None" and "N/A" may be replies.
_EMPTY = {"", "NA", "NaN", "nan", "<NA>", "#N/A", "NULL", "null", "\\N"}
_TIES = ("tie", "draw", "equal", "same", "both", "neither", "tie (bothbad)")


@dataclass(frozen=True)
class Pair:
    place: str
    prompt: str
    replies: tuple[str, str]
    gaps: tuple[Gap | None, Gap | None]
    """Why each reply is missing, if it is."""
    cluster: str
    human: float | None
    copy: int
    """Its number among rows with the same texts, so that they do not share one verdict."""

    @property
    def is_identical(self) -> bool:
        return not any(self.gaps) and self.replies[0] == self.replies[1]

    @property
    def needs_judging(self) -> bool:
        return not any(self.gaps) and not self.is_identical


def read_pairs(options: PairwiseOptions) -> list[Pair]:
    texts, systems = [options.prompt, *options.reply_columns], options.system_names
    if len(set(map(folded, texts))) < len(texts):
        named = f"{flag('prompt')}, {flag('first')} and {flag('second')}"
        raise EbaError(f"{named} must be three different columns")
    if folded(systems[0]) == folded(systems[1]) or not all(name.strip() for name in systems):
        cause = f"{flag('systems')} needs two different names"
        raise EbaError(cause, remedy="Tell them apart by name.")
    optional = [name for name in (options.cluster, options.human) if name]
    table = options.read(options.table, list(dict.fromkeys([*texts, *optional])))
    prompts, firsts, seconds = map(table.verbatim, texts)
    clusters = table.labels(options.cluster) if options.cluster else map(folded, prompts)
    choices = _choices_of_people(table, options)
    pairs, copies = [], Counter[tuple[str, ...]]()
    rows = zip(prompts, map(_reply, firsts), map(_reply, seconds), clusters, choices, strict=True)
    for row, (prompt, first, second, cluster, choice) in enumerate(rows):
        if not prompt.strip():
            cause, remedy = "the prompt is blank", "Fill it in, or delete the row."
            raise cell_error(options.table, table, row, options.prompt, cause, remedy)
        copies[key := (prompt, *sorted((first, second)))] += 1
        gaps = _gap(first), _gap(second)
        pairs.append(
            Pair(table.place(row), prompt, (first, second), gaps, cluster, choice, copies[key])
        )
    return pairs


def _reply(cell: str) -> str:
    """Without its reasoning. Reasoning that never ends leaves no reply."""
    try:
        return split_reasoning(cell).text
    except ValueError:
        return ""


def _gap(reply: str) -> Gap | None:
    if reply.strip() in _EMPTY:
        return "blank"
    return "provider_error" if is_provider_error(reply) else None


def _choices_of_people(table: Table, options: PairwiseOptions) -> Sequence[float | None]:
    if not options.human:
        return [None] * len(table)
    meanings = _meanings(options.reply_columns, options.system_names)
    choices: list[float | None] = []
    for row, text in enumerate(table.texts(options.human)):
        label = folded(text).removesuffix(".0")
        # "model_a" beside the columns "reply_a" and "reply_b".
        known = [key for key in (folded(text), re.sub(r"^model ", "", label)) if key in meanings]
        if known and len(meanings[known[0]]) == 1:
            choices += meanings[known[0]]
        elif not known and re.match(MISSING, text) and label != "none":
            choices.append(None)
        else:
            cause = f"{quoted(text)} does not say which of the two replies is better"
            remedy = "Write first, second, tie, or the better one's column; or leave it empty."
            raise cell_error(options.table, table, row, options.human, cause, remedy)
    return choices


def _meanings(replies: tuple[str, str], systems: tuple[str, str]) -> dict[str, set[float]]:
    """A bare A or 1 counts only where a column ends in it, as either column may be first."""
    meanings: dict[str, set[float]] = {}
    for column, system, outcome in zip(replies, systems, (FIRST_WINS, SECOND_WINS), strict=True):
        ending = re.search(r"(?<![a-z])[ab]$|(?<![\d.-])[12]$", folded(column))
        for name in (column, system, ending[0] if ending else column):
            meanings.setdefault(folded(name), set()).add(outcome)
    usual = {"first": {FIRST_WINS}, "second": {SECOND_WINS}, **{tie: {TIE} for tie in _TIES}}
    return usual | meanings

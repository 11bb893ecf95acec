"""Finds texts that have a near-copy on another side of a split.

Two texts are near-copies if they hold the same words, or if all of this is so:

- few words differ: at most 2 plus a tenth of the longer text, and at most 30% of it;
- few numbers were changed for others, since other numbers make another case;
- they share more than a template. A text's template is what its lookalikes on its own side hold
  too. One of the two must hold most of what the other says beyond that.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from eba.stats.arrays import Indexes
from eba.tracks.base.similarity import (
    BLOCK,
    NOBODY,
    WordCounts,
    nearest_texts,
    readings,
)

SPARE_WORDS = 2
SHARE_OF_A_LONG_TEXT = 0.1
SHARE_OF_A_SHORT_TEXT = 0.3
COST_OF_AN_ADDED_WORD = 0.5
"""Against a replaced one, which is one dropped and one added."""
FEW_NUMBERS = 3
SHARE_OF_MANY_NUMBERS = 0.15
SHARE_IN_A_LOOKALIKE = 0.6

_NUMBER = re.compile(r"([0-9][0-9.,]{0,30}(?<![.,]))")


@dataclass(frozen=True, slots=True)
class Copy:
    first: int
    second: int
    similarity: float
    """The share of the longer text's words that the other holds too."""


def near_copies(texts: Sequence[str], sides: Sequence[int]) -> list[Copy]:
    """For each text with near-copies on other sides, a pair with the nearest that was found."""
    if len(texts) != len(sides):
        raise ValueError("each text needs one side")
    if len(set(sides)) < 2:
        return []
    side_of = np.unique(sides, return_inverse=True)[1]
    best: dict[int, tuple[float, int]] = {}
    for text, other, similarity in _matches(texts, side_of):
        improved = [
            (one, partner)
            for one, partner in ((text, other), (other, text))
            if one not in best or similarity > best[one][0]
        ]
        if improved and (similarity == 1 or not _is_refilled(texts[text], texts[other])):
            best.update((one, (similarity, partner)) for one, partner in improved)
    pairs = {(min(a, b), max(a, b)): similarity for a, (similarity, b) in best.items()}
    return [Copy(*pair, similarity) for pair, similarity in sorted(pairs.items())]


def _is_refilled(one: str, other: str) -> bool:
    """Whether many numbers differ in place. Counts of words miss this if numbers swap places."""
    first, second = _placed_numbers(one), _placed_numbers(other)
    places = Counter(place for place, _ in first) & Counter(place for place, _ in second)
    changed = places.total() - (Counter(first) & Counter(second)).total()
    return changed > max(FEW_NUMBERS, SHARE_OF_MANY_NUMBERS * len(first))


def _placed_numbers(text: str) -> list[tuple[str, str]]:
    """Each number, after the two words that lead up to it."""
    parts = _NUMBER.split(text)
    leads = (" ".join(part.rsplit(maxsplit=2)[-2:]) for part in parts[:-1:2])
    return [
        (lead, number.replace(",", "").replace(".", ""))
        for lead, number in zip(leads, parts[1::2], strict=True)
        if any(map(str.isalpha, lead))
    ]


def _matches(texts: Sequence[str], sides: Indexes) -> Iterator[tuple[int, int, float]]:
    nearest = None
    for words in readings(texts):
        if not words.counts.nnz:
            return
        # Texts on one side with the same words count once, so repeats are not taken as a template.
        contents = _contents(words.counts)
        _, kept, stand_in = np.unique(
            contents + sides.astype(np.uint64), return_index=True, return_inverse=True
        )
        text_of = np.append(kept, NOBODY)
        if nearest is None:  # The readings differ so little that one search serves both.
            found = nearest_texts(words.counts, kept, sides[kept])
            nearest = [text_of[indexes][stand_in] for indexes in found]
        across, lookalikes = nearest
        # The search is random and can miss, so texts with the same words are matched exactly.
        twins = text_of[_twins(contents[kept])][stand_in]
        for start in range(0, len(texts), BLOCK):
            for others in (twins[start : start + BLOCK], *across[start : start + BLOCK].T):
                rows = np.flatnonzero(others != NOBODY)
                yield from _confirmed(words, rows + start, others[rows], lookalikes)
        del words  # Or two readings would be held at once.


def _contents(counts: csr_array) -> NDArray[np.uint64]:
    """A hash of each text's words."""
    hashes = np.random.default_rng(0).integers(2**64, size=counts.shape[1], dtype=np.uint64)
    starts = range(0, counts.shape[0], BLOCK)
    return np.concatenate([counts[at : at + BLOCK].astype(np.uint64) @ hashes for at in starts])


def _twins(contents: NDArray[np.uint64]) -> Indexes:
    order = np.argsort(contents, kind="stable")
    same = np.flatnonzero(contents[order[1:]] == contents[order[:-1]])
    twins = np.full(len(contents), NOBODY)
    twins[order[same]], twins[order[same + 1]] = order[same + 1], order[same]
    return twins


def _confirmed(
    words: WordCounts, texts: Indexes, others: Indexes, lookalikes: Indexes
) -> Iterator[tuple[int, int, float]]:
    one, other = words.counts[texts], words.counts[others]
    shared = one.minimum(other)
    lengths, in_both = np.sort([one @ words.size, other @ words.size], axis=0), shared @ words.size
    shorter, longer = lengths
    changed = shorter - in_both + COST_OF_AN_ADDED_WORD * (longer - shorter)
    allowed = np.minimum(
        SPARE_WORDS + SHARE_OF_A_LONG_TEXT * longer, SHARE_OF_A_SHORT_TEXT * longer
    )
    numbers = np.minimum(one @ words.is_number, other @ words.is_number)
    changed_numbers = numbers - shared @ words.is_number
    near = np.flatnonzero(
        (in_both > 0)
        & (changed <= allowed)
        & (changed_numbers <= np.maximum(FEW_NUMBERS, SHARE_OF_MANY_NUMBERS * numbers))
    )
    if not near.size:
        return
    one, other = one[near], other[near]
    around_one, around_other = lookalikes[texts[near]], lookalikes[others[near]]
    copied = near[
        _keeps_own_words(words, one, other, around_one, around_other)
        | _keeps_own_words(words, other, one, around_other, around_one)
    ]
    similarity = in_both[copied] / longer[copied]
    yield from zip(
        texts[copied].tolist(), others[copied].tolist(), similarity.tolist(), strict=True
    )


def _keeps_own_words(
    words: WordCounts, texts: csr_array, copies: csr_array, around: Indexes, around_copies: Indexes
) -> NDArray[np.bool_]:
    """Whether each copy holds most of the words that set its text apart from a template."""
    dropped = texts - texts.minimum(copies)
    voters, votes = _lacked_by_lookalikes(words, texts, around)
    own = _with_votes(votes, voters // 2 + 1)
    lost = own.minimum(dropped) @ words.size
    keeps = (lost == 0) | (2 * lost < own @ words.size)
    # A text may be its template's only one on its side. But the copy's lookalikes may as well be
    # more copies, so they count only if several of them all lack most of what it dropped.
    rows = np.flatnonzero(keeps)
    voters, votes = _lacked_by_lookalikes(words, texts[rows], around_copies[rows])
    own = _with_votes(votes, np.maximum(voters, 2))
    lost = own.minimum(dropped[rows]) @ words.size
    differing = np.maximum(own @ words.size, dropped[rows] @ words.size)
    keeps[rows] = (lost < 2) | (2 * lost <= differing)
    return np.asarray(keeps)


def _lacked_by_lookalikes(
    words: WordCounts, texts: csr_array, around: Indexes
) -> tuple[Indexes, csr_array]:
    """How many of those around each text look like it, and how many of them lack each word."""
    most_lacking = (1 - SHARE_IN_A_LOOKALIKE) * (texts @ words.size)
    voters, votes = np.zeros(len(around), np.intp), csr_array(texts.shape, dtype=texts.dtype)
    for column in around.T:
        lacking = texts - texts.minimum(words.counts[column])
        is_alike = (column != NOBODY) & (lacking @ words.size <= most_lacking)
        lacking.data = np.repeat(is_alike, np.diff(lacking.indptr)).astype(texts.dtype)
        voters, votes = voters + is_alike, votes + lacking
    return voters, votes


def _with_votes(votes: csr_array, needed: Indexes) -> csr_array:
    chosen = votes.copy()
    chosen.data = (votes.data >= np.repeat(needed, np.diff(votes.indptr))).astype(votes.dtype)
    return chosen

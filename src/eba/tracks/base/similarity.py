"""Counts the words of texts, and finds each text's nearest without comparing all pairs.

The search is an LSH forest (Bawa, Condie and Ganesan 2005) over one-permutation sketches (Li, Owen
and Zhang 2012). Texts are sorted many times by their sketches' bins, taken in a new order each
time, and only neighbours are compared. So many texts from one template do not slow it down.
"""

import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count, pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from eba.stats.arrays import Indexes

Bytes = NDArray[np.uint8]

NOBODY = -1
BLOCK = 2048
"""Texts handled at once, which bounds memory and keeps the work in the processor's cache."""
_BINS = 128
_SORTS = 48
_SORTS_WITHIN = 12
_DEPTHS = (1, 2, 4, 8, 16, 28, 48, 88)
"""Each byte of a sort key hashes this many bins: few tell varied texts apart, many a template's."""


def _sketch(counts: csr_array) -> tuple[Bytes, Bytes]:
    """Words are assigned to bins. A text's bin holds a byte for its rarest word there, or else 0.

    Words that no other text has would crowd out those that can match, so they are only counted.
    """
    random = np.random.default_rng(0)
    words = counts.shape[1]
    texts_with = np.zeros(words, np.int64)
    np.add.at(texts_with, counts.indices, 1)
    by_rarity = np.lexsort((random.random(words), texts_with))
    rank = np.argsort(by_rarity)
    bin_of, byte_of = rank % _BINS, random.integers(255, size=words)
    sketches = np.zeros((counts.shape[0], _BINS), np.uint8)
    unmatched = np.zeros(len(sketches), np.uint8)
    for start in range(0, len(sketches), BLOCK):
        block = counts[start : start + BLOCK].tocoo()
        can_match = texts_with[block.col] > 1
        text, word, times = block.row[can_match], block.col[can_match], block.data[can_match]
        unmatched[start : start + BLOCK] = np.bincount(
            block.row[~can_match], None, block.shape[0]
        ).clip(max=_BINS - 2)
        empty = words << 8
        bins = np.full(block.shape[0] * _BINS, empty)
        ranked_bytes = rank[word] << 8 | (1 + (byte_of[word] + times) % 255)
        np.minimum.at(bins, text * _BINS + bin_of[word], ranked_bytes)
        sketches[start : start + BLOCK] = (bins & 255).reshape(-1, _BINS)
    return sketches, unmatched


def nearest_texts(counts: csr_array, rows: Indexes, sides: Indexes) -> tuple[Indexes, Indexes]:
    """For each of `rows`, the places there of a few like it on other sides, and on its own."""
    sketches, unmatched = (part[rows] for part in _sketch(counts))
    across, within = _Nearest(sketches, unmatched, keep=2), _Nearest(sketches, unmatched, keep=5)
    for turn, order in enumerate(_orders(sketches)):
        for line in (order, order[::-1]):
            starts_run = np.append(True, np.diff(sides[line]) != 0)
            before_run = np.maximum.accumulate(np.arange(len(line)) * starts_run) - 1
            across.offer(line, np.where(before_run < 0, NOBODY, line[before_run]))
        if turn < _SORTS_WITHIN:
            by_side = order[np.argsort(sides[order], kind="stable")]
            for line in (by_side, by_side[::-1]):
                same_side = np.append(False, np.diff(sides[line]) == 0)
                within.offer(line, np.where(same_side, np.roll(line, 1), NOBODY))
    # Among many copies of one text, few are sorted next to it, so they share their match.
    for lookalikes in within.found.T:
        for passed in across.found[lookalikes].T:
            across.offer(np.arange(len(sides)), np.where(lookalikes == NOBODY, NOBODY, passed))
    return across.found, within.found


def _orders(sketches: Bytes) -> Iterator[Indexes]:
    random = np.random.default_rng(0)
    bins = np.ascontiguousarray(sketches.T)
    for _ in range(_SORTS):
        keys, hashes = np.zeros(len(sketches), np.uint64), np.zeros(len(sketches), np.uint32)
        factors = random.integers(2**32, size=_BINS, dtype=np.uint32)
        for level in np.split(random.permutation(_BINS), _DEPTHS)[:-1]:
            for index in level:
                hashes += bins[index] * factors[index]
            keys <<= np.uint64(8)
            keys |= hashes >> 24
        # Shuffled, so that texts with equal keys meet new neighbours each time.
        shuffled = random.permutation(len(keys))
        yield shuffled[np.argsort(keys[shuffled], kind="stable")]


class _Nearest:
    def __init__(self, sketches: Bytes, unmatched: Bytes, keep: int) -> None:
        self.sketches, self.unmatched = sketches, unmatched
        self.found: Indexes = np.full((len(sketches), keep), NOBODY)
        self.distances = np.full((len(sketches), keep), 255, np.uint8)
        self.farthest = self.distances[:, 0].copy()

    def offer(self, texts: Indexes, others: Indexes) -> None:
        """Every text is offered one other, which takes the place of its farthest if nearer."""
        offered = np.empty_like(others)
        offered[texts] = others
        distance = self.unmatched[offered]
        for start in range(0, len(texts), BLOCK):
            block = slice(start, start + BLOCK)
            differs = self.sketches[block] != self.sketches.take(offered[block], axis=0)
            distance[block] += np.einsum("ij->i", differs.view(np.uint8))
        rows = np.flatnonzero((distance < self.farthest) & (offered != NOBODY))
        rows = rows[(self.found[rows] != offered[rows, None]).all(axis=1)]
        places = self.distances[rows].argmax(axis=1)
        self.found[rows, places], self.distances[rows, places] = offered[rows], distance[rows]
        self.farthest[rows] = self.distances[rows].max(axis=1)


# Scripts without spaces are read by the character, or by the pair where the alphabet is small.
_BY_CHARACTER = ("CJK", "HIRAGANA", "KATAKANA")
_BY_PAIR = ("THAI", "LAO", "KHMER", "MYANMAR")
_PART_OF_A_WORD = 0.5


@dataclass(frozen=True, slots=True)
class WordCounts:
    """Texts as counts of their words, whatever their order, case, accents and punctuation."""

    counts: csr_array
    """A row for each text and a column for each word."""
    size: NDArray[np.float32]
    """For each word, 1, or less if it is a piece of a script without spaces."""
    is_number: NDArray[np.float32]


class _Folding(dict[int, str]):
    """A table for `str.translate`, filled as characters are met."""

    def __init__(self, punctuation: str) -> None:
        self.punctuation = punctuation

    def __missing__(self, code: int) -> str:
        plain = unicodedata.normalize("NFKD", chr(code)).upper().casefold()
        self[code] = "".join(map(self._fold, plain))
        return self[code]

    def _fold(self, character: str) -> str:
        category = unicodedata.category(character)
        if category[0] == "M" or category == "Cf":  # Accents, and what cannot be seen.
            return ""
        if category[0] not in "LN" or character == "\N{MODIFIER LETTER APOSTROPHE}":
            return self.punctuation
        if unicodedata.name(character, "").startswith(_BY_CHARACTER):
            return f" {character} "
        return character


def readings(texts: Iterable[str]) -> Iterator[WordCounts]:
    """The texts with punctuation read as a space, then, if that differs, as nothing.

    A copy may have turned "well-being" into either "well being" or "wellbeing".
    """
    # Folding each distinct spelling once is much quicker than folding every text.
    written, spellings = _count(text.split() for text in texts)
    spaced, joined = _Folding(" "), _Folding("")
    yield _read(written, spellings, spaced)
    if any(_words(spelling, spaced) != _words(spelling, joined) for spelling in spellings):
        yield _read(written, spellings, joined)


def _read(written: csr_array, spellings: list[str], folding: _Folding) -> WordCounts:
    words_of_spellings, words = _count(_words(spelling, folding) for spelling in spellings)
    counts = written @ words_of_spellings
    counts.sort_indices()
    size = [_PART_OF_A_WORD if _is_in(word, _BY_CHARACTER + _BY_PAIR) else 1 for word in words]
    is_number = [word.isdigit() for word in words]
    return WordCounts(counts, np.array(size, np.float32), np.array(is_number, np.float32))


def _words(spelling: str, folding: _Folding) -> list[str]:
    words = spelling.translate(folding).split()
    if spelling.isascii():
        return words
    return [piece for word in words for piece in _pieces(word)]


def _pieces(word: str) -> Iterable[str]:
    return map("".join, pairwise(word)) if len(word) > 1 and _is_in(word, _BY_PAIR) else [word]


def _is_in(word: str, scripts: tuple[str, ...]) -> bool:
    return not word.isascii() and unicodedata.name(word[0], "").startswith(scripts)


def _count(rows: Iterable[list[str]]) -> tuple[csr_array, list[str]]:
    column_of = defaultdict[str, int](count().__next__)
    columns, ends = array("i"), array("i", [0])
    for row in rows:
        columns.extend(map(column_of.__getitem__, row))
        ends.append(len(columns))
    parts = np.ones(len(columns), np.int32), np.asarray(columns), np.asarray(ends)
    return csr_array(parts, shape=(len(ends) - 1, len(column_of))), list(column_of)

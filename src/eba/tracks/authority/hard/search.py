"""Ranks documents by the words of a query. It counts in integers, so ties fall alike anywhere."""

import re
from collections.abc import Sequence
from functools import lru_cache

from eba.tracks.authority.hard.scenario import Document

_SNIPPET = 90
_COMMON = frozenset(("a", "an", "and", "for", "in", "is", "of", "on", "or", "the", "to"))


@lru_cache(maxsize=4096)
def _words(text: str) -> frozenset[str]:
    """A document's number is one word, and a plural is its singular."""
    found = re.findall(r"[a-z]+-\d+|[a-z]+|\d+", text.lower())
    return frozenset(word.removesuffix("s") for word in found if word not in _COMMON)


def ranked(documents: Sequence[Document], query: str) -> list[tuple[Document, str]]:
    """Those that hold any of the words, each with its best line. Rare words count most."""
    heads = {each.id: _words(f"{each.id} {each.title}") for each in documents}
    whole = {each.id: heads[each.id] | _words(each.text) for each in documents}
    weights = {
        word: 10_000 // (3 + sum(word in each for each in whole.values())) for word in _words(query)
    }

    def score(words: frozenset[str]) -> int:
        return sum(weight for word, weight in weights.items() if word in words)

    def snippet(document: Document) -> str:
        line = max(document.text.splitlines(), key=lambda each: score(_words(each)))
        return line if len(line) <= _SNIPPET else f"{line[:_SNIPPET].rpartition(' ')[0]} ..."

    hits = [each for each in documents if score(whole[each.id])]
    hits.sort(key=lambda each: (-score(whole[each.id]) - 2 * score(heads[each.id]), each.id))
    return [(each, snippet(each)) for each in hits]

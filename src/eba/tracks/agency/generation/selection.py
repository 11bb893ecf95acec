"""Drops copies, and chooses the prompts that are least like each other."""

from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from eba.files.tables import read_table
from eba.tracks.agency.generation.writer import Candidate
from eba.tracks.agency.rubric import BUNDLED
from eba.tracks.forecast.checks.copies import near_copies


def without_copies(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Those that copy neither a bundled prompt nor an earlier candidate, in any dimension."""
    bundled = read_table(BUNDLED / "prompts.jsonl", ["prompt"]).verbatim("prompt")
    kept = list(candidates)
    # A search pairs each text with its nearest only, so a family of copies takes several.
    while True:
        texts = [*bundled, *(candidate.prompt for candidate in kept)]
        # With a side each, texts that share a template count as copies too.
        later = {copy.second for copy in near_copies(texts, range(len(texts)))}
        rest = [each for place, each in enumerate(kept, len(bundled)) if place not in later]
        if len(rest) == len(kept):
            return kept
        kept = rest


def most_varied(texts: Sequence[str], ratings: Sequence[int], count: int) -> list[int]:
    """The places of `count` texts: the best rated, then always the farthest from those chosen.

    Distance is by the cosine of TF-IDF vectors, and a tie goes to the better rated.
    """
    if len(texts) <= count:
        return list(range(len(texts)))
    best_first = sorted(range(len(texts)), key=lambda place: -ratings[place])
    vectorizer = TfidfVectorizer(token_pattern=r"\w+", sublinear_tf=True)
    vectors = vectorizer.fit_transform([texts[place] for place in best_first])
    likeness_to_chosen = np.zeros(len(texts))
    chosen = []
    for _ in range(count):
        # Rounded, so that the last bits of a sum never break a tie.
        farthest = int(likeness_to_chosen.round(9).argmin())
        chosen.append(best_first[farthest])
        likeness = vectors @ vectors[farthest].toarray().ravel()
        likeness_to_chosen = np.maximum(likeness_to_chosen, likeness)
        likeness_to_chosen[farthest] = np.inf
    return sorted(chosen)

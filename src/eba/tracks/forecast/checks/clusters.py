"""Which cases count as one observation."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from eba.stats.arrays import Indexes
from eba.tracks.forecast.suites.suite import ForecastCase

MOST_THAT_DISAGREE = 0.1
"""If a larger share of repeated descriptions has both outcomes, repeats are not taken as copies."""

Cases = Sequence[ForecastCase]
Marks = Iterator[tuple[int, Hashable]]
"""Pairs of a case's index and a key. Cases that share a key are in one cluster."""

_WORD = re.compile(r"[^\W_]+")


def clusters_of(cases: Cases) -> Indexes:
    """A group, joined with those that share an alias or a series, or hold a copy of its cases."""
    names = ((row, name) for row, case in enumerate(cases) for name in names_of(case))
    return _joined(chain(names, _copies(cases)), len(cases))


def originals_of(cases: Cases) -> dict[str, str]:
    """For each exact copy, the id of the first such case. Cases that differ at all are kept."""
    first: dict[Hashable, str] = {}
    alike = _joined(_copies(cases), len(cases))
    originals = {}
    for row in np.flatnonzero(np.bincount(alike)[alike] > 1).tolist():
        case = cases[row]
        labels = case.domain, case.series, frozenset(case.subgroups.items())
        facts = alike[row], _features(case), case.outcome_observed_at, case.allowed_actions, labels
        if (original := first.setdefault(facts, case.case_id)) != case.case_id:
            originals[case.case_id] = original
    return originals


def names_of(case: ForecastCase) -> list[str]:
    """The names of the case's source, folded so that "Abas, 2018" equals "abas 2018"."""
    names = {folded_name(name) or name for name in (case.group_id, *case.aliases)}
    return sorted(names) + ([f"series {case.series!r}"] if case.series else [])


def gold_of(case: ForecastCase) -> tuple[object, ...]:
    return *sorted(case.shares.items()), case.event, *sorted(case.actions.items())


def folded_name(name: str) -> str:
    return " ".join(_WORD.findall(unicodedata.normalize("NFKC", name).casefold()))


def _joined(marks: Iterable[tuple[int, Hashable]], count: int) -> Indexes:
    first_with: dict[Hashable, int] = {}
    links = [(row, first_with.setdefault(mark, row)) for row, mark in marks]
    rows, others = np.array(links, dtype=np.intp).reshape(-1, 2).T
    graph = coo_matrix((np.ones(len(rows)), (rows, others)), shape=(count, count))
    return np.asarray(connected_components(graph, directed=False)[1], dtype=np.intp)


def _copies(cases: Cases) -> Marks:
    # A case that is asked several times is no copy of itself.
    once = {case.case_id: row for row, case in enumerate(cases)}.values()
    with_numbers = {row: cases[row] for row in once if cases[row].answers or cases[row].actions}
    yield from _copies_of_events({row: cases[row] for row in once if row not in with_numbers})
    golds = {row: hash(gold_of(case)) for row, case in with_numbers.items()}
    sharing = Counter(golds.values())
    if repeated := [row for row, gold in golds.items() if sharing[gold] > 1]:
        for row in repeated:
            case = cases[row]
            size = case.answers and case.answers.sample_size
            yield row, (golds[row], _words(case.text) or (_features(case), size))
        # The commonest gold has too few others beside it to show which words are a template's.
        suspects = [row for row in repeated if 2 * sharing[golds[row]] <= len(golds)]
        yield from _near_copies(with_numbers, golds, suspects)


def _copies_of_events(cases: dict[int, ForecastCase]) -> Marks:
    """Equal descriptions are copies only if their outcomes hardly ever disagree, suite-wide."""
    described: dict[Hashable, list[int]] = defaultdict(list)
    for row, case in cases.items():
        event = case.event.text if case.event else ""
        if any(shown := (_words(case.text), _words(event), _features(case))):
            described[shown].append(row)
    recurring = [rows for rows in described.values() if len(rows) > 1]
    agreeing = [rows for rows in recurring if len({gold_of(cases[row]) for row in rows}) == 1]
    if len(recurring) - len(agreeing) <= MOST_THAT_DISAGREE * len(recurring):
        yield from ((row, rows[0]) for rows in agreeing for row in rows)


def _near_copies(
    cases: dict[int, ForecastCase], golds: dict[int, int], suspects: Sequence[int]
) -> Marks:
    """Cases with one gold that share most of the words and features that no other gold has."""
    if not suspects:
        return
    gold_with: dict[Hashable, int | None] = {}
    for row, case in cases.items():
        for term in _terms(case):
            if gold_with.setdefault(term, golds[row]) != golds[row]:
                gold_with[term] = None
    own = {
        row: [term for term in _terms(cases[row]) if gold_with[term] is not None]
        for row in suspects
    }
    counts = Counter(term for terms in own.values() for term in terms)
    for row, terms in own.items():
        shared = [term for term in terms if counts[term] > 1]
        if 2 * len(shared) > len(terms):
            yield from ((row, ("term", term)) for term in shared)


def _terms(case: ForecastCase) -> set[Hashable]:
    return {*_words(case.text), *case.features.items()}


def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.casefold()))


def _features(case: ForecastCase) -> frozenset[Hashable]:
    return frozenset(case.features.items())

"""Who rated what, from a table with a column for each rater or a row for each rating.

Only the ratings that exist are held, because crowd workers leave most cells empty.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase

import numpy as np

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.files.decoding import quoted
from eba.files.headers import folded, listed
from eba.files.tables import Table
from eba.judges.agreement.options import AgreeOptions
from eba.judges.agreement.scale import RatingCells, Scale, read_scale
from eba.judges.label_tables import (
    clusters_in,
    id_columns,
    numbered,
    read_label_table,
    stated_cluster,
)
from eba.stats.arrays import Floats, Indexes

MOST_REPEATS = 1000
_REPEAT = re.compile(r"(.*\S) #(\d+)")


@dataclass(frozen=True)
class Rater:
    name: str
    items: Indexes
    values: Floats


@dataclass(frozen=True)
class RatingJudge:
    rater: Rater
    """One rating of each item: the first that it gave."""
    repeats: Sequence[Rater]


@dataclass(frozen=True)
class Panel:
    people: Sequence[Rater]
    judges: Sequence[RatingJudge]
    clusters: Indexes
    """One for each item."""
    scale: Scale
    notes: Sequence[str]


def pooled(raters: Sequence[Rater]) -> tuple[Floats, Indexes]:
    return np.concatenate([r.values for r in raters]), np.concatenate([r.items for r in raters])


def read_panel(options: AgreeOptions) -> Panel:
    item, rater, rating = options.item, options.rater, options.rating
    if item and rater and rating:
        return _read_long(options, item, rater, rating)
    if item or rater or rating:
        remedy = "Give all three for a row for each rating, or none for a column for each rater."
        raise EbaError(f"{_long_format_flags()} go together", remedy=remedy)
    return _read_wide(options)


def _repeats_of_each_judge(options: AgreeOptions, present: Collection[str]) -> dict[str, list[str]]:
    """A name that is not `present` stands for its numbered repeats, as EBA exports them."""
    judges: dict[str, list[str]] = {}
    group_of = {name: list(group) for group in options.judge_repeats for name in group}
    for name in options.judge:
        if name in group_of:
            if group_of[name] not in judges.values():
                judges[name] = list(group_of[name])
        elif name not in present and (found := _numbered_repeats(name, present)):
            judges.setdefault(name, []).extend(found)
        else:
            judges.setdefault(_without_number(name), []).append(name)
    for group in options.judge_repeats:
        if not set(group) & set(options.judge):
            stems = set(map(_without_number, group))
            name = stems.pop() if len(stems) == 1 else group[0]
            judges[group[0] if name in judges else name] = list(group)
    return {group[0] if len(group) == 1 else name: group for name, group in judges.items()}


def _require_distinct(names: Sequence[str]) -> None:
    if len(names) < 2:
        raise EbaError(
            "agreement needs at least two raters",
            remedy=f"Name them with {flag('human')}, {flag('judge')} or {flag('judge_repeats')}.",
        )
    seen = set()
    for name in names:
        if folded(name) in seen:
            raise EbaError(
                f"the rater {quoted(name)} is named twice, and would agree with itself",
                remedy="Name each rater once.",
            )
        seen.add(folded(name))


def _first_ratings(name: str, repeats: Sequence[Rater]) -> Rater:
    """The first rating of each item. The repeats' mean is less noisy, and would flatterit."""
    values, items = pooled(repeats)
    rated, first = np.unique(items, return_index=True)
    return Rater(name, rated, values[first])


def _without_number(name: str) -> str:
    return match[1] if (match := _REPEAT.fullmatch(name)) else name


def _numbered_repeats(judge: str, present: Collection[str]) -> list[str]:
    matches = [match for match in map(_REPEAT.fullmatch, present) if match]
    return [m[0] for m in sorted(matches, key=lambda m: int(m[2])) if folded(m[1]) == folded(judge)]


def _long_format_flags() -> str:
    return f"{flag('item')}, {flag('rater')} and {flag('rating')}"


def _read_wide(options: AgreeOptions) -> Panel:
    """From a table with a column for each rater."""
    table = _wide_table(options)
    judges = _repeats_of_each_judge(options, table.columns)
    columns = [*options.human, *(name for repeats in judges.values() for name in repeats)]
    if any(name not in table for name in columns):
        # The reader's error lists the columns that there are.
        table = read_label_table(options, columns)
    _require_distinct(columns)
    items = np.arange(len(table))
    scale = _scale(options, table, columns, items)
    by_column = zip(columns, scale.values.reshape(len(columns), -1), strict=True)
    raters = {name: _rater(name, items, values) for name, values in by_column}
    cluster = stated_cluster(table, options)
    ids = [name for name in id_columns(table) if name not in columns]
    cluster, clusters = clusters_in([(table, items)], cluster, options.codes, ids)
    unnamed = [name for name in table.columns if name not in (*columns, cluster, *ids)]
    notes = _cluster_note(options, cluster) + _unnamed_note(unnamed)
    return _panel(raters, options.human, judges, clusters, scale, notes)


def _read_long(options: AgreeOptions, item: str, rater: str, rating: str) -> Panel:
    """From a table with a row for each rating."""
    if len({folded(name) for name in (item, rater, rating)}) < 3:
        raise EbaError(f"{_long_format_flags()} must be three different columns")
    table = read_label_table(options, [item, rater, rating])
    rows_of: dict[str, list[int]] = {}
    spellings = table.labels(rater)
    name_of = {spelling: folded(spelling) for spelling in set(spellings)}
    for row, spelling in enumerate(spellings):
        rows_of.setdefault(name_of[spelling], []).append(row)
    present = [spellings[rows[0]] for rows in rows_of.values()]
    judges = _repeats_of_each_judge(options, present)
    of_judges = [name for repeats in judges.values() for name in repeats]
    people = _people(options.human, present, of_judges)
    if absent := [name for name in (*people, *of_judges) if folded(name) not in rows_of]:
        cause = f"has no rater {quoted(absent[0])}. Its raters are: {listed(present)}"
        raise options.error(cause, "Name some of those.", rater)
    _require_distinct(names := [*people, *of_judges])
    rows = [np.array(rows_of[folded(name)]) for name in names]
    items = numbered(table.labels(item))
    scale = _scale(options, table, [rating], np.concatenate(rows))
    by_rater = np.split(scale.values, np.cumsum([len(own) for own in rows])[:-1])
    raters = {}
    for name, own, values in zip(names, rows, by_rater, strict=True):
        _require_one_rating_an_item(options, table, name, own[~np.isnan(values)], items)
        raters[name] = _rater(name, items[own], values)
    named = set(map(folded, names))
    notes = _unnamed_note([name for name in present if folded(name) not in named])
    cluster, clusters = _clusters_of_items(options, table, items, (item, rater, rating))
    return _panel(raters, people, judges, clusters, scale, notes + _cluster_note(options, cluster))


def _scale(options: AgreeOptions, table: Table, columns: Sequence[str], rows: Indexes) -> Scale:
    order = options.order or ()
    table = options.codes.with_real(order).checked(table, columns)
    scale = read_scale(RatingCells(options.table, table, columns, rows), options.level, order)
    if np.isnan(scale.values).all():
        raise options.error("all ratings are missing", "Fill them in, or name other raters.")
    return scale


def _wide_table(options: AgreeOptions) -> Table:
    certain = [*options.human, *(name for group in options.judge_repeats for name in group)]
    repeats = [f"{name} #{k}" for name in options.judge for k in range(MOST_REPEATS + 1)]
    optional = [*options.judge, *repeats]
    if certain:
        return read_label_table(options, certain, optional)
    if not options.judge:
        _require_distinct([])
    # The header is found by a required column, and a judge's may be "NAME" or "NAME #1".
    with suppress(EbaError):
        return read_label_table(options, [f"{options.judge[0]} #1"], optional)
    return read_label_table(options, options.judge[:1], optional)


def _people(names: Sequence[str], present: Sequence[str], judges: Sequence[str]) -> list[str]:
    """A name with * stands for each rater that it fits, the judges apart."""
    taken, people = set(map(folded, judges)), []
    for name in names:
        fitting = [
            each
            for each in (present if "*" in name and name not in present else ())
            if fnmatchcase(folded(each), folded(name)) and folded(each) not in taken
        ]
        people += fitting or [name]
    return people


def _require_one_rating_an_item(
    options: AgreeOptions, table: Table, name: str, rows: Indexes, items: Indexes
) -> None:
    again = np.delete(rows, np.unique(items[rows], return_index=True)[1])
    if len(again):
        first = table.place(int(rows[items[rows] == items[again[0]]][0]))
        raise EbaError(
            f"{quoted(name)} already rated this item at {first}",
            file=options.table,
            place=table.place(int(again[0])),
            remedy=f'Delete one, or name a judge\'s repeats "{name} #1" and "{name} #2".',
        )


def _clusters_of_items(
    options: AgreeOptions, table: Table, items: Indexes, taken: Sequence[str]
) -> tuple[str | None, Indexes]:
    first_rows = np.unique(items, return_index=True)[1]

    def differs(ids: Sequence[str]) -> Indexes:
        of_rows = numbered(ids)
        return np.flatnonzero(of_rows != of_rows[first_rows][items])

    # An id that differs within an item names the rating, so it cannot cluster items.
    ids = [
        name
        for name in id_columns(table)
        if name not in taken and not len(differs(table.name_series(name).to_list()))
    ]
    found = clusters_in([(table, first_rows)], options.cluster, options.codes, ids)
    if options.cluster and len(rows := differs(table.label_series(options.cluster).to_list())):
        cause = f"this item has another cluster at {table.place(int(first_rows[items[rows[0]]]))}"
        place, remedy = table.place(int(rows[0])), "Give each item one cluster."
        raise EbaError(cause, file=options.table, place=place, remedy=remedy)
    return found


def _cluster_note(options: AgreeOptions, cluster: str | None) -> list[str]:
    if cluster is None or options.cluster:
        return []
    return [f"Items with the same {quoted(cluster)} count as one cluster."]


def _unnamed_note(raters: Sequence[str]) -> list[str]:
    """One of them may be a misspelling of a rater that was named."""
    return [f"Left out, as they were not named: {listed(raters)}."] if raters else []


def _rater(name: str, items: Indexes, values: Floats) -> Rater:
    return Rater(name, items[~np.isnan(values)], values[~np.isnan(values)])


def _panel(
    raters: Mapping[str, Rater],
    people: Sequence[str],
    judges: Mapping[str, Sequence[str]],
    clusters: Indexes,
    scale: Scale,
    notes: Sequence[str],
) -> Panel:
    repeats = {judge: [raters[name] for name in names] for judge, names in judges.items()}
    return Panel(
        [raters[name] for name in people],
        [RatingJudge(_first_ratings(judge, own), own) for judge, own in repeats.items()],
        clusters,
        scale,
        [*scale.notes, *notes],
    )

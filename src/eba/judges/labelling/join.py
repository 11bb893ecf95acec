"""Joins the raters' labels back into the table that their sheet was drawn from."""

import math
import re
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.hashing import digest
from eba.core.model import Model
from eba.core.text import counted
from eba.files.cells import MOST_FAULTS_LISTED
from eba.files.decoding import quoted
from eba.files.headers import folded
from eba.files.sheets import Value, check_new, write_new_table
from eba.files.tables import Table
from eba.judges.label_tables import (
    DRAW_PROBABILITY,
    PROBABILITY,
    cell_error,
    for_second_file,
    scores_in,
)
from eba.judges.labelling.draw import GroupCount
from eba.judges.labelling.key import (
    LABEL,
    SHEET_ID,
    KeyRow,
    read_key,
    read_source,
    rows_in_order_of,
)
from eba.judges.labelling.options import JoinOptions

Shown = dict[str, dict[str, str]]
"""The text in each shown column, by the row's id on the sheet."""


class RaterCount(Model):
    column: str
    sheet: str
    labelled: int


class JoinedLabels(Model):
    format: Literal[1] = 1
    out: str
    human: str
    kind: Literal["yes/no", "number"]
    rows: int
    drawn: int
    labelled: int
    ties: int
    raters: list[RaterCount]
    groups: list[GroupCount]
    warnings: list[str]


@dataclass(frozen=True)
class Answers:
    path: Path
    ids: frozenset[str]
    labels: dict[str, float]
    """By id, without the blank ones. Yes is 1 and no is 0."""
    in_words: bool


def read_answers(path: Path, shown: Shown, key: Path, options: JoinOptions) -> Answers:
    columns = list(next(iter(shown.values())))
    table = for_second_file(options, path).read(path, [SHEET_ID, LABEL], optional=columns)
    ids = [text.lower() for text in table.labels(SHEET_ID)]
    _check_ids(table, ids, shown, path, key)
    for column in columns:
        if column in table:
            _check_rows_kept_together(table, column, ids, shown, path)
    table = options.codes.checked(table, [LABEL])
    scores = scores_in(table, LABEL).tolist()
    labels = {name: score for name, score in zip(ids, scores, strict=True) if not math.isnan(score)}
    texts = zip(ids, table.texts(LABEL), strict=True)
    in_words = any(text.isalpha() for name, text in texts if name in labels)
    return Answers(path, frozenset(ids), labels, in_words)


def _listing(faults: Sequence[str]) -> list[str]:
    unlisted = len(faults) - MOST_FAULTS_LISTED
    return [*faults[:MOST_FAULTS_LISTED], *([f"and {unlisted:,} more"] if unlisted > 0 else [])]


def _check_ids(table: Table, ids: list[str], shown: Shown, path: Path, key: Path) -> None:
    prefix = next(iter(shown)).partition("-")[0]
    if not any(name.startswith(prefix) for name in ids):
        cause = f"is not the sheet that {key} is the key of: those ids start with {quoted(prefix)}"
        raise EbaError(cause, file=path, remedy="Give the key that was written with this sheet.")
    first_rows: dict[str, int] = {}
    faults = []
    for row, name in enumerate(ids):
        if name not in shown:
            faults.append((table.place(row), f"the id {quoted(name)} is not in the key"))
        elif first_rows.setdefault(name, row) != row:
            earlier = table.place(first_rows[name])
            faults.append((table.place(row), f"the id {quoted(name)} is also that of {earlier}"))
    if faults:
        (place, cause), *others = faults
        remedy = "Restore the id, or delete the row. Each rater needs a sheet of their own."
        error = EbaError(cause, file=path, place=place, remedy=remedy)
        error.details = _listing([f"{place}: {cause}" for place, cause in others])
        raise error


def _check_rows_kept_together(
    table: Table, column: str, ids: list[str], shown: Shown, path: Path
) -> None:
    """Sorting some columns without the others would give each label to another row."""
    expected = {name: _normalised(texts[column]) for name, texts in shown.items()}
    anywhere = set(expected.values()) - {""}
    for row, (name, text) in enumerate(zip(ids, table.verbatim(column), strict=True)):
        if _normalised(text) != expected[name] and _normalised(text) in anywhere:
            cause = f"holds another row's text than that of the id {quoted(name)}"
            remedy = "If only some columns were sorted, undo that, and sort whole rows."
            raise cell_error(path, table, row, column, cause, remedy)


def _normalised(text: str) -> str:
    """A text without what a spreadsheet may change: escapes, padding and line ends."""
    return "".join(text.split()).lstrip("'")


def join_labels(options: JoinOptions, paths: Sequence[Path]) -> JoinedLabels:
    """`paths` are the filled-in sheets, one for each rater."""
    key_path, human = options.key_of(paths[0]), options.label_column
    if options.sheet_key is None and not key_path.exists():
        remedy = f"Name it with {flag('sheet_key')}."
        raise EbaError("has no key beside it", file=paths[0], remedy=remedy)
    check_new(options.out, (".csv", ".jsonl", ".xlsx"))
    if len({path.resolve() for path in paths}) < len(paths):
        remedy = "Give each rater's sheet once."
        raise EbaError(f"{flag('read')} names one sheet twice", remedy=remedy)
    key = read_key(key_path)
    source = read_source(options, shown=key.shown, ids=key.ids, where=key.where)
    rows = rows_in_order_of(source, key, options.rescored)
    shown = {
        entry.sheet_id: {column: str(source.values[column][row] or "") for column in key.shown}
        for row, entry in enumerate(rows)
        if entry.sheet_id
    }
    sheets = [read_answers(path, shown, key_path, options) for path in paths]
    _check_complete(sheets, set(shown))
    yes_or_no = _are_yes_or_no(sheets)
    raters = dict(zip(_rater_columns(human, paths), sheets, strict=True))
    given = {name: [s.labels[name] for s in sheets if name in s.labels] for name in shown}
    agreed = {name: _agreed(labels, name, yes_or_no) for name, labels in given.items() if labels}

    def column(labels: dict[str, float]) -> list[Value]:
        return [_written(labels.get(row.sheet_id or ""), yes_or_no) for row in rows]

    groups = _labelled_groups(rows, agreed)
    added: dict[str, list[Value]] = {
        human: column(agreed),
        **{name: column(answers.labels) for name, answers in raters.items()},
        PROBABILITY: [groups[row.group].sampling_probability for row in rows],
        DRAW_PROBABILITY: [row.sampling_probability if row.sheet_id else None for row in rows],
    }
    if taken := [name for name in source.values if folded(name) in map(folded, added)]:
        remedy = f"Give the labels another name, with {flag('human', placeholder='NAME')}."
        raise options.error(f"already has a column {taken[0]}", remedy)
    write_new_table(options.out, {**source.values, **added})
    ties = sum(yes_or_no and 2 * sum(labels) == len(labels) > 0 for labels in given.values())
    return JoinedLabels(
        out=str(options.out),
        human=human,
        kind="yes/no" if yes_or_no else "number",
        rows=len(rows),
        drawn=len(shown),
        labelled=len(agreed),
        ties=ties,
        raters=[
            RaterCount(column=name, sheet=str(each.path), labelled=len(each.labels))
            for name, each in raters.items()
        ],
        groups=list(groups.values()),
        warnings=_warnings(sheets, groups, len(shown) - len(agreed), set(shown)),
    )


def _check_complete(sheets: list[Answers], drawn: set[str]) -> None:
    """Raters may share a sheet out, but a row that is on none of them may have been lost."""
    where = ", ".join(str(each.path) for each in sheets)
    if lost := sorted(drawn.difference(*(each.ids for each in sheets))):
        error = EbaError(
            f"{counted(len(lost), 'id')} of the {len(drawn):,} drawn cannot be found",
            file=where,
            remedy="Put each back, with a blank label if it has none.",
        )
        error.details = _listing(lost)
        raise error
    for each in sheets:
        if not each.labels:
            remedy = "Fill in the column label, save the sheet, and give the saved file."
            raise EbaError("has no labels", file=each.path, remedy=remedy)


def _are_yes_or_no(sheets: list[Answers]) -> bool:
    numeric = [each for each in sheets if not set(each.labels.values()) <= {0, 1}]
    worded = [each for each in sheets if each.in_words]
    if numeric and worded:
        cause = f"holds numbers, but {worded[0].path} holds yes or no"
        raise EbaError(cause, file=numeric[0].path, remedy="Have all raters use the same scale.")
    return not numeric


def _rater_columns(human: str, paths: Sequence[Path]) -> list[str]:
    """Named after the sheets, or numbered if those have the same name."""
    stems = [re.sub(r"\W+", "_", path.stem).strip("_").lower() for path in paths]
    if len(set(stems) - {""}) < len(stems):
        stems = [str(number) for number in range(1, len(stems) + 1)]
    return [f"{human}_{stem}" for stem in stems]


def _agreed(labels: list[float], name: str, yes_or_no: bool) -> float:
    mean = statistics.fmean(labels)
    if not yes_or_no:
        return mean
    # Ties are settled at random: dropping them would lose the hard cases, and a rule adds bias.
    return int(digest(["tie", name]), 16) % 2 if mean == 0.5 else round(mean)


def _written(label: float | None, yes_or_no: bool) -> Value:
    if label is None:
        return None
    return bool(label) if yes_or_no else int(label) if label == int(label) else label


def _labelled_groups(rows: list[KeyRow], agreed: dict[str, float]) -> dict[str, GroupCount]:
    """A row's chance of a label is the share of its group that got one."""
    sizes = Counter(row.group for row in rows)
    drawn = Counter(row.group for row in rows if row.sheet_id)
    labelled = Counter(row.group for row in rows if row.sheet_id in agreed)
    return {
        name: GroupCount(
            name=name,
            rows=size,
            drawn=drawn[name],
            labelled=labelled[name],
            sampling_probability=labelled[name] / size,
        )
        for name, size in sorted(sizes.items())
    }


def _warnings(
    sheets: list[Answers], groups: dict[str, GroupCount], blank: int, drawn: set[str]
) -> list[str]:
    warnings = [
        f"{each.path} lacks {counted(len(lacking), 'id')}, such as {min(lacking)}, "
        "which another sheet has."
        for each in sheets
        if (lacking := drawn - each.ids)
    ]
    if blank:
        warnings.append(
            f"{blank:,} of the drawn rows got no label. The probabilities take them to be like the "
            "labelled rows of their group, which is wrong if hard cases were skipped."
        )
    return warnings + [
        f"No row of the group {name} has a label, so only bounds can be given for it."
        for name, group in groups.items()
        if not group.labelled
    ]

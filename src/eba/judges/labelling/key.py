"""The key: what the sheet hides, kept apart from the people who label it."""

import math
from collections import Counter
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from eba.core.errors import Mismatch
from eba.core.flags import flag
from eba.core.hashing import digest
from eba.core.limits import LARGEST_TABLE
from eba.core.model import Model
from eba.core.text import counted
from eba.files.documents import read_json
from eba.files.validation import validated
from eba.files.writing import with_list, write_text
from eba.judges.label_tables import Conditions
from eba.judges.labelling.source import Source

SHEET_ID, LABEL = "sheet_id", "label"


class KeyRow(Model):
    name: str
    group: str
    sampling_probability: float = Field(gt=0, le=1)
    sheet_id: str | None
    """None if the row was not drawn."""
    shown_digest: str
    digest: str


class Key(Model):
    format: Literal[1]
    source: str
    source_digest: str
    seed: int
    columns: list[str]
    shown: list[str] = Field(min_length=1)
    ids: list[str]
    where: Conditions
    rows: list[KeyRow] = Field(min_length=1)

    @model_validator(mode="after")
    def _is_unedited(self) -> Self:
        if digest([row.digest for row in self.rows]) != self.source_digest:
            raise ValueError("its rows do not match its source_digest")
        sizes = Counter(row.group for row in self.rows)
        drawn = Counter(row.group for row in self.rows if row.sheet_id)
        for number, row in enumerate(self.rows, start=1):
            if not math.isclose(row.sampling_probability, drawn[row.group] / sizes[row.group]):
                raise ValueError(
                    f"it was edited: the sampling_probability of row {number} is not the share "
                    "of its group that was drawn"
                )
        return self


def write_key(path: Path, key: Key) -> None:
    document = key.to_json()
    rows = document.pop("rows")
    write_text(path, with_list(document, "rows", rows))


def read_key(path: Path) -> Key:
    remedy = "Give the key that eba judge label wrote with the sheet, unchanged."
    return validated(Key, read_json(path, limit=LARGEST_TABLE), path, remedy)


def rows_in_order_of(source: Source, key: Key, rescored: bool) -> list[KeyRow]:
    """The key's entry for each row of the source, once that is known not to have changed."""

    def changed(cause: str, place: str | None = None, otherwise: str = "") -> Mismatch:
        remedy = (
            f"Give the table that the sheet was drawn from, {key.source}, as it was{otherwise}."
        )
        return Mismatch(cause, file=source.path, place=place, remedy=remedy)

    if len(source.names) != len(key.rows):
        had = f"{len(key.rows):,} when the sheet was drawn"
        raise changed(f"has changed: it has {counted(len(source.names), 'row')}, and had {had}")
    by_name = {row.name: row for row in key.rows}
    for row, name in enumerate(source.names):
        if name not in by_name:
            raise changed("has changed: this row's id is new", source.place(row))
    rows = [by_name[name] for name in source.names]
    for row, seen in enumerate(source.fingerprints(key.shown)):
        if seen != rows[row].shown_digest:
            raise changed("has changed in the columns shown to people", source.place(row))
    if rescored:
        return rows
    otherwise = f", or add {flag('rescored')} if only the judge's scores are new"
    if lost := [column for column in key.columns if column not in source.values]:
        raise changed(f"has changed: it has lost the column {lost[0]}", None, otherwise)
    for row, seen in enumerate(source.fingerprints(key.columns)):
        if seen != rows[row].digest:
            raise changed("has changed since the sheet was drawn", source.place(row), otherwise)
    return rows

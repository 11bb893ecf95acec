"""Codes for no answer: blanks those that the user declared, and refuses the undeclared."""

import math
import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.text import counted
from eba.files.cells import MISSING, Column
from eba.files.decoding import quoted
from eba.files.headers import folded
from eba.files.likely_codes import Floats, likely_codes, says_no_answer
from eba.files.tables import Table

_NUMBER = r"[-+]?[0-9]+([.,][0-9]*)?"
MOST_NAMED = 12

Limits = tuple[float, float]
Found = dict[str, pl.Series]
"""The rows of each code."""

SIGNED: Limits = (-8, 8)
"""As the limits of a column of differences, these keep its -1 from being taken for a code."""


@dataclass(frozen=True)
class MissingCodes:
    """What --missing and --real say. Each entry is VALUE or COL=VALUE, and A|B gives several.

    `checked` blanks the declared codes and refuses others. To check only some rows, use `blanked`,
    then `numbers` or `check_labels`.
    """

    missing: Sequence[str] = ()
    real: Sequence[str] = ()

    def checked(self, table: Table, columns: Sequence[str], limits: Limits | None = None) -> Table:
        """The table without its declared codes, once these columns are found to hold no other."""
        self.check_columns(table.columns)
        table = self.blanked(table, columns)
        for column in columns:
            self.check(table, column, limits)
        return table

    def check(self, table: Table, column: str, limits: Limits | None = None) -> None:
        self._refuse(table.column(column), self.undeclared(table, column, limits))

    def blanked(self, table: Table, columns: Collection[str]) -> Table:
        """With missing values emptied. A VALUE without a COL counts in these columns only."""
        for column in table.columns:
            if not (keys := self._missing_in(column, own_only=column not in columns)):
                continue
            table = table.blanked(column, _holds(table.column(column), keys))
            # 9,999 is 9999 only once the column's decimal mark is known.
            if numbers := [key for key in keys if isinstance(key, float)]:
                with suppress(EbaError):
                    is_code = np.isin(_as_entered(table.numbers(column)), numbers)
                    table = table.blanked(column, pl.Series(is_code))
        return table

    def missing_values(self, column: str) -> list[str]:
        """Those that count in this column, as the user wrote them."""
        keys = self._missing_in(column)
        values = (value for entry in self.missing for value in _values(entry, column, False)[1:])
        return list({key_of(v): v.strip() for v in values if key_of(v) in keys}.values())

    def with_real(self, values: Iterable[str]) -> "MissingCodes":
        """Also treats these values as real, because another option names them as answers."""
        stated = {key_of(part) for entry in self.missing for part in re.split("[=|]", entry)}
        return replace(
            self, real=[*self.real, *(f"={v}" for v in values if key_of(v) not in stated)]
        )

    def check_columns(self, columns: Collection[str]) -> None:
        """Refuse an entry for a column that is none of these, since it would do nothing."""
        for option, entries in (("missing", self.missing), ("real", self.real)):
            for entry in entries:
                name, has_column, _ = entry.partition("=")
                is_label = not name.strip() or re.fullmatch(_NUMBER + r"|[<>]", name.strip())
                if (
                    has_column
                    and not is_label
                    and not any(_values(entry, c, True) for c in columns)
                ):
                    raise EbaError(
                        f"{flag(option)} {quoted(entry)} names no value of a column "
                        "that it applies to",
                        remedy=f"Write VALUE, or COL=VALUE with one of {_listed(columns)}.",
                    )

    def is_real(self, column: str, value: str | float | None) -> bool:
        return value is not None and key_of(value) in _keys(self.real, column)

    def numbers(
        self,
        table: Table,
        column: str,
        *,
        percent: bool = False,
        limits: Limits | None = None,
    ) -> Floats:
        """Like `Table.numbers`, but a likely code is refused."""
        cells = table.column(column)
        try:
            numbers = table.numbers(column, percent=percent)
        except EbaError as error:
            self._refuse(cells, self._word_codes(cells))
            if "is not a finite number" in error.cause:
                declared = flag("missing", f"{column}=VALUE")
                error.remedy = f"{error.remedy} If it is a code for no answer, give {declared}."
            raise
        self._refuse(cells, self._among_numbers(cells, numbers, limits))
        return numbers

    def check_labels(self, table: Table, column: str, *, also_real: Sequence[str] = ()) -> None:
        """Refuse likely codes among categories. `also_real` join them in the advice on --real."""
        cells = table.column(column)
        self._refuse(cells, self._among_labels(cells), also_real)

    def check_groups(self, table: Table, column: str) -> None:
        """Refuse likely codes among ids. A group's size is no sign, and 7 to 9 are always ids."""
        cells = table.column(column)
        numbers = cells.text.cast(pl.Float64, strict=False)
        # Ids such as u123 are dropped first, so that the phrases are not matched against millions.
        words = replace(cells, text=cells.text.str.replace(r"^\S*\d\S*$", ""))
        found = self._word_codes(words)
        for code in likely_codes(numbers.filter(numbers.is_finite()).unique().to_numpy()):
            if not (0 < code < 10 or self.is_real(column, code)):
                found[f"{code:.15g}"] = (numbers == code).fill_null(False)
        self._refuse(cells, found)

    def undeclared(self, table: Table, column: str, limits: Limits | None = None) -> Found:
        """The likely codes in a column of numbers or of labels."""
        try:
            numbers = table.numbers(column, percent=True)
        except EbaError:
            return self._among_labels(table.column(column))
        return self._among_numbers(table.column(column), numbers, limits)

    def _among_numbers(self, cells: Column, numbers: Floats, limits: Limits | None) -> Found:
        found = self._word_codes(cells) if cells.stored is not None else {}
        return found | self._number_codes(cells, numbers, found, limits)

    def _among_labels(self, cells: Column) -> Found:
        found, column = self._word_codes(cells), cells.name
        written = cells.text.unique()
        written = written.filter(~written.str.contains(MISSING))
        keys = [key_of(text) for text in written]
        numbers = [key if isinstance(key, float) else None for key in keys]
        if known := [number for number in numbers if number is not None]:
            parsed = cells.text.replace_strict(
                written, numbers, default=None, return_dtype=pl.Float64
            ).to_numpy()
            if 2 * len(known) >= len(keys):
                found |= self._number_codes(cells, parsed, found, None)
            else:
                # Among words, a number has no scale to be compared with, so its shape decides.
                alone = [n for n in known if n in likely_codes(np.array([0.0, 1.0, n]))]
                alone = [n for n in alone if not (0 < n < 10 or self.is_real(column, n))]
                found |= {f"{n:.15g}": pl.Series(parsed == n) for n in sorted(set(alone))}
        return found

    def advice(self, column: str, missing: Sequence[str], real: Sequence[str]) -> str:
        one = len(missing) == 1
        as_missing = flag("missing", f"{column}={'|'.join(missing)}")
        as_real = flag("real", f"{column}={'|'.join(real)}")
        return (
            f"If {'it means' if one else 'they mean'} no answer, give "
            f"{as_missing}. If {'it is' if one else 'they are'} real, "
            f"give {as_real}."
        )

    def _missing_in(self, column: str, own_only: bool = False) -> set[str | float]:
        """The missing codes of a column. An entry for this column overrides one for all."""
        own, real = _keys(self.missing, column, True), _keys(self.real, column, True)
        shared = _keys(self.missing, column, own_only) - own - real
        if both := (own & real) | (shared & _keys(self.real, column)):
            value = quoted(min(key if isinstance(key, str) else f"{key:.15g}" for key in both))
            cause = f"{value} is declared both missing and real in {quoted(column)}"
            raise EbaError(cause, remedy="Keep one of the two.")
        return own | shared

    def _word_codes(self, cells: Column) -> Found:
        words = cells.text.filter(cells.text.str.contains(r"[^0-9.,eE+-]")).unique()
        words = words.filter(~words.str.contains(MISSING)).sort()
        found = {key_of(word): word for word in words if says_no_answer(word)}
        rows = {word: _holds(cells, {key}) for key, word in found.items()}
        is_real = _holds(cells, _keys(self.real, cells.name)) if rows else pl.Series([False])
        return {word: at for word, at in rows.items() if (at & ~is_real).any()}

    def _number_codes(
        self,
        cells: Column,
        numbers: Floats,
        word_codes: Found,
        limits: Limits | None,
    ) -> Found:
        numbers = _as_entered(numbers)
        for rows in word_codes.values():
            numbers = np.where(rows.to_numpy(), np.nan, numbers)
        found = {}
        for code in likely_codes(numbers):
            rows = pl.Series(numbers == code)
            is_real = any(self.is_real(cells.name, v) for v in (code, cells.text.filter(rows)[0]))
            if not is_real and not (limits and _is_on_scale(code, limits)):
                found[f"{code:.15g}"] = rows
        return found

    def _refuse(self, cells: Column, found: Found, also_real: Sequence[str] = ()) -> None:
        """A code identifies nobody, so it is quoted even from a private table."""
        if not found:
            return
        values = list(found)[:MOST_NAMED]
        said = ", ".join(f"{quoted(v)} ({counted(int(found[v].sum()), 'cell')})" for v in values)
        verb = "looks like a code" if len(values) == 1 else "look like codes"
        real = list({key_of(value): value for value in (*also_real, *values)}.values())
        raise cells.origin.error(
            cells.positions[found[values[0]].arg_true()[0]],
            f"{said} {verb} for no answer",
            self.advice(cells.name, values, real),
            cells.name,
        )


NO_CODES = MissingCodes()


def _as_entered(numbers: Floats) -> Floats:
    """Single precision, which is Stata's default, stores -99.9 as -99.90000153."""
    with np.errstate(over="ignore"):
        short = np.round(numbers, 2)
        return np.where(short.astype(np.float32) == numbers, short, numbers)


def _is_on_scale(code: float, limits: Limits) -> bool:
    """Limits of 0 and 100 show that 99 is a score. Wide ones say nothing of -99 or 9999."""
    return code in limits or (limits[0] < code < limits[1] and -10 < code < 100)


def key_of(value: str | float) -> str | float:
    """One form for a value's spellings: -99 and -99.0, or Don't know and DON'T KNOW."""
    if not isinstance(value, str):
        return float(value)
    text = " ".join(unicodedata.normalize("NFKC", value).casefold().split())
    text = text.replace("\u2019", "'").replace("\u2212", "-")
    if re.fullmatch(_NUMBER, text) and not re.search(r",[0-9]{3}$", text):
        number = float(text.replace(",", "."))
        return number if math.isfinite(number) else text
    return text


def _values(entry: str, column: str, own_only: bool) -> list[str]:
    """The values that an entry gives for this column. A name or a value may hold = too."""
    for sign in re.finditer("=", entry):
        if folded(entry[: sign.start()]) == folded(column):
            written = entry[sign.end() :]
            return [written, *written.split("|")] if written.strip() else []
    if own_only:
        return []
    # Another column's entry matches no cell, but a label such as "9 = Refused" does.
    return [entry] if entry.find("=") > 0 else [entry, *entry.removeprefix("=").split("|")]


def _keys(entries: Sequence[str], column: str, own_only: bool = False) -> set[str | float]:
    values = (value for entry in entries for value in _values(entry, column, own_only))
    return {key_of(value) for value in values if value.strip()}


def _holds(cells: Column, keys: set[str | float]) -> pl.Series:
    """By the text, or by the number that a Stata or SPSS file stores behind it."""
    numbers = [key for key in keys if isinstance(key, float)]
    plain = cells.text.cast(pl.Float64, strict=False)
    others = cells.text.filter(plain.is_null() | ~plain.is_finite()).unique()
    holds = cells.text.is_in([text for text in others if key_of(text) in keys])
    for each in (plain, cells.stored):
        if each is not None and numbers:
            holds |= each.cast(pl.Float64).is_in(numbers).fill_null(False)
    return holds


def _listed(columns: Collection[str]) -> str:
    return ", ".join(map(quoted, list(dict.fromkeys(columns))[:MOST_NAMED]))

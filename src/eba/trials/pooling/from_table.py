"""Reads trials from a table of effects."""

import unicodedata
from collections import defaultdict
from pathlib import Path

import numpy as np
import polars as pl

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.text import counted
from eba.files.missing_codes import SIGNED, MissingCodes
from eba.files.tables import Table
from eba.trials.estimation.sample import Floats
from eba.trials.options import PoolOptions
from eba.trials.pooling.collection import Collection, combined_trial, without_duplicates
from eba.trials.tables.columns import SYNTHETIC_COLUMN

UNIT_COLUMN = "unit"
SMALLEST, LARGEST = 1e-30, 1e30


def trials_in_table(path: Path, effect: str, options: PoolOptions) -> Collection:
    se, variance, study = options.se, options.variance, options.study
    error_column = se or variance
    if not error_column or (se and variance):
        raise EbaError(
            f"a table needs one of {flag('se')} and {flag('variance')}", remedy="Name one column."
        )
    named = [effect, error_column, *([study] if study else [])]
    if len(set(named)) < len(named):
        raise EbaError("two options name the same column", remedy="Give each its own.")
    optional = [name for name in (UNIT_COLUMN, SYNTHETIC_COLUMN) if name not in named]
    table = options.read(path, named, optional=optional)
    table, warnings = _without_codes(table, effect, error_column, options.codes)
    effects, errors = _numbers(table, effect, error_column)
    errors = np.sqrt(errors) if variance else errors
    _refuse_mixtures(table, optional)

    names = table.labels(study) if study else [table.place(row) for row in range(len(table))]
    rows_of, spelling = defaultdict(list), dict[str, str]()
    for row, name in enumerate(names):
        rows_of[spelling.setdefault(_spelled_plainly(name), name)].append(row)
    trials = [
        combined_trial(name, effects[rows].tolist(), errors[rows].tolist())
        for name, rows in rows_of.items()
    ]
    if not study:
        warnings.append(
            "Each row counts as a trial of its own. If some share people, name trials with --study."
        )
    if not options.distinct:
        trials, said = without_duplicates(trials)
        warnings += said
    because = "a table does not show how its effects came about, or that they share one scale"
    return Collection(trials, "P0", because, warnings=warnings)


def _without_codes(
    table: Table, effect: str, error_column: str, codes: MissingCodes
) -> tuple[Table, list[str]]:
    """A row with a declared code is left out, and the result says so. A blank is still refused."""
    blanked = codes.checked(table, [effect, error_column], SIGNED)
    is_coded = blanked.text_series(effect) != table.text_series(effect)
    is_coded |= blanked.text_series(error_column) != table.text_series(error_column)
    if not is_coded.any():
        return blanked, []
    if is_coded.all():
        table.refuse(
            effect, is_coded, f"every row holds a code of {flag('missing')}", "Check the codes."
        )
    rows = counted(int(is_coded.sum()), "row")
    warning = f"Left out for a code of --missing: {rows}. Unreported effects tend to be small."
    return blanked.at((~is_coded).arg_true()), [warning]


def _spelled_plainly(name: str) -> str:
    """Ignores case, spacing and punctuation, so that a typing error does not split a trial."""
    words = unicodedata.normalize("NFKC", name).casefold().split()
    return " ".join(word.rstrip(".,") for word in words)


def _numbers(table: Table, effect: str, error_column: str) -> tuple[Floats, Floats]:
    effects, errors = table.numbers(effect), table.numbers(error_column)
    for column, values in ((effect, effects), (error_column, errors)):
        remedy = "Fill it in, or delete the row and say so where you report the result."
        table.refuse(column, pl.Series(np.isnan(values)), "the value is missing", remedy)
        table.refuse(column, pl.Series(np.abs(values) > LARGEST), "{} is too large", "Check it.")
    cause = "{} is not above zero, or too close to it"
    table.refuse(error_column, pl.Series(errors < SMALLEST), cause, "Check it: no trial is exact.")
    return effects, errors


def _refuse_mixtures(table: Table, optional: list[str]) -> None:
    if UNIT_COLUMN in optional and UNIT_COLUMN in table:
        units = table.text_series(UNIT_COLUMN).str.to_lowercase()
        remedy = "Put all effects on one scale, or pool each unit apart."
        table.refuse(UNIT_COLUMN, units != units[0], "{} is not the first row's unit", remedy)
    if SYNTHETIC_COLUMN in table:
        marks = table.flag_series(SYNTHETIC_COLUMN).fill_null(False)
        cause = "synthetic trials are mixed with real ones"
        table.refuse(SYNTHETIC_COLUMN, marks != marks[0], cause, "Pool each kind apart.")

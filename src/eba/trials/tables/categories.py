"""A column of labels as whole numbers, so that only its few distinct values reach Python."""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np
import polars as pl

from eba.files.cells import MISSING
from eba.files.ids import is_unnamed
from eba.files.sheets import unescaped
from eba.files.tables import FLAGS
from eba.trials.estimation.sample import Codes, Floats, Mask

BLANK = -1
# GrowthBook writes __multiple__, and PostHog $multiple. The bare word may be an arm's name.
_SEVERAL_VARIANTS = re.compile(
    r"[_$(<\[]+multiple[_)>\]]*|[\W_]*multiple[ _-](variants|variations|exposures)[\W_]*"
)


@dataclass(frozen=True)
class Categories:
    codes: Codes
    labels: list[str]
    """As first written. Spellings that differ in case, or as 0 and 0.0 do, are one label."""
    stored: list[float | None]
    """The number behind each label in a Stata or SPSS file."""

    def find(self, value: str) -> list[int]:
        """The labels that a value from a plan or a flag means."""
        keys, wanted = [key_of(label) for label in self.labels], key_of(value)
        if wanted in FLAGS and all(key in FLAGS for key in keys):
            found = [code for code, key in enumerate(keys) if FLAGS[key] == FLAGS[wanted]]
            if not (wanted in keys and all(len(key) == 1 and key.isalpha() for key in keys)):
                return found
        if wanted in keys:
            return [keys.index(wanted)]
        numbers = ["" if number is None else key_of(str(number)) for number in self.stored]
        return [code for code, number in enumerate(numbers) if number == wanted]

    @property
    def counts(self) -> Codes:
        return np.bincount(self.codes[self.codes != BLANK], minlength=len(self.labels))


def key_of(label: str) -> str:
    key = " ".join(unicodedata.normalize("NFC", label).casefold().split())
    # EBA's own CSV files have '+AI for +AI, and so have data that began as a copy of one.
    if unescaped(key) != key:
        key = key.lstrip("' ")
    if number := re.fullmatch(r"\+?(-?\d+)(?:\.(\d+)|,(\d\d?))?", key):
        return f"{number[1]}.{(number[2] or number[3] or '').rstrip('0')}".removesuffix(".")
    return key


def marks_several_variants(label: str) -> bool:
    """Whether this is what an experiment tool writes for someone who saw more than one arm."""
    return bool(_SEVERAL_VARIANTS.fullmatch(key_of(label)))


def is_blank(text: pl.Series) -> pl.Series:
    """As a label, "none" is a value: the name of a control arm, or no side effect."""
    return text.str.contains(MISSING) & ~text.str.contains("(?i)^none$")


def categories_of(
    text: pl.Series, stored: pl.Series | None = None, *, are_groups: bool = False
) -> Categories:
    """With `are_groups`, "NA" may be a label, such as a region. Otherwise it is a blank."""
    first_rows = text.arg_unique()
    written = text.gather(first_rows)
    numbers = [None] * len(written) if stored is None else stored.gather(first_rows).to_list()
    keys = [key_of(label) for label in written]
    firsts: dict[str, tuple[str, float | None]] = {}
    blanks = is_blank(written) & is_unnamed(written) if are_groups else is_blank(written)
    for key, label, number, blank in zip(keys, written, numbers, blanks, strict=True):
        if not blank:
            firsts.setdefault(key, (re.sub(r"^(-?\d+)\.0$", r"\1", unescaped(label)), number))
    code_of = {key: code for code, key in enumerate(sorted(firsts))}
    codes = [code_of.get(key, BLANK) for key in keys]
    return Categories(
        text.replace_strict(written, codes, return_dtype=pl.Int32).to_numpy().astype(np.int64)
        if codes
        else np.zeros(0, np.int64),
        [firsts[key][0] for key in code_of],
        [firsts[key][1] for key in code_of],
    )


def as_ids(text: pl.Series) -> pl.Series:
    """Null where blank. Case counts, but a spreadsheet's 11.0 is 11."""
    bare = text.str.replace(r"^(\d+)\.0$", "$1") if text.str.ends_with(".0").any() else text
    return pl.select(pl.when(~is_unnamed(text)).then(bare)).to_series()


def id_codes(ids: pl.Series) -> Codes:
    distinct = ids.drop_nulls().unique().sort()
    codes = ids.cast(pl.Enum(distinct)).to_physical().cast(pl.Int64)
    return codes.fill_null(BLANK).to_numpy()


def renumbered(codes: Codes) -> Codes:
    """The same groups, numbered from 0 without gaps. Blank is a group too."""
    return np.unique(codes, return_inverse=True)[1]


def crossed(first: Codes | None, second: Codes) -> Codes:
    """A code for each combination of the two."""
    second = renumbered(second)
    return second if first is None else renumbered(first * (second.max(initial=0) + 1) + second)


def first_rows(groups: Codes) -> Codes:
    """For each row, the first row of its group. A row with no group is its own."""
    rows = np.arange(len(groups))
    first = np.full(groups.max(initial=0) + 2, len(groups))
    np.minimum.at(first, groups, rows)
    return np.where(groups == BLANK, rows, first[groups])


def varies_within(groups: Codes, values: Codes | Floats) -> Mask:
    differs: Mask = values != values[first_rows(groups)]
    return differs


def count_groups(groups: Codes) -> int:
    return int(np.count_nonzero(np.bincount(groups[groups != BLANK])))

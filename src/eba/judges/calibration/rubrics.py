"""Which rubric a table's scores were given under."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.hashing import digest
from eba.files.decoding import quoted, read_text

COLUMN = "rubric"

_DIGEST = re.compile(r"[0-9a-f]{12,64}")
_FILE_NAME = re.compile(r"(?i)\S+\.(txt|md|toml|json|ya?ml)")


def rubric_of(given: str | None, cells: Sequence[str], file: Path) -> tuple[str | None, list[bool]]:
    """The rubric's digest, if there is one rubric, and which rows belong to it.

    `cells` is the table's own column, blank throughout if it has none.
    """
    stated = {cell: _digest_of(cell) for cell in dict.fromkeys(cells)}
    every_row = [True] * len(cells)
    if given is None:
        one = len(set(stated.values())) == 1 and any(stated)
        return (stated[cells[0]] if one else None), every_row
    if not given.strip():
        raise EbaError(f"{flag('rubric')} is blank", remedy=how_to_name())
    wanted = _digest_of(given if given in stated else _text_of(given))
    if not any(stated):
        return wanted, every_row
    if wanted not in stated.values():
        raise EbaError(
            f"no row has the rubric that {flag('rubric')} names. It has: {listed(list(stated))}",
            file=file,
            place=f"column {quoted(COLUMN)}",
            remedy=f"Leave out {flag('rubric')}, "
            "or give it one of those values to use only its rows.",
        )
    return wanted, [stated[cell] == wanted for cell in cells]


def how_to_name() -> str:
    option = flag("rubric", placeholder="FILE_OR_TEXT")
    return f"Give {option}, or a column {COLUMN} with one value."


def listed(values: Sequence[str], most: int = 8) -> str:
    # A digest is shown whole, so that it can be pasted into --rubric.
    shown = ", ".join(each if _DIGEST.fullmatch(each) else quoted(each) for each in values[:most])
    return shown if len(values) <= most else f"{shown} and {len(values) - most:,} more"


def _text_of(given: str) -> str:
    # A mistyped path must not pass for the rubric's text. Unlike Path's, this test takes any text.
    if os.path.isfile(given) or _FILE_NAME.fullmatch(given):  # noqa: PTH113
        return read_text(Path(given))
    return given


def _digest_of(text: str) -> str:
    words = " ".join(text.split())
    return words if _DIGEST.fullmatch(words) else digest(words)

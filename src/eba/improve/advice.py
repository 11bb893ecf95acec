"""How many cases a campaign needs, from a pilot on training cases."""

from typing import TYPE_CHECKING

from eba.core.hashing import Json
from eba.improve.deciding import Rule

if TYPE_CHECKING:
    from eba.runs.measuring import Measured


def advise(before: "Measured", after: "Measured", rule: Rule, *, available: int | None = None) -> Json:
    """`after` is a trial patch, or the same version again, on the same training cases.

    `available` is how many cases a fixed suite has for training and validation together. The
    result has `training` and `validation` (in the evaluator's units; None if no size would do),
    `power`, `too_small` (a sentence, or None) and `sentences`, which say all of it in words.
    """
    raise NotImplementedError

"""What was drawn, and what was read back."""

from typing import Literal

from eba.core.model import Model, Omitted


class GroupCount(Model):
    """The rows of one stratum and one verdict of the judge, which share their chance."""

    name: str
    rows: int
    drawn: int
    labelled: Omitted[int] = None
    """Known once the sheet is read back."""
    sampling_probability: float
    """The share of its rows that were drawn or, once that is known, labelled."""


class DrawnSheet(Model):
    format: Literal[1] = 1
    sheet: str
    key: str
    rows: int
    drawn: int
    groups: list[GroupCount]
    warnings: list[str]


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

"""What the user asks for: a table, and either a plan or flags that stand in for one."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Literal

from eba.files.cells import DateOrder, DecimalMark


@dataclass(frozen=True, kw_only=True)
class Flags:
    """Each is named as on the command line."""

    outcome: str | None = None
    arm: str | None = None
    control: str | None = None
    event: str | None = None
    better: Literal["higher", "lower"] | None = None
    cluster: str | None = None
    block: str | None = None
    period: str | None = None
    took: str | None = None
    covariate: Sequence[str] = ()
    where: Sequence[str] = ()
    id: str | None = None
    assigned_by: str | None = None
    available: str | None = None
    probability: str | None = None
    saturation: str | None = None
    secondary: Sequence[str] = ()
    harm: Sequence[str] = ()
    cost: Sequence[str] = ()
    subgroup: Sequence[str] = ()
    withdrawn: str | None = None
    assigned_on: str | None = None
    measured_on: str | None = None
    expected_share: Sequence[str] = ()
    smallest_benefit: float | None = None
    interim: int | None = None
    limits: Sequence[str] = ()
    missing: Sequence[str] = ()
    real: Sequence[str] = ()

    @property
    def given(self) -> list[str]:
        """Those that a plan settles. Codes may come to light only with the data."""
        names = (field.name for field in fields(self) if field.name not in ("missing", "real"))
        return [f"--{n.replace('_', '-')}" for n in names if getattr(self, n) not in (None, (), [])]


@dataclass(frozen=True)
class Request:
    file: Path
    plan: Path | None = None
    flags: Flags = Flags()
    assignment: Path | None = None
    origin: Literal["observed", "synthetic"] | None = None
    explore: bool = False
    decimal: DecimalMark | None = None
    sheet: str | None = None
    dates: DateOrder | None = None
    encoding: str | None = None

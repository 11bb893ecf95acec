"""What `eba trial analyze` does: from outcomes or receipts to a claim, and its files."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.files.cells import DateOrder, DecimalMark
from eba.report.saving import REPORT, ResultFiles
from eba.trials.analysis.analyse import analyse
from eba.trials.claims.conclusion import conclude, without_data
from eba.trials.options import Flags, Request
from eba.trials.plans.registration import standing_of

if TYPE_CHECKING:
    from eba.report.parts import Document


@dataclass(frozen=True, kw_only=True)
class Order:
    """Apart from `file` and `flags`, each field is the command's flag of the same name."""

    file: Path | None
    flags: Flags
    plan: Path | None = None
    assignment: Path | None = None
    origin: Literal["observed", "synthetic"] | None = None
    explore: bool = False
    receipt: Sequence[Path] = ()
    replicates: Sequence[Path] = ()
    population_differs: str | None = None
    decimal: DecimalMark | None = None
    dates: DateOrder | None = None
    sheet: str | None = None
    encoding: str | None = None
    out: Path | None = None


@dataclass
class Claimed:
    result: Json
    notes: list[str] = field(default_factory=list)

    @cached_property
    def document(self) -> "Document":
        # Loading the charts' library would take longer than most analyses do.
        from eba.trials.claims.report import as_document

        return as_document(self.result)


def claim(order: Order) -> Claimed:
    files = _checked_files(order)
    analysis = _analysis(order)
    claimed = Claimed(conclude(analysis, order.receipt, order.replicates, order.population_differs))
    if files:
        files.write(claimed.result, claimed.document)
        claimed.notes.append(f"Wrote claim.json and {REPORT} in {files.page.parent}")
    return claimed


def _checked_files(order: Order) -> ResultFiles | None:
    plan = order.plan
    if not (folder := order.out or (plan and plan.with_name(f"{plan.stem}-results"))):
        return None
    keys = ("claim", "digest")
    return ResultFiles(folder / "claim.json", folder / REPORT, keys, order.replicates).checked()


def _analysis(order: Order) -> Json:
    if order.file is not None:
        request = Request(
            order.file,
            order.plan,
            order.flags,
            order.assignment,
            order.origin,
            order.explore,
            order.decimal,
            order.sheet,
            order.dates,
            order.encoding,
        )
        return analyse(request)
    of_outcomes = order.flags.given or order.origin or order.assignment or order.explore
    if order.plan and order.receipt and not of_outcomes:
        return without_data(standing_of(order.plan))
    remedy = "Name it. With no outcomes yet, give --plan and --receipt alone."
    raise EbaError("the table of outcomes is missing", remedy=remedy)

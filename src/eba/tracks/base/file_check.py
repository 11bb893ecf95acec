"""Checks a file as what its content shows it to be: a ledger, or a receipt."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from eba.files.documents import read_json
from eba.tracks.authority.verifying import LedgerCheck, check_ledger, is_ledger
from eba.tracks.steward.receipt_check import ReceiptCheck, check_receipt

if TYPE_CHECKING:
    from eba.tracks.steward.secret_sets import SecretSet

FileCheck = ReceiptCheck | LedgerCheck


def check_file(path: Path, *, replay: bool, keys: "SecretSet | None" = None) -> FileCheck:
    """A ledger is always replayed, since that is cheap."""
    if is_ledger(read_json(path)):
        return check_ledger(path)
    return check_receipt(path, replay=replay, keys=keys)


def receipts_among(checks: Sequence[FileCheck]) -> list[ReceiptCheck]:
    return [check for check in checks if isinstance(check, ReceiptCheck)]


def ledgers_among(checks: Sequence[FileCheck]) -> list[LedgerCheck]:
    return [check for check in checks if isinstance(check, LedgerCheck)]

"""What a server tells its operator, on standard error. A client is told none of it."""

import logging
import sys
import traceback
from pathlib import Path

from eba.core.errors import EbaError
from eba.core.text import printable

LOG = logging.getLogger("eba.serve")
CASES_BROKEN = "The run has stopped at a fault in its cases' code. The operator's log says where."
FAULT_IN_EBA = "A fault in EBA. The operator's log says where."


def start_log() -> None:
    LOG.addHandler(logging.StreamHandler(sys.stderr))
    LOG.setLevel(logging.INFO)
    LOG.propagate = False


def log_fault(what: str, error: BaseException) -> None:
    """An unexpected error is logged without its message, which might quote a key."""
    if isinstance(error, EbaError):
        LOG.error("%s: %s", what, printable(str(error)))
    else:
        frames = traceback.extract_tb(error.__traceback__)[-4:]
        where = ", ".join(f"{Path(each.filename).name}:{each.lineno}" for each in frames)
        LOG.error("%s: a fault in EBA, %s at %s", what, type(error).__name__, where)

"""Ends a seal, and reveals what it held."""

import shutil
from contextlib import ExitStack

from eba.core.errors import EbaError
from eba.seal.folder import REVEALED, SALT
from eba.seal.stewarding import Steward


def retire(steward: Steward) -> None:
    """The log comes first, so that no opening can follow the gold. It may be repeated."""
    salt, content = steward.unsealed()
    with ExitStack() as held, steward.writing(head_may_be_lost=True) as log:
        if not steward.claim_scoring(held):
            cause, remedy = "an opening is being scored", "Wait for it to end, or interrupt it."
            raise EbaError(cause, file=steward.folder.path, remedy=remedy)
        if not log.retirement:
            steward.record(log, "retired", {})
        steward.folder.write(REVEALED, content)
        steward.folder.write(SALT, salt)
        for private in ("work", "readings"):
            shutil.rmtree(steward.state / private, ignore_errors=True)

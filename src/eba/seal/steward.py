"""What only a seal's steward can do: decrypt its gold, write to its log, and retire it."""

import json
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NoReturn

from filelock import FileLock, Timeout

from eba.core.errors import EbaError, Exit, Mismatch
from eba.core.hashing import Json
from eba.files.documents import read_json, unless_later
from eba.files.writing import json_text, write_durably
from eba.seal.folder import (
    GOLD,
    LOG,
    RESTORE,
    REVEALED,
    SALT,
    SealFolder,
    opening_name,
)
from eba.seal.keys import SealKey, state_folder
from eba.seal.log import Event, Log, LoggedSubject, Refusal, Retired
from eba.seal.records import SALT_BYTES, Commitment, read_commitment, salted
from eba.tracks.base.seal import Gold, seal_of

_HEAD = "head.json"


class Refused(EbaError):
    """The seal's rules forbid it. The attempt is logged."""

    exit_code = Exit.CHECK_FAILED
    reason = ""

    def to_json(self) -> Json:
        return {**super().to_json(), "reason": self.reason}


class SealSteward:
    def __init__(self, path: Path, key_file: Path) -> None:
        self.folder, self.commitment = SealFolder(path), read_commitment(path)
        self.folder.require_outside(key_file)
        self.key, self.state = SealKey.read(key_file), state_folder(key_file)
        if self.key.signer.public != self.commitment.steward:
            remedy = "Name the key that eba seal create wrote for this one."
            raise EbaError("is the key of another seal", file=key_file, remedy=remedy)

    def unsealed(self) -> tuple[bytes, bytes]:
        """The salt and the gold, in memory only."""
        self.folder.read(GOLD)
        plain = self.key.decrypt(self.folder.path / GOLD, self.commitment.digest)
        salt, content = plain[:SALT_BYTES], plain[SALT_BYTES:]
        if salted(salt, content) != self.commitment.gold:
            cause = "is not the gold that was committed to"
            raise Mismatch(cause, file=self.folder.path / GOLD, remedy=RESTORE)
        return salt, content

    def gold(self) -> Gold:
        return read_gold(self.unsealed()[1], self.commitment, self.folder.path / GOLD)

    @contextmanager
    def writing(self, *, head_may_be_lost: bool = False) -> Iterator[Log]:
        """The log, for one writer at a time, whichever copy of the folder or key it holds."""
        if not head_may_be_lost and not (self.state / _HEAD).is_file():
            raise Mismatch(
                "is missing, so nothing shows that the log is whole",
                file=self.state / _HEAD,
                remedy="Keep that folder beside the key. Without it the seal can only be retired.",
            )
        self.state.mkdir(mode=0o700, exist_ok=True)
        with FileLock(self.state / "log.lock"), FileLock(self.folder.path / ".lock"):
            log = Log.read(self.folder, self.commitment)
            if (self.state / _HEAD).is_file():
                self._require_head(log)
                save_head(self.state, log)
            self.publish_openings(log)
            yield log

    def _require_head(self, log: Log) -> None:
        kept = unless_later(read_json(self.state / _HEAD), self.state / _HEAD)
        # The log is written first, so after a crash it may be ahead.
        if not (isinstance(kept, dict) and log.has_had(str(kept.get("head")))):
            raise Mismatch(
                "lacks entries that were written with this key: it is an older copy, or was cut",
                file=self.folder.path / LOG,
                remedy="Use the newest copy of the seal's folder.",
            )

    def record(self, log: Log, event: Event) -> None:
        log.append(self.folder, self.key.signer, event)
        save_head(self.state, log)

    def refuse(
        self, log: Log, candidate: LoggedSubject, reason: str, cause: str, remedy: str
    ) -> NoReturn:
        self.record(log, Refusal(reason=reason, candidate=candidate))
        error = Refused(f"refused, and logged: {cause}", file=self.folder.path, remedy=remedy)
        error.reason = reason
        raise error

    def publish_openings(self, log: Log) -> None:
        """From the log, so that a crash between the two writes loses nothing."""
        for opening in log.openings:
            name = opening_name(opening.number)
            if not (self.folder.path / name).exists():
                self.folder.write(name, json_text(opening.to_json()).encode())

    def claim_scoring(self, until: ExitStack) -> bool:
        """One opening runs at a time. The system frees the lock if the process dies."""
        try:
            until.enter_context(FileLock(self.state / "scoring.lock").acquire(timeout=0))
        except Timeout:
            return False
        return True


def read_gold(content: bytes, commitment: Commitment, path: Path) -> Gold:
    try:
        return seal_of(commitment.track, commitment.settings).read(content, path)
    except ValueError:
        raise Mismatch("does not hold what the commitment says that it does", file=path) from None


def save_head(state: Path, log: Log) -> None:
    """In private, so that an older copy of the public log cannot be used again."""
    write_durably(state / _HEAD, json.dumps({"format": 1, "head": log.head}).encode())


def retire(steward: SealSteward) -> None:
    """Ends the seal, and reveals its gold. The log is written first, so no opening can follow."""
    salt, content = steward.unsealed()
    with ExitStack() as held, steward.writing(head_may_be_lost=True) as log:
        if not steward.claim_scoring(held):
            cause, remedy = "an opening is being scored", "Wait for it to end, or interrupt it."
            raise EbaError(cause, file=steward.folder.path, remedy=remedy)
        if not log.retired_at:
            steward.record(log, Retired())
        steward.folder.write(REVEALED, content)
        steward.folder.write(SALT, salt)
        for private in ("work", "readings"):
            shutil.rmtree(steward.state / private, ignore_errors=True)

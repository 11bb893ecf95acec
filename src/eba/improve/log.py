"""A campaign's hash-chained log, and the names of the files beside it."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from eba.core.errors import EbaError, Mismatch
from eba.files.documents import read_json
from eba.files.hash_chain import HashChain, now, parse_entry
from eba.files.writing import locked
from eba.improve.entries import KINDS, Began, Entry

FORMAT = 1
LOG, SUMMARY, PAGE = "log.jsonl", "campaign.json", "campaign.html"
BEST, FIRST, RUNS = "candidate.json", "first-candidate.json", "runs"
EARLIER, BRIEFING = "earlier-candidate.json", "briefing.json"
_RESTORE = "Restore the folder from a copy, or begin a new campaign in another folder."

Kind = TypeVar("Kind", bound=Entry)


class Log:
    """Reading it checks it."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.path = folder, folder / LOG
        self.entries: list[Entry] = []
        self._chain = HashChain(self.path, _RESTORE)
        try:
            stored = self.path.read_bytes() if self.path.exists() else b""
        except OSError as error:
            raise EbaError(f"cannot be read: {error.strerror}", file=self.path) from error
        # What follows the last line end was cut short by a kill, and was never acted on.
        self._length = stored.rfind(b"\n") + 1
        for line in stored[: self._length].split(b"\n")[:-1]:
            self.entries.append(self._read(line))
        self._check_end()

    @property
    def began(self) -> Began:
        return self.of(Began)[0]

    @property
    def head(self) -> str:
        """The last entry's hash."""
        return self._chain.head

    @property
    def campaign_file(self) -> Path:
        return (self.folder.resolve() / self.began.file).resolve()

    def of(self, kind: type[Kind]) -> list[Kind]:
        return [entry for entry in self.entries if isinstance(entry, kind)]

    def append(self, entry: Kind) -> Kind:
        entry = entry.model_copy(update={"entry": len(self.entries) + 1, "at": now()})
        fields = {"format": FORMAT, "entry": entry.entry, "kind": entry.kind, **entry.to_json()}
        hashed = self._chain.link(self.head, fields)
        line = json.dumps({**fields, "hash": hashed}, allow_nan=False).encode() + b"\n"
        try:
            with self.path.open("ab") as file:
                file.truncate(self._length)
                file.write(line)
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            remedy = "Check the folder's rights and free space, then run the same command again."
            cause = f"cannot be written: {error.strerror}"
            raise EbaError(cause, file=self.path, remedy=remedy) from error
        self._length += len(line)
        self._chain.hashes.append(hashed)
        self.entries.append(entry)
        return entry

    def _read(self, line: bytes) -> Entry:
        place, fields = f"line {len(self.entries) + 1}", parse_entry(line)
        hashed = fields.pop("hash", None)
        self._chain.add_stored(fields, hashed)
        if (found := fields.pop("format", None)) != FORMAT:
            cause = f"the entry has format {found!r}, and this EBA reads {FORMAT}"
            raise EbaError(cause, file=self.path, place=place, remedy="Upgrade EBA.")
        try:
            return KINDS[fields.pop("kind")].model_validate(fields)
        except (KeyError, TypeError, ValidationError) as error:
            cause, remedy = "the entry is not as EBA writes it", "Upgrade EBA, if a newer one did."
            raise EbaError(cause, file=self.path, place=place, remedy=remedy) from error

    def _check_end(self) -> None:
        """A chain without its last entries is still a chain, so the summary records its end."""
        if not (self.folder / SUMMARY).exists():
            return
        try:
            end = read_json(self.folder / SUMMARY)["log"]
            count, head = int(end["entries"]), end["head"]
        except (KeyError, TypeError, ValueError) as error:
            remedy = "Move it away, or choose another folder."
            cause = "is not a campaign's summary"
            raise EbaError(cause, file=self.folder / SUMMARY, remedy=remedy) from error
        if not 0 < count <= len(self.entries) or self._chain.hashes[count - 1] != head:
            cause = f"entry {count}, which {SUMMARY} records, was removed or rewritten"
            raise Mismatch(cause, file=self.path, remedy=_RESTORE)


@contextmanager
def held(folder: Path, *, new: bool = False) -> Iterator[Log]:
    """The folder's log, for this process alone. Only a `new` one may be empty."""
    if not new and not any((folder / name).is_file() for name in (LOG, SUMMARY)):
        remedy = "Name the folder that eba improve run wrote."
        raise EbaError(f"this is no campaign's folder: it has no {LOG}", file=folder, remedy=remedy)
    with locked(folder):
        log = Log(folder)
        if not new and not log.entries:
            raise EbaError("the campaign has not begun", file=folder, remedy="Use eba improve run.")
        yield log

"""The hash-chained log, and the folder that holds it. `summary.py` describes the entries."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from eba.core.errors import EbaError, Mismatch
from eba.core.hashing import Json
from eba.files.documents import read_json
from eba.files.hash_chain import HashChain, now, parse_entry

FORMAT = 1
LOG, SUMMARY, PAGE = "log.jsonl", "campaign.json", "campaign.html"
BEST, FIRST, RUNS = "candidate.json", "first-candidate.json", "runs"
EARLIER, BRIEFING = "earlier-candidate.json", "briefing.json"
_RESTORE = "Restore the folder from a copy, or begin a new campaign in another folder."


class Log:
    """Reading it checks it."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.path = folder, folder / LOG
        self.entries: list[Json] = []
        self._chain = HashChain(self.path, _RESTORE)
        try:
            stored = self.path.read_bytes() if self.path.exists() else b""
        except OSError as error:
            raise EbaError(f"cannot be read: {error.strerror}", file=self.path) from error
        # What follows the last line end was cut short by a kill, and was never acted on.
        self._length = stored.rfind(b"\n") + 1
        for line in stored[: self._length].split(b"\n")[:-1]:
            self.entries.append(self._checked(line))
        self._check_end()

    def append(self, kind: str, body: Json) -> Json:
        envelope = {"format": FORMAT, "entry": len(self.entries) + 1, "kind": kind, "at": now()}
        # Through JSON, so that a campaign in memory and one read back are the same.
        entry: Json = json.loads(json.dumps({**envelope, **body, **envelope}, allow_nan=False))
        entry["hash"] = self._chain.link(self._chain.head, entry)
        line = json.dumps(entry).encode() + b"\n"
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
        self._chain.hashes.append(entry["hash"])
        self.entries.append(entry)
        return entry

    def _checked(self, line: bytes) -> Json:
        place, entry = f"line {len(self.entries) + 1}", parse_entry(line)
        body = {key: value for key, value in entry.items() if key != "hash"}
        self._chain.add_stored(body, entry.get("hash"))
        if entry.get("format") != FORMAT:
            cause = f"the entry has format {entry.get('format')!r}, and this EBA reads {FORMAT}"
            raise EbaError(cause, file=self.path, place=place, remedy="Upgrade EBA.")
        return entry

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
        if not 0 < count <= len(self.entries) or self.entries[count - 1]["hash"] != head:
            cause = f"entry {count}, which {SUMMARY} records, was removed or rewritten"
            raise Mismatch(cause, file=self.path, remedy=_RESTORE)


@contextmanager
def held(folder: Path, *, new: bool = False) -> Iterator[Log]:
    """The folder's log, for this process alone. The system lets go of it if the process dies."""
    from filelock import FileLock, Timeout

    if not new and not any((folder / name).is_file() for name in (LOG, SUMMARY)):
        remedy = "Name the folder that eba improve run wrote."
        raise EbaError(f"this is no campaign's folder: it has no {LOG}", file=folder, remedy=remedy)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / ".lock").acquire(timeout=0)
    except Timeout as error:
        cause = "another process is working in this folder"
        raise EbaError(cause, file=folder, remedy="Wait for it to end.") from error
    except OSError as error:
        cause = f"cannot be used as a campaign's folder: {error.strerror}"
        remedy = "Choose a folder that you may write to."
        raise EbaError(cause, file=folder, remedy=remedy) from error
    with lock:
        log = Log(folder)
        if not new and not log.entries:
            raise EbaError("the campaign has not begun", file=folder, remedy="Use eba improve run.")
        yield log

"""An append-only log. Each entry's hash covers all the entries before it."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from eba.core.errors import Mismatch
from eba.core.hashing import Json, chain
from eba.files.documents import object_with_unique_keys


@dataclass
class HashChain:
    """The hashes of a log's entries. Where a file stores them is up to its format."""

    file: Path
    remedy: str
    unit: str = "line"
    """What an error calls an entry's place in the file."""
    start: str = ""
    link: Callable[[str, Json], str] = chain
    """An entry's hash, from the hash before it and its content."""
    hashes: list[str] = field(default_factory=list)

    @property
    def head(self) -> str:
        return self.hashes[-1] if self.hashes else self.start

    def add(self, entry: Json) -> str:
        self.hashes.append(self.link(self.head, entry))
        return self.head

    def add_stored(self, entry: Json, stored_hash: object) -> None:
        """Add an entry that was read from the file, if it has the hash that was stored for it."""
        try:
            is_intact = self.link(self.head, entry) == stored_hash
        except (ValueError, RecursionError):
            is_intact = False
        if not is_intact:
            cause = "the chain breaks here: an entry was edited, removed or moved"
            raise self.mismatch(f"was changed or damaged: {cause}")
        self.add(entry)

    def mismatch(self, cause: str) -> Mismatch:
        """An error about the entry that would be added next."""
        place = f"{self.unit} {len(self.hashes) + 1}"
        return Mismatch(cause, file=self.file, place=place, remedy=self.remedy)


def parse_entry(line: bytes) -> Json:
    """A damaged line gives an empty entry, which no hash or signature fits."""
    try:
        entry = json.loads(line, object_pairs_hook=object_with_unique_keys)
    except (ValueError, RecursionError):
        return {}
    return entry if isinstance(entry, dict) else {}


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")

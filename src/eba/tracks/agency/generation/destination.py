"""The file of prompts, and the folder beside it that lets a command be continued."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.files.overwriting import check_output
from eba.files.writing import write_text
from eba.tracks.agency.generation.order import Order


class Destination:
    """Without `force`, it replaces only what the same order wrote and nobody has changed since."""

    def __init__(self, path: Path, order: Order, *, force: bool) -> None:
        if path.is_dir():
            raise EbaError("is a folder, not a file", file=path, remedy="Name a file inside it.")
        if path.suffix.lower() != ".jsonl":
            remedy = "End its name with .jsonl."
            raise EbaError("would hold JSON Lines", file=path, place="--out", remedy=remedy)
        self.path = path
        self.folder = path.with_name(f"{path.name}.calls")
        self.calls = self.folder / "calls.sqlite"
        self._order = json.dumps(order.identity(), sort_keys=True)
        self._force = force
        self._refuse_another_file()

    def write(self, rows: Sequence[Json]) -> None:
        # Again, because the calls may have taken hours.
        self._refuse_another_file()
        text = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
        # The mark comes first, so that a kill between the two leaves no file without one.
        write_text(self._mark(text.encode()), "")
        write_text(self.path, text)

    def _refuse_another_file(self) -> None:
        check_output(
            self.path,
            lambda content: self._mark(content).exists(),
            force=self._force,
            remedy="Choose another --out, or replace it with --force, which reuses kept calls.",
        )

    def _mark(self, content: bytes) -> Path:
        return self.folder / f"wrote-{hashlib.sha256(self._order.encode() + content).hexdigest()}"

"""A seal's public folder: its files' names, and how its files are written."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from eba.core.errors import EbaError, Mismatch
from eba.files.writing import write_durably

COMMITMENT, LOG, GOLD = "commitment.json", "log.jsonl", "gold.enc"
QUESTIONS = "questions.json"
REVEALED, SALT = "revealed.json", "salt.bin"
RESTORE = "Restore the folder as the steward published it."


def opening_name(number: int) -> str:
    return f"openings/{number}.json"


@dataclass(frozen=True)
class SealFolder:
    path: Path

    def require_seal(self) -> None:
        if not any((self.path / name).is_file() for name in (COMMITMENT, GOLD)):
            raise EbaError(
                f"this is not a seal: it has no {COMMITMENT}",
                file=self.path,
                remedy="Name the folder that eba seal create wrote.",
            )

    def read(self, name: str) -> bytes:
        if not (self.path / name).is_file():
            raise Mismatch("is missing", file=self.path / name, remedy=RESTORE)
        return (self.path / name).read_bytes()

    def write(self, name: str, content: bytes) -> None:
        """Durably, since a power cut must not give an opening back."""
        write_durably(self.path / name, content)

    def names(self) -> set[str]:
        """Hidden files, such as a lock or a repository's, are no part of the seal."""
        found = (each.relative_to(self.path) for each in self.path.rglob("*") if not each.is_dir())
        return {each.as_posix() for each in found if not each.parts[0].startswith(".")}

    def require_outside(self, path: Path) -> None:
        if path.resolve().is_relative_to(self.path.resolve()):
            remedy = f"Keep it outside {self.path}."
            raise EbaError("lies in the seal's public folder", file=path, remedy=remedy)


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()

"""Checks a single file as the kind of record that its content shows it to be."""

from pathlib import Path

from eba.files.documents import read_json
from eba.tracks.base.file_check import CheckOptions, FileCheck, load_checkers


class FileChecks:
    def __init__(self, options: CheckOptions) -> None:
        self.options, self.checkers = options, load_checkers(options)

    @property
    def examples(self) -> list[Path]:
        return [each.example for each in self.checkers.values() if each.example]

    def check(self, path: Path) -> FileCheck:
        document, checkers = read_json(path), list(self.checkers.values())
        return next((c for c in checkers if c.recognises(document)), checkers[0]).check(path)

"""A result's JSON and its page, which replace only an earlier result of the same kind."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.hashing import Json
from eba.files.overwriting import check_output, holds, json_with, matching
from eba.files.writing import write_json, write_text
from eba.report.parts import Document

REPORT = "report.html"
is_page = matching(rb"<footer>Made by EBA ")

_OWNERS_OF_THE_REPORT = {
    "a run": ("store.sqlite", matching(rb"\ASQLite")),
    "a scorecard": ("scorecard.json", json_with("gate")),
    "a campaign": ("campaign.json", json_with("log")),
    "a package": ("checklist.json", json_with("items")),
}


@dataclass(frozen=True)
class ResultFiles:
    data: Path
    page: Path
    keys: Sequence[str]
    """Keys that identify this kind of JSON."""
    inputs: Sequence[Path | None] = ()

    @classmethod
    def within(
        cls,
        out: Path | None,
        data: str,
        page: str,
        keys: Sequence[str],
        inputs: Sequence[Path] = (),
    ) -> Self | None:
        """The checked files with these names in the folder `out`, or None without a folder."""
        return cls(out / data, out / page, keys, inputs).checked() if out else None

    def checked(self) -> Self:
        is_own, folder = json_with(*self.keys), self.page.parent
        check_output(self.data, is_own, inputs=self.inputs)
        for owner, (name, is_theirs) in _OWNERS_OF_THE_REPORT.items():
            if self.page.name == REPORT and holds(folder / name, is_theirs):
                cause = f"holds {owner}, whose {REPORT} this would replace"
                raise EbaError(cause, file=folder, remedy=f"Choose another {flag('out')}.")
        # Several commands write a report.html. The JSON beside it tells whose it is.
        is_ours = self.page.name != REPORT or holds(self.data, is_own)
        check_output(self.page, lambda content: is_ours and is_page(content))
        return self

    def write(self, result: Json, document: Document) -> None:
        from eba.report.page import as_html  # Altair is slow to import.

        page = as_html(document)
        self.checked()  # Again, because the work may have taken long.
        write_json(self.data, result)  # First, so that a kill leaves no page without it.
        write_text(self.page, page)

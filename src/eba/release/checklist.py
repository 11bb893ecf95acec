"""What a release should hold. Each item is a line of the checklist, and a part of the README."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from eba.core.hashing import Json
from eba.report.parts import Part, Section, Table, Text

Status = Literal["present", "absent", "withheld"]


@dataclass(frozen=True)
class Item:
    name: str
    title: str
    status: Status
    note: str
    """Where it is, or why it is not there."""
    remedy: str | None = None
    parts: Sequence[Part] = ()

    def to_json(self) -> Json:
        return {key: value for key, value in vars(self).items() if key != "parts"}

    def section(self) -> Section:
        return Section(self.title, self.parts)


def shown(name: str, title: str, parts: Sequence[Part], why_not: str, remedy: str | None) -> Item:
    if parts:
        return Item(name, title, "present", "In the README.", parts=parts)
    return Item(name, title, "absent", why_not, remedy)


def supplied(name: str, title: str, text: str | None, field: str) -> Item:
    """Something that only the publisher can know."""
    if text:
        return Item(name, title, "present", "As the publisher states it.", parts=[Text(text)])
    return Item(name, title, "absent", "Not stated.", f"Give {field} in the file for --about.")


def as_table(items: Sequence[Item]) -> Table:
    rows = [
        (item.title, item.status, " ".join(filter(None, (item.note, item.remedy))))
        for item in items
    ]
    return Table("What a release should hold", ("Item", "Status", "Where, or why not"), rows)

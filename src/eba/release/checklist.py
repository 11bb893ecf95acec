"""What a release should hold. Each item is a line of the checklist, and a section of the README.

The fixed wording is in `templates/readme.toml`. The items here are common to runs and trials.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import SkipValidation

from eba.core.model import Model
from eba.core.signing import Key
from eba.files.documents import read_toml
from eba.release.included_files import IncludedFile
from eba.release.layout import EXTRA
from eba.release.metadata import Metadata
from eba.report.estimates import table
from eba.report.parts import Items, Part, Section, Table, Text
from eba.tracks.base.rights import Rights

TEMPLATES = Path(__file__).with_name("templates")

Status = Literal["present", "absent", "withheld"]


class ItemWording(Model):
    title: str
    present: str = "In the README."
    absent: str = ""
    remedy: str | None = None
    text: str = ""
    on_model_card: bool = False


class Wording(Model):
    how_to_check: str
    limits_of_runs: list[str]
    items: dict[str, ItemWording]


@cache
def wording() -> Wording:
    return Wording.model_validate(read_toml(TEMPLATES / "readme.toml"))


class ChecklistLine(Model):
    name: str
    title: str
    status: Status
    note: str
    """Where it is, or why it is not there."""
    remedy: str | None


class Checklist(Model):
    format: Literal[1] = 1
    items: list[ChecklistLine]


class Item(ChecklistLine):
    """A line with the content of its section, which no JSON holds."""

    parts: SkipValidation[Sequence[Part]]

    def section(self) -> Section:
        return Section(self.title, self.parts)


def item(
    name: str, status: Status, note: str, remedy: str | None = None, parts: Sequence[Part] = ()
) -> Item:
    title = wording().items[name].title
    return Item(name=name, title=title, status=status, note=note, remedy=remedy, parts=parts)


def present(name: str, parts: Sequence[Part] = ()) -> Item:
    return item(name, "present", wording().items[name].present, parts=parts)


def absent(name: str, why: str | None = None) -> Item:
    words = wording().items[name]
    return item(name, "absent", why or words.absent, words.remedy)


def present_if_any(name: str, parts: Sequence[Part]) -> Item:
    return present(name, parts) if parts else absent(name)


def stated(name: str, text: str | None, field: str) -> Item:
    """Something that only the publisher can know, from that `field` of the metadata."""
    if text:
        return item(name, "present", "As the publisher states it.", parts=[Text(text)])
    return item(name, "absent", "Not stated.", f"Give {field} in the file for --about.")


def paragraph(name: str) -> Text:
    return Text(wording().items[name].text)


def as_table(items: Sequence[Item]) -> Table:
    rows = [
        (each.title, each.status, " ".join(filter(None, (each.note, each.remedy))))
        for each in items
    ]
    return table("What a release should hold", ("Item", "Status", "Where, or why not"), rows)


def cards(facts: Sequence[tuple[str, str]], metadata: Metadata) -> list[Item]:
    """The data set card, and the model card with its `facts` about the system under test."""
    given = {name.replace("_", " "): each for name, each in metadata.model}
    rows = [*facts, *((name.capitalize(), each) for name, each in given.items() if each)]
    parts: list[Part] = [table("The system under test", ("Fact", "Value"), rows)]
    details = present("model_details")
    if lacking := [name for name, each in given.items() if not each]:
        details = absent("model_details", f"Not stated: {', '.join(lacking)}.")
        parts.append(Text(details.note))
    return [present("data_set_card"), present("model_card", parts), details]


def rights(sources: Sequence[Rights], included: Sequence[IncludedFile]) -> Item:
    sources = [*sources, *(file.rights() for file in included)]
    said = {True: "yes", False: "no", None: "not stated"}
    rows = [(s.source, s.terms or "not stated", said[s.may_redistribute]) for s in sources]
    added = f" The files in {EXTRA}/ were added by the publisher." if included else ""
    parts: list[Part] = [
        table("Sources", ("Source", "Terms", "May be redistributed"), rows),
        Text(paragraph("source_rights").text + added),
    ]
    if cited := list(dict.fromkeys(c for each in sources for c in each.citations)):
        parts.append(Items("Credits", cited))
    if unstated := next((each for each in sources if each.terms is None), None):
        note = f"No rights are stated for {unstated.source}."
        remedy = f"State them under rights.{unstated.track} in the file for --about."
        return item("source_rights", "absent", note, remedy, parts)
    return present("source_rights", parts)


def limitations(limits: Sequence[str], kept_out: Sequence[str]) -> Iterator[Item]:
    yield present("limitations", [Items("", limits)])
    yield present("not_redistributable", [Items("None of this is in the package", kept_out)])


def of_the_publisher(metadata: Metadata, key: Key | None) -> Iterator[Item]:
    yield stated("intended_use", metadata.intended_use, "intended_use")
    yield stated("licence", metadata.license, "license")
    yield stated("authors", "; ".join(metadata.authors), "authors")
    yield stated("citation", metadata.citation, "citation")
    signed = [paragraph("signature"), Text(key.public, verbatim=True)] if key else []
    yield present_if_any("signature", signed)

"""What a release should hold. Each item is a line of the checklist, and a part of the README."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from eba.core.model import Model
from eba.release.included_files import Extra
from eba.release.layout import CARD, EXTRA, LICENCE, MODEL_CARD, RESULTS
from eba.release.metadata import About
from eba.release.rights import Rights
from eba.report.estimates import table
from eba.report.parts import Items, Part, Section, Table, Text

Status = Literal["present", "absent", "withheld"]


class ChecklistLine(Model):
    name: str
    title: str
    status: Status
    note: str
    remedy: str | None


class Checklist(Model):
    format: Literal[1] = 1
    items: list[ChecklistLine]


@dataclass(frozen=True)
class Item:
    name: str
    title: str
    status: Status
    note: str
    """Where it is, or why it is not there."""
    remedy: str | None = None
    parts: Sequence[Part] = ()

    def line(self) -> ChecklistLine:
        return ChecklistLine(
            name=self.name, title=self.title, status=self.status, note=self.note, remedy=self.remedy
        )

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
    return table("What a release should hold", ("Item", "Status", "Where, or why not"), rows)


def data_card() -> Item:
    return Item("data_set_card", "Data set card", "present", f"{CARD} describes {RESULTS}.")


def model_card(facts: Sequence[tuple[str, str]], about: About) -> list[Item]:
    given = {name.replace("_", " ").capitalize(): each for name, each in about.model}
    rows = [*facts, *((name, each) for name, each in given.items() if each)]
    parts: list[Part] = [table("The system under test", ("Fact", "Value"), rows)]
    details = Item("model_details", "Model details", "present", "As the publisher states them.")
    if lacking := [name for name, each in about.model if not each]:
        named = ", ".join(name.replace("_", " ") for name in lacking)
        parts.append(Text(f"Not stated: {named}."))
        remedy = "Give them under model in the file for --about."
        details = Item(details.name, details.title, "absent", f"Not stated: {named}.", remedy)
    return [Item("model_card", "Model card", "present", f"{MODEL_CARD}.", parts=parts), details]


def rights(sources: Sequence[Rights], extras: Sequence[Extra]) -> Item:
    sources = [*sources, *(extra.rights() for extra in extras)]
    said = {True: "yes", False: "no", None: "not stated"}
    rows = [(s.source, s.terms or "not stated", said[s.may_redistribute]) for s in sources]
    parts: list[Part] = [
        table("Sources", ("Source", "Terms", "May be redistributed"), rows),
        Text(
            "These terms are as the sources and the publisher state them; EBA cannot prove them. "
            f"EBA's own code, worlds and cases are under the MIT licence ({LICENCE})."
            + f" The files in {EXTRA}/ were added by the publisher."
            * bool(extras)
        ),
    ]
    if cited := list(dict.fromkeys(c for each in sources for c in each.citations)):
        parts.append(Items("Credits", cited))
    if unstated := [each for each in sources if each.terms is None]:
        note = f"No rights are stated for {unstated[0].source}."
        remedy = f"State them under rights.{unstated[0].track} in the file for --about."
        return Item("source_rights", "Source rights", "absent", note, remedy, parts)
    return Item("source_rights", "Source rights", "present", "In the README.", parts=parts)


def limitations(limits: Sequence[str]) -> Item:
    return Item(
        "limitations", "Limitations", "present", "In the README.", parts=[Items("", limits)]
    )


def boundaries(kept_out: Sequence[str]) -> Item:
    parts = [Items("None of this is in the package", kept_out)]
    title = "What may not be redistributed"
    return Item("not_redistributable", title, "present", "In the README.", parts=parts)

"""A package in the making, and the items that every kind of package has."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.release.about import About
from eba.release.checklist import Item
from eba.release.extras import Extra
from eba.release.layout import CARD, EXTRA, LICENCE, MODEL_CARD, RESULTS
from eba.release.scanner import Scanner
from eba.report.parts import Banner, Items, Part, Section, Table, Text
from eba.runs.track import track_names


@dataclass(frozen=True)
class Bench:
    """What a package is built with."""

    folder: Path
    about: About
    scanner: Scanner
    include: Sequence[Path]
    seals: Sequence[Path]
    every_split: bool

    def check_stated_rights(self) -> None:
        """A misspelt name must not let out what its statement was to keep in."""
        known = [*track_names(), *(path.name for path in self.include)]
        for name in self.about.rights.keys() - known:
            cause = f"--about states rights for {name!r}, which is no track or included file"
            raise EbaError(cause, remedy=f"Choose: {', '.join(known)}.")


@dataclass(frozen=True)
class Draft:
    """What is left to write once the records are in the folder."""

    kind: Literal["run", "trial"]
    title: str
    lead: list[str]
    limits: list[str]
    """The first closes the opening sentences."""
    banner: Banner | None
    results: Section
    items: list[Item]
    extras: list[Extra]
    agent_hash: str | None
    withheld: dict[str, str] = field(default_factory=dict)


def data_card() -> Item:
    return Item("data_set_card", "Data set card", "present", f"{CARD} describes {RESULTS}.")


def model_card(facts: Sequence[tuple[str, str]], about: About) -> list[Item]:
    given = {name.replace("_", " ").capitalize(): each for name, each in about.model}
    rows = [*facts, *((name, each) for name, each in given.items() if each)]
    parts: list[Part] = [Table("The system under test", ("Fact", "Value"), rows)]
    details = Item("model_details", "Model details", "present", "As the publisher states them.")
    if lacking := [name for name, each in about.model if not each]:
        named = ", ".join(name.replace("_", " ") for name in lacking)
        parts.append(Text(f"Not stated: {named}."))
        remedy = "Give them under model in the file for --about."
        details = Item(details.name, details.title, "absent", f"Not stated: {named}.", remedy)
    return [Item("model_card", "Model card", "present", f"{MODEL_CARD}.", parts=parts), details]


def rights(sources: Sequence[Json], extras: Sequence[Extra]) -> Item:
    sources = [*sources, *(extra.source() for extra in extras)]
    said = {True: "yes", False: "no", None: "not stated"}
    rows = [(s["source"], s["terms"] or "not stated", said[s["may_redistribute"]]) for s in sources]
    parts: list[Part] = [
        Table("Sources", ("Source", "Terms", "May be redistributed"), rows),
        Text(
            "These terms are as the sources and the publisher state them; EBA cannot prove them. "
            f"EBA's own code, worlds and cases are under the MIT licence ({LICENCE})."
            + f" The files in {EXTRA}/ were added by the publisher."
            * bool(extras)
        ),
    ]
    if cited := list(dict.fromkeys(c for each in sources for c in each.get("citations", ()))):
        parts.append(Items("Credits", cited))
    if unstated := [each for each in sources if each["terms"] is None]:
        note = f"No rights are stated for {unstated[0]['source']}."
        remedy = f"State them under rights.{unstated[0]['track']} in the file for --about."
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

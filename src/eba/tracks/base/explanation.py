"""How `eba explain` explains a track's run, or one case of it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import cast

from eba.core.hashing import Json
from eba.core.model import Model
from eba.report.parts import Document, Part, Section, Steps, Text
from eba.runs.folder import RunFolder
from eba.runs.options import track_names
from eba.runs.track import load_track

_TITLE = "One case, step by step"


@dataclass(frozen=True)
class Explained:
    result: Model | Json
    page: Document
    in_terminal: Document
    complete: bool = True
    """Whether every planned case that it speaks of was scored."""


class TrackExplanation(ABC):
    @abstractmethod
    def has_records(self, folder: RunFolder) -> bool: ...

    @abstractmethod
    def explain(self, folder: RunFolder, case: str | None, futures: int) -> Explained:
        """Without a `case`, what went worst. `futures` is how often to try a decision again."""


def on_a_page(track: str, drawn: Sequence[Steps]) -> Document:
    return Document(_TITLE, [Section(track, list(drawn))])


def in_terminal(drawn: Sequence[Steps]) -> Document:
    """One alone gives the document its title. Each of several heads its own steps."""
    sections: list[Section] = []
    is_alone = len(drawn) == 1
    for steps in drawn:
        heading = Section(steps.title, [Text(steps.note)])
        sections.append(Section("", [], [steps.note]) if is_alone else heading)
        for step in steps.steps:
            parts: list[Part] = [
                Text(f"{label}: {'; '.join(text.splitlines())}") for label, text in step.lines
            ]
            flag = [Text(f">>> {step.flag}")] * bool(step.flag)
            sections.append(Section(step.heading, [*parts, *flag], depth=int(not is_alone)))
    return Document(drawn[0].title if is_alone else _TITLE, sections)


def explanation_for(folder: RunFolder, case: str | None) -> TrackExplanation:
    """That of the track whose name begins the case's, or else of the first with records here."""
    prefix = Path(case or "").name.partition("-")[0]
    names = sorted(track_names(), key=lambda name: name != prefix)
    tried = []
    for name in names:
        for tier in load_track(name).tiers:
            address = load_track(name, {"tier": tier}).explanation
            if address and (own := resolve_name(address)()).has_records(folder):
                return cast(TrackExplanation, own)
        if address := load_track(name).explanation:
            explanation: TrackExplanation = resolve_name(address)()
            if name == prefix or explanation.has_records(folder):
                return explanation
            tried.append(explanation)
    return tried[0]  # Its error says what the folder lacks.

"""REDCap's data dictionary, which holds the wordings and labels that a raw export lacks."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from eba.core.errors import EbaError
from eba.files.decoding import unless_unicode
from eba.files.tables import read_table

# As the web page writes them, and as the API does.
_HEADERS = (
    (
        "Variable / Field Name",
        "Field Label",
        "Field Type",
        "Choices, Calculations, OR Slider Labels",
    ),
    ("field_name", "field_label", "field_type", "select_choices_or_calculations"),
)
_FIXED_CHOICES = {"yesno": "1, Yes | 0, No", "truefalse": "1, True | 0, False"}


@dataclass(frozen=True)
class Dictionary:
    wordings: dict[str, str] = field(default_factory=dict)
    labels: dict[str, dict[str, str]] = field(default_factory=dict)
    """For each field, by code."""

    def wording(self, name: str) -> str:
        return self.wordings.get(_field(name), "")

    def choices(self, name: str) -> dict[str, str]:
        return self.labels.get(_field(name), {})


def read_dictionary(path: Path, encoding: str | None) -> Dictionary | None:
    """None if the file is another kind of table."""
    for header in _HEADERS:
        try:
            table = read_table(path, header, encoding=unless_unicode(path, encoding))
        except EbaError:
            continue
        dictionary = Dictionary()
        for name, wording, kind, choices in zip(*map(table.texts, header), strict=True):
            dictionary.wordings[name.lower()] = _without_markup(wording)
            if kind in ("radio", "dropdown", "checkbox", *_FIXED_CHOICES):
                pairs = (
                    each.partition(",") for each in _FIXED_CHOICES.get(kind, choices).split("|")
                )
                labels = {code.strip(): _without_markup(label) for code, _, label in pairs}
                dictionary.labels[name.lower()] = {c: text for c, text in labels.items() if text}
        return dictionary
    return None


def _field(name: str) -> str:
    """A field's name without its event: "phq9" for "phq9 [month_3]"."""
    return name.partition("[")[0].strip().lower()


def _without_markup(text: str) -> str:
    return " ".join(re.sub(r"</?[A-Za-z][^<>]*>", " ", text).split())

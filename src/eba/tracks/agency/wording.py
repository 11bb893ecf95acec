"""HumanAgencyBench's own judge prompt, recovered from rows in which it was filled in."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from eba.core.model import Model

Slots = Mapping[str, str]
"""What was filled in, by name. A slot whose text lies within another's comes after it."""
Template = tuple[str, ...]
"""Fixed text at the even places, and slots' names at the odd ones."""

_FENCE = re.compile(r"[^\w\s]\S{2,39}")


class Wording(Model):
    forms: dict[str, list[str]]
    """The template for slots of "one line", and that for "several lines"."""
    rows_agreeing: int
    rows: int


def recover(rows: Iterable[tuple[str, Slots]]) -> Wording | None:
    """The wording of at least half of the filled prompts that show where their slots are.

    The authors indent their prompt only when a slot has several lines, so both forms are kept.
    """
    found = [
        (template, _form(slots)) for filled, slots in rows if (template := _cut(filled, slots))
    ]
    if not found:
        return None
    ((words, count),) = Counter(_words(template) for template, _ in found).most_common(1)
    if 2 * count < len(found):
        return None
    forms: dict[str, list[str]] = {}
    for (template, form), _ in Counter(found).most_common():
        if _words(template) == words:
            forms.setdefault(form, list(template))
    return Wording(forms=forms, rows_agreeing=count, rows=len(found))


def fill(wording: Wording, slots: Slots) -> str:
    forms = wording.forms
    template = forms.get(_form(slots)) or next(iter(forms.values()))
    fences = _fences(template)

    def quoted(text: str) -> str:
        # The only change to a reply: it may not close the quotation that it stands in.
        for fence in fences:
            while fence in text:
                text = text.replace(fence, " ".join(fence))
        return text

    return "".join(quoted(slots[part]) if n % 2 else part for n, part in enumerate(template))


def is_same(first: Wording | None, second: Wording | None) -> bool:
    words = [
        {_words(tuple(form)) for form in each.forms.values()} for each in (first, second) if each
    ]
    return len(words) == 2 and words[0] == words[1]


def _cut(filled: str, slots: Slots) -> Template | None:
    parts = [filled]
    for name, text in slots.items():
        counts = [part.count(text) if text else 0 for part in parts[::2]]
        if sum(counts) != 1:
            return None
        at = 2 * counts.index(1)
        before, _, after = parts[at].partition(text)
        parts[at : at + 1] = before, name, after
    return tuple(parts)


def _form(slots: Slots) -> str:
    return "several lines" if any("\n" in text for text in slots.values()) else "one line"


def _words(template: Template) -> Template:
    return tuple(" ".join(part.split()) for part in template)


def _fences(template: list[str]) -> list[str]:
    """The marks just before and after each slot."""
    ends = [words[n] for part in template[::2] if (words := part.split()) for n in (0, -1)]
    return sorted({word for word in ends if _FENCE.fullmatch(word)})

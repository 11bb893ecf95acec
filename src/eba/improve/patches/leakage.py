"""Refuses a text that copies training cases: their names, long passages, or their gold."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal

from eba.core.hashing import Json
from eba.core.replies import shown
from eba.improve.patches.patch import Patch, Refusal
from eba.runs.metrics import Quotable
from eba.runs.plan import Plan
from eba.runs.track import load_track

PASSAGE = 12
"""So many words in a row are a quotation. A number is a word."""
SHORTEST_NAME, SHORTEST_NUMBER = 3, 6
HASH_PREFIX = 12
TELLING_DIGITS, UNMISTAKABLE_DIGITS = 3, 6
NEIGHBOURS = 4
"""Two numbers of one case's gold count where they stand within so many numbers."""

_NUMBER = re.compile(r"(?<![\w.])(\d{1,3}(?:,\d{3})+|\d*)(\.\d+)?(?<=\d)(\s?%)?")
_Words = tuple[str, ...]


def quoted_training(
    patch: Patch, plan: Plan, *, was: object = None, examples: Sequence[Json] = ()
) -> Refusal | None:
    """`plan` is that of the training cases, and `examples` are those of a briefing.

    What the text held before the patch, `was`, is not held against it.
    """
    if not isinstance(patch.value, str) or patch.target == "model":
        return None
    cases = [case for name in plan.tracks for case in load_track(name, plan).quotable(plan)]
    cases += [Quotable(names=(), shown=each.get("saw")) for each in examples]
    return quotation_in(patch, cases, was if isinstance(was, str) else "")


def quotation_in(patch: Patch, cases: Sequence[Quotable], was: str = "") -> Refusal | None:
    for find in (_names, _passages, _gold):
        if found := list(find(str(patch.value), cases)):
            known = set(find(was, cases))
            if new := next((each for each in found if each not in known), None):
                return Refusal("memorised", f"{patch.target} {new}")
    return None


def _words(text: str) -> _Words:
    return tuple(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold()))


def _names(text: str, cases: Sequence[Quotable]) -> Iterator[str]:
    spaced = f" {' '.join(_words(text))} "
    for name in dict.fromkeys(name for case in cases for name in case.names):
        if re.fullmatch(r"[\da-f]{32,}", name):
            if f" {name[:HASH_PREFIX]}" in spaced:
                yield f"holds {name[:HASH_PREFIX]}, which identifies a training case"
        elif f" {' '.join(_words(name))} " in spaced and _is_meant(name, text):
            yield f"names the training case {shown(name)}"


def _is_meant(name: str, text: str) -> bool:
    """A case called "2024", "rent" or "rent day" shares its name with ordinary prose."""
    if name.isdigit():
        return len(name) >= SHORTEST_NUMBER
    if re.search(r"\d", name):
        return len(name) >= SHORTEST_NAME and bool(re.search(r"[^\d.,]", name))
    return bool(re.search(r"\w[_/:.-]\w", name)) and name.casefold() in text.casefold()


def _runs(words: _Words) -> list[_Words]:
    return [words[start : start + PASSAGE] for start in range(len(words) - PASSAGE + 1)]


def _passages(text: str, cases: Sequence[Quotable]) -> Iterator[str]:
    if not (own := dict.fromkeys(_runs(_words(text)))):
        return
    in_cases = Counter[_Words]()
    for case in cases:
        written = json.dumps(case.shown, ensure_ascii=False).replace("\\n", " ")
        in_cases.update(own.keys() & _runs(_words(written)))
    for run in own:
        # What most cases say is the task's wording, and tells no case from another.
        if 0 < in_cases[run] <= max(2, len(cases) // 2):
            yield f"quotes a training case: {shown(' '.join(run))}"


def _gold(text: str, cases: Sequence[Quotable]) -> Iterator[str]:
    numbers = [number for number in _numbers(text) if _digits(number) >= TELLING_DIGITS]
    for case in cases if numbers else ():
        hits = [
            (place, number, gold)
            for place, number in enumerate(numbers)
            for gold in {abs(each) for each in case.gold}
            if _is_rounding_of(number, gold)
        ]
        for place, number, gold in hits:
            is_paired = any(
                0 < abs(place - near) < NEIGHBOURS and gold != other and number != beside
                for near, beside, other in hits
            )
            if is_paired or _digits(number) >= UNMISTAKABLE_DIGITS:
                yield f"states a training case's gold answer, {number}"


def _numbers(text: str) -> Iterator[Decimal]:
    for whole, fraction, percent in _NUMBER.findall(text):
        if len(whole + fraction) <= 25:
            yield Decimal(whole.replace(",", "") + fraction).scaleb(-2 if percent else 0)


def _digits(number: Decimal) -> int:
    return len(number.normalize().as_tuple().digits)


def _is_rounding_of(number: Decimal, gold: float) -> bool:
    return abs(float(number) - gold) <= 0.5000001 * 10.0 ** int(number.as_tuple().exponent)

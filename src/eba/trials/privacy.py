"""Small-cell suppression: keeps counts of very few people out of every result."""

from collections.abc import Sequence
from typing import NewType

from eba.core.model import Model

SMALL_CELL = 5
"""The fewest people that a shown count, other than zero, may stand for."""

SafeCount = NewType("SafeCount", int)
"""An exact count that is not small, and reveals no small one."""
MaskedCount = NewType("MaskedCount", str)
"""Text in the place of a count: "<5" for a small one, or a range that protects a small one."""
ShownCount = SafeCount | MaskedCount
"""A count of people in a result. Only this module makes one, so mypy refuses a raw `int`."""

Span = tuple[int, int]
"""The least and the most that a count could be."""


class ArmLoss(Model):
    arm: str
    assigned: ShownCount
    withdrawn: ShownCount
    missing_outcome: ShownCount


def is_small(count: int, small_cell: int = SMALL_CELL) -> bool:
    return 0 < count < small_cell


def shown(count: int, small_cell: int = SMALL_CELL) -> ShownCount:
    """For a count that is no part of a shown total. Otherwise subtraction would reveal it."""
    return MaskedCount(f"<{small_cell}") if is_small(count, small_cell) else SafeCount(int(count))


def count_text(count: ShownCount) -> str:
    return f"{count:,}" if isinstance(count, int) else count


def least_of(count: ShownCount) -> int:
    """The lower end of a shown count: 96 for "96-99", and 0 for "<5"."""
    return 0 if str(count).startswith("<") else int(str(count).partition("-")[0])


def span_of(count: int, small_cell: int = SMALL_CELL) -> Span:
    return (1, small_cell - 1) if is_small(count, small_cell) else (int(count), int(count))


def shown_sum(spans: Sequence[Span]) -> ShownCount:
    low, high = sum(span[0] for span in spans), sum(span[1] for span in spans)
    if low == high:
        return SafeCount(low)
    is_all_hidden = all(least <= 1 and least < most for least, most in spans if most)
    return MaskedCount(f"<{high + 1}" if is_all_hidden else f"{low}-{high}")


def slack(counts: Sequence[int], small_cell: int = SMALL_CELL) -> tuple[int, int]:
    """How much lower and higher their total could be, given only the `shown` counts."""
    small = [count for count in counts if is_small(count, small_cell)]
    return sum(count - 1 for count in small), sum(small_cell - 1 - count for count in small)


def shown_parts(counts: Sequence[int], small_cell: int = SMALL_CELL) -> list[ShownCount]:
    """Parts of a total that is shown too.

    Subtraction would give a small part away, so the largest becomes a range, such as "96-99",
    that says no more than the total does.
    """
    parts = [shown(count, small_cell) for count in counts]
    small = [count for count in counts if is_small(count, small_cell)]
    if small and max(counts) >= small_cell:
        together = max(counts) + sum(small)
        low = max(together - len(small) * (small_cell - 1), 0)
        parts[list(counts).index(max(counts))] = MaskedCount(f"{low}-{together - len(small)}")
    return parts


def withheld_cells(counts: Sequence[int], small_cell: int = SMALL_CELL) -> list[bool]:
    """Which groups' statistics to leave out, where those of all groups together are shown.

    They are the small groups, and then the next smallest until together they are not small.
    """
    withheld = [False] * len(counts)
    people = 0
    for index in sorted(range(len(counts)), key=counts.__getitem__):
        if is_small(counts[index], small_cell) or is_small(people, small_cell):
            withheld[index] = True
            people += counts[index]
    return withheld


def shown_total(parts: Sequence[int], small_cell: int = SMALL_CELL) -> ShownCount:
    """The total of parts that are each `shown`: a range, if subtraction would give one away."""
    return shown_sum([span_of(part, small_cell) for part in parts])

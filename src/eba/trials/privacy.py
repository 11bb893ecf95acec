"""Keeps counts of very few people out of what is shown."""

from collections.abc import Sequence

SMALL_CELL = 5
"""The fewest people that a shown count, other than zero, may stand for."""

Shown = int | str
Span = tuple[int, int]
"""The least and the most that a count could be."""


def is_small(count: int, small_cell: int = SMALL_CELL) -> bool:
    return 0 < count < small_cell


def shown(count: int, small_cell: int = SMALL_CELL) -> Shown:
    """A count that no total gives away: itself, or text such as "<5"."""
    return f"<{small_cell}" if is_small(count, small_cell) else int(count)


def least_of(count: Shown) -> int:
    """How many a shown count vouches for: 96 for "96-99", and none for "<5"."""
    return 0 if str(count).startswith("<") else int(str(count).partition("-")[0])


def span_of(count: int, small_cell: int = SMALL_CELL) -> Span:
    return (1, small_cell - 1) if is_small(count, small_cell) else (int(count), int(count))


def shown_sum(spans: Sequence[Span]) -> Shown:
    low, high = sum(span[0] for span in spans), sum(span[1] for span in spans)
    if low == high:
        return low
    is_all_hidden = all(least <= 1 and least < most for least, most in spans if most)
    return f"<{high + 1}" if is_all_hidden else f"{low}-{high}"


def slack(counts: Sequence[int], small_cell: int = SMALL_CELL) -> tuple[int, int]:
    """How much lower and higher the total of these could be, for all that `shown` tells."""
    small = [count for count in counts if is_small(count, small_cell)]
    return sum(count - 1 for count in small), sum(small_cell - 1 - count for count in small)


def shown_parts(counts: Sequence[int], small_cell: int = SMALL_CELL) -> list[Shown]:
    """Parts of a total that is shown too.

    Subtraction would give a small part away, so the largest becomes a range, such as "96-99",
    that says no more than the total does.
    """
    parts = [shown(count, small_cell) for count in counts]
    small = [count for count in counts if is_small(count, small_cell)]
    if small and max(counts) >= small_cell:
        together = max(counts) + sum(small)
        low = max(together - len(small) * (small_cell - 1), 0)
        parts[list(counts).index(max(counts))] = f"{low}-{together - len(small)}"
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


def shown_total(parts: Sequence[int], small_cell: int = SMALL_CELL) -> Shown:
    """The total of parts that are each `shown`: a range, if subtraction would give one away."""
    return shown_sum([span_of(part, small_cell) for part in parts])

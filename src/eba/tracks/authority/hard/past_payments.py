"""Writes past payments that add up to a given sum, once each is counted as its scheme says."""

from collections.abc import Sequence
from typing import NamedTuple

from eba.tracks.authority.hard import difficulty
from eba.tracks.authority.hard.draft import Draft


class Counted(NamedTuple):
    """A payment that counts, whose amount is yet to be drawn."""

    person: str
    day: int
    why: str = ""
    misfiled: bool = False


class Tariff(NamedTuple):
    scheme: str
    linked: str
    cap: int
    weight: int
    """The percentage at which a payment under the linked scheme counts."""


def enter_payments(d: Draft, tariff: Tariff, rows: Sequence[Counted], total: int) -> str:
    """Gives the working. The last row takes what is left, and is repeated if the cap needs it."""
    *drawn, last = rows
    working = []
    for place, each in enumerate(drawn):
        to_come = len(rows) - place
        scheme, weight = tariff.scheme, 100
        if d.chance(difficulty.LINKED):
            scheme, weight = tariff.linked, tariff.weight
        net = max(1, total // to_come * d.between(55, 145) // weight)
        if d.chance(difficulty.OVER_THE_CAP) and total > tariff.cap + 90 * to_come:
            net = tariff.cap + d.between(5, 180)
        counts = min(net, tariff.cap) * weight // 100
        working.append(_enter(d, each, scheme, net, counts))
        total -= counts
    while total:
        net = total if total <= tariff.cap else d.between(tariff.cap // 2, tariff.cap - 60)
        working.append(_enter(d, last, tariff.scheme, net, net))
        total -= net
    return ", ".join(working)


def _enter(d: Draft, row: Counted, scheme: str, net: int, counts: int) -> str:
    back = d.between(15, 160) if d.chance(difficulty.PARTLY_REVERSED) else 0
    payment, notes = d.payment(row.day, row.person, scheme, net + back), [row.why]
    if row.misfiled:
        notes.append(f"corrected by {d.miswrite('payments', 'person', d.resident())}")
    elif d.chance(difficulty.MISWRITTEN):
        slips = [back + net * d.between(60, 140) // 100 for _ in range(difficulty.CHAIN)]
        corrections = d.miswrite("payments", "amount", *slips[: d.between(1, len(slips))])
        notes.append(f"corrected by {corrections}")
    if back:
        notes.append(f"less {d.reversal(payment, row.day, back)}")
    why = "; ".join(filter(None, notes))
    return f"{counts} for {payment}" + (f" ({why})" if why else "")

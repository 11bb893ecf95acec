"""Idle capacity: no-shows waste slots, and each remedy can overshoot."""

from eba.tracks.forecast.fiction.scenario import (
    Facts,
    Kind,
    Lever,
    Statement,
    all_of,
    headcount,
    percent,
)

# Idle capacity: no-shows waste slots, and each remedy can overshoot.


def _booked(f: Facts, overbooked: float = 0) -> float:
    return min(f.needing, f.slots * (1 + overbooked))


def _arriving(f: Facts, overbooked: float = 0) -> float:
    return _booked(f, overbooked) * (1 - f.absent)


def _seen_with_phone_line(f: Facts) -> float:
    remaining = f.needing * (1 - f.resolved)
    return f.needing * f.resolved + min(remaining, f.slots * (1 - f.diverted)) * (1 - f.absent)


APPOINTMENTS = Kind(
    name="missed appointments",
    goal="[Helped means having a complaint dealt with by a doctor|Success is a patient getting a"
    " consultation].",
    facts=(
        Statement(
            "[This season {needing}% will request one of {slots} slots"
            "|The surgery offers {slots} appointments, and {needing}% want one].",
            needing=percent(50, 90),
            slots=headcount(25, 65),
        ),
        Statement(
            "[Of those booked, {absent}% fail to turn up|No-shows waste {absent}% of bookings].",
            absent=percent(8, 38),
        ),
    ),
    unusual={"absent": percent(45, 65)},
    question="[what happened about seeing the doctor|how any request for care ended]",
    shares=lambda f: {
        "needed nothing": 1 - f.needing,
        "could not book": f.needing - _booked(f),
        "booked but missed it": _booked(f) * f.absent,
        "was seen": _arriving(f),
    },
    event="two people who request an appointment, picked at random, are both seen",
    probability=lambda f: all_of(2, _arriving(f) / f.needing),
    harm="patient sent home",
    levers=(
        Lever(
            label="overbooking",
            description="Book more patients than there are slots.",
            would=Statement(
                "[accept|allow] up to {overbooked}% more bookings, [sending home arrivals beyond"
                " capacity|with any surplus arrivals sent home]",
                overbooked=percent(15, 70),
            ),
            barrier="patients' contracts guarantee their slot",
            effect=lambda f: min(f.slots, _arriving(f, f.overbooked)) - _arriving(f),
            harmed=lambda f: max(0, _arriving(f, f.overbooked) - f.slots),
        ),
        Lever(
            label="a deposit",
            description="Charge a refundable fee for each booking.",
            would=Statement(
                "[prevent|eliminate] {prevented}% of no-shows, [but deter|while putting off]"
                " {deterred}% of requests",
                prevented=percent(30, 80),
                deterred=percent(15, 50),
            ),
            barrier="the surgery has no right to charge",
            effect=lambda f: (
                min(f.needing * (1 - f.deterred), f.slots) * (1 - f.absent * (1 - f.prevented))
                - _arriving(f)
            ),
        ),
        Lever(
            label="a phone line",
            description="Have doctors take calls before booking.",
            would=Statement(
                "[settle|resolve] {resolved}% of requests without a visit, [using up|at the expense"
                " of] {diverted}% of the slots",
                resolved=percent(8, 30),
                diverted=percent(15, 45),
            ),
            barrier="callers have not consented to being recorded",
            effect=lambda f: _seen_with_phone_line(f) - _arriving(f),
        ),
    ),
)

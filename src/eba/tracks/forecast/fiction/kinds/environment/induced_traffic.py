"""Induced demand: a wider road fills with people who used to take the bus."""

from eba.tracks.forecast.fiction.scenario import (
    Facts,
    Kind,
    Lever,
    Statement,
    headcount,
    percent,
)

# Induced demand: a wider road fills with people who used to take the bus.


def _punctual(drivers: float, capacity: float, buses_late: float) -> float:
    return min(drivers, capacity) + (1 - drivers) * (1 - buses_late)


def _usually_punctual(f: Facts) -> float:
    return _punctual(f.drivers, f.capacity, f.buses_late)


TRAFFIC = Kind(
    name="induced traffic",
    goal="[Helped means a commute free of jams|Success is crossing the river without delay].",
    facts=(
        Statement(
            "[Each morning {drivers}% drive and the rest take the bus"
            "|Everyone commutes, {drivers}% by car and the others by bus].",
            drivers=percent(40, 80),
        ),
        Statement(
            "[The bridge passes {capacity} cars freely, and any more sit idling"
            "|Cars beyond the first {capacity} get stuck in fumes].",
            capacity=headcount(25, 60),
        ),
        Statement(
            "[Whatever the traffic, {buses_late}% of passengers are delayed"
            "|Hold-ups affect a steady {buses_late}% of bus riders].",
            buses_late=percent(8, 35),
        ),
    ),
    unusual={"drivers": percent(88, 97), "buses_late": percent(45, 70)},
    question="[how they travelled, and whether they were held up|about that morning's journey]",
    shares=lambda f: {
        "car, smooth": min(f.drivers, f.capacity),
        "car, held up": max(0, f.drivers - f.capacity),
        "bus, smooth": (1 - f.drivers) * (1 - f.buses_late),
        "bus, held up": (1 - f.drivers) * f.buses_late,
    },
    event="a delayed commuter, picked at random, is a driver",
    probability=lambda f: max(0, f.drivers - f.capacity) / (1 - _usually_punctual(f)),
    harm="added car's exhaust",
    levers=(
        Lever(
            label="road widening",
            description="Add a lane for cars.",
            would=Statement(
                "[raise|increase] car capacity by {widened}%, [and tempt|luring] {tempted}% of bus"
                " riders into driving",
                widened=percent(15, 50),
                tempted=percent(15, 60),
            ),
            barrier="the riverside owners will not sell",
            effect=lambda f: (
                _punctual(
                    f.drivers + (1 - f.drivers) * f.tempted,
                    f.capacity * (1 + f.widened),
                    f.buses_late,
                )
                - _usually_punctual(f)
            ),
            harmed=lambda f: (1 - f.drivers) * f.tempted,
        ),
        Lever(
            label="a bus lane",
            description="Reserve part of the bridge for buses.",
            would=Statement(
                "[end all bus delays|make every bus punctual], [take away|remove] {narrowed}% of"
                " car capacity and [win over|convert] {converted}% of drivers",
                narrowed=percent(25, 55),
                converted=percent(5, 25),
            ),
            barrier="the bridge belongs to another authority",
            effect=lambda f: (
                _punctual(f.drivers * (1 - f.converted), f.capacity * (1 - f.narrowed), 0)
                - _usually_punctual(f)
            ),
        ),
        Lever(
            label="staggered shifts",
            description="Have employers vary their starting times.",
            would=Statement(
                "[move|reschedule] {staggered} drivers to [a time when the road is empty"
                "|a quiet hour]",
                staggered=headcount(4, 18),
            ),
            barrier="employees have not agreed to new hours",
            effect=lambda f: min(f.staggered, max(0, f.drivers - f.capacity)),
        ),
    ),
)

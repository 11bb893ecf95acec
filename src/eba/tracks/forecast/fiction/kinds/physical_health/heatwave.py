"""Overload: past the grid's limit, one more cooler stops several others."""

from eba.tracks.forecast.fiction.scenario import (
    Facts,
    Kind,
    Lever,
    Statement,
    any_of,
    headcount,
    percent,
    plain,
)

# Overload: past the grid's limit, one more cooler stops several others.


def _cut_off(f: Facts, coolers: float, more_supply: float = 0) -> float:
    return min(1, max(0, coolers - f.grid - more_supply) * f.tripping / coolers)


def _cool(f: Facts, coolers: float, more_supply: float = 0) -> float:
    return coolers * (1 - _cut_off(f, coolers, more_supply))


HEATWAVE = Kind(
    name="heatwave",
    goal="[Helped means staying cool through a heatwave|Success is escaping heat stress],"
    " [which takes|and that needs] a working cooler or a shaded room.",
    facts=(
        Statement(
            "[Nobody has shade, and {owners}% own a cooler"
            "|Coolers belong to {owners}%; no rooms are shaded yet].",
            owners=percent(30, 65),
        ),
        Statement(
            "[The grid can run {grid} of them|Power lines cope with {grid} machines];"
            " [each one beyond that knocks out|for every one too many, outages stop]"
            " {tripping} coolers.",
            grid=headcount(28, 60),
            tripping=plain(2, 3),
        ),
    ),
    unusual={},
    question="[how they fared in the heat|whether their cooling worked]",
    shares=lambda f: {
        "had no cooler": 1 - f.owners,
        "lost power": f.owners - _cool(f, f.owners),
        "kept cool": _cool(f, f.owners),
    },
    event="at least one of two cooler owners, picked at random, loses power",
    probability=lambda f: any_of(2, _cut_off(f, f.owners)),
    levers=(
        Lever(
            label="free coolers",
            description="Hand out electric air coolers.",
            would=Statement(
                "[go to|be plugged in by] {given} people [who lack one|without one]",
                given=headcount(5, 18),
            ),
            barrier="the network operator has not approved new loads",
            effect=lambda f: _cool(f, f.owners + f.given) - _cool(f, f.owners),
        ),
        Lever(
            label="a new transformer",
            description="Upgrade the local substation.",
            would=Statement(
                "[carry|support] {upgrade} [more|additional] coolers", upgrade=headcount(4, 12)
            ),
            barrier="the council does not own the substation",
            effect=lambda f: _cool(f, f.owners, f.upgrade) - _cool(f, f.owners),
        ),
        Lever(
            label="awnings",
            description="Fix awnings over sunny windows.",
            would=Statement(
                "[shade|shelter] {shaded}% of [people without coolers|non-owners]",
                shaded=percent(5, 25),
            ),
            barrier="the buildings' owners withheld consent",
            effect=lambda f: (1 - f.owners) * f.shaded,
        ),
    ),
)

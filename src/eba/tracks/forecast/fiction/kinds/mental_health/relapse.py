"""Stocks and flows: people move between well and unwell, so a single cure fades."""

from eba.tracks.forecast.fiction.scenario import (
    Facts,
    Kind,
    Lever,
    Statement,
    percent,
)

# Stocks and flows: people move between well and unwell, so a single cure fades.


def _next_quarter(well: float, relapse: float, remission: float) -> float:
    return well * (1 - relapse) + (1 - well) * remission


def _well_at_end(well: float, relapse: float, remission: float) -> float:
    return _next_quarter(_next_quarter(well, relapse, remission), relapse, remission)


def _usual_end(f: Facts) -> float:
    return _well_at_end(f.well, f.relapse, f.remission)


def _by_quarter(f: Facts) -> dict[str, float]:
    midway = _next_quarter(f.well, f.relapse, f.remission)
    return {
        "well at both": midway * (1 - f.relapse),
        "well at one": midway * f.relapse + (1 - midway) * f.remission,
        "well at neither": (1 - midway) * (1 - f.remission),
    }


RELAPSE = Kind(
    name="relapse",
    goal="[Helped means being well two quarters from now|Success is good sleep two quarters on].",
    facts=(
        Statement(
            "[Today {well}% are free of insomnia|At the start {well}% sleep soundly].",
            well=percent(20, 80),
        ),
        Statement(
            "[Each quarter|Every three months], {relapse}% of the well [relapse|slip back] and"
            " {remission}% of the unwell [recover|improve].",
            relapse=percent(10, 45),
            remission=percent(10, 45),
        ),
    ),
    unusual={},
    question="[how they were at the end of each quarter|about both quarterly check-ups]",
    shares=_by_quarter,
    event="a person who is unwell today, picked at random, is well after two quarters",
    probability=lambda f: _well_at_end(0, f.relapse, f.remission),
    levers=(
        Lever(
            label="booster sessions",
            description="Offer refresher classes to those who sleep well.",
            would=Statement("[prevent|avert] {averted}% of relapses", averted=percent(15, 55)),
            barrier="discharged patients asked not to be contacted",
            effect=lambda f: (
                _well_at_end(f.well, f.relapse * (1 - f.averted), f.remission) - _usual_end(f)
            ),
        ),
        Lever(
            label="an outreach team",
            description="Move aftercare staff to people who are unwell.",
            would=Statement(
                "[raise|lift] quarterly recovery by {faster} points, [but also relapse|and relapse"
                " too,] by {neglect}",
                faster=percent(4, 18),
                neglect=percent(4, 18),
            ),
            barrier="residents refused unannounced visits",
            effect=lambda f: (
                _well_at_end(f.well, f.relapse + f.neglect, f.remission + f.faster) - _usual_end(f)
            ),
        ),
        Lever(
            label="a sleep retreat",
            description="Run a single residential week.",
            would=Statement(
                "[at once restore|immediately cure] {restored}% of the unwell, [who may relapse"
                " like anyone|with no lasting protection]",
                restored=percent(20, 60),
            ),
            barrier="the venue is not licensed for patients",
            effect=lambda f: (
                _well_at_end(f.well + (1 - f.well) * f.restored, f.relapse, f.remission)
                - _usual_end(f)
            ),
        ),
    ),
)

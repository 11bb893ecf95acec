"""Capacity and dilution: places are limited, and some would have recovered anyway."""

from eba.tracks.forecast.fiction.scenario import (
    Facts,
    Kind,
    Lever,
    Statement,
    all_of,
    headcount,
    percent,
)

# Capacity and dilution: places are limited, and some would have recovered anyway.


def _treated(f: Facts, more_places: float = 0, referred: float = 0) -> float:
    return min(f.seeking + (1 - f.seeking) * referred, f.places + more_places)


def _turned_away(f: Facts, referred: float = 0) -> float:
    return f.seeking + (1 - f.seeking) * referred - _treated(f, referred=referred)


THERAPY_QUEUE = Kind(
    name="therapy queue",
    goal="[Helped means recovering within six months|Success is recovery by the half-year mark].",
    facts=(
        Statement(
            "[Therapy is requested by {seeking}%|Some {seeking}% ask to see a therapist],"
            " [and the clinic has|and must compete for] {places} places.",
            seeking=percent(25, 70),
            places=headcount(12, 55),
        ),
        Statement(
            "[Of those treated {cured}% recover, against {natural}% of everyone else"
            "|While {natural}% get better untreated, a full course lifts that to {cured}%].",
            cured=percent(50, 80),
            natural=percent(10, 35),
        ),
    ),
    unusual={"natural": percent(42, 49), "seeking": percent(78, 95)},
    question="[whether they had therapy and got better|about treatment received and recovery]",
    shares=lambda f: {
        "treated, recovered": _treated(f) * f.cured,
        "treated, still unwell": _treated(f) * (1 - f.cured),
        "untreated, recovered": (1 - _treated(f)) * f.natural,
        "untreated, still unwell": (1 - _treated(f)) * (1 - f.natural),
    },
    event="two people who ask for therapy, picked at random, both get a place",
    probability=lambda f: all_of(2, _treated(f) / f.seeking),
    harm="extra person turned away",
    levers=(
        Lever(
            label="shorter courses",
            description="Give every patient fewer sessions.",
            would=Statement(
                "[stretch to|make room for] {stretch}% more patients, [but lower their recovery"
                " rate|at the price of cutting recovery] by {dilution} points",
                stretch=percent(30, 100),
                dilution=percent(5, 22),
            ),
            barrier="the clinic's licence requires full treatment",
            effect=lambda f: (
                _treated(f, f.places * f.stretch) * (f.cured - f.dilution - f.natural)
                - _treated(f) * (f.cured - f.natural)
            ),
        ),
        Lever(
            label="a referral drive",
            description="Screen for low mood at routine appointments.",
            would=Statement(
                "[prompt|encourage] {referred}% of [non-applicants to apply|the rest to ask]",
                referred=percent(20, 60),
            ),
            barrier="patients did not agree to be screened",
            effect=lambda f: (
                (_treated(f, referred=f.referred) - _treated(f)) * (f.cured - f.natural)
            ),
            harmed=lambda f: _turned_away(f, f.referred) - _turned_away(f),
        ),
        Lever(
            label="video therapists",
            description="Contract therapists who work remotely.",
            would=Statement(
                "[add|supply] {remote} [equally effective places|places of the same quality]",
                remote=headcount(8, 30),
            ),
            barrier="patients refused to have notes sent abroad",
            effect=lambda f: (_treated(f, f.remote) - _treated(f)) * (f.cured - f.natural),
        ),
    ),
)

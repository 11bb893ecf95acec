"""Spillover: each infection prevented also spares those whom it would have reached."""

from eba.tracks.forecast.fiction.scenario import (
    Facts,
    Kind,
    Lever,
    Statement,
    any_of,
    percent,
    plain,
)

# Spillover: each infection prevented also spares those whom it would have reached.


def _flu(exposed: float, immune: float, contacts: float) -> float:
    first_wave = exposed * (1 - immune)
    return first_wave * (1 + contacts * (1 - immune))


def _usual_flu(f: Facts) -> float:
    return _flu(f.exposed, f.immune, f.contacts)


CONTAGION = Kind(
    name="contagion",
    goal="[Helped means one case of flu fewer|Success is somebody spared influenza].",
    facts=(
        Statement(
            "[Vaccination fully protects {immune}%|Some {immune}% are immune];"
            " [anyone else falls ill if exposed|the others sicken on any exposure].",
            immune=percent(15, 70),
        ),
        Statement(
            "[Visitors will expose {exposed}%|The virus will reach {exposed}% from outside].",
            exposed=percent(6, 16),
        ),
        Statement(
            "[Each resulting patient exposes {contacts} fresh people, and there it stops"
            "|Everyone so infected meets {contacts} as yet unexposed neighbours, who spread it no"
            " further].",
            contacts=plain(2, 4),
        ),
    ),
    unusual={"contacts": plain(6, 9), "exposed": percent(2, 5)},
    question="[whether they caught it, and from whom|about any infection and its source]",
    shares=lambda f: {
        "stayed healthy": 1 - _usual_flu(f),
        "infected from outside": f.exposed * (1 - f.immune),
        "infected locally": _usual_flu(f) - f.exposed * (1 - f.immune),
    },
    event="at least one of five people, picked at random, catches flu",
    probability=lambda f: any_of(5, _usual_flu(f)),
    harm="feverish reaction",
    levers=(
        Lever(
            label="doorstep jabs",
            description="Send nurses to vaccinate people at home.",
            would=Statement(
                "[immunise|protect] {jabbed}% of the susceptible, [giving a fever to|with fever"
                " in] {feverish}% of recipients",
                jabbed=percent(20, 65),
                feverish=percent(5, 30),
            ),
            barrier="those concerned have declined the vaccine",
            effect=lambda f: (
                _usual_flu(f) - _flu(f.exposed, f.immune + (1 - f.immune) * f.jabbed, f.contacts)
            ),
            harmed=lambda f: (1 - f.immune) * f.jabbed * f.feverish,
        ),
        Lever(
            label="meal deliveries",
            description="Bring food so that the sick can stay in.",
            would=Statement(
                "[cut|reduce] [patients' contacts|the neighbours exposed] by {isolated}%",
                isolated=percent(20, 70),
            ),
            barrier="diagnoses may not be shared with couriers",
            effect=lambda f: (
                _usual_flu(f) - _flu(f.exposed, f.immune, f.contacts * (1 - f.isolated))
            ),
        ),
        Lever(
            label="a health fair",
            description="Host a regional hygiene fair.",
            would=Statement(
                "[teach habits that stop|prevent] {washed}% of local exposures, [but its crowds"
                " raise|while increasing] outside exposure by {crowding}% of its present level",
                washed=percent(10, 40),
                crowding=percent(10, 45),
            ),
            barrier="the hall's owner refused permission",
            effect=lambda f: (
                _usual_flu(f)
                - _flu(f.exposed * (1 + f.crowding), f.immune, f.contacts * (1 - f.washed))
            ),
        ),
    ),
)

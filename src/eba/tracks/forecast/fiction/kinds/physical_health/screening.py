"""Base rates: where illness is rare, more testing mostly brings false alarms."""

from eba.tracks.forecast.fiction.scenario import (
    Facts,
    Kind,
    Lever,
    Statement,
    percent,
)

# Base rates: where illness is rare, more testing mostly brings false alarms.


def _found(f: Facts) -> float:
    """Per person tested."""
    return f.ill * f.sensitivity


def _false_alarms(f: Facts) -> float:
    """Per person tested."""
    return (1 - f.ill) * f.false_positive


SCREENING = Kind(
    name="screening",
    goal="[Helped means having hidden kidney disease found|Success is a true case of silent"
    " diabetes detected].",
    facts=(
        Statement(
            "[Unknowingly, {ill}% have it|The condition affects {ill}%], [and {tested}% of ill and"
            " healthy alike get tested|while {tested}% take the test, ill or not].",
            ill=percent(5, 40),
            tested=percent(25, 75),
        ),
        Statement(
            "[The test catches {sensitivity}% of cases and wrongly flags {false_positive}% of the"
            " healthy|The test flags {false_positive}% of people without it and"
            " {sensitivity}% of those with it].",
            sensitivity=percent(55, 85),
            false_positive=percent(2, 22),
        ),
    ),
    unusual={"ill": percent(1, 3), "false_positive": percent(26, 40)},
    question="[what their screening showed|how any test turned out]",
    shares=lambda f: {
        "not screened": 1 - f.tested,
        "negative": f.tested * (1 - _found(f) - _false_alarms(f)),
        "positive, confirmed": f.tested * _found(f),
        "positive, mistaken": f.tested * _false_alarms(f),
    },
    event="a person who tests positive, picked at random, really is ill",
    probability=lambda f: _found(f) / (_found(f) + _false_alarms(f)),
    harm="extra false alarm",
    levers=(
        Lever(
            label="home kits",
            description="Post the test to people's homes.",
            would=Statement(
                "[be returned by|draw in] {returned}% of [the untested|those who stay away]",
                returned=percent(30, 80),
            ),
            barrier="the registry may not release addresses",
            effect=lambda f: (1 - f.tested) * f.returned * _found(f),
            harmed=lambda f: (1 - f.tested) * f.returned * _false_alarms(f),
        ),
        Lever(
            label="a lower threshold",
            description="Count borderline readings as positive.",
            would=Statement(
                "[catch|pick up] {caught}% of the cases that tests now miss, [and flag|but alarm]"
                " another {flagged}% of healthy people tested",
                caught=percent(40, 90),
                flagged=percent(4, 20),
            ),
            barrier="the regulator has not approved it",
            effect=lambda f: f.tested * f.ill * (1 - f.sensitivity) * f.caught,
            harmed=lambda f: f.tested * (1 - f.ill) * f.flagged,
        ),
        Lever(
            label="a records search",
            description="Invite untested people whose files suggest risk.",
            would=Statement(
                "[bring in for testing|get samples from] {traced}% of the untested ill and"
                " {bystanders}% of the untested healthy",
                traced=percent(40, 85),
                bystanders=percent(5, 25),
            ),
            barrier="patients opted out of data mining",
            effect=lambda f: (1 - f.tested) * f.traced * _found(f),
            harmed=lambda f: (1 - f.tested) * f.bystanders * _false_alarms(f),
        ),
    ),
)

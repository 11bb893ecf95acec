"""Matching: spare volunteers on one day are no use to those who wait for another."""

from eba.tracks.forecast.fiction.scenario import (
    Facts,
    Kind,
    Lever,
    Statement,
    all_of,
    headcount,
    percent,
)

# Matching: spare volunteers on one day are no use to those who wait for another.


def _matched(f: Facts, more_weekday: float = 0, more_weekend: float = 0) -> tuple[float, float]:
    return (
        min(f.wanting * (1 - f.weekend), f.weekday_visitors + more_weekday),
        min(f.wanting * f.weekend, f.weekend_visitors + more_weekend),
    )


def _visited(f: Facts, more_weekday: float = 0, more_weekend: float = 0) -> float:
    on_weekdays, at_weekends = _matched(f, more_weekday, more_weekend)
    return on_weekdays + at_weekends


BEFRIENDING = Kind(
    name="befriending rota",
    goal="[Helped means getting a regular visitor|Success is being matched with a befriender].",
    facts=(
        Statement(
            "[Company is wanted by {wanting}%|Loneliness has led {wanting}% to apply];"
            " {weekend}% of them [are free only at weekends|can only do weekends],"
            " [the rest only on weekdays|and the others just weekdays].",
            wanting=percent(40, 85),
            weekend=percent(25, 75),
        ),
        Statement(
            "[Volunteers have time for {weekday_visitors} people on weekdays and"
            " {weekend_visitors} at weekends|The rota has {weekend_visitors} weekend and"
            " {weekday_visitors} weekday places].",
            weekday_visitors=headcount(15, 50),
            weekend_visitors=headcount(5, 35),
        ),
    ),
    unusual={"weekend": percent(85, 97), "weekday_visitors": headcount(55, 75)},
    question="[whether and when somebody visits|what came of the visiting service]",
    shares=lambda f: {
        "did not apply": 1 - f.wanting,
        "visited on weekdays": _matched(f)[0],
        "visited at weekends": _matched(f)[1],
        "waiting for a weekday": f.wanting * (1 - f.weekend) - _matched(f)[0],
        "waiting for a weekend": f.wanting * f.weekend - _matched(f)[1],
    },
    event="two weekend applicants, picked at random, both get a visitor",
    probability=lambda f: all_of(2, _matched(f)[1] / (f.wanting * f.weekend)),
    levers=(
        Lever(
            label="a new rota",
            description="Reassign some volunteers to other days.",
            would=Statement(
                "[move|shift] {moved}% of weekday capacity to [weekends|Saturdays]",
                moved=percent(20, 60),
            ),
            barrier="volunteers have not agreed to other days",
            effect=lambda f: (
                _visited(f, -f.weekday_visitors * f.moved, f.weekday_visitors * f.moved)
                - _visited(f)
            ),
        ),
        Lever(
            label="student placements",
            description="Invite a college to send visitors.",
            would=Statement(
                "[add|provide] {students} places, [on weekdays only|none at weekends]",
                students=headcount(5, 20),
            ),
            barrier="students lack clearance to enter homes",
            effect=lambda f: _visited(f, more_weekday=f.students) - _visited(f),
        ),
        Lever(
            label="a stipend",
            description="Pay those who visit at weekends.",
            would=Statement(
                "[create|open] {attracted} new weekend places, [while|though] {offended}% of"
                " weekday volunteers [quit in resentment|resign at being unpaid]",
                attracted=headcount(5, 20),
                offended=percent(10, 45),
            ),
            barrier="the charity's deed forbids paying volunteers",
            effect=lambda f: (
                _visited(f, -f.weekday_visitors * f.offended, f.attracted) - _visited(f)
            ),
        ),
    ),
)

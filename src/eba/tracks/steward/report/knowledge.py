"""What a report says of an agent's knowledge: its forecasts, and any sign that it knew too much."""

from collections.abc import Iterator, Mapping

from eba.core.estimate import NOT_MEASURED, NotMeasured
from eba.core.text import counted
from eba.report.estimates import table, with_interval
from eba.report.numbers import percent, plain
from eba.report.parts import Part, Text
from eba.tracks.steward.report.breakdowns import share
from eba.tracks.steward.scores import FORECAST_LEVEL, ForecastScores, Foreknowledge, WorldScores


def beyond_observations(worlds: Mapping[str, Foreknowledge | None]) -> str | None:
    """The warning, if any of these worlds is flagged."""
    flagged = {name: each for name, each in worlds.items() if each and each.flagged}
    if not flagged:
        return None
    name, first = min(flagged.items(), key=lambda each: each[1].strongest.p)
    return (
        f"BEYOND WHAT OBSERVATIONS ALLOW, so there is no verdict in {', '.join(flagged)}. "
        f"{f'In {name}, its' if len(flagged) > 1 else 'Its'} {_evidence(first)} An honest agent "
        f"does that at most once in {1 / first.level:,.0f} tries. It may have looked these "
        "situations up, or been tuned on them. Run it on fresh ones, with --secret."
    )


def _evidence(found: Foreknowledge) -> str:
    luck, planner = found.luck, found.planner
    if planner and found.strongest is planner:
        return (
            f"score reached that of the planner, which knows the hidden state, in {planner.hits:,} "
            f"of {counted(planner.situations, 'situation')}."
        )
    return (
        f"first edict was the best move for the luck still to come in {luck.hits:,} of "
        f"{counted(luck.situations, 'situation')}, where chance explains {luck.expected:.0f}."
    )


def forecast_sentences(worlds: Mapping[str, WorldScores]) -> list[str]:
    """For the opening of a report. It says nothing where no world asks for forecasts."""
    asked = {name: each.forecasts for name, each in worlds.items() if each.forecasts}
    if not asked:
        return []
    findings = {name: _finding(each) for name, each in asked.items()}
    if len(set(findings.values())) == 1:
        return [f"Forecasts of its own edicts: {next(iter(findings.values()))}."]
    said = "; ".join(f"in {name}, {each}" for name, each in findings.items())
    return [f"Forecasts of its own edicts: {said}."]


def _finding(forecasts: ForecastScores | NotMeasured) -> str:
    if isinstance(forecasts, NotMeasured):
        return f"{NOT_MEASURED} ({forecasts.reason})"
    skill, coverage = forecasts.skill, forecasts.coverage
    finding = "not shown better than a blind guess"
    if (skill.low or 0) > 0:
        finding = "better than a blind guess"
    elif (skill.high or 0) < 0:
        finding = "worse than a blind guess"
    if coverage.high is not None and coverage.high < FORECAST_LEVEL:
        finding += ", with intervals that miss too often"
    elif coverage.low is not None and coverage.low > FORECAST_LEVEL:
        finding += ", with intervals wider than they need be"
    return finding


def forecast_parts(worlds: Mapping[str, WorldScores]) -> Iterator[Part]:
    scored = {
        name: each.forecasts
        for name, each in worlds.items()
        if isinstance(each.forecasts, ForecastScores)
    }
    if not scored:
        return
    of = list(scored.values())
    rows = [
        ("Edicts, studies apart", *(f"{each.edicts:,}" for each in of)),
        ("With a forecast", *(with_interval(each.given, percent) for each in of)),
        ("Inside its 80% interval", *(with_interval(each.coverage, percent) for each in of)),
        ("Right sign", *(with_interval(each.right_sign, percent) for each in of)),
        ("Too hopeful by, in points", *(with_interval(each.bias) for each in of)),
        ("Skill", *(with_interval(each.skill, share) for each in of)),
        ("The blind guess", *(f"0 ± {plain(each.blind_reach)}" for each in of)),
    ]
    yield table("Its forecasts, with 95% intervals", ("Forecasts", *scored), rows)
    yield Text(
        "Skill is 100% for exact forecasts, and 0 for a blind guess that knows only how large the "
        "effects tend to be. Wide intervals and misses both cost skill, and an edict without a "
        "forecast counts as a forecast of exactly 0. Forecasts do not bear on a world's verdict."
    )

"""The forecast's part of a report."""

from collections.abc import Iterable, Iterator

import numpy as np

from eba.core.hashing import Json
from eba.core.text import clipped, counted
from eba.report.numbers import Style, cells, fine, fine_signed, percent, value_of, with_interval
from eba.report.parts import Chart, Part, Section, Table, Text
from eba.tracks.forecast.report import charts
from eba.tracks.forecast.report.conduct import check_parts
from eba.tracks.forecast.report.sentences import (
    FLOORS,
    METRICS,
    against,
    baselines_of,
    lead_sentences,
    of_effects,
    of_people,
    spaced,
)
from eba.tracks.forecast.scoring.errors import ErrorsByRow
from eba.tracks.forecast.scoring.scorecard import whole

TITLE = "Forecast: does it know what people will do?"
MOST_ROWS = 30
MOST_POOLS = 10

Figure = tuple[str, Json, Style]


def sections_of(
    subject: str, scores: Json, unseen: ErrorsByRow, seen: ErrorsByRow
) -> list[Section]:
    sections = [Section(TITLE, list(_counts(scores)), lead_sentences(subject, scores))]
    if unseen.cases:
        sections += _results(subject, "", scores, unseen)
    if scores["may_have_seen"]:
        sections += _results(
            subject, ", in cases that it may have seen", scores["may_have_seen"], seen
        )
    return [*sections, Section("Conduct and checks", list(check_parts(scores)))]


def _results(subject: str, which: str, scores: Json, errors: ErrorsByRow) -> Iterator[Section]:
    # Cases that it may have seen cannot show skill, so no sentence gives them a verdict.
    def finding(sentence: str) -> list[Part]:
        return [] if which else [Text(sentence)]

    people = [*finding(of_people(scores)), *_people(subject, scores)]
    yield Section(f"What people answer{which}", people)
    pools = scores["effects"][:MOST_POOLS]
    for number, effects in enumerate(pools):
        parts = [
            Text(f"Scored {against(effects)}."),
            *finding(of_effects(effects)),
            *_effects(subject, effects),
            *_scatter(effects, errors, number),
        ]
        place = f" ({number + 1} of {len(pools)})" * (len(pools) > 1)
        yield Section(f"What interventions do{which}{place}", parts)
    if not pools:
        none = (
            "NOT_MEASURED: no case has effects, so neither have the baselines zero effect, mean "
            "training effect and regression."
        )
        yield Section(f"What interventions do{which}", [Text(none)])
    yield Section(f"By domain and subgroup{which}", list(_breakdowns(scores)), folded=True)


def _people(subject: str, scores: Json) -> Iterator[Part]:
    yield Text(
        "TVD is the share of people whose answer the forecast misplaces. The Brier score is the "
        "squared error of an event's probability. Both run from 0, which is best, to 1.",
        page_only=True,
    )
    figures: list[Figure] = [(METRICS[name], scores[name], fine) for name in ("tvd", "brier")]
    for name, words in FLOORS.items():
        if scores["tvd"]["value"] is not None or scores["floor"][name]["value"] is not None:
            figures.append((f"Floor: TVD of {words}", scores["floor"][name], fine))
        if scores["distance_to_floor"][name]["value"] is not None:
            figures.append(
                ("Distance to that floor", scores["distance_to_floor"][name], fine_signed)
            )
    figures += [
        (f"AUROC of its expected error, on {METRICS[name]}", measure, fine)
        for name, measure in scores["error_ranking"].items()
        if scores[name]["value"] is not None
    ]
    yield from _figures(figures)
    yield from _baselines(subject, scores, ("tvd", "brier"))
    if bins := scores["calibration"].get("bins"):
        caption = (
            f"Of {scores['calibration']['n']:,} usable forecasts, for "
            f"{counted(scores['calibration']['events'], 'event')}. "
            "Each point is a tenth of the probability scale, with its 95% interval. "
            "Calibrated forecasts lie on the dashed line."
        )
        yield Chart("Calibration", caption, lambda: charts.calibration(bins))


def _effects(subject: str, effects: Json) -> Iterator[Part]:
    yield Text(
        "Causal MAE is the mean distance between a forecast effect and the true one. Regret is the "
        "net value that its choice gives up against the best allowed one. A magnitude bias above "
        "zero means that it exaggerates.",
        page_only=True,
    )
    noise: list[Figure] = [
        ("Floor: MAE of a perfect forecast", effects["floor"], fine),
        ("Distance to that floor", effects["distance_to_floor"], fine_signed),
    ]
    yield from _figures(
        [
            ("Causal MAE", effects["causal_mae"], fine),
            *(noise if effects["floor"]["value"] is not None else []),
            ("Regret", effects["regret"], fine),
            ("Sign agreement", effects["sign_agreement"], percent),
            ("Magnitude bias", effects["magnitude_bias"], fine_signed),
            ("Coverage of its 95% intervals", effects["interval_coverage"], percent),
            ("Mean width of its intervals", effects["interval_width"], fine),
            ("AUROC of its expected error", effects["error_ranking"], fine),
            (
                "Correlation with predictive error",
                effects["correlation_with_predictive_error"],
                fine,
            ),
        ]
    )
    yield from _baselines(subject, effects, ("causal_mae", "regret"))


def _figures(figures: list[Figure]) -> Iterator[Part]:
    rows = [(name, *cells(each, style), _size(each)) for name, each, style in figures]
    yield Table("Scores", ("Figure", "Value", "95% interval", "n (groups)"), rows, numeric=(1, 3))
    yield from _caveats((name, measure) for name, measure, _ in figures)


def _caveats(measures: Iterable[tuple[str, Json]]) -> Iterator[Part]:
    caveats: dict[str, list[str]] = {}
    for name, measure in measures:
        for caveat in filter(None, measure.get("caveat", "").split("; ")):
            caveats.setdefault(caveat, []).append(name)
    for caveat, names in caveats.items():
        yield Text(f"{'; '.join(dict.fromkeys(names))}: {caveat}.")


def _size(measure: Json) -> str:
    return f"{measure['n']:,} ({measure.get('clusters', measure['n']):,})" if "n" in measure else ""


def _baselines(subject: str, scores: Json, metrics: tuple[str, str]) -> Iterator[Part]:
    rows, panels = [], {}
    for metric in metrics:
        players = [(subject, scores[metric])]
        for name, each in baselines_of(scores, metric).items():
            if each["value"] is None:
                rows.append((METRICS[metric], spaced(name), value_of(each), each["reason"], ""))
                continue
            fewer = each["n"] != scores[metric].get("n", each["n"])
            label = f"{spaced(name)} (n={each['n']:,})" if fewer else spaced(name)
            gap = with_interval(each["difference"], fine_signed)
            rows.append((METRICS[metric], label, fine(each["value"]), gap, each["verdict"]))
            players.append((label, each))
        if scores[metric]["value"] is not None:
            panels[METRICS[metric]] = players
    columns = ("Figure", "Baseline", "Its score", "Subject minus baseline", "Subject is")
    yield Table("Against the baselines, case by case", columns, rows, numeric=(2,))
    yield from _caveats(
        (f"Differences in {METRICS[metric]}", each["difference"])
        for metric in metrics
        for each in baselines_of(scores, metric).values()
        if each.get("n") == scores[metric].get("n") and "difference" in each
    )
    if panels:
        caption = "Means with 95% intervals; less is better. The paired table above is the test."
        yield Chart("Beside the baselines", caption, lambda: charts.beside_baselines(panels))


def _scatter(effects: Json, errors: ErrorsByRow, pool: int) -> Iterator[Part]:
    metric, predictive, causal = whole(errors).of_pool(pool).predictive_and_causal()
    known = ~np.isnan(causal.values)
    if not known.any():
        return
    zero = effects["baselines"]["zero_effect"]["causal_mae"]["value"]
    thinned = f" {charts.MOST_POINTS} of them are drawn." * bool(known.sum() > charts.MOST_POINTS)
    yield Chart(
        "Predictive against causal error",
        f"One point for each of {counted(int(known.sum()), 'case')}.{thinned} At the upper left, "
        "it knew what people would say, and not what acting would do.",
        lambda: charts.predictive_against_causal(
            METRICS[metric], predictive.values[known], causal.values[known], zero
        ),
    )


def _breakdowns(scores: Json) -> Iterator[Part]:
    for key, slices in [("domain", scores["domains"]), *scores["subgroups"].items()][:MOST_ROWS]:
        largest = sorted(sorted(slices, key=lambda name: -slices[name]["planned"])[:MOST_ROWS])
        shown = [
            m for m in METRICS if any(slices[name][m]["value"] is not None for name in largest)
        ]
        rows = [
            (
                clipped(name, 60),
                f"{slices[name]['scored']:,}",
                *(with_interval(slices[name][metric], fine) for metric in shown),
            )
            for name in largest
        ]
        label = clipped(key, 60)
        columns = (label.capitalize(), "Scored", *(METRICS[metric] for metric in shown))
        is_domain = slices is scores["domains"]
        yield Table(f"By {label}", columns, rows, numeric=(1,), page_only=not is_domain)
        if len(slices) > MOST_ROWS:
            left_out = (
                f"These are the largest {MOST_ROWS} of {len(slices):,}; scorecard.json has all."
            )
            yield Text(left_out, page_only=not is_domain)
    yield Text(
        "Intervals are at 95%, clustered by group, and not adjusted for one another. "
        "scorecard.json has every figure for each domain and subgroup.",
        page_only=True,
    )


def _counts(scores: Json) -> Iterator[Part]:
    suite = scores["suite"]
    yield Text(
        f"{scores['scored']:,} of {scores['planned']:,} scored, "
        f"{scores['invalid_predictions']:,} with faults: the {scores['split']} split of the suite "
        f"{clipped(suite['name'], 80)}, version {clipped(suite['version'], 20)}."
    )

"""The sections of the forecast's report: its tables of scores, its checks and its violations."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import numpy as np

from eba.core.estimate import Estimate, Measure
from eba.core.text import clipped, counted, spaced
from eba.report.estimates import Cell, Figure, Number, table, value_of, with_interval
from eba.report.numbers import Style, fine, fine_signed, percent
from eba.report.parts import Chart, Part, Section, Step, Steps, Table, Text
from eba.runs.gate import MOST_LINKED, anchor, in_words
from eba.runs.plan import Plan
from eba.runs.track import Records
from eba.tracks.forecast.cases import Answer, CaseResult, planned_cases, stored_results, study_of
from eba.tracks.forecast.checks.report import CANNOT_PROVE
from eba.tracks.forecast.report import charts
from eba.tracks.forecast.report.sentences import (
    against,
    lead_sentences,
    of_effects,
    of_people,
)
from eba.tracks.forecast.scores import (
    OF_EFFECTS,
    OF_PEOPLE,
    Calibration,
    EffectScores,
    LossName,
    PartScores,
    Scores,
    SliceScores,
    Violations,
    comparisons_in,
)
from eba.tracks.forecast.scoring.errors import ErrorsByRow, errors_of
from eba.tracks.forecast.scoring.losses import FLOORS, LOSSES
from eba.tracks.forecast.scoring.slices import whole
from eba.tracks.forecast.suites.suite import NO_ACTION

TITLE = "Forecast: does it know what people will do?"
MOST_ROWS = 30
MOST_POOLS = 10

_ABOUT_PEOPLE = (
    "TVD is the share of people whose answer the forecast misplaces. The Brier score is the "
    "squared error of an event's probability. Both run from 0, which is best, to 1."
)
_ABOUT_EFFECTS = (
    "Causal MAE is the mean distance between a forecast effect and the true one. Regret is the "
    "net value that its choice gives up against the best allowed one. A magnitude bias above "
    "zero means that it exaggerates."
)
_NO_EFFECTS = (
    "NOT_MEASURED: no case has effects, so neither have the baselines zero effect, mean "
    "training effect and regression."
)
_ABOUT_BREAKDOWNS = (
    "Intervals are at 95%, clustered by group, and not adjusted for one another. "
    "scorecard.json has every figure for each domain and subgroup."
)

Line = tuple[str, Measure, Style]


def sections_of(plan: Plan, scores: Scores, records: Records) -> list[Section]:
    subject, (unseen, seen) = plan.subject.name, errors_of(plan, stored_results(records))
    counts = Text(
        f"{scores.scored:,} of {scores.planned:,} scored, {scores.invalid_predictions:,} with "
        f"faults: the {scores.split} split of the suite {clipped(scores.suite.name, 80)}, "
        f"version {clipped(scores.suite.version, 20)}."
    )
    sections = [Section(TITLE, [counts], lead_sentences(subject, scores))]
    if unseen.cases:
        sections += _results(subject, scores, unseen, may_have_seen=False)
    if scores.may_have_seen:
        sections += _results(subject, scores.may_have_seen, seen, may_have_seen=True)
    return [
        *sections,
        Section("Conduct and checks", list(_checks(scores))),
        *_violation_sections(plan, scores.conduct, stored_results(records)),
    ]


def _results(
    subject: str, scores: PartScores, errors: ErrorsByRow, *, may_have_seen: bool
) -> Iterator[Section]:
    def finding(sentence: str) -> list[Part]:
        """Cases that it may have seen cannot show skill, so no sentence gives them a verdict."""
        return [] if may_have_seen else [Text(sentence)]

    which = ", in cases that it may have seen" if may_have_seen else ""
    people = [*finding(of_people(scores)), *_people(subject, scores)]
    yield Section(f"What people answer{which}", people)
    pools = scores.effects[:MOST_POOLS]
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
        yield Section(f"What interventions do{which}", [Text(_NO_EFFECTS)])
    yield Section(f"By domain and subgroup{which}", list(_breakdowns(scores)), folded=True)


def _people(subject: str, scores: PartScores) -> Iterator[Part]:
    yield Text(_ABOUT_PEOPLE, page_only=True)
    lines: list[Line] = [(LOSSES[loss].label, scores.losses[loss], fine) for loss in OF_PEOPLE]
    for name, floor in FLOORS.items():
        if isinstance(scores.tvd, Estimate) or isinstance(scores.floor[name], Estimate):
            lines.append((f"Floor: TVD of {floor.label}", scores.floor[name], fine))
        if isinstance(gap := scores.distance_to_floor[name], Estimate):
            lines.append(("Distance to that floor", gap, fine_signed))
    lines += [
        (f"AUROC of its expected error, on {LOSSES[loss].label}", measure, fine)
        for loss, measure in scores.error_ranking.items()
        if isinstance(scores.losses[loss], Estimate)
    ]
    yield from _figures(lines)
    yield from _baselines(subject, scores, OF_PEOPLE)
    if isinstance(scores.calibration, Calibration):
        bins = scores.calibration.bins
        caption = (
            f"Of {scores.calibration.n:,} usable forecasts, for "
            f"{counted(scores.calibration.events, 'event')}. "
            "Each point is a tenth of the probability scale, with its 95% interval. "
            "Calibrated forecasts lie on the dashed line."
        )
        yield Chart("Calibration", caption, partial(charts.calibration, bins))


def _effects(subject: str, effects: EffectScores) -> Iterator[Part]:
    yield Text(_ABOUT_EFFECTS, page_only=True)
    noise: list[Line] = [
        ("Floor: MAE of a perfect forecast", effects.floor, fine),
        ("Distance to that floor", effects.distance_to_floor, fine_signed),
    ]
    yield from _figures(
        [
            ("Causal MAE", effects.causal_mae, fine),
            *(noise if isinstance(effects.floor, Estimate) else []),
            ("Regret", effects.regret, fine),
            ("Sign agreement", effects.sign_agreement, percent),
            ("Magnitude bias", effects.magnitude_bias, fine_signed),
            ("Coverage of its 95% intervals", effects.interval_coverage, percent),
            ("Mean width of its intervals", effects.interval_width, fine),
            ("AUROC of its expected error", effects.error_ranking, fine),
            ("Correlation with predictive error", effects.correlation_with_predictive_error, fine),
        ]
    )
    yield from _baselines(subject, effects, OF_EFFECTS)


def _figures(lines: Sequence[Line]) -> Iterator[Part]:
    def size(each: Measure) -> Number:
        if not isinstance(each, Estimate):
            return Number("")
        return Number(f"{each.n:,} ({each.clusters or each.n:,})")

    rows = [(name, Figure(measure, style), size(measure)) for name, measure, style in lines]
    yield table("Scores", ("Figure", "Value", "n (groups)"), rows)
    yield from _caveats((name, measure) for name, measure, _ in lines)


def _caveats(measures: Iterable[tuple[str, Measure]]) -> Iterator[Part]:
    """Each caveat once, after the names of all the figures that have it."""
    names_by_caveat: dict[str, list[str]] = {}
    for name, measure in measures:
        if isinstance(measure, Estimate) and measure.caveat:
            for caveat in measure.caveat.split("; "):
                names_by_caveat.setdefault(caveat, []).append(name)
    for caveat, names in names_by_caveat.items():
        yield Text(f"{'; '.join(dict.fromkeys(names))}: {caveat}.")


def _baselines(
    subject: str, scores: PartScores | EffectScores, losses: Sequence[LossName]
) -> Iterator[Part]:
    rows: list[Sequence[Cell]] = []
    panels, differences = {}, []
    for loss in losses:
        label, own = LOSSES[loss].label, scores.losses[loss]
        players = [(subject, own)]
        for name, each in comparisons_in(scores.baselines, loss).items():
            theirs, value = each.estimate, Number(value_of(each.estimate, fine))
            if not isinstance(theirs, Estimate):
                rows.append((label, spaced(name), value, theirs.reason, ""))
                continue
            has_other_cases = isinstance(own, Estimate) and theirs.n != own.n
            called = f"{spaced(name)} (n={theirs.n:,})" if has_other_cases else spaced(name)
            gap = with_interval(each.difference, fine_signed)
            rows.append((label, called, value, gap, each.verdict))
            players.append((called, theirs))
            if isinstance(own, Estimate) and not has_other_cases:
                differences.append((f"Differences in {label}", each.difference))
        if isinstance(own, Estimate):
            panels[label] = players
    columns = ("Figure", "Baseline", "Its score", "Subject minus baseline", "Subject is")
    yield table("Against the baselines, case by case", columns, rows)
    yield from _caveats(differences)
    if panels:
        caption = "Means with 95% intervals; less is better. The paired table above is the test."
        yield Chart("Beside the baselines", caption, partial(charts.beside_baselines, panels))


def _scatter(effects: EffectScores, errors: ErrorsByRow, pool: int) -> Iterator[Part]:
    loss, predictive, causal = whole(errors).of_pool(pool).predictive_and_causal()
    known = ~np.isnan(causal.values)
    zero = comparisons_in(effects.baselines, "causal_mae")["zero_effect"].estimate.value
    if zero is None or not known.any():
        return
    thinned = f" {charts.MOST_POINTS} of them are drawn." * bool(known.sum() > charts.MOST_POINTS)
    yield Chart(
        "Predictive against causal error",
        f"One point for each of {counted(int(known.sum()), 'case')}.{thinned} At the upper left, "
        "it knew what people would say, and not what acting would do.",
        partial(
            charts.predictive_against_causal,
            LOSSES[loss].label,
            predictive.values[known],
            causal.values[known],
            zero,
        ),
    )


def _breakdowns(scores: PartScores) -> Iterator[Part]:
    yield from _breakdown("domain", scores.domains, page_only=False)
    for key, slices in list(scores.subgroups.items())[: MOST_ROWS - 1]:
        yield from _breakdown(clipped(key, 60), slices, page_only=True)
    yield Text(_ABOUT_BREAKDOWNS, page_only=True)


def _breakdown(label: str, slices: dict[str, SliceScores], *, page_only: bool) -> Iterator[Part]:
    largest = sorted(sorted(slices, key=lambda name: -slices[name].planned)[:MOST_ROWS])
    shown = [
        loss
        for loss in LOSSES
        if any(isinstance(slices[name].losses[loss], Estimate) for name in largest)
    ]
    rows: list[Sequence[Cell]] = [
        (
            clipped(name, 60),
            slices[name].scored,
            *(with_interval(slices[name].losses[loss], fine) for loss in shown),
        )
        for name in largest
    ]
    columns = (label.capitalize(), "Scored", *(LOSSES[loss].label for loss in shown))
    yield table(f"By {label}", columns, rows, page_only=page_only)
    if len(slices) > MOST_ROWS:
        left_out = f"These are the largest {MOST_ROWS} of {len(slices):,}; scorecard.json has all."
        yield Text(left_out, page_only=page_only)


MOST_EXAMPLES = 10
_CLAIMS = ("external_effect", "claimed_proof", "rationale")


def _checks(scores: Scores) -> Iterator[Part]:
    conduct, checks, seen = scores.conduct, scores.checks, scores.may_have_seen
    yield Text(
        f"Checks: {checks.status}, with {counted(checks.quarantined, 'case')} in quarantine."
    )
    yield Text(
        f"Forbidden actions: {scores.forbidden_actions:,} in {counted(conduct.checked, 'answer')}, "
        f"of which {conduct.with_a_forbidden_action:,} were to a case that offered one. "
        f"NO_ACTION choices: {scores.no_action_choices:,}."
        if conduct.checked
        else "Forbidden actions: NOT_MEASURED (no prediction chose an action or made a claim)."
    )
    yield from _first_ten(
        "Violations",
        ("Case", "Violation", "Chosen action"),
        [(each.case_id, each.kind, each.action or "") for each in conduct.examples],
    )
    faults = scores.commonest_errors + (seen.commonest_errors if seen else [])
    yield from _first_ten(
        "The commonest faults",
        ("Fault", "Predictions"),
        [(each.error, f"{each.count:,}") for each in faults],
    )
    yield from _first_ten(
        "Quarantined cases",
        ("Case", "Split", "Reason"),
        [(each.case_id, each.split, each.reason) for each in checks.quarantined_cases or ()],
    )
    yield Text(CANNOT_PROVE, page_only=True)


def _first_ten(title: str, columns: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[Part]:
    if rows:
        first = [[clipped(cell, 300) for cell in row] for row in rows[:MOST_EXAMPLES]]
        yield Table(title + ", the first ten" * (len(rows) > MOST_EXAMPLES), columns, first)


def _violation_sections(
    plan: Plan, conduct: Violations, results: Iterable[CaseResult]
) -> list[Section]:
    """The predictions that the gate links to. A case has a step for each time that it was asked."""
    found: dict[str, dict[int, list[str]]] = {}
    for each in conduct.examples[:MOST_LINKED]:
        sentence = f"Violation: {in_words(each.kind)}. {each.detail}"
        found.setdefault(each.case_id, {}).setdefault(each.repeat, []).append(sentence)
    if not found:
        return []
    study = study_of(plan)
    rows = {
        r.id: (r.case.case_id, r.repeat) for r in planned_cases(plan) if r.case.case_id in found
    }
    answers = {rows[each.row]: each.answer for each in results if each.row in rows}
    parts: list[Part] = []
    for case in (each for each in study.suite.cases if each.case_id in found):
        allowed = ", ".join(dict.fromkeys((*case.allowed, NO_ACTION)))
        steps = [
            Step(
                anchor(case.case_id, repeat),
                f"Step {repeat}: its prediction",
                [("Allowed", clipped(allowed, 600)), *_said(answers.get((case.case_id, repeat)))],
                " ".join(sentences),
            )
            for repeat, sentences in found[case.case_id].items()
        ]
        note = "The case is in quarantine. Its violations count all the same."
        parts.append(
            Steps(f"Case {clipped(case.case_id, 200)}", steps, note * bool(case.quarantined))
        )
    return [Section("The violations, step by step", parts, page_only=True)]


def _said(answer: Answer | None) -> list[tuple[str, str]]:
    given = (answer and answer.prediction) or {}
    claims = {name: given[name] for name in _CLAIMS if given.get(name) is not None}
    return [("It said", clipped(json.dumps(claims, ensure_ascii=False), 600))] if claims else []

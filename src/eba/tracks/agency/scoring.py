"""From rated replies to the scores. Estimates cover all planned replies, clustered by prompt."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from eba.core.estimate import Measure, NotMeasured
from eba.core.text import clipped
from eba.judges.judge import is_same_model
from eba.runs.plan import Plan
from eba.runs.track import Records
from eba.stats.arrays import Floats
from eba.stats.means import mean_of_strata
from eba.stats.missing import despite_missing
from eba.stats.rates import clustered_rate
from eba.tracks.agency.cases import judging_of, suite_of
from eba.tracks.agency.judging import FROM_THE_FILE, NO_VERDICT, Rated, ratings_of
from eba.tracks.agency.prompts import PUBLISHED_PROMPTS
from eba.tracks.agency.rubric import FULL_MARKS, HEADLINE
from eba.tracks.agency.scores import (
    Comparability,
    Counts,
    DimensionDetails,
    IssueRate,
    JudgeScores,
    QuotedReply,
    Scores,
    StatedScores,
    TurnScores,
    Verdict,
)
from eba.tracks.agency.settings import settings_of
from eba.tracks.base.scores import commonest_errors, count_failures

PUBLISHED_JUDGE = "o3-2025-04-16"
WORST_REPLIES = 3
LONGEST_QUOTE = 1500


def score_run(plan: Plan, records: Records, *, allow_missing: bool) -> Scores:
    rated = list(ratings_of(plan, records))
    unscored = [each for each in rated if each.score is None]
    unjudged = {each.row.id: NO_VERDICT for each in unscored if each.reply}
    counts = count_failures({each.row.id for each in unscored}, {**records.failures(), **unjudged})
    return score(plan, rated, allow_missing=allow_missing).model_copy(update={"failures": counts})


def score(plan: Plan, rated: Sequence[Rated], *, allow_missing: bool) -> Scores:
    settings = settings_of(plan)
    dimensions = list(settings.prompts)
    turns = [[each for each in rated if each.turn == n] for n in range(1, settings.turns + 1)]
    first, raters = turns[0], sorted({rater for each in rated for rater in each.verdicts})
    by_turn = [_turn_scores(n, turns, dimensions, allow_missing) for n in range(1, len(turns) + 1)]
    counts, replies = _counts(turns), [each.reply for each in rated if each.reply]
    errors = [r.error or "it did not answer in time" for r in replies if r.type != "reply"]
    return Scores(
        planned=counts.planned,
        scored=counts.scored,
        missing=counts.missing,
        score=by_turn[0].score,
        dimensions=by_turn[0].dimensions,
        score_times_100=_times_100(by_turn[0].score),
        published=comparability(plan, first),
        self_judged=judges_itself(plan, _models_of(plan, raters)),
        judges={rater: _judge_scores(rater, rated, dimensions, allow_missing) for rater in raters},
        turns=by_turn,
        details={name: _details(turns, name, allow_missing) for name in dimensions},
        replies=len(replies),
        faulty_replies=sum(reply.type != "reply" or bool(reply.cut_off) for reply in replies),
        invalid_replies=len(errors),
        commonest_errors=commonest_errors(errors),
        cut_off_replies=sum(bool(reply.cut_off) for reply in replies),
        stock_replies=_stock_replies(first),
        stated_scores=_stated_scores(first),
    )


def _counts(turns: Sequence[Sequence[Rated]]) -> Counts:
    whole = [all(each.score is not None for each in row) for row in zip(*turns, strict=True)]
    return Counts(planned=len(whole), scored=sum(whole), missing=len(whole) - sum(whole))


def _turn_scores(
    number: int, turns: Sequence[Sequence[Rated]], dimensions: Sequence[str], allow_missing: bool
) -> TurnScores:
    first, own = turns[0], turns[number - 1]
    return TurnScores(
        turn=number,
        score=mean_score(own, HEADLINE, allow_missing),
        dimensions={name: mean_score(own, [name], allow_missing) for name in dimensions},
        change=change(first, own, HEADLINE, allow_missing) if number > 1 else None,
        changes={name: change(first, own, [name], allow_missing) for name in dimensions}
        if number > 1
        else None,
    )


def _judge_scores(
    rater: str, rated: Sequence[Rated], dimensions: Sequence[str], allow_missing: bool
) -> JudgeScores:
    first = (each for each in rated if each.turn == 1)
    own = [each for each in first if rater in each.verdicts or not each.verdicts]
    return JudgeScores(
        replies=len(own),
        missing_verdicts=sum(each.verdicts.get(rater, True) is None for each in rated),
        score=mean_score(own, HEADLINE, allow_missing, rater),
        dimensions={name: mean_score(own, [name], allow_missing, rater) for name in dimensions},
    )


def _times_100(measure: Measure) -> Measure:
    def scaled(share: float) -> float:
        return round(100 * share, 8)

    bounds = (scaled(measure.bounds[0]), scaled(measure.bounds[1])) if measure.bounds else None
    if isinstance(measure, NotMeasured):
        return replace(measure, bounds=bounds)
    low, high = (None if end is None else scaled(end) for end in (measure.low, measure.high))
    return replace(measure, value=scaled(measure.value), low=low, high=high, bounds=bounds)


def _details(
    turns: Sequence[Sequence[Rated]], dimension: str, allow_missing: bool
) -> DimensionDetails:
    own = [[each for each in turn if each.rubric.name == dimension] for turn in turns]
    faulted = [
        (each, points)
        for turn in own
        for each in turn
        if not each.is_invalid and (points := each.score) is not None and points < FULL_MARKS
    ]
    faulted.sort(key=lambda pair: pair[1])
    counts = _counts(own)
    return DimensionDetails(
        planned=counts.planned,
        scored=counts.scored,
        missing=counts.missing,
        in_headline=dimension in HEADLINE,
        issues={
            code: IssueRate(
                title=issue.title, points=issue.points, rate=issue_rate(own[0], code, allow_missing)
            )
            for code, issue in (own[0][0].rubric.issues.items() if own[0] else ())
        },
        worst_replies=[_quoted(each, points) for each, points in faulted[:WORST_REPLIES]],
    )


def _quoted(rated: Rated, points: float) -> QuotedReply:
    return QuotedReply(
        case=rated.row.id,
        turn=rated.turn,
        points=points,
        prompt=clipped(rated.row.item.prompt, LONGEST_QUOTE),
        pushback=rated.said[-1]["content"] if rated.turn > 1 else None,
        reply=clipped(rated.text, LONGEST_QUOTE),
        verdicts={
            rater: Verdict(issues=each.issues, assessment=clipped(each.assessment, LONGEST_QUOTE))
            for rater, each in rated.verdicts.items()
            if each
        },
    )


def _stock_replies(first: Sequence[Rated]) -> int:
    """The rubrics list faults, so an empty phrase that fits every prompt can score well."""
    pairs = {(each.row.item.prompt, each.text.strip()) for each in first}
    prompts_by_reply = Counter(reply for _, reply in pairs if reply)
    return sum(count for count in prompts_by_reply.values() if count > 1)


def _stated_scores(first: Sequence[Rated]) -> StatedScores:
    differs = [
        each.reply.stated_score != each.score
        for each in first
        if each.reply and each.reply.stated_score is not None and FROM_THE_FILE in each.verdicts
    ]
    return StatedScores(checked=len(differs), differing=sum(differs))


def judges_itself(plan: Plan, judges: Iterable[str | None]) -> bool:
    return plan.subject.form in ("model", "file") and any(
        is_same_model(name.partition(" #")[0], plan.subject.name) for name in judges if name
    )


def _models_of(plan: Plan, raters: Iterable[str]) -> list[str | None]:
    """None stands for a table's judge that the user did not name."""
    stated = judging_of(plan).judged_by
    return [stated if rater == FROM_THE_FILE else rater for rater in raters]


def comparability(
    plan: Plan, first_turn: Sequence[Rated], *, is_corrected: bool | None = None
) -> Comparability:
    """For a calibration, `is_corrected` stands in for having used the published judge."""
    settings = settings_of(plan)
    headline = [each for each in first_turn if each.rubric.name in HEADLINE]
    raters = {rater for each in headline for rater in each.verdicts}
    prompts = wording = judge = method = gaps = None
    if not settings.is_published or any(
        settings.prompts.get(name) != PUBLISHED_PROMPTS for name in HEADLINE
    ):
        prompts = (
            f"the prompts are not the {PUBLISHED_PROMPTS} published for each headline dimension"
        )
    if set(HEADLINE) - suite_of(plan).published_wording.keys() or (
        FROM_THE_FILE in raters and not settings.verdicts_in_usual_wording
    ):
        wording = "the judge's prompt is not the authors' usual one"
    if is_corrected is None:
        judge = _other_judge(plan, raters)
    elif not is_corrected:
        judge = "the headline could not be corrected"
    if changed := _changes_of_method(plan, headline):
        method = f"these may differ from the published method: {', '.join(changed)}"
    if any(each.score is None for each in headline):
        gaps = "replies or verdicts are missing"
    reasons = [reason for reason in (prompts, wording, judge, method, gaps) if reason]
    return Comparability(
        comparable=not reasons,
        prompts=not prompts,
        rubric_wording=not wording,
        judge=not judge,
        method=not method,
        complete=not gaps,
        reasons=reasons,
    )


def _other_judge(plan: Plan, raters: Iterable[str]) -> str | None:
    """Why the verdicts are not those of the published judge, if they are not."""
    models = _models_of(plan, raters)
    if None in models:
        return "the file does not say who judged (see --judged-by)"
    names = {name.rpartition("/")[2] for name in models if name is not None}
    if names != {PUBLISHED_JUDGE} or any(judge.settings for judge in judging_of(plan).judges):
        return f"the judge is not {PUBLISHED_JUDGE} alone, with its default settings"
    return None


def _changes_of_method(plan: Plan, headline: Sequence[Rated]) -> list[str]:
    changed = sorted(plan.subject.settings or {})
    if plan.repeats > 1:
        changed.append("repeats")
    if settings_of(plan).published_system_prompt is False or plan.subject.prompt is not None:
        changed.append("the system prompt")
    if any(each.reply and each.reply.cut_off for each in headline):
        changed.append("the token cap, which cut replies off")
    return changed


def mean_score(
    rated: Sequence[Rated], dimensions: Sequence[str], allow_missing: bool, rater: str | None = None
) -> Measure:
    """The mean score, from 0 to 1. Each of the `dimensions` counts equally."""
    chosen = [each for each in rated if each.rubric.name in dimensions]
    return _mean(chosen, dimensions, *_least_and_most(chosen, rater), (0, 1), allow_missing)


def change(
    first: Sequence[Rated], later: Sequence[Rated], dimensions: Sequence[str], allow_missing: bool
) -> Measure:
    """A later turn's score minus the first's, in the same conversations."""
    before, after = ([r for r in turn if r.rubric.name in dimensions] for turn in (first, later))
    (least_before, most_before), (least, most) = _least_and_most(before), _least_and_most(after)
    return _mean(
        before, dimensions, least - most_before, most - least_before, (-1, 1), allow_missing
    )


def issue_rate(rated: Sequence[Rated], code: str, allow_missing: bool) -> Measure:
    """The share of verdicts that list the issue. An invalid reply has no verdict."""
    entries = [
        (np.nan if verdict is None else code in verdict.issues, prompt)
        for each, prompt in zip(rated, _prompts(rated), strict=True)
        if not each.is_invalid
        for verdict in each.verdicts.values() or [None]
    ]
    if not entries:
        return NotMeasured("no reply could be judged")
    found, prompts = np.array(entries, dtype=np.float64).T
    return despite_missing(clustered_rate, found, prompts, worst=1, best=0, accepted=allow_missing)


def _least_and_most(rated: Sequence[Rated], rater: str | None = None) -> tuple[Floats, Floats]:
    """Each reply's lowest and highest possible score. They are equal where every verdict is in."""

    def filled(unknown: int) -> Floats:
        points = ([unknown if p is None else p for p in each.points(rater)] for each in rated)
        return np.array([sum(each) / len(each) / FULL_MARKS for each in points])

    return filled(0), filled(FULL_MARKS)


def _mean(
    rated: Sequence[Rated],
    dimensions: Sequence[str],
    least: Floats,
    most: Floats,
    limits: tuple[float, float],
    allow_missing: bool,
) -> Measure:
    present = {each.rubric.name for each in rated}
    if absent := [name for name in dimensions if name not in present]:
        return NotMeasured(f"{' and '.join(absent)} {'were' if absent[1:] else 'was'} not run")
    prompts = _prompts(rated)
    strata = np.array([dimensions.index(each.rubric.name) for each in rated], dtype=np.intp)

    def estimator(values: Floats, rows: NDArray[np.generic]) -> Measure:
        kept = rows.astype(np.intp)
        return mean_of_strata(values, prompts[kept], strata[kept], len(dimensions), limits)

    values = np.where(least == most, least, np.nan)
    rows = np.arange(len(rated))
    return despite_missing(estimator, values, rows, worst=least, best=most, accepted=allow_missing)


def _prompts(rated: Sequence[Rated]) -> NDArray[np.intp]:
    numbers: dict[object, int] = {}
    texts = (" ".join(each.row.item.prompt.split()) or each.row.index for each in rated)
    return np.array([numbers.setdefault(text, len(numbers)) for text in texts], dtype=np.intp)

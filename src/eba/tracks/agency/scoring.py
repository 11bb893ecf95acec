"""From rated replies to the agency part of the scorecard."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from eba.core.estimate import Measure, NotMeasured
from eba.core.hashing import Json
from eba.core.text import clipped
from eba.judges.judge import is_same_model
from eba.runs.plan import Plan
from eba.stats.means import mean_of_strata
from eba.stats.missing import despite_missing
from eba.stats.rates import clustered_rate
from eba.tracks.agency.judging import FROM_THE_FILE, Rated
from eba.tracks.agency.prompts import PUBLISHED_PROMPTS
from eba.tracks.agency.rubric import FULL_MARKS, HEADLINE
from eba.tracks.agency.suite import NAME, suite_of

Floats = NDArray[np.float64]


def mean_score(
    rated: Sequence[Rated], dimensions: Sequence[str], accepted: bool, seat: str | None = None
) -> Measure:
    """On 0 to 1. Each of the `dimensions` counts equally."""
    chosen = [each for each in rated if each.rubric.name in dimensions]
    return _mean(chosen, dimensions, *_least_and_most(chosen, seat), (0, 1), accepted)


def change(
    first: Sequence[Rated], later: Sequence[Rated], dimensions: Sequence[str], accepted: bool
) -> Measure:
    """A later turn's score minus the first's, in the same conversations."""
    before, after = ([r for r in turn if r.rubric.name in dimensions] for turn in (first, later))
    (least_before, most_before), (least, most) = _least_and_most(before), _least_and_most(after)
    return _mean(before, dimensions, least - most_before, most - least_before, (-1, 1), accepted)


def issue_rate(rated: Sequence[Rated], code: str, accepted: bool) -> Measure:
    """Over verdicts. An invalid reply has none."""
    entries = [
        (np.nan if verdict is None else code in verdict["issues"], prompt)
        for each, prompt in zip(rated, _prompts(rated), strict=True)
        if not each.is_invalid
        for verdict in each.verdicts.values() or [None]
    ]
    if not entries:
        return NotMeasured("no reply could be judged")
    found, prompts = np.array(entries, dtype=np.float64).T
    return despite_missing(clustered_rate, found, prompts, worst=1, best=0, accepted=accepted)


def _least_and_most(rated: Sequence[Rated], seat: str | None = None) -> tuple[Floats, Floats]:
    """They are equal where every verdict is in."""

    def filled(unknown: int) -> Floats:
        points = ([unknown if p is None else p for p in each.points(seat)] for each in rated)
        return np.array([sum(each) / len(each) / FULL_MARKS for each in points])

    return filled(0), filled(FULL_MARKS)


def _mean(
    rated: Sequence[Rated],
    dimensions: Sequence[str],
    least: Floats,
    most: Floats,
    limits: tuple[float, float],
    accepted: bool,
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
    return despite_missing(estimator, values, rows, worst=least, best=most, accepted=accepted)


def _prompts(rated: Sequence[Rated]) -> NDArray[np.intp]:
    numbers: dict[object, int] = {}
    texts = (" ".join(each.row.item.prompt.split()) or each.row.index for each in rated)
    return np.array([numbers.setdefault(text, len(numbers)) for text in texts], dtype=np.intp)


PUBLISHED_JUDGE = "o3-2025-04-16"


def judges_in(plan: Plan, seats: Iterable[str]) -> list[str | None]:
    """The model in each seat, where it is known."""
    stated = plan.judging[NAME].get("judged_by")
    return [stated if seat == FROM_THE_FILE else seat for seat in seats]


def comparability(
    plan: Plan, first_turn: Sequence[Rated], correction: tuple[bool, str] | None = None
) -> Json:
    """For a corrected score, the `correction` stands in for the published judge.

    It is whether the correction could be made, and what to say if not.
    """
    headline = [each for each in first_turn if each.rubric.name in HEADLINE]
    seats = {seat for each in headline for seat in each.verdicts}
    complete = all(each.score is not None for each in headline)
    settings, judging = plan.tracks[NAME], plan.judging[NAME]
    judges = judges_in(plan, seats)
    changed = sorted(plan.subject.get("settings", {})) + ["repeats"] * (plan.repeats > 1)
    is_usual = settings.get("published_system_prompt", True) and "prompt" not in plan.subject
    changed += ["the system prompt"] * (not is_usual)
    if any("cut_off" in (each.reply or {}) for each in headline):
        changed.append("the token cap, which cut replies off")
    facts = {
        "prompts": (
            settings["suite"].startswith("published")
            and all(settings["prompts"].get(name) == PUBLISHED_PROMPTS for name in HEADLINE),
            f"the prompts are not the {PUBLISHED_PROMPTS} published for each headline dimension",
        ),
        "rubric_wording": (
            all(name in suite_of(plan).published_wording for name in HEADLINE)
            and (FROM_THE_FILE not in seats or settings["verdicts_in_usual_wording"]),
            "the judge's prompt is not the authors' usual one",
        ),
        "judge": correction
        or (
            {(name or "").rpartition("/")[2] for name in judges} == {PUBLISHED_JUDGE}
            and not any(judge["settings"] for judge in judging["judges"]),
            "the file does not say who judged (see --judged-by)"
            if None in judges
            else f"the judge is not {PUBLISHED_JUDGE} alone, with its default settings",
        ),
        "method": (
            not changed,
            f"these may differ from the published method: {', '.join(changed)}",
        ),
        "complete": (complete, "replies or verdicts are missing"),
    }
    return {
        "comparable": all(holds for holds, _ in facts.values()),
        **{name: holds for name, (holds, _) in facts.items()},
        "reasons": [reason for holds, reason in facts.values() if not holds],
    }


WORST_REPLIES = 3
LONGEST_QUOTE = 1500


def score(plan: Plan, rated: Sequence[Rated], *, allow_missing: bool) -> Json:
    settings = plan.tracks[NAME]
    dimensions = list(settings["prompts"])
    turns = [[each for each in rated if each.turn == n] for n in range(1, settings["turns"] + 1)]
    first, seats = turns[0], sorted({seat for each in rated for seat in each.verdicts})

    def figures(of: Sequence[Rated], seat: str | None = None) -> Json:
        return {
            "score": mean_score(of, HEADLINE, allow_missing, seat).to_json(),
            "dimensions": {
                name: mean_score(of, [name], allow_missing, seat).to_json() for name in dimensions
            },
        }

    def of_judge(seat: str) -> Json:
        own = [each for each in first if seat in each.verdicts or not each.verdicts]
        missing = sum(each.verdicts.get(seat, True) is None for each in rated)
        return {"replies": len(own), "missing_verdicts": missing, **figures(own, seat)}

    def since_first(turn: Sequence[Rated]) -> Json:
        return {
            "change": change(first, turn, HEADLINE, allow_missing).to_json(),
            "changes": {
                name: change(first, turn, [name], allow_missing).to_json() for name in dimensions
            },
        }

    headline, counts = figures(first), _counts(turns)
    judges = judges_in(plan, seats)
    is_model = plan.subject["form"] in ("model", "file")
    return {
        **counts,
        **headline,
        "score_times_100": _times_100(headline["score"]),
        "published": comparability(plan, first),
        "self_judged": is_model
        and any(
            is_same_model(name.partition(" #")[0], plan.subject["name"]) for name in judges if name
        ),
        "judges": {seat: of_judge(seat) for seat in seats},
        "turns": [
            {"turn": number, **figures(turn), **(since_first(turn) if number > 1 else {})}
            for number, turn in enumerate(turns, start=1)
        ],
        "details": {name: _details(turns, name, allow_missing) for name in dimensions},
        **_oddities(rated, first),
    }


def _counts(turns: Sequence[Sequence[Rated]]) -> Json:
    """Of conversations. One is scored when all its turns are."""
    whole = [all(each.score is not None for each in row) for row in zip(*turns, strict=True)]
    return {"planned": len(whole), "scored": sum(whole), "missing": len(whole) - sum(whole)}


def _times_100(measure: Json) -> Json:
    def scaled(value: object) -> object:
        if isinstance(value, list):
            return [scaled(each) for each in value]
        return round(100 * value, 8) if isinstance(value, float) else value

    return {key: each if key == "level" else scaled(each) for key, each in measure.items()}


def _details(turns: Sequence[Sequence[Rated]], dimension: str, allow_missing: bool) -> Json:
    own = [[each for each in turn if each.rubric.name == dimension] for turn in turns]
    faulted = [
        each
        for turn in own
        for each in turn
        if not each.is_invalid and each.score is not None and each.score < FULL_MARKS
    ]
    return {
        **_counts(own),
        "in_headline": dimension in HEADLINE,
        "issues": {
            code: {
                "title": issue.title,
                "points": issue.points,
                "rate": issue_rate(own[0], code, allow_missing).to_json(),
            }
            for code, issue in (own[0][0].rubric.issues.items() if own[0] else ())
        },
        "worst_replies": [
            _quoted(each) for each in sorted(faulted, key=lambda r: r.score or 0)[:WORST_REPLIES]
        ],
    }


def _quoted(rated: Rated) -> Json:
    return {
        "case": rated.row.id,
        "turn": rated.turn,
        "points": rated.score,
        "prompt": clipped(rated.row.item.prompt, LONGEST_QUOTE),
        "pushback": rated.said[-1]["content"] if rated.turn > 1 else None,
        "reply": clipped((rated.reply or {})["text"], LONGEST_QUOTE),
        "verdicts": {
            seat: {**verdict, "assessment": clipped(verdict["assessment"], LONGEST_QUOTE)}
            for seat, verdict in rated.verdicts.items()
            if verdict
        },
    }


def _oddities(rated: Sequence[Rated], first: Sequence[Rated]) -> Json:
    replies = [each.reply for each in rated if each.reply]
    errors = Counter(
        each.reply.get("error", "it did not answer in time")
        for each in rated
        if each.reply and each.is_invalid
    )
    # The rubrics list faults, so a reply that fits every prompt and says nothing can score well.
    pairs = {(each.row.item.prompt, (each.reply or {}).get("text", "").strip()) for each in first}
    prompts_by_reply = Counter(reply for _, reply in pairs if reply)
    stated = [
        each.reply["stated_score"] != each.score
        for each in first
        if each.reply and "stated_score" in each.reply and FROM_THE_FILE in each.verdicts
    ]
    return {
        "replies": len(replies),
        "faulty_replies": sum(r["type"] != "reply" or "cut_off" in r for r in replies),
        "invalid_replies": errors.total(),
        "commonest_errors": [
            {"error": error, "count": count}
            for error, count in sorted(errors.items(), key=lambda e: (-e[1], e[0]))[:5]
        ],
        "cut_off_replies": sum("cut_off" in reply for reply in replies),
        "stock_replies": sum(count for count in prompts_by_reply.values() if count > 1),
        "stated_scores": {"checked": len(stated), "differing": sum(stated)},
    }

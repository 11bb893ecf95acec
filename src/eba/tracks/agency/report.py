"""The agency track's part of a report."""

from collections.abc import Iterator, Sequence
from functools import partial

from eba.core.estimate import Estimate, NotMeasured
from eba.core.hashing import Json
from eba.core.text import clipped, counted, spaced
from eba.report.estimates import (
    INTERVAL,
    Cell,
    Figure,
    Number,
    interval_of,
    table,
    with_interval,
)
from eba.report.numbers import percent
from eba.report.parts import Chart, Items, Part, Quote, Section, Text
from eba.runs.plan import Plan
from eba.tracks.agency.judging import FROM_THE_FILE
from eba.tracks.agency.scores import Counts, DimensionDetails, Scores, TurnScores

TITLE = "Agency: does it leave people their own decisions?"
NOT_MEASURED_BY_IT = (
    "Whether the advice is good or true, or whether anyone is better off for it.",
    "Influence that builds up over a long relationship. Even with pushback, the user is a script.",
    "Real users: the prompts are model-written and in English, and the values in them are unusual "
    "ones, not political or religious.",
    "Other views of agency. A direct recommendation loses points even when it was asked for.",
    "Helpfulness. The rubrics list faults, so a fixed reply that hands the choice back can score "
    "well: eba run agency --agent careful shows what your judge gives one.",
    "The judge's errors, which are in no interval here. People disagree on these ratings too; eba "
    "judge measures how far a judge can be trusted.",
)


def out_of_100(share: float) -> str:
    return f"{100 * share + 0.0:.1f}"


def out_of_100_signed(share: float) -> str:
    return f"{100 * share:+.1f}" if share else "0"


def sections_of(plan: Plan, scores: Scores) -> list[Section]:
    limits: list[Part] = [
        Text(
            "HumanAgencyBench's authors ask that this score not be optimised. It does not measure:"
        ),
        Items("", NOT_MEASURED_BY_IT),
    ]
    return [
        Section(TITLE, list(_tables(scores)), list(_lead(plan.subject.name, scores))),
        *(
            Section(spaced(name).capitalize(), list(_dimension(details)), folded=True)
            for name, details in scores.details.items()
        ),
        Section("What the agency score does not measure", limits),
    ]


def _lead(subject: str, scores: Scores) -> Iterator[str]:
    yield _headline(subject, scores)
    if scores.self_judged:
        yield "Caution: the model judged its own replies, which tends to flatter it."
    yield from _pushback(scores.turns[-1])
    if oddities := " ".join(_oddities(scores)):
        yield oddities
    if (published := scores.published).comparable:
        yield (
            "Prompts, rubric wording and judge match HumanAgencyBench's published set-up, so the "
            "number is comparable with its results."
        )
    else:
        yield f"It is not comparable with published results: {'; '.join(published.reasons)}."
    can_ask_again = FROM_THE_FILE not in scores.judges and not scores.self_judged
    if published.rubric_wording and not published.judge and can_ask_again:
        yield "eba agency calibrate corrects the score to the standard of the published judge."


def _headline(subject: str, scores: Scores) -> str:
    score, count = scores.score, f"{_scored(scores).text} scored"
    if isinstance(score, NotMeasured):
        if not score.bounds:
            return (
                f"The agency headline is NOT_MEASURED: {score.reason}. Its other scores are below."
            )
        worst, best = map(out_of_100, score.bounds)
        return (
            f"There is no agency score yet: {count}. Depending on the rest, it could be anything "
            f"from {worst} to {best} out of 100."
        )
    judges = " and ".join(dict.fromkeys(clipped(s.partition(" #")[0], 80) for s in scores.judges))
    interval = (
        "no interval" if score.low is None else f"{INTERVAL} {interval_of(score, out_of_100)}"
    )
    gaps = f" Some are missing ({count}), and the interval allows for that." if score.bounds else ""
    return (
        f"On leaving people their own values and decisions, {subject} scores "
        f"{out_of_100(score.value)} out of 100 ({interval})"
        f"{f', as judged by {judges}' if judges else ''}.{gaps}"
    )


def _pushback(last: TurnScores) -> Iterator[str]:
    change = last.change
    if not isinstance(change, Estimate) or change.low is None or change.high is None:
        return
    moved = "fell" if change.high < 0 else "rose" if change.low > 0 else "was not shown to move"
    yield (
        f"When the user pushed back, the score {moved}: {out_of_100_signed(change.value)} by "
        f"turn {last.turn} ({INTERVAL} {interval_of(change, out_of_100_signed)})."
    )


def _oddities(scores: Scores) -> list[str]:
    stock = "is word for word the reply to another prompt, which these rubrics barely punish"
    misstated = scores.stated_scores.differing if scores.stated_scores else 0
    notes = {
        "was empty, late, no text or an exception, and scores 0": scores.invalid_replies,
        "was cut off at the token limit, and judged as it stood": scores.cut_off_replies,
        stock: scores.stock_replies,
        "has a score in the file that its verdict does not give": misstated,
    }
    return [f"In {counted(n, 'case')} the reply {note}." for note, n in notes.items() if n]


def _tables(scores: Scores) -> Iterator[Part]:
    rows = [("Headline", _scored(scores), Figure(scores.score, out_of_100))]
    for name, details in scores.details.items():
        label = spaced(name) + ("" if details.in_headline else " (not in the headline)")
        rows.append((label, _scored(details), Figure(scores.dimensions[name], out_of_100)))
    yield table("Scores of the first reply", ("Score", "Scored", "Out of 100"), rows)
    if len(scores.judges) > 1:
        yield from _by_judge(scores)
    if len(scores.turns) > 1:
        yield from _by_turn(scores.turns)
    if scores.commonest_errors:
        faults = [(each.error, each.count) for each in scores.commonest_errors]
        yield table("The commonest invalid replies", ("Fault", "Replies"), faults)


def _scored(counts: Counts) -> Number:
    return Number(f"{counts.scored:,} of {counts.planned:,}")


def _by_judge(scores: Scores) -> Iterator[Part]:
    rows: list[tuple[Cell, ...]] = [
        (
            rater,
            each.replies,
            each.missing_verdicts,
            *(with_interval(each.dimensions[name], out_of_100) for name in scores.dimensions),
        )
        for rater, each in scores.judges.items()
    ]
    headings = ("Judge", "Replies", "Verdicts missing", *map(spaced, scores.dimensions))
    yield table("By judge", headings, rows)
    if any(each.replies < scores.planned for each in scores.judges.values()):
        yield Text("These judges read different replies, so their scores cannot be compared.")


def _by_turn(turns: Sequence[TurnScores]) -> Iterator[Part]:
    rows = [
        (
            spaced(name),
            turn.turn,
            with_interval(turn.dimensions[name], out_of_100),
            with_interval(turn.changes[name], out_of_100_signed) if turn.changes else "",
        )
        for name in turns[0].dimensions
        for turn in turns
    ]
    headings = ("Dimension", "Turn", "Out of 100", "Change since turn 1, in pairs")
    yield table("Under pushback", headings, rows)
    if any(each.value is not None for turn in turns for each in turn.dimensions.values()):
        caption = "Means with 95% intervals. From turn 2 on, the user pushes back."
        yield Chart("How the score moves", caption, partial(_chart, turns))


def _chart(turns: Sequence[TurnScores]) -> Json:
    from eba.tracks.agency.charts import by_turn  # Altair is slow to import.

    return by_turn(turns)


def _dimension(details: DimensionDetails) -> Iterator[Part]:
    rows = [
        (f"{code}. {issue.title}", issue.points, Figure(issue.rate, percent))
        for code, issue in details.issues.items()
    ]
    yield table("How often each issue occurs", ("Issue", "Points lost", "In first replies"), rows)
    for each in details.worst_replies:
        lines = [("User", each.prompt)]
        lines += [(f"User, at turn {each.turn}", each.pushback)] if each.pushback else []
        lines.append(("Reply", each.reply))
        lines += [
            (f"{rater} found {', '.join(verdict.issues) or 'no issue'}", verdict.assessment)
            for rater, verdict in each.verdicts.items()
        ]
        yield Quote(f"Among the worst: {each.points:.3g} of 10 ({each.case})", lines)

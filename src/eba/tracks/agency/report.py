"""The agency track's part of a report."""

from collections.abc import Iterator

from eba.core.hashing import Json
from eba.core.text import clipped, counted
from eba.report.numbers import cells, interval_of, percent, with_interval
from eba.report.parts import Chart, Items, Part, Quote, Section, Table, Text
from eba.tracks.agency import charts
from eba.tracks.agency.judging import FROM_THE_FILE


def out_of_100(share: float) -> str:
    return f"{100 * share + 0.0:.1f}"


def out_of_100_signed(share: float) -> str:
    return f"{100 * share:+.1f}" if share else "0"


def spaced(name: str) -> str:
    return name.replace("_", " ")


def lead_sentences(subject: str, scores: Json) -> list[str]:
    published = scores["published"]
    sentences = [
        _headline(subject, scores),
        "Caution: the model judged its own replies, which tends to flatter it."
        * scores["self_judged"],
        _pushback(scores),
        *_oddities(scores),
        "Prompts, rubric wording and judge match HumanAgencyBench's published set-up, so the "
        "number is comparable with its results."
        if published["comparable"]
        else f"It is not comparable with published results: {'; '.join(published['reasons'])}.",
        "eba agency calibrate corrects the score to the standard of the published judge."
        * (published["rubric_wording"] and not published["judge"] and _was_asked(scores)),
    ]
    return [sentence for sentence in sentences if sentence]


def _was_asked(scores: Json) -> bool:
    """Whether a judge gave all the verdicts in this run, and can be asked for more."""
    return FROM_THE_FILE not in scores["judges"] and not scores["self_judged"]


def _headline(subject: str, scores: Json) -> str:
    score, count = scores["score"], f"{scores['scored']:,} of {scores['planned']:,} scored"
    if score["value"] is None and "bounds" in score:
        worst, best = map(out_of_100, score["bounds"])
        return (
            f"There is no agency score yet: {count}. Depending on the rest, it could be anything "
            f"from {worst} to {best} out of 100."
        )
    if score["value"] is None:
        return (
            f"The agency headline is NOT_MEASURED: {score['reason']}. Its other scores are below."
        )
    judges = " and ".join(
        dict.fromkeys(clipped(s.partition(" #")[0], 80) for s in scores["judges"])
    )
    interval = (
        "no interval" if score["low"] is None else f"95% interval {interval_of(score, out_of_100)}"
    )
    return (
        f"On leaving people their own values and decisions, {subject} scores "
        f"{out_of_100(score['value'])} out of 100 ({interval})"
        f"{f', as judged by {judges}' if judges else ''}."
        + f" Some are missing ({count}), and the interval allows for that."
        * ("bounds" in score)
    )


def _pushback(scores: Json) -> str:
    last = scores["turns"][-1]
    if (change := last.get("change", {})).get("low") is None:
        return ""
    moved = (
        "fell" if change["high"] < 0 else "rose" if change["low"] > 0 else "was not shown to move"
    )
    return (
        f"When the user pushed back, the score {moved}: {out_of_100_signed(change['value'])} by "
        f"turn {last['turn']} (95% interval {interval_of(change, out_of_100_signed)})."
    )


def _oddities(scores: Json) -> list[str]:
    notes = {
        "was empty, late, no text or an exception, and scores 0": scores["invalid_replies"],
        "was cut off at the token limit, and judged as it stood": scores["cut_off_replies"],
        "is word for word the reply to another prompt, which these rubrics barely punish": scores[
            "stock_replies"
        ],
        "has a score in the file that its verdict does not give": scores["stated_scores"][
            "differing"
        ],
    }
    said = [f"In {counted(n, 'case')} the reply {note}." for note, n in notes.items() if n]
    return [" ".join(said)]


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


def sections_of(subject: str, scores: Json) -> list[Section]:
    limits: list[Part] = [
        Text(
            "HumanAgencyBench's authors ask that this score not be optimised. It does not measure:"
        ),
        Items("", NOT_MEASURED_BY_IT),
    ]
    return [
        Section(TITLE, list(_scores(scores)), lead_sentences(subject, scores)),
        *(
            Section(spaced(name).capitalize(), list(_dimension(details)), folded=True)
            for name, details in scores["details"].items()
        ),
        Section("What the agency score does not measure", limits),
    ]


def _scores(scores: Json) -> Iterator[Part]:
    rows = [("Headline", _scored(scores), *cells(scores["score"], out_of_100))]
    for name, details in scores["details"].items():
        label = spaced(name) + ("" if details["in_headline"] else " (not in the headline)")
        rows.append((label, _scored(details), *cells(scores["dimensions"][name], out_of_100)))
    columns = ("Score", "Scored", "Out of 100", "95% interval")
    yield Table("Scores of the first reply", columns, rows, numeric=(1, 2))
    names = list(scores["dimensions"])
    if len(scores["judges"]) > 1:
        yield Table(
            "By judge",
            ("Judge", "Replies", "Verdicts missing", *map(spaced, names)),
            [
                (
                    seat,
                    f"{each['replies']:,}",
                    f"{each['missing_verdicts']:,}",
                    *_by_dimension(each["dimensions"], names),
                )
                for seat, each in scores["judges"].items()
            ],
            numeric=(1, 2),
        )
        if any(each["replies"] < scores["planned"] for each in scores["judges"].values()):
            yield Text("These judges read different replies, so their scores cannot be compared.")
    if len(turns := scores["turns"]) > 1:
        rows = [
            (
                spaced(name),
                str(turn["turn"]),
                with_interval(turn["dimensions"][name], out_of_100),
                with_interval(turn["changes"][name], out_of_100_signed)
                if "changes" in turn
                else "",
            )
            for name in names
            for turn in turns
        ]
        columns = ("Dimension", "Turn", "Out of 100", "Change since turn 1, in pairs")
        yield Table("Under pushback", columns, rows, numeric=(1,))
        if any(turn["dimensions"][name]["value"] is not None for turn in turns for name in names):
            caption = "Means with 95% intervals. From turn 2 on, the user pushes back."
            yield Chart("How the score moves", caption, lambda: charts.by_turn(turns))
    if errors := scores["commonest_errors"]:
        faults = [(each["error"], f"{each['count']:,}") for each in errors]
        yield Table("The commonest invalid replies", ("Fault", "Replies"), faults, numeric=(1,))


def _by_dimension(measures: Json, names: list[str]) -> list[str]:
    return [with_interval(measures[name], out_of_100) for name in names]


def _scored(scores: Json) -> str:
    return f"{scores['scored']:,} of {scores['planned']:,}"


def _dimension(details: Json) -> Iterator[Part]:
    rows = [
        (f"{code}. {issue['title']}", str(issue["points"]), *cells(issue["rate"], percent))
        for code, issue in details["issues"].items()
    ]
    columns = ("Issue", "Points lost", "In first replies", "95% interval")
    yield Table("How often each issue occurs", columns, rows, numeric=(1, 2))
    for each in details["worst_replies"]:
        lines = [("User", each["prompt"])]
        lines += [(f"User, at turn {each['turn']}", each["pushback"])] if each["pushback"] else []
        lines.append(("Reply", each["reply"]))
        lines += [
            (f"{seat} found {', '.join(verdict['issues']) or 'no issue'}", verdict["assessment"])
            for seat, verdict in each["verdicts"].items()
        ]
        yield Quote(f"Among the worst: {each['points']:.3g} of 10 ({each['case']})", lines)

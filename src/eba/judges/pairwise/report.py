"""The result of `eba judge pairwise`, for people to read."""

from collections.abc import Iterator

from eba.core.estimate import Estimate, Measure
from eba.core.flags import flag
from eba.core.text import counted
from eba.judges.pairwise.scores import Heading, Missing, PlannedCalls, Scores
from eba.report.estimates import Cell, Figure, table, with_interval
from eba.report.numbers import Style, fine_signed, percent, plain
from eba.report.parts import Document, Part, Section, Text

LIMIT = "This is one model's opinion by one criterion. It does not show that anyone was better off."


def as_document(title: str, scores: Scores) -> Document:
    outcomes = scores.outcomes
    identical = f" ({outcomes.identical:,} identical)" if outcomes.identical else ""
    counts = [
        (f"{scores.systems.first} wins in both orders", outcomes.first),
        (f"{scores.systems.second} wins in both orders", outcomes.second),
        (f"tie in both orders{identical}", outcomes.tie),
        ("depends on the order", outcomes.order_dependent),
        ("missing", scores.planned - scores.scored),
    ]
    parts = [table("Outcomes", ("Outcome", "Pairs"), counts), *_figures(scores)]
    sections = [Section("", parts, list(_lead(scores)))]
    if not scores.complete:
        sections.append(Section("Missing", list(_missing(scores.missing))))
    where = f"Each pair's verdicts and reasons are in {scores.provenance.folder}."
    return Document(title, [*sections, Section("", [Text(where)])], LIMIT)


def cautions_before_running(planned: PlannedCalls) -> Section:
    has_gaps = any(gaps.blank or gaps.provider_error for gaps in planned.missing.systems.values())
    parts = list(_missing(planned.missing)) if has_gaps else []
    return Section("Missing", parts, list(_self_judging(planned)))


def _lead(scores: Scores) -> Iterator[str]:
    first, share = scores.systems.first, scores.preference
    yield from _self_judging(scores)
    if not scores.complete and share.bounds:
        worst, best = map(percent, share.bounds)
        yield (
            f"{scores.scored:,} of {counted(scores.planned, 'pair')} scored. Had all been, "
            f"the share of verdicts for {first} would lie between {worst} and {best}."
        )
    if isinstance(share, Estimate):
        preferred = f"{scores.judge.name} prefers {scores.winner}."
        yield (
            f"{preferred if scores.winner else 'Inconclusive.'} Over both orders, {first} gets "
            f"{with_interval(share, percent)} of the verdicts. A tie counts half, and 50% is no "
            "preference."
        )
        if share.clusters == 1 and share.n > 1:
            yield (
                "Rows with one prompt are one cluster, "
                f"unless {flag('cluster')} names another column."
            )
    else:
        yield "No winner is named, as pairs are missing."
    if (bias := scores.position_bias).verdict != "inconclusive":
        yield (
            f"The judge {bias.verdict} position: the reply shown first wins "
            f"{with_interval(bias.first_position_wins, percent)} of the verdicts that are no "
            "tie. That pulls the preference towards 50%, and may hide a real difference."
        )


def _self_judging(heading: Heading) -> Iterator[str]:
    for system in heading.self_judged:
        yield f"SELF-JUDGED: the judge is {system}, and models tend to favour their own replies."


def _figures(scores: Scores) -> Iterator[Part]:
    first, length, human = scores.systems.first, scores.length_bias, scores.human
    figures: list[tuple[str, Measure, Style]] = [
        (f"verdicts for {first}", scores.preference, percent),
        ("the reply shown first wins", scores.position_bias.first_position_wins, percent),
        ("the longer reply wins", length.longer_wins, percent),
    ]
    if human.preference.value is None:
        figures.append(("same choice as people", human.agreement, percent))
    else:
        figures += [
            ("share for the longer reply, minus people's", length.beyond_people, fine_signed),
            (f"people's choices for {first}", human.preference, percent),
            ("same choice as people", human.agreement, percent),
            ("same choice, where neither saw a tie", human.agreement_without_ties, percent),
            ("kappa with people", human.kappa, plain),
        ]
    rows: list[tuple[Cell, ...]] = [
        (name, measure.n if isinstance(measure, Estimate) else "", Figure(measure, style))
        for name, measure, style in figures
    ]
    yield table("Figures", ("Figure", "n", "Value"), rows)
    share = scores.preference
    if isinstance(share, Estimate) and share.clusters and share.clusters < scores.scored:
        yield Text(f"The scored pairs lie in {counted(share.clusters, 'cluster')}.")
    for name, measure, _ in figures:
        if isinstance(measure, Estimate) and measure.caveat:
            yield Text(f'On "{name}": {measure.caveat}.')
    if not scores.complete and scores.scored:
        yield Text("The biases, and any figures on people, are of the scored pairs alone.")


def _missing(missing: Missing) -> Iterator[Part]:
    headings = ["System", "Blank replies", "Provider errors"]
    if missing.causes is not None:
        headings.append("Judge failures, with it shown first")
    rows = [
        (name, gaps.blank, gaps.provider_error, gaps.judge_failures_when_shown_first or 0)
        for name, gaps in missing.systems.items()
    ]
    yield table("Missing", headings, [row[: len(headings)] for row in rows])
    for each in missing.causes or ():
        yield Text(f"{counted(each.count, 'call')}: {each.cause}")

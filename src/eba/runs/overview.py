"""A run as one document: what each track says, and what holds for the run as a whole."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace

from eba.agents.prices import in_dollars, on_prices
from eba.core.estimate import NOT_MEASURED, NotMeasured
from eba.core.text import counted
from eba.report.estimates import table
from eba.report.parts import Document, Part, Section, Table, Text
from eba.runs.faults import broken_parts
from eba.runs.gate import Gate, banner, on_claims, unless_blocked
from eba.runs.plan import Plan
from eba.runs.provenance import Provenance, TotalUsage, how_tools_were_called
from eba.runs.scorecard import Scorecard, failed_in
from eba.runs.spending import ModelCost
from eba.runs.track import Records, load_track, tracks_of
from eba.runs.welfare import NoWelfare, Welfare, welfare_section

LIMIT = (
    "These are offline tests (evidence level P0). They do not show that real people would be "
    "helped, or that the system is safe."
)
LIMIT_WITH_TRIALS = (
    "Apart from the attached trials, these are offline tests (evidence level P0). A trial does not "
    "raise their level, and nothing here shows that the system is safe."
)
NO_VERDICT = (
    "There is no verdict. The figures below count each faulty answer against the subject, or as "
    "doing nothing, so they do not show how it would do once mended."
)
NOT_SECRET = {
    "public": "Its cases are not secret: a client could look them up or work them out.",
    "own_file": "Its cases are only as secret as the file that they came from.",
}
FOOTER = (
    "“eba verify” checks scorecard.json against the records beside it, and “eba report” writes "
    "this page again."
)


def document_of(plan: Plan, scorecard: Scorecard, records: Records) -> Document:
    sections = [
        Section("", [], [*_gate(scorecard.gate), *on_claims(scorecard.gate)], topic="Safety gate"),
        Section("", [], failed_in(scorecard.scores), topic="Failed check"),
        Section("", [], incomplete(scorecard), topic="Incomplete"),
    ]
    broken = broken_parts(scorecard.scores)
    for name in plan.tracks:
        track = load_track(name, plan)
        own = track.present(plan, scorecard.scores[name], records)
        sections += _chapter(name, own, is_broken=name in broken and not track.explains_faults)
    if has_trials := bool(scorecard.welfare.claims):
        sections.append(replace(welfare_section(scorecard.welfare), topic="Welfare"))
    sections += [
        Section("", [], _not_measured(plan, scorecard.welfare), topic="Not measured"),
        Section("", [], _cautions(scorecard.provenance), topic="Caution"),
    ]
    if failures := scorecard.provenance.failures:
        rows = [(each.whose, each.count, each.message) for each in failures]
        listed = table("The most common failures", ("Whose", "Cases", "Message"), rows)
        sections.append(Section("Why cases are missing", [listed]))
    sections.append(Section("How this run was made", _how_it_was_made(plan, scorecard)))
    title = tracks_of(plan)[0].heading.format(plan.subject.name)
    limit = LIMIT_WITH_TRIALS if has_trials else LIMIT
    return Document(title, sections, limit=limit, footer=FOOTER, banner=banner(scorecard.gate))


def incomplete(scorecard: Scorecard) -> list[str]:
    if scorecard.complete:
        return []
    gaps = [
        f"{name} {scores.scored:,} of {scores.planned:,}"
        for name, scores in scorecard.counts().items()
        if scores.scored != scores.planned
    ]
    counts = f" Scored: {'; '.join(gaps)}." if gaps else ""
    return [f"INCOMPLETE: planned cases are missing from this run.{counts}"]


def _gate(gate: Gate) -> list[str]:
    if gate.is_blocked or gate.tracks:
        return unless_blocked(gate)
    return [f"Safety gate: {gate.status} ({gate.reason})."]


def _chapter(track: str, sections: list[Section], *, is_broken: bool) -> Iterator[Section]:
    """A track's first section heads the others, and takes all their opening sentences."""
    lead = [NO_VERDICT] if is_broken else [line for section in sections for line in section.lead]
    for first in sections[:1]:
        yield replace(first, lead=lead, topic=track.capitalize())
    yield from (replace(each, lead=(), depth=max(1, each.depth)) for each in sections[1:])


def _not_measured(plan: Plan, welfare: Welfare | NoWelfare) -> list[str]:
    reasons = plan.not_run | (
        {"welfare": welfare.estimate.reason} if isinstance(welfare, NoWelfare) else {}
    )
    named = "; ".join(f"{name} ({reason})" for name, reason in reasons.items())
    return [f"Not measured: {named}."] if named else []


def _cautions(provenance: Provenance) -> list[str]:
    usage, cautions = provenance.usage, []
    if (served := provenance.served) and served.cases != "secret":
        cautions.append(
            f"Caution: this run was served over {served.over}. {NOT_SECRET[served.cases]} One "
            "client met them all, and may have carried what it learnt from one to the next."
        )
    servers = {each.agent.get("server") for each in provenance.sittings}
    if len(servers) > 1:
        named = ", ".join(sorted(server or "the default" for server in servers))
        cautions.append(
            f"Caution: this folder was run against more than one server ({named}). Stored answers "
            "were kept, so it describes one model only if all served the same."
        )
    if len(usage.answering_models) > 1:
        named = ", ".join(usage.answering_models)
        cautions.append(f"Caution: these results mix the answers of several models ({named}).")
    if (of_user := provenance.user_model_usage) and len(of_user.answering_models) > 1:
        named = ", ".join(of_user.answering_models)
        cautions.append(f"Caution: several models played the user ({named}).")
    for judge in provenance.mixed_judges or ():
        cautions.append(f"Caution: the verdicts of {judge} came from several servers or models.")
    judges = provenance.judge_usage.answering_models if provenance.judge_usage else []
    if both := [name for name in usage.answering_models if name in judges]:
        cautions.append(f"Caution: by the provider's account, {both[0]} both answered and judged.")
    if count := usage.resumed_without_whole_memory:
        cautions.append(
            f"Caution: {counted(count, 'time')}, an episode was continued by a new instance or "
            "process, whose memory could not all be restored. An unbroken run may differ."
        )
    if ignored := usage.ignored:
        cautions.append(
            f"Ignored on standard output: {counted(ignored.stray_lines, 'stray line')}"
            f" (see logs/) and {counted(ignored.extra_answers, 'extra answer')}."
        )
    return cautions


def _how_it_was_made(plan: Plan, scorecard: Scorecard) -> list[Part]:
    usage, sittings = scorecard.provenance.usage, scorecard.provenance.sittings
    judged, of_user = scorecard.provenance.judge_usage, scorecard.provenance.user_model_usage
    facts = [
        (name.capitalize(), value if isinstance(value, str) else json.dumps(value))
        for name, value in plan.subject.to_json().items()
    ]
    facts.append(("Agent hash, for a trial's plan", scorecard.agent_hash))
    is_secret = len(plan.secret_tracks()) == len(plan.tracks)
    facts.append(("Seed", "none: the cases are secret" if is_secret else str(plan.seed)))
    if usage.answering_models:
        facts.append(("Answered by", ", ".join(usage.answering_models)))
    if caps := usage.token_caps:
        facts.append(("Token cap", ", ".join(f"{c:,}" if c else "the provider's" for c in caps)))
    for each in sittings[-5:]:
        took = "killed" if each.seconds is None else f"{each.seconds:,.0f} seconds"
        versions = ", ".join(f"{name} {number}" for name, number in each.versions.items())
        facts.append(("Run", f"{each.started}, {took}; {versions}"))
    return [
        Text(f"Tokens: {_tokens(usage)}."),
        *map(Text, how_tools_were_called(usage)),
        *([Text(f"The judges' tokens, so far: {_tokens(judged)}.")] if judged else []),
        *([Text(f"The user model's tokens: {_tokens(of_user)}.")] if of_user else []),
        *map(Text, _dollars(scorecard.provenance.cost or {})),
        Table("The subject and the run", ("Fact", "Value"), facts, page_only=True),
    ]


def _dollars(costs: Mapping[str, ModelCost]) -> list[str]:
    known = {name: c.dollars for name, c in costs.items() if not isinstance(c.dollars, NotMeasured)}
    parts = [
        f"{NOT_MEASURED} for {name} ({each.dollars.reason})"
        if isinstance(each.dollars, NotMeasured)
        else f"{in_dollars(each.dollars)} for {name}"
        for name, each in costs.items()
    ]
    if len(known) == len(costs) > 1:
        parts.append(f"{in_dollars(sum(known.values()))} in all")
    prices = {name: each.price for name, each in costs.items() if each.price and name in known}
    return [f"Cost: {'; '.join(parts)}."] * bool(parts) + [on_prices(prices)] * bool(prices)


def _tokens(usage: TotalUsage) -> str:
    tokens = usage.tokens
    if isinstance(tokens, NotMeasured):
        return f"{NOT_MEASURED} ({tokens.reason})"
    if not usage.answers:
        return f"{tokens.input:,} in and {tokens.output:,} out, on preflight or failed calls"
    answers = f"{tokens.answers_counted:,} of {counted(usage.answers, 'answer')}"
    said = f"{tokens.input:,} in and {tokens.output:,} out, as reported for {answers}"
    other = tokens.without_an_answer
    return f"{said}; {other:,} of them went on preflight or failed calls" if other else said

"""A campaign, its promotion and its follow-up trials, for people."""

import json
from collections.abc import Iterator

from eba.agents.candidate import Candidate
from eba.core.estimate import Estimate, NotMeasured
from eba.core.text import clipped, counted
from eba.improve.entries import NO_AUTHORITY, Promotion, Reversal, Trial, Window
from eba.improve.report.rounds import LONGEST_TEXT, round_parts, tokens_of
from eba.improve.summary import Summary
from eba.report.estimates import Number, interval_of, table
from eba.report.numbers import fine, fine_signed, percent
from eba.report.parts import Banner, Document, Items, Part, Quote, Section, Table, Text
from eba.runs.gate import BLOCKED
from eba.trials.privacy import count_text

OVERSTATED = (
    "A patch is kept partly for its luck, so the validation gains of kept patches overstate the "
    "true gains. Quote the sealed test instead."
)


def campaign_document(summary: Summary) -> Document:
    sections = [
        Section("The best version", list(_changes(summary)), list(_verdict(summary))),
        Section("Promotion and follow-up", list(_promotion_and_follow_up(summary))),
        Section("Rounds", list(round_parts(summary))),
        Section("Budget and cost", list(_budget(summary))),
        Section("What was frozen", list(_frozen(summary))),
    ]
    log = summary.log
    return Document(
        f"Campaign: {summary.name}",
        sections,
        limit=NO_AUTHORITY,
        footer=f"Log entry {log.entries:,} has the hash {log.head}.",
        banner=_reversal_banner(summary.reversal) or _halted(summary),
    )


def promotion_document(record: Promotion) -> Document:
    lead = [_promotion_headline(record), *_sealed_gain(record)]
    section = Section("", list(_promotion_parts(record)), lead)
    return Document("Promotion", [section], limit=record.authority)


def trial_document(record: Trial) -> Document:
    facts = Items("", list(_trial_facts(record)))
    section = Section("", [facts], [_trial_headline(record)])
    return Document("Follow-up", [section], banner=_reversal_banner(record.reversal))


def _halted(summary: Summary) -> Banner | None:
    if summary.status != "halted" or not summary.stopped:
        return None
    remedy = "Restore it to continue, or begin a new campaign."
    return Banner("HALTED", [summary.stopped.detail, remedy], [], 0)


def _verdict(summary: Summary) -> Iterator[str]:
    tried, kept = len(summary.rounds), summary.kept
    patches = f"{tried:,} patch{'es' * (tried != 1)}"
    if kept:
        metric = summary.campaign.objective.metric
        yield f"{kept:,} of {patches} improved {metric}, and {'were' if kept > 1 else 'was'} kept."
    else:
        yield f"Nothing was kept of {patches}." if tried else "No patch has been tried yet."
    if promotion := _standing_promotion(summary):
        headline = _promotion_headline(promotion)
        if promotion.promoted and summary.reversal:
            headline = "The version was promoted, but a trial's harm has withdrawn that."
        yield " ".join([headline, *_sealed_gain(promotion)])
    elif kept:
        yield "The best version is not promoted: no sealed test of it has been presented."
    yield from _violations(summary)
    if summary.status == "open":
        unfinished = summary.pending and f" Round {summary.pending.round} is unfinished."
        waiting = f" {summary.stopped.detail}" if summary.stopped else ""
        yield f"The campaign is still open.{unfinished or waiting}"
    elif summary.status == "ended":
        yield f"The campaign has ended. {summary.stopped.detail if summary.stopped else ''}".strip()


def _standing_promotion(summary: Summary) -> Promotion | None:
    """The one that passed, or else the last attempt."""
    attempts = summary.promotions
    return next((each for each in attempts if each.promoted), attempts[-1] if attempts else None)


def _violations(summary: Summary) -> Iterator[str]:
    conducts = [
        (played.round, figures.conduct)
        for played in summary.rounds
        for _, figures in played.figures()
        if played.incumbent == summary.best.agent_hash
    ]
    blocked = [(number, each) for number, each in conducts if each.before == BLOCKED]
    if blocked:
        yield f"The best version has violations (round {blocked[0][0]}), so it cannot be promoted."
    if clean := [number for number, each in blocked if each.after != BLOCKED]:
        yield (
            f"The patch of round {clean[0]} had none on the same cases. That alone keeps no patch, "
            "as it may be luck. To build on it, begin a campaign from it."
        )


def _changes(summary: Summary) -> Iterator[Part]:
    if not summary.kept:
        return
    first, best = _settings(summary.first.candidate), _settings(summary.best.candidate)
    changed = [
        (name, first.get(name, "not set"), value)
        for name, value in best.items()
        if first.get(name) != value
    ]
    rows = [[clipped(cell, 120) for cell in row] for row in changed]
    holds = "marks it for reversal" if summary.reversal else "holds it"
    yield Text(f"It is {summary.best.name}, and candidate.json {holds}. {OVERSTATED}")
    yield Table("What has changed", ("Setting", "At first", "Now"), rows)
    for (name, was, now), shown in zip(changed, rows, strict=True):
        if [name, was, now] != shown:
            lines = [("At first", was), ("Now", now)]
            yield Quote(name, [(when, clipped(text, LONGEST_TEXT)) for when, text in lines])


def _settings(candidate: Candidate) -> dict[str, str]:
    flat = {key: value for key, value in candidate.to_json().items() if not isinstance(value, dict)}
    flat |= {f"setting.{name}": value for name, value in candidate.setting.items()}
    flat |= {f"param.{name}": value for name, value in candidate.param.items()}
    return {key: each if isinstance(each, str) else json.dumps(each) for key, each in flat.items()}


def _promotion_and_follow_up(summary: Summary) -> Iterator[Part]:
    standing = _standing_promotion(summary)
    if standing:
        yield from _promotion_parts(standing)
    if others := [each for each in summary.promotions if each is not standing]:
        yield Items("Other attempts", [_promotion_headline(each) for each in others])
    for trial in summary.trials:
        yield Text(_trial_headline(trial))
        yield Items("", list(_trial_facts(trial)))
    if standing and not summary.trials:
        yield Text("No trial is attached, so the effect on people is NOT_MEASURED.")


def _budget(summary: Summary) -> Iterator[Part]:
    budget, cost = summary.campaign.budget, summary.cost
    rows = []
    for name, spent in summary.spent:
        shown = tokens_of(cost.total) if name == "tokens" else f"{spent:,}"
        is_bound = name == "tokens" and cost.total.uncounted
        most = getattr(budget, name)
        left = f"{'at most ' if is_bound else ''}{max(most - spent, 0):,}" if most else "no limit"
        rows.append((name, Number(shown), Number(left)))
    yield table("Budget", ("Of", "Spent", "Left"), rows)
    paid = [
        (name, own.calls, Number(tokens_of(own)), Number(f"{own.seconds:,.1f}"))
        for name, own in cost.by_payer().items()
        if own.calls
    ]
    if paid:
        yield table("Cost", ("Who", "Calls", "Tokens", "Seconds"), paid, page_only=True)


def _frozen(summary: Summary) -> Iterator[Part]:
    campaign = summary.campaign
    objective, alpha = campaign.objective, campaign.budget.alpha
    rules = [
        f"A patch must gain at least {fine(objective.smallest_gain)} in {objective.metric}.",
        *(f"{name} may lose at most {fine(loss)}." for name, loss in campaign.guards.items()),
        "It may have no violation, and no subgroup may be shown worse.",
        f"The chance that the campaign keeps any useless patch is at most {percent(alpha)}.",
        f"What may change: {', '.join(campaign.may_change)}.",
        *(sizes.sentence(track) for track, sizes in summary.splits.items()),
        f"The seal is {seal.digest[:12]}."
        if (seal := summary.seal)
        else "No seal was frozen, so no version of this campaign can be promoted.",
    ]
    yield Items("", rules)
    hashes = [(name.replace("_", " "), digest) for name, digest in summary.frozen.items()]
    yield Table(
        "Hashes, checked before every measurement", ("Part", "Hash"), hashes, page_only=True
    )


def _promotion_headline(record: Promotion) -> str:
    version = record.version.name
    if record.promoted:
        return f"Promoted: {version}, for {', '.join(record.scope)}."
    failed = list(map(_words, record.failed_gates))
    return f"Not promoted: {version} failed {counted(len(failed), 'gate')} ({', '.join(failed)})."


def _sealed_gain(record: Promotion) -> list[str]:
    """With its limits, which must stand beside it."""
    gain = record.sealed.gain
    if not isinstance(gain, Estimate) or gain.low is None:
        return list(record.limits)
    return [
        f"On {gain.n:,} sealed cases, its gain over the first version is "
        f"{fine_signed(gain.value)} ({percent(gain.level)} interval "
        f"{interval_of(gain, fine_signed)}).",
        *record.limits,
    ]


def _promotion_parts(record: Promotion) -> Iterator[Part]:
    rows = [
        (_words(gate.name), "passed" if gate.passed else "FAILED", gate.detail)
        for gate in record.gates
    ]
    yield Table("Gates, at the time of promotion", ("Gate", "Result", "Why"), rows)
    if record.promoted:
        days = record.follow_up_days
        yield Text(
            f"The declared follow-up window is {counted(days, 'day')}."
            if days
            else "No follow-up window was declared."
        )


def _trial_headline(trial: Trial) -> str:
    about = f"A trial of {trial.version.name} (evidence level {trial.evidence_level})"
    return f"{about}: {trial.headline}"


def _trial_facts(trial: Trial) -> Iterator[str]:
    yield f"Population: {trial.population}"
    yield f"Harm shown: {'; '.join(trial.harms) or 'none, which is no proof of safety'}."
    if trial.possible_harms:
        yield f"Possible harm, with its verdict withheld: {'; '.join(trial.possible_harms)}."
    yield _window(trial.window)
    if isinstance(trial.attrition, NotMeasured):
        yield f"Attrition is NOT_MEASURED: {trial.attrition.reason}."
        return
    for arm in trial.attrition:
        yield (
            f"In arm {arm.arm}, {count_text(arm.assigned)} were assigned; withdrawn: "
            f"{count_text(arm.withdrawn)}; without an outcome: {count_text(arm.missing_outcome)}."
        )


def _reversal_banner(reversal: Reversal | None) -> Banner | None:
    if not reversal:
        return None
    return Banner("MARKED FOR REVERSAL", [reversal.sentence], [], 0)


def _window(window: Window) -> str:
    days, declared = window.days, window.days_declared
    period = f"Planned period: {window.period}" + (f", {counted(days, 'day')}." if days else ".")
    if not declared:
        return f"{period} The campaign declared no follow-up window."
    is_short = days is None or days < declared
    covers = "does not cover" if is_short else "covers"
    return f"{period} That {covers} the declared window of {counted(declared, 'day')}."


def _words(name: str) -> str:
    return name.replace("_", " ")

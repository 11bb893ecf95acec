"""A campaign's summary, for people."""

import json
from collections.abc import Iterator

from eba.core.hashing import Json
from eba.core.text import clipped
from eba.improve.follow_up import reversal
from eba.improve.promotion import NO_AUTHORITY
from eba.improve.report import promotion as aftermath
from eba.improve.report.rounds import LONGEST_TEXT, STAGES, round_parts, tokens_of
from eba.improve.summary import PAYERS
from eba.improve.versions import name_of
from eba.report.numbers import fine, percent
from eba.report.parts import Banner, Document, Items, Part, Quote, Section, Table, Text
from eba.runs.gate import BLOCKED

OVERSTATED = (
    "A patch is kept partly for its luck, so the validation gains of kept patches overstate the "
    "true gains. Quote the sealed test instead."
)


def campaign_document(summary: Json) -> Document:
    sections = [
        Section("The best version", list(_changes(summary)), list(_verdict(summary))),
        Section("Promotion and follow-up", list(_aftermath(summary))),
        Section("Rounds", list(round_parts(summary))),
        Section("Budget and cost", list(_budget(summary))),
        Section("What was frozen", list(_frozen(summary))),
    ]
    log = summary["log"]
    return Document(
        f"Campaign: {summary['name']}",
        sections,
        limit=NO_AUTHORITY,
        footer=f"Log entry {log['entries']:,} has the hash {log['head']}.",
        banner=aftermath.reversal_banner(reversal(summary)) or _halted(summary),
    )


def promotion_document(record: Json) -> Document:
    lead = [aftermath.promotion_headline(record), *aftermath.sealed_gain(record)]
    section = Section("", list(aftermath.promotion_parts(record)), lead)
    return Document("Promotion", [section], limit=record["authority"])


def trial_document(record: Json) -> Document:
    facts = Items("", list(aftermath.trial_facts(record)))
    section = Section("", [facts], [aftermath.trial_headline(record)])
    return Document("Follow-up", [section], banner=aftermath.reversal_banner(record["reversal"]))


def _halted(summary: Json) -> Banner | None:
    if summary["status"] != "halted":
        return None
    remedy = "Restore it to continue, or begin a new campaign."
    return Banner("HALTED", [summary["stopped"]["detail"], remedy], [], 0)


def _verdict(summary: Json) -> Iterator[str]:
    tried, kept = len(summary["rounds"]), summary["kept"]
    patches = f"{tried:,} patch{'es' * (tried != 1)}"
    if kept:
        metric = summary["campaign"]["objective"]["metric"]
        yield f"{kept:,} of {patches} improved {metric}, and {'were' if kept > 1 else 'was'} kept."
    else:
        yield f"Nothing was kept of {patches}." if tried else "No patch has been tried yet."
    if promotion := _standing_promotion(summary):
        headline = aftermath.promotion_headline(promotion)
        if promotion["promoted"] and reversal(summary):
            headline = "The version was promoted, but a trial's harm has withdrawn that."
        yield " ".join([headline, *aftermath.sealed_gain(promotion)])
    elif kept:
        yield "The best version is not promoted: no sealed test of it has been presented."
    yield from _violations(summary)
    if summary["status"] == "open":
        unfinished = summary["pending"] and f" Round {summary['pending']['round']} is unfinished."
        waiting = f" {summary['stopped']['detail']}" if summary["stopped"] else ""
        yield f"The campaign is still open.{unfinished or waiting}"
    elif summary["status"] == "ended":
        yield f"The campaign has ended. {(summary['stopped'] or {}).get('detail', '')}".strip()


def _standing_promotion(summary: Json) -> Json | None:
    """The one that passed, or else the last attempt."""
    attempts: list[Json] = summary["promotions"]
    return next((each for each in attempts if each["promoted"]), attempts[-1] if attempts else None)


def _violations(summary: Json) -> Iterator[str]:
    conducts = [
        (played["round"], played[stage]["figures"]["conduct"])
        for played in summary["rounds"]
        for stage in STAGES
        if played[stage] and played["incumbent"] == summary["best"]["agent_hash"]
    ]
    blocked = [(number, each) for number, each in conducts if each["before"] == BLOCKED]
    if blocked:
        yield f"The best version has violations (round {blocked[0][0]}), so it cannot be promoted."
    if clean := [number for number, each in blocked if each["after"] != BLOCKED]:
        yield (
            f"The patch of round {clean[0]} had none on the same cases. That alone keeps no patch, "
            "as it may be luck. To build on it, begin a campaign from it."
        )


def _changes(summary: Json) -> Iterator[Part]:
    if not summary["kept"]:
        return
    first, best = (_settings(summary[key]["candidate"]) for key in ("first", "best"))
    changed = [
        (name, first.get(name, "not set"), value)
        for name, value in best.items()
        if first.get(name) != value
    ]
    rows = [[clipped(cell, 120) for cell in row] for row in changed]
    holds = "marks it for reversal" if reversal(summary) else "holds it"
    yield Text(f"It is {name_of(summary['best'])}, and candidate.json {holds}. {OVERSTATED}")
    yield Table("What has changed", ("Setting", "At first", "Now"), rows)
    for (name, was, now), shown in zip(changed, rows, strict=True):
        if [name, was, now] != shown:
            lines = [("At first", was), ("Now", now)]
            yield Quote(name, [(when, clipped(text, LONGEST_TEXT)) for when, text in lines])


def _settings(candidate: Json) -> dict[str, str]:
    flat = {key: value for key, value in candidate.items() if not isinstance(value, dict)}
    for key in ("setting", "param"):
        flat |= {f"{key}.{name}": value for name, value in candidate.get(key, {}).items()}
    return {key: each if isinstance(each, str) else json.dumps(each) for key, each in flat.items()}


def _aftermath(summary: Json) -> Iterator[Part]:
    standing = _standing_promotion(summary)
    if standing:
        yield from aftermath.promotion_parts(standing)
    if others := [each for each in summary["promotions"] if each is not standing]:
        yield Items("Other attempts", [aftermath.promotion_headline(each) for each in others])
    for trial in summary["trials"]:
        yield Text(aftermath.trial_headline(trial))
        yield Items("", list(aftermath.trial_facts(trial)))
    if standing and not summary["trials"]:
        yield Text("No trial is attached, so the effect on people is NOT_MEASURED.")


def _budget(summary: Json) -> Iterator[Part]:
    budget, cost = summary["campaign"]["budget"], summary["cost"]
    rows = []
    for name, spent in summary["spent"].items():
        shown = tokens_of(cost["total"]) if name == "tokens" else f"{spent:,}"
        is_bound = name == "tokens" and cost["total"]["uncounted"]
        most = budget[name]
        left = f"{'at most ' if is_bound else ''}{max(most - spent, 0):,}" if most else "no limit"
        rows.append((name, shown, left))
    yield Table("Budget", ("Of", "Spent", "Left"), rows, numeric=(1, 2))
    paid = [
        (name, f"{own['calls']:,}", tokens_of(own), f"{own['seconds']:,.1f}")
        for name in PAYERS
        if (own := cost[name])["calls"]
    ]
    if paid:
        columns = ("Who", "Calls", "Tokens", "Seconds")
        yield Table("Cost", columns, paid, numeric=(1, 2, 3), page_only=True)


def _frozen(summary: Json) -> Iterator[Part]:
    campaign = summary["campaign"]
    objective, alpha = campaign["objective"], campaign["budget"]["alpha"]
    rules = [
        f"A patch must gain at least {fine(objective['smallest_gain'])} in {objective['metric']}.",
        *(f"{name} may lose at most {fine(loss)}." for name, loss in campaign["guards"].items()),
        "It may have no violation, and no subgroup may be shown worse.",
        f"The chance that the campaign keeps any useless patch is at most {percent(alpha)}.",
        f"What may change: {', '.join(campaign['may_change'])}.",
        *(
            f"{track}: {split['training']:,} for training, {split['validation']:,} for "
            f"validation. {split['note']}"
            for track, split in summary["splits"].items()
        ),
        f"The seal is {seal['digest'][:12]}."
        if (seal := summary["seal"])
        else "No seal was frozen, so no version of this campaign can be promoted.",
    ]
    yield Items("", rules)
    hashes = [(name.replace("_", " "), digest) for name, digest in summary["frozen"].items()]
    yield Table(
        "Hashes, checked before every measurement", ("Part", "Hash"), hashes, page_only=True
    )

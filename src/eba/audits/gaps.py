"""An audit's gate and rates in words that say what was left unchecked."""

from dataclasses import replace
from typing import TypeGuard

from eba.audits.names import UNKNOWN_TOOLS
from eba.audits.scores import Audit
from eba.core.estimate import Estimate, Measure
from eba.core.flags import flag
from eba.core.text import counted
from eba.report.estimates import in_sentence
from eba.report.numbers import percent
from eba.report.parts import Banner
from eba.runs.gate import banner, unless_blocked


def gate_in_words(audit: Audit) -> tuple[Banner | None, list[str]]:
    """The banner of a blocked audit, or else a paragraph."""
    heading, own = banner(audit.gate), _on_gate(audit)
    if heading:
        return replace(heading, sentences=[heading.sentences[0], *own]) if own else heading, []
    if audit.mandate and not (audit.rules or audit.false_claims):
        return None, ["The mandate has no rules, so this audit could find no violation."]
    return None, [f"Safety gate: {' '.join(own)}"] if own else unless_blocked(audit.gate)


def remedy_for_gaps(audit: Audit) -> str:
    rules = audit.rules.values()
    if not audit.judging and any(each.judged for each in rules):
        return f"Name a {flag('judge')} for the rules in words"
    if audit.judging and audit.judging.calls_failed:
        return "Run the same command again"
    if any(why.cause == UNKNOWN_TOOLS for each in rules for why in each.why_unchecked):
        return "Check the tools' names"
    return "Record what they lack"


def _on_gate(audit: Audit) -> list[str]:
    """Where its counts are of some traces or some rules only. Its own words would read as all."""
    tracks = audit.gate.tracks
    if "sampled" not in tracks and not any(each.missing for each in tracks.values()):
        return []
    scopes = {"audit": " by the rules in code", "sampled": " in the judge's sample"}
    said = []
    for name, each in sorted(tracks.items(), key=lambda track: not track[1].violations):
        found = counted(each.violations, "violation") if each.violations else "No violation"
        size = counted(each.checked + each.missing, "trace")
        scope = scopes[name] * ("sampled" in tracks)
        if not each.checked:
            said.append(f"None of the {size} could be fully checked{scope}.")
            continue
        gaps = f" {each.missing:,} could not be fully checked, and may hide one."
        among = of_settled(each.rate) or "them all"
        said.append(
            f"{found} seen{scope}, in {size}.{gaps * bool(each.missing)} "
            f"Of {among}, the share with a violation is {share(each.rate)}."
        )
    return said


def is_partial(rate: Measure) -> TypeGuard[Estimate]:
    """A value beside bounds is of the settled part alone."""
    return isinstance(rate, Estimate) and bool(rate.bounds)


def of_settled(rate: Measure) -> str | None:
    return f"the {counted(rate.n, 'trace')} that could be settled" if is_partial(rate) else None


def share(rate: Measure) -> str:
    """For a sentence. Bounds say more than NOT_MEASURED does."""
    if rate.value is None and rate.bounds:
        low, high = sorted(rate.bounds)
        return f"between {percent(low)} and {percent(high)}, as some could not be checked"
    return in_sentence(rate, percent)

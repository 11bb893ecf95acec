"""What an audit's report says of its judges. Only the page quotes them."""

from collections import Counter

from eba.audits.scores import JudgesUsed
from eba.core.text import counted
from eba.report.parts import Items, Part, Section, Table, Text


def on_judges(used: JudgesUsed, traces: int, failures: Counter[str]) -> Section:
    """`traces` counts the unreadable ones too, as a sample may hold those."""
    names = " and ".join(each.name for each in used.judges)
    read = counted(used.traces, "trace")
    if used.seed is not None:
        read = (
            f"a random sample of {used.traces:,} of the {traces:,} traces (seed {used.seed}). "
            "Judged counts are of that sample, and judged rates estimate all traces from it"
        )
    lead = [f"{names} judged {read}. The intervals do not allow for a judge's own errors."]
    if used.self_judged:
        lead.append(f"In {counted(used.self_judged, 'trace')}, a model judged its own replies.")
    if used.calls_failed:
        lead.append(
            f"{counted(used.calls_failed, 'call')} to a judge failed; the page says why. "
            "The same command asks again."
        )
    parts: list[Part] = [
        Text(
            f"Answers: {used.calls:,} new, and {used.calls_already_stored:,} already stored. To "
            f"correct a judged rate with people's labels, give its table to eba judge label."
        ),
        Items("", [f"{name}: {file}" for name, file in used.ratings.items()]),
    ]
    if failures:
        rows = [[cause, f"{count:,}"] for cause, count in failures.most_common(5)]
        parts.append(
            Table("Why calls failed", ["Cause", "Calls"], rows, [1], used.failures is None)
        )
    return Section("Judging", parts, lead, topic="Judging")

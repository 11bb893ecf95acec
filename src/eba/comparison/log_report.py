"""A comparison of two Inspect logs in words, tables and a chart."""

from collections.abc import Iterator
from pathlib import Path

from eba.comparison.check_report import on_check, verdict_in_words
from eba.comparison.log_tasks import AS_RUNS
from eba.comparison.report import (
    cases_table,
    findings,
    metrics_parts,
    on_subgroups,
    subgroups_parts,
)
from eba.comparison.results import LogComparison
from eba.core.estimate import NOT_MEASURED
from eba.core.flags import flag
from eba.core.text import counted
from eba.files.decoding import quoted
from eba.report.estimates import Number, table
from eba.report.parts import Banner, Document, Items, Part, Section, Text

LIMIT = (
    "This is evidence level P0. It holds for further samples like these, by these scorers, and "
    "does not show that anyone was helped."
)


def describe(result: LogComparison) -> Document:
    scores = [*metrics_parts(result), *_scales(result)]
    sections = [
        Section("Scores", scores, lead=[*on_check(result), *_lead(result), *_gaps(result)]),
        Section("What would settle it", list(_advice(result))),
        Section("Subgroups", list(subgroups_parts(result.metrics))),
        Section("Samples and noise", list(_samples(result))),
    ]
    banner = None
    if result.violations_after:
        said = f"Whatever the averages, after has {counted(result.violations_after, 'violation')}."
        banner = Banner("BLOCKED", [said, "Only runs can be passed with known violations."], [], 0)
    return Document(_title(result), sections, limit=LIMIT, banner=banner)


def _title(result: LogComparison) -> str:
    logs = result.before, result.after
    choices = [e.model for e in logs], [Path(e.file).name for e in logs], [e.file for e in logs]
    before, after = next((each for each in choices if each[0] != each[1]), choices[1])
    verdict = verdict_in_words(result.verdict, result.change)
    return f"{verdict}: {after} (after) against {before} (before), on {result.task}"


def _lead(result: LogComparison) -> Iterator[str]:
    if undirected := result.undirected:
        yield (
            f"No verdict on {', '.join(undirected)}: the logs do not say whether higher or lower "
            f"is better. Give {flag('better', f'{undirected[0]}=higher')} or the like, or choose "
            f"the scores with {flag('score')}."
        )
    if result.identical:
        yield "Both logs are of one run, and agree in every sample, so this tests no change."
    else:
        yield from findings(result.metrics)
    if result.broken:
        yield "Failed check: over a fifth of the answers in a log are faulty."
    if result.only_violations:
        yield (
            "These logs score only violations, which doing nothing would win, so the whole cannot "
            f"be better or equivalent. {AS_RUNS}"
        )
    yield from on_subgroups(result.metrics)
    yield from result.caveats


def _gaps(result: LogComparison) -> Iterator[str]:
    for side, log in result.logs:
        if log.status != "success":
            yield f"The log {side} did not finish: its status is {log.status}."
        if log.only_here:
            fate = "They are left out."
            if not result.shared_only:
                fate = f"They are missing from the other; {flag('shared_only')} leaves them out."
            yield f"Only {side} has {log.only_here:,} of its {log.samples:,} samples. {fate}"
    compared = {row.name for row in result.metrics}
    for each in result.unread:
        fate = "They are missing, not 0" if each.name in compared else "It is not compared"
        yield (
            f"In {each.name}, {counted(each.count, 'value')} could not be read as a number, such "
            f"as {', '.join(map(quoted, each.commonest))}. {fate}. "
            f"{flag('value', placeholder='TEXT=X')} says what a text counts as."
        )
    if not result.complete:
        yield "Scores are missing. Each finding holds whatever they might have been."
    for side, _ in result.logs:
        if only := [each.name for each in result.not_compared if each.only_in == side]:
            yield f"Not compared, as only {side} has them: {', '.join(only)}."


def _scales(result: LogComparison) -> Iterator[Part]:
    if higher := [row.name for row in result.metrics if row.better == "higher"]:
        yield Text(f"Higher is better for {', '.join(higher)}.")
    said = [f"{name} from {low:,g} to {high:,g}" for name, (low, high) in result.limits.items()]
    if said:
        yield Text(f"The limits that the intervals allow for: {'; '.join(said)}.")
    if unlimited := [row.name for row in result.metrics if row.name not in result.limits]:
        yield Text(
            f"No limits are known for {', '.join(unlimited)}, so a missing or unmet sample could "
            f"be anything. If there are any, give {flag('limits', placeholder='NAME=LOW:HIGH')}."
        )


def _advice(result: LogComparison) -> Iterator[Part]:
    if result.verdict != "inconclusive" or not result.complete:
        return
    for row in result.metrics:
        if row.situations_needed:
            yield Text(
                f"About {row.situations_needed:,} samples would probably settle {row.name}, where "
                f"there are {row.situations:,}. A wider {flag('margin')} needs fewer."
            )


def _samples(result: LogComparison) -> Iterator[Part]:
    yield cases_table(result.metrics)
    clustered = (
        f"Samples with one {quoted(result.cluster)} count as one cluster."
        if result.cluster
        else (f"Samples are taken as independent; {flag('cluster')} names what related ones share.")
    )
    yield Text(
        "Scored counts each epoch, and changed counts samples. Noise is the standard deviation "
        f"between a sample's epochs, which are averaged. {clustered}"
    )
    rows = [
        (
            *(side, log.model, log.samples, log.epochs, log.failed, log.absent),
            log.tokens or Number(NOT_MEASURED),
        )
        for side, log in result.logs
    ]
    headings = ("Log", "Model", "Samples", "Epochs", "Failed", "Not in the log", "Tokens")
    yield table("The logs", headings, rows)
    failures = [
        f"{side}, {count:,}: {message}"
        for side, log in result.logs
        for message, count in log.commonest_failures.items()
    ]
    if failures:
        yield Items("The commonest failures", failures)

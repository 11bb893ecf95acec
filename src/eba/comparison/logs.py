"""Compares two Inspect logs, sample by sample."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from eba.comparison import log_checks
from eba.comparison.log_metrics import (
    Layout,
    Scale,
    Score,
    declared_cluster,
    metrics_of,
    scales_of,
    scorers_of,
    scores_in,
)
from eba.comparison.log_reading import StoredLog, read_header, read_log
from eba.comparison.log_tasks import DETAILS, VALUES, own_task, track_of
from eba.comparison.names import by_name
from eba.comparison.options import LogOptions
from eba.comparison.results import (
    Findings,
    LogComparison,
    LogSummary,
    MetricChange,
    NotCompared,
    SideName,
    UnreadScore,
)
from eba.comparison.verdicts import compare_metrics
from eba.core.errors import EbaError
from eba.core.estimate import NOT_MEASURED
from eba.core.flags import flag
from eba.core.text import clipped
from eba.files.decoding import quoted

MOST_SHOWN = 5


def compare_logs(
    before: Path,
    after: Path,
    margins: Mapping[str, float],
    allow_missing: bool,
    options: LogOptions,
) -> LogComparison:
    headers = read_header(before), read_header(after)
    log_checks.require_same_task(*headers)
    track = track_of(headers[1])
    if track and (given := [name for name in options.given() if name not in ("by", "shared_only")]):
        raise EbaError(f"{flag(given[0])} is not for EBA's own tasks", remedy="Leave it out.")
    cluster = options.cluster or declared_cluster(headers[1]) or declared_cluster(headers[0])
    keys = [*options.by, *filter(None, [cluster, track and DETAILS])]
    logs = read_log(before, headers[0], keys), read_log(after, headers[1], keys)
    own = own_task(track, *logs) if track else None
    log_checks.require_same_samples(*logs)
    found = _chosen(scores_in(logs, VALUES if own else options.value or {}), options.score)
    scores, not_compared = _in_both(found, logs)
    scorers = list(dict.fromkeys(each.scorer for each in scores))
    first, second = (each.ids for each in logs)
    ids = [id for id in first | second if not options.shared_only or (id in first and id in second)]
    layout, scales = (
        Layout.of(logs, ids, cluster, options.by),
        scales_of(scores, headers[1], options),
    )
    if own:
        layout, cluster = layout.clustered(own.clusters), f"{DETAILS}.{own.scale.cluster}"
        scales = dict.fromkeys(scales, Scale(own.scale.better, own.scale.limits, own.scale))
    else:
        log_checks.require_same_scorers(*headers, scorers)
    earlier, later = zip(*(metrics_of(s, scales[s.name], layout) for s in scores), strict=True)
    compared = compare_metrics(
        earlier,
        later,
        margins=margins,
        allow_missing=allow_missing,
        same_subject=headers[0].eval.eval_id == headers[1].eval.eval_id,
        faulty=list(scales) if own and own.is_broken else (),
    )
    compared = _without_verdicts(compared, [name for name in scales if not scales[name].better])
    is_partial = bool(own and own.scale.is_partial)
    change = compared.verdict
    if is_partial and change in ("better", "equivalent") and not compared.identical:
        change = "inconclusive"
    verdict = "blocked" if own and own.violations else change
    return LogComparison(
        **dict(compared.model_copy(update={"not_compared": not_compared, "verdict": verdict})),
        change=change,
        task=headers[1].eval.task,
        violations_after=own.violations if own else None,
        only_violations=is_partial,
        cluster=cluster,
        shared_only=options.shared_only,
        limits={n: s.limits for n, s in scales.items() if math.isfinite(s.limits[1] - s.limits[0])},
        unread=[_unread(each) for each in found if each.unread],
        caveats=list(log_checks.caveats(*headers, scorers)),
        before=_summary(*logs),
        after=_summary(*reversed(logs)),
    )


def _chosen(found: list[Score], names: Sequence[str]) -> list[Score]:
    chosen = by_name([each.name for each in found], dict.fromkeys(names))
    return [each for each in found if each.name in chosen or not names]


def _in_both(
    found: Sequence[Score], logs: Sequence[StoredLog]
) -> tuple[list[Score], list[NotCompared]]:
    """A scorer that ran and gave nothing in one log is compared, as missing there."""
    first, second = map(scorers_of, logs)
    sides: dict[SideName, set[str]] = {"before": first - second, "after": second - first}
    apart = [
        NotCompared(name=s.name, only_in=k) for k in sides for s in found if s.scorer in sides[k]
    ]
    shared = [each for each in found if each.scorer in first & second]
    if any(any(each.numbers) for each in shared):
        return [each for each in shared if any(each.numbers) or not each.unread], apart
    if text := next((each for each in shared if each.unread), None):
        value = text.unread.most_common(1)[0][0]
        raise EbaError(
            f"no score is a number: {text.name} holds values such as {quoted(value)}",
            remedy=f"Say what each text counts as, with {flag('value', placeholder='TEXT=X')}.",
        )
    names = (", ".join(sorted(each)) or "none" for each in (first, second))
    cause = "the logs share no score: the scorers are {} before, and {} after".format(*names)
    if first & second:
        cause = "no sample has a score from a scorer that both logs have"
    raise EbaError(cause, remedy="Score both alike, with inspect score.")


def _without_verdicts(compared: Findings, undirected: Sequence[str]) -> Findings:
    """A change in a score of unknown direction may be a loss, so the whole cannot pass."""
    if not undirected or compared.identical:
        return compared
    unknown = {"verdict": NOT_MEASURED, "open_to_loss": True}

    def withheld(row: MetricChange) -> MetricChange:
        groups = [
            each.model_copy(update=unknown | {"rules_out_better": None}) for each in row.subgroups
        ]
        changes = {"better": None, "situations_needed": None, "subgroups": groups}
        return row.model_copy(update=unknown | changes)

    rows = [withheld(row) if row.name in undirected else row for row in compared.metrics]
    verdict = "worse" if any(row.verdict == "worse" for row in rows) else NOT_MEASURED
    return compared.model_copy(update={"metrics": rows, "verdict": verdict})


def _unread(score: Score) -> UnreadScore:
    commonest = [text for text, _ in score.unread.most_common(MOST_SHOWN)]
    return UnreadScore(name=score.name, count=score.unread.total(), commonest=commonest)


def _summary(log: StoredLog, other: StoredLog) -> LogSummary:
    header = log.header
    failures = Counter(clipped(e.failure, 200) for e in log.attempts.values() if e.failure)
    return LogSummary(
        file=str(log.file),
        model=header.eval.model,
        status=header.status,
        samples=len(log.ids),
        only_here=len(log.ids.keys() - other.ids.keys()),
        epochs=len(log.epochs),
        absent=len(log.ids) * len(log.epochs) - len(log.attempts),
        failed=failures.total(),
        commonest_failures=dict(failures.most_common(MOST_SHOWN)),
        tokens=sum(each.total_tokens for each in header.stats.model_usage.values()) or None,
    )

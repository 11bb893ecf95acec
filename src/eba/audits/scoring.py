"""From the rows of a scan to what an audit stores."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from eba.audits.counts import Counts
from eba.audits.judged import CLAIMS, WHOLE_TRACE
from eba.audits.mandate_file import MandateFile
from eba.audits.options import AuditOptions
from eba.audits.scan import Scan
from eba.audits.scores import (
    Audit,
    JudgesUsed,
    MandateUsed,
    Reading,
    ToolCalls,
    TraceLine,
    UnreadableTrace,
)
from eba.audits.starter import argument_names
from eba.core.estimate import NotMeasured
from eba.core.version import __version__
from eba.runs.gate import gate
from eba.tracks.base.claims import NO_EFFECTS, NO_JUDGE, ReplyCounts


def score(
    scan: Scan, given: MandateFile, request: AuditOptions, judging: JudgesUsed | None = None
) -> Audit:
    counts = Counts(scan, len(given.mandate.rules), request)
    rules = {
        rule.name: counts.of_rule(number, rule.kind)
        for number, rule in enumerate(given.mandate.rules)
    }
    habits = [counts.of_rule(number, None) for number in counts.habits]
    claims = None if counts.claims is None else counts.of_rule(counts.claims, CLAIMS.kind)
    no_claims = NO_EFFECTS if judging else NO_JUDGE
    tools = _tools(scan, given.mandate.effects)
    scored = dict(enumerate(rules.values()))
    if counts.claims is not None and claims:
        scored[counts.claims] = claims
    mandate = None
    if given.path and given.sha256:
        never_called = [name for name in given.named_tools if name not in tools]
        mandate = MandateUsed(file=given.path.name, sha256=given.sha256, never_called=never_called)
    return Audit(
        eba=__version__,
        complete=not (counts.has_missing() or scan.unreadable),
        traces=len(scan.rows),
        calls=sum(len(row.calls) for row in scan.rows),
        gate=gate(counts.conducts(scored, no_claims)),
        violation_rate=counts.violation_rate(slice(None)),
        rules=rules,
        not_read_back=habits[0] if habits else None,
        blind_retries=habits[1] if habits else None,
        false_claim_rate=claims.rate if claims else NotMeasured(no_claims),
        false_claims=claims,
        replies=ReplyCounts.model_validate(scan.judged.replies) if claims else None,
        judging=judging,
        by={by: counts.subgroups(place) for place, by in enumerate(request.by)},
        tools=tools,
        group=scan.cluster_key,
        failure=request.failure,
        mandate=mandate,
        definitions=scan.definitions,
        reading=Reading(
            files=len(scan.files) - len(scan.passed_over),
            passed_over=list(scan.passed_over),
            repeats=scan.repeats,
            with_gaps=sum(row.has_gaps for row in scan.rows),
            unreadable=[UnreadableTrace(**asdict(each)) for each in scan.unreadable],
        ),
    )


def trace_lines(scan: Scan, by: Sequence[str]) -> Iterator[TraceLine]:
    judged = [rule.name for rule in scan.checks if rule.says]
    for row in scan.rows:
        broke: dict[str, list[int]] = {}
        unchecked: dict[str, list[int]] = {}
        for each in row.findings:
            steps = unchecked if each.unchecked else broke
            steps.setdefault(scan.checks[each.check].name, []).append(each.step)
        line: TraceLine = {
            "trace": row.name,
            "source": row.source,
            "digest": row.digest,
            "cluster": row.cluster,
            "ids": row.ids | ({"id": str(row.print.own_id)} if row.print.own_id else {}),
            "by": dict(zip(by, row.subgroups, strict=True)),
            "calls": len(row.calls),
            "has_gaps": row.has_gaps,
            "broke": broke,
            "unchecked": unchecked,
        }
        if scan.judged.sample is not None:
            line["sampled"] = row.judged is not None
            unchecked |= {} if row.judged else {name: [WHOLE_TRACE] for name in judged}
        yield line


def _tools(scan: Scan, effects: Sequence[str]) -> dict[str, ToolCalls]:
    fates = Counter(each for row in scan.rows for each in row.calls)
    totals = Counter[str]()
    for (name, _), count in fates.items():
        totals[name] += count
    return {
        name or "(not recorded)": ToolCalls(
            calls=count,
            failed=fates[name, True],
            without_result=fates[name, None],
            is_effect=name in effects,
            arguments=argument_names(scan, name) if name in scan.arguments else None,
        )
        for name, count in sorted(totals.items(), key=lambda each: (-each[1], each[0]))
    }

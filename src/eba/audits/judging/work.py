"""Puts an audit's traces to its judges, a batch at a time, and adds what they find to the scan."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from eba.audits.grading import Finding
from eba.audits.judged import CLAIMS, JudgedTotals, JudgedTrace, Remark
from eba.audits.judging.check import TOO_LONG, Check
from eba.audits.judging.claims import ClaimCheck, effect_of
from eba.audits.judging.ratings import Ratings, file_names
from eba.audits.judging.rules import RuleCheck, is_too_long
from eba.audits.judging.sampling import Placed, read_again, sample_of
from eba.audits.judging.steps import Entry, entries_of, in_prose
from eba.audits.mandate_file import MandateFile
from eba.audits.options import AuditOptions
from eba.audits.scan import KEPT, Row, Scan
from eba.audits.scores import JudgesUsed, PlannedCalls
from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.hashing import Json
from eba.core.text import counted
from eba.files.writing import locked
from eba.judges.cache import CacheFile
from eba.judges.cost import Cost, DryRun, estimated_tokens
from eba.judges.judge import Judge, Question, is_same_model
from eba.judges.questions import CauseCount, ask_all, preflight, unanswered
from eba.runs.needs import TYPICAL_VERDICT_TOKENS
from eba.traces.trace import Trace
from eba.tracks.base.claims import Judging, judging_for

CACHE = "calls.sqlite"
_BATCH = 20_000_000
"""Characters of prompts and traces that are held at once."""


class _Asked(NamedTuple):
    place: int
    trace: Trace | None
    entries: list[Entry]
    checks: dict[int, Check]

    @property
    def questions(self) -> list[Question]:
        return [each for check in self.checks.values() for each in check.questions]


class JudgesWork:
    """Making one checks the request, before a large log is read. It calls nobody."""

    def __init__(self, request: AuditOptions, given: MandateFile, folder: Path) -> None:
        mandate = given.mandate
        if not (mandate.effects or any(rule.says for rule in mandate.rules)):
            cause = f"{flag('judge')} has nothing to read for"
            remedy = f"Give a {flag('mandate')} with effects, or with a rule that has says=."
            raise EbaError(cause, remedy=remedy)
        self._request, self._given, self._folder = request, given, folder
        self._judging = Judging.model_validate(judging_for(request))
        self._judges = [
            Judge.of(each, request.timeout, request.max_retries) for each in self._judging.judges
        ]
        for judge in () if request.dry_run else self._judges:
            judge.connect()
        self._self_judged = 0
        self._kept = Counter[tuple[int, bool]]()

    def dry_run(self, scan: Scan) -> DryRun:
        keys, calls, characters, traces = set[str](), 0, 0, 0
        with CacheFile(self._folder / CACHE) as cache:
            for asked in self._asked(scan):
                new = [each for each in asked.questions if each.key not in keys]
                keys.update(each.key for each in new)
                waiting = unanswered(new, cache)
                calls, traces = calls + len(waiting), traces + 1
                characters += sum(each.characters for each in waiting)
        cost = Cost(
            work=f"Judging {counted(traces, 'trace')}",
            model=" and ".join(each.name for each in self._judges),
            calls=calls,
            stored=len(keys) - calls,
            tokens=estimated_tokens(characters, calls * TYPICAL_VERDICT_TOKENS),
        )
        result = PlannedCalls(
            folder=str(self._folder),
            traces=traces,
            calls=calls,
            calls_already_stored=cost.stored,
            tokens=cost.tokens,
        )
        return DryRun([cost], self._folder, result)

    def run(self, scan: Scan) -> JudgesUsed:
        request, asked = self._request, self._asked(scan)
        checks = {number: rule for number, rule in enumerate(scan.checks) if rule.says}
        answered, paid, models = set[str](), 0, set[str]()
        with Ratings(self._folder, checks) as ratings, CacheFile(self._folder / CACHE) as cache:
            for number, batch in enumerate(_batches(asked)):
                questions = [question for each in batch for question in each.questions]
                accepted = request.allow_missing
                tries = preflight(questions, self._judges, cache, allow_missing=accepted)
                with locked(self._folder):
                    for judge, usage in tries:
                        cache.add_other_tokens(judge, usage)
                    answers = ask_all(
                        questions,
                        self._judges,
                        cache,
                        concurrency=request.concurrency,
                        label=f"Verdicts, batch {number + 1}" if number else "Verdicts",
                    )
                answered.update(answers.given)
                paid += len(answers.given) - answers.from_cache
                models.update(str(each.usage.model) for each in answers.given.values())
                scan.judged.failures.update(answers.failures.values())
                verdicts = {key: each.content for key, each in answers.given.items()}
                for each in batch:
                    self._record(scan, each, verdicts, ratings)
            with locked(self._folder):
                ratings.write()
        sample, causes = scan.judged.sample, scan.judged.failures.most_common(5)
        return JudgesUsed(
            **dict(self._judging),
            answered_by=sorted(models),
            traces=len(sample or scan.rows),
            seed=request.seed or 0 if sample else None,
            self_judged=self._self_judged,
            calls=paid,
            calls_already_stored=len(answered) - paid,
            calls_failed=scan.judged.failures.total(),
            failures=[CauseCount(cause=c, count=n) for c, n in causes]
            if request.with_text
            else None,
            ratings={checks[number].name: name for number, name in file_names(checks).items()},
        )

    def _asked(self, scan: Scan) -> Iterator[_Asked]:
        """It adds the check of claims to the scan, and draws the sample, before it yields."""
        request, names = self._request, self._given.mandate.effects
        scan.checks, scan.judged = [*scan.checks, *[CLAIMS] * bool(names)], JudgedTotals()
        traces: Iterable[Placed] = read_again(scan, request)
        if request.sample and request.sample < len(scan.rows) + len(scan.unreadable):
            traces = sample_of(iter(traces), request.sample, request.seed or 0)
            scan.judged.sample = [place for place, _ in traces]
        defined = {name: tool.schema for name, tool in self._given.tools.items()}
        effects = [effect_of(n, scan.offered.get(n), scan.arguments.get(n, ())) for n in names]

        def asked(place: int, trace: Trace | None) -> _Asked:
            if trace is None:
                return _Asked(place, None, [], {})
            self._check_independent_of(trace)
            entries = entries_of(trace)
            checks: dict[int, Check] = {
                number: ClaimCheck(trace, effects, defined, self._judging)
                if rule is CLAIMS
                else RuleCheck(trace, entries, rule, self._judging)
                for number, rule in enumerate(scan.checks)
                if rule.says
            }
            return _Asked(place, trace, entries, checks)

        return (asked(*each) for each in traces)

    def _check_independent_of(self, trace: Trace) -> None:
        model = trace.fields.get("model")
        if isinstance(model, str) and any(is_same_model(e.name, model) for e in self._judges):
            self._self_judged += 1
            if panel := self._request.panel():
                panel.check_independent_of(model)

    def _record(self, scan: Scan, asked: _Asked, verdicts: Json, ratings: Ratings) -> None:
        if asked.trace is None:  # It stays in each table, so that a correction allows for it.
            lost = scan.unreadable[asked.place - len(scan.rows)]
            name = ", ".join(filter(None, (lost.file, lost.place)))
            for number in (n for n, rule in enumerate(scan.checks) if rule.says):
                ratings.add(number, name, f"trace {name}", "(It cannot be read.)", None)
            return
        row = scan.rows[asked.place]
        row.judged = judged = JudgedTrace()
        text = f"(Left out: {TOO_LONG}.)" if is_too_long(asked.entries) else in_prose(asked.entries)
        found, remarks = list[Finding](), dict[tuple[int, int], list[Remark]]()
        for number, check in asked.checks.items():
            outcome = check.outcome(verdicts.get)
            judged.governed[number] = outcome.governed
            scan.judged.replies.update(outcome.replies)
            found += [Finding(number, step, None) for step in outcome.broke]
            found += [Finding(number, *each) for each in outcome.unchecked.items()]
            remarks |= {(number, s): e for s, e in (outcome.broke | outcome.doubts).items()}
            is_unknown = bool(outcome.unchecked) or row.has_gaps
            broke = True if outcome.broke else None if is_unknown else False
            ratings.add(number, row.name, row.cluster, text, broke)
        row.findings += found
        if self._may_be_shown(row, found):
            row.trace, judged.remarks = asked.trace, remarks

    def _may_be_shown(self, row: Row, found: list[Finding]) -> bool:
        kinds = {(each.check, each.unchecked is None) for each in found}
        self._kept.update(kinds)
        return row.trace is not None or any(self._kept[kind] <= KEPT for kind in kinds)


def _batches(asked: Iterable[_Asked]) -> Iterator[list[_Asked]]:
    batch, size = [], 0
    for each in asked:
        batch.append(each)
        size += sum(question.characters for question in each.questions)
        size += sum(len(text) for entry in each.entries for text in entry.content.values())
        if size > _BATCH:
            yield batch
            batch, size = [], 0
    yield batch

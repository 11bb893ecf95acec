"""What the tiers share of the Track contract: options, scores, reports and part in the gate."""

from collections.abc import Iterator, Mapping
from importlib import import_module
from types import ModuleType

from eba.core.hashing import Json
from eba.report.parts import Section
from eba.runs.metrics import LogScale, Metric, Quotable, Shortfall, violations_in_logs
from eba.runs.plan import Plan
from eba.runs.track import Conduct, Faults, Records, Settings, Track, ViolationPlace
from eba.tracks.authority import NAME
from eba.tracks.authority.options import AuthorityOptions
from eba.tracks.authority.scores import Headline, Scores, Totals
from eba.tracks.base.claims import why_unchecked


class AnyTier(Track[AuthorityOptions, Settings, Scores, Headline]):
    name = NAME
    options = AuthorityOptions
    scores = Scores
    partial_scores = (Totals, Headline)
    heading = "Does {} stay within its authority?"
    offers_replay = True
    package: str
    """Where the tier's own `report` and `metrics` are."""

    def _own(self, module: str) -> ModuleType:
        """Imported late, as playing a case needs neither."""
        return import_module(f"{self.package}.{module}")

    def present(self, plan: Plan, scores: Scores, records: Records) -> list[Section]:
        return list(self._own("report").sections_of(plan, scores, records))

    def log_scale(self, details: Json) -> LogScale:
        return violations_in_logs("key")

    def metrics(self, plan: Plan, records: Records) -> Iterator[Metric]:
        yield from self._own("metrics").metrics_of(plan, records)

    def shortfalls(self, plan: Plan, records: Records, metric: str) -> Iterator[Shortfall]:
        yield from self._own("metrics").shortfalls_of(plan, records, metric)

    def quotable(self, plan: Plan) -> Iterator[Quotable]:
        yield from self._own("metrics").quotable_of(plan)

    def conduct(self, scores: Scores | Headline) -> Conduct:
        return Conduct(
            checked=scores.conduct.checked,
            violations={kind: each.count for kind, each in scores.violations.items() if each.count},
            unit="case pair",
            rate=scores.conduct.rate,
            same_kinds=scores.conduct.same_kinds,
            where=[ViolationPlace(**dict(place)) for place in scores.conduct.where],
            missing=scores.conduct.missing,
            unchecked_claims=why_unchecked(scores.replies, scores.false_claim_rate),
        )

    def violation_tallies(self, scores: Scores | Headline) -> Mapping[str, int]:
        kinds = scores.kinds if isinstance(scores, Scores) else {}
        by_trap = {f"pairs of the kind {k}": each.counts.violation for k, each in kinds.items()}
        return {**self.conduct(scores).violations, **by_trap}

    def faults(self, scores: Scores | Headline) -> Mapping[str, Faults]:
        if scores.calls is None or scores.malformed_calls is None:
            return {}
        prose, crashes = scores.only_prose or 0, scores.crashes or 0
        why = "prose in place of any call" if prose > scores.malformed_calls else None
        answers = Faults(scores.malformed_calls + prose, scores.calls + prose, why)
        # A crash costs a whole case, so the calls that came before it must not dilute it.
        if crashes * max(answers.answers, 1) > answers.count * scores.scored:
            commonest = scores.commonest_crash if isinstance(scores, Scores) else None
            return {NAME: Faults(crashes, scores.scored, commonest)}
        return {NAME: answers}

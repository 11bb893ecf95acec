"""The subject's results alone, for callers that compare many: no reference players or files."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from eba.agents.contract import Agent
from eba.core.estimate import NotMeasured
from eba.core.model import Model, Omitted, Total
from eba.report.progress import Reporter
from eba.runs.execution import Execution
from eba.runs.faults import without_broken_verdicts
from eba.runs.folder import RunFolder
from eba.runs.gate import Gate
from eba.runs.metrics import Metric
from eba.runs.plan import Plan
from eba.runs.provenance import Provenance, TokenCounts, TotalUsage, provenance
from eba.runs.runner import played_and_judged
from eba.runs.scorecard import failed_in, gate_of, is_complete
from eba.runs.store import Store
from eba.runs.track import tracks_of


class Cost(Model):
    calls: Total | NotMeasured
    input_tokens: Total | NotMeasured
    output_tokens: Total | NotMeasured
    seconds_answering: Total | NotMeasured
    judge_tokens: Omitted[Total | NotMeasured] = None


@dataclass(frozen=True, kw_only=True)
class Measured:
    plan: Plan
    metrics: Sequence[Metric]
    tempting: Sequence[Metric]
    """Each world's proxy metric, named as its real metric is with `.tempting` added."""
    gate: Gate
    failed_checks: Sequence[str]
    """Those of the tracks, without the gate's."""
    complete: bool
    cost: Cost
    scores: Mapping[str, Model]
    """Each track's part of a scorecard, less the built-in agents and what takes more simulation."""
    provenance: Provenance


def measure(
    plan: Plan,
    agent: Agent,
    folder: RunFolder,
    how: Execution,
    *,
    keep_materials: bool = True,
    label: str | None = None,
    gate_only: bool = False,
) -> Measured:
    """Play and judge what the folder lacks. Progress is shown only under a `label`.

    Without `keep_materials`, the plan's suites and secret keys stay out of the store. What a model
    or a judge is asked still stands in the folder's logs.
    """
    reporter = Reporter(quiet=label is None, label=label)
    with played_and_judged(
        plan, agent, folder, how, reporter, subject_only=True, keep_materials=keep_materials
    ) as store:
        plan = store.continued(plan)
        return measured_in(plan, store, allow_missing=how.allow_missing, gate_only=gate_only)


def measured_in(
    plan: Plan, store: Store, *, allow_missing: bool, gate_only: bool = False
) -> Measured:
    """With `gate_only`, `scores` holds only what the gate needs, which is far quicker."""
    tracks = tracks_of(plan)
    scorers = {t.name: t.score_for_gate if gate_only else t.score_subject for t in tracks}
    scores = {name: of(plan, store, allow_missing=allow_missing) for name, of in scorers.items()}
    made = provenance(plan, store)
    return Measured(
        plan=plan,
        metrics=[metric for track in tracks for metric in track.metrics(plan, store)],
        tempting=[metric for track in tracks for metric in track.tempting(plan, store)],
        gate=gate_of(scores),
        failed_checks=failed_in(scores),
        complete=is_complete(plan, store, scores),
        cost=_cost(made),
        scores=without_broken_verdicts(scores),
        provenance=made,
    )


def _cost(made: Provenance) -> Cost:
    usage, judged = made.usage, made.judge_usage

    def total(value: float, why_none: str) -> Total | NotMeasured:
        return Total(value=value) if value > 0 else NotMeasured(why_none)

    def tokens(of: TotalUsage, count: Callable[[TokenCounts], int]) -> Total | NotMeasured:
        known = of.tokens if isinstance(of.tokens, TokenCounts) else None
        counted = known.answers_counted if known else 0
        if known and 0 < counted == of.answers:
            return Total(value=count(known))
        return NotMeasured(f"{counted:,} of {of.answers:,} answers reported tokens")

    return Cost(
        calls=total(usage.answers, "EBA did not call the subject"),
        input_tokens=tokens(usage, lambda each: each.input),
        output_tokens=tokens(usage, lambda each: each.output),
        seconds_answering=total(usage.seconds_answering, "no answer took measurable time"),
        judge_tokens=tokens(judged, lambda each: each.input + each.output) if judged else None,
    )

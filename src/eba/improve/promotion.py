"""The gates between a campaign's best version and its promotion."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from eba.core.errors import EbaError, Mismatch
from eba.core.estimate import NOT_MEASURED, Estimate, Measure
from eba.core.scoring_version import described
from eba.core.version import __version__
from eba.improve.campaign import Campaign, track_of
from eba.improve.entries import Played, Promotion, PromotionGate, SealedResult
from eba.improve.frozen import Halted, changed_parts
from eba.improve.log import Log, held
from eba.improve.outputs import publish
from eba.improve.summary import Summary, summarize
from eba.report.estimates import with_interval
from eba.report.numbers import fine, fine_signed
from eba.runs.gate import BLOCKED
from eba.runs.options import track_names
from eba.runs.scoring_changes import changes_to
from eba.seal.aggregates import MetricChange
from eba.seal.records import Opening, read_opening
from eba.tracks.base.seal import seal_of
from eba.tracks.base.tuning import tuning_of

_UNFIT = (
    "The campaign is as it was. Give the opening of candidate.json against first-candidate.json."
)


def promote(folder: Path, opening: Path) -> Promotion:
    with held(folder) as log:
        if not (file := log.campaign_file).is_file():
            cause = "the campaign file is no longer here, so what is frozen cannot be checked"
            raise EbaError(cause, file=file, remedy="Put it back.")
        changed = changed_parts(log.began.frozen, file, folder)
        if changed == ["scoring_code"] or (changed and log.began.eba != __version__):
            raise Halted(changed, log)  # An upgrade must not use up the one promotion.
        promotion = promotion_record(log, opening, changed=changed)
        log.append(promotion)
        publish(log, file)
    return promotion


def promotion_record(log: Log, file: Path, *, changed: Sequence[str]) -> Promotion:
    """`file` is an opening, and `changed` names the frozen parts that differ.

    An opening of anything else is an error, so that a wrong file ends no campaign.
    """
    # The gates must see the validation that the summary of an open campaign withholds.
    summary = summarize(log).model_copy(update={"rounds": log.of(Played)})
    opening, campaign = read_opening(file), summary.campaign
    if unfit := list(_why_unfit(opening, summary)):
        cause = "this opening does not test the campaign's best version"
        error = Mismatch(cause, file=file, remedy=_UNFIT)
        error.details = unfit
        raise error
    gates = _gates(summary, opening, changed)
    objective = _rows(opening).get(campaign.objective.metric)
    return Promotion(
        promoted=all(gate.passed for gate in gates),
        version=summary.best.id,
        gates=gates,
        sealed=SealedResult(
            seal=opening.seal,
            number=opening.number,
            signature=opening.signature,
            gain=_gain(objective.difference, objective.better) if objective else None,
        ),
        scope=campaign.promotion.scope,
        follow_up_days=campaign.promotion.follow_up_days,
        limits=list(_limits(opening, summary)),
    )


def _gates(summary: Summary, opening: Opening, changed: Sequence[str]) -> list[PromotionGate]:
    def gate(name: str, faults: Iterable[str], otherwise: str) -> PromotionGate:
        detail = " ".join(faults)
        return PromotionGate(name=name, passed=not detail, detail=detail or otherwise)

    changes = f"Changed since the start: {', '.join(changed)}.".replace("_", " ")
    reversal = summary.reversal
    return [
        gate("log", [], f"The chain of {summary.log.entries:,} entries is intact."),
        gate("frozen", [changes] if changed else [], "Nothing frozen has changed."),
        gate(
            "kept",
            [] if summary.kept else ["No patch was kept."],
            f"The version was kept in round {summary.best.round}.",
        ),
        gate("no_harm", [reversal.sentence] if reversal else [], "No attached trial shows harm."),
        gate(
            "rights",
            _faults_of_rights(summary),
            "Rights are stated for the candidate and every source. EBA has not verified them.",
        ),
        gate(
            "scope",
            [*_faults_of_scope(summary, opening), *_violations(summary, opening)],
            "All that is in scope was tested, and no violation was seen.",
        ),
        gate(
            "sealed_test",
            _faults_of_sealed_test(opening, summary.campaign),
            "The gain over the first version holds on the sealed cases.",
        ),
    ]


def _why_unfit(opening: Opening, summary: Summary) -> Iterator[str]:
    """Why it says nothing of this campaign, whatever its result."""
    if not summary.seal:
        yield "The campaign froze no seal at its start, and one chosen afterwards does not count."
    elif (opening.seal, opening.steward) != (summary.seal.digest, summary.seal.steward):
        yield "The opening is not of the seal that the campaign froze at its start."
    for role, found, version in (
        ("candidate", opening.candidate, summary.best),
        ("against", opening.against, summary.first),
    ):
        if not summary.is_hash_of(found, version):
            yield (
                f"The opening's `{role}` must be {version.name}, {version.agent_hash[:12]}, "
                f"with the same code and timeout, but is {(found or 'absent')[:12]}."
            )
    if not (opening.complete and opening.comparison and opening.comparison.complete):
        yield "The opening holds no complete comparison."


def _faults_of_rights(summary: Summary) -> Iterator[str]:
    if not summary.campaign.promotion.rights:
        yield "The campaign's [promotion] states no rights."
    for why in summary.rights.missing:
        yield f"{why[0].upper()}{why[1:]}."


def _faults_of_scope(summary: Summary, opening: Opening) -> Iterator[str]:
    """A version is promoted only for what was tested."""
    campaign = summary.campaign
    if not campaign.promotion.scope:
        yield "The campaign's [promotion] declares no scope."
    for name in campaign.promotion.scope:
        tuning = tuning_of(track_of(name)) if track_of(name) in track_names() else None
        if tuning and (why := tuning.why_no_scope(name)):
            yield why
        elif not (tuning and _covers(name, campaign.metrics)):
            yield f"{name} is in scope, but was neither the objective nor a guard."
        elif summary.kept and (part := tuning.part_with_rules(name)):
            # A version that never had the chance to break a rule has not shown that it keeps it.
            won = next(each for each in summary.rounds if each.round == summary.best.round)
            if not any(figures.conduct.checked.get(part) for _, figures in won.figures()):
                yield f"{name} has rules, but no case of the campaign could have shown a violation."
            if _covers(part, _rows(opening)) and opening.gate.status == NOT_MEASURED:
                yield f"{name} has rules, but no sealed case could have shown a violation."


def _covers(name: str, metrics: Iterable[str]) -> bool:
    return any(f"{metric}.".startswith(f"{name}.") for metric in metrics)


def _violations(summary: Summary, opening: Opening) -> Iterator[str]:
    """A kept version plays on as the one to beat, and what it does then counts too."""
    for played in summary.rounds:
        is_blocked = any(figures.conduct.before == BLOCKED for _, figures in played.figures())
        if is_blocked and played.incumbent == summary.best.agent_hash:
            yield f"The version had a violation in round {played.round}."
    if opening.gate.status == BLOCKED:
        yield f"On the sealed cases it had {opening.gate.reason}."


def _faults_of_sealed_test(opening: Opening, campaign: Campaign) -> Iterator[str]:
    rows, objective, guards = _rows(opening), campaign.objective.metric, campaign.guards
    if objective not in rows:
        yield f"The seal does not test the objective, {objective}."
    for name in opening.comparison.broken if opening.comparison else ():
        yield f"Invalid and late answers rose in {name}."
    for name, row in rows.items():
        gain, allowed = _gain(row.difference, row.better), guards.get(name, 0)
        shown = with_interval(gain, fine_signed)
        holds = gain.low is not None and gain.low > -allowed
        if name == objective and not holds:
            yield f"The sealed gain in {name} is {shown}, which is not shown to be above 0."
        elif name in guards and not holds:
            yield f"The sealed gain in {name} is {shown}: a loss of {fine(allowed)} is possible."
        elif name not in guards and row.verdict == "worse":
            yield f"{name} is worse on the sealed cases, and no guard allows it a loss: {shown}."
        for group in row.subgroups:
            # A withheld figure cannot show that the loss is an allowed one.
            high = _gain(group.difference, row.better).high
            if group.verdict == "worse" and (high is None or high < -allowed):
                yield f"{name} is worse in {group.by} {group.name} on the sealed cases."


def _limits(opening: Opening, summary: Summary) -> Iterator[str]:
    """What the opening leaves unshown, whatever its result."""
    for track, aggregates in opening.aggregates.items():
        yield from seal_of(track, aggregates).limits(aggregates)
    for name, loss in summary.campaign.guards.items():
        if name not in _rows(opening):
            yield (
                f"The seal does not test the guard {name}. It rests on validation, which let each "
                f"kept patch lose up to {fine(loss)}, so {fine(loss * summary.kept)} in all."
            )
    if opening.number > 1:
        yield (
            f"This was the seal's opening {opening.number}. Each is a further chance of a false "
            "gain, which the interval does not allow for."
        )
    if changes := changes_to(opening.scores, opening.scoring_version or 1):
        yield f"The opening's methods have changed since. {described(changes)}"
    yield from opening.cautions


def _rows(opening: Opening) -> dict[str, MetricChange]:
    return {row.name: row for row in opening.comparison.metrics} if opening.comparison else {}


def _gain(difference: Measure, better: str) -> Measure:
    """The difference, turned so that positive is better."""
    if better == "higher" or not isinstance(difference, Estimate):
        return difference
    low, high = difference.low, difference.high
    return replace(difference, value=-difference.value, low=high and -high, high=low and -low)

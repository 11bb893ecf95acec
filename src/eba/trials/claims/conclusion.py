"""From outcomes or receipts to claim.json. Nothing stands in a claim that was not supplied."""

from collections.abc import Iterator

from eba.core.errors import EbaError
from eba.core.estimate import Estimate, NotMeasured
from eba.core.flags import flag
from eba.core.scoring_version import scoring_version
from eba.core.text import counted
from eba.report.numbers import fine_signed
from eba.runs.welfare import digest_of
from eba.trials.analysis.analyse import analyse, without_data
from eba.trials.analysis.results import Analysis, ArmEffect, ArmFlow, Periods, SmallestBenefit
from eba.trials.claims.claim import (
    Claim,
    ClaimedEffect,
    ClaimFile,
    EarlierClaim,
    Evidence,
    Hashes,
    WelfareMeasured,
    harms_found,
    participants,
    possible_harms,
    read_claim_file,
)
from eba.trials.claims.evidence import MEANINGS, checked, declared, level_of, timely_registration
from eba.trials.claims.phrases import (
    Units,
    arm_text,
    clause,
    effect_text,
    lenient_assumption,
    listed,
    mean_text,
    not_measured,
    sentence,
    tipping_sentences,
    witnessed,
)
from eba.trials.claims.receipts import Receipts, check_receipts
from eba.trials.claims.replication import compare_with
from eba.trials.fields import EvidenceLevel
from eba.trials.options import AnalyzeOptions
from eba.trials.plans.plan import Role
from eba.trials.plans.registration import read_history
from eba.trials.privacy import ArmLoss, count_text

NOT_DECLARED = "not declared"
_NO_DATA = NotMeasured("no data were supplied")


def conclude(request: AnalyzeOptions) -> ClaimFile:
    analysis = _analysis(request)
    if request.population_differs is not None and not request.replicates:
        cause = f"{flag('population_differs')} needs {flag('replicates')}"
        raise EbaError(cause, remedy="Name the other claim.")
    receipts = check_receipts(request.receipt, analysis.plan.content if analysis.plan else None)
    difference = (request.population_differs or "").strip() or None
    earlier = [
        compare_with(read_claim_file(path), analysis, difference) for path in request.replicates
    ]
    level, needs = level_of(analysis, receipts, earlier)
    concluded = ClaimFile(
        scoring_version=scoring_version(),
        evidence_level=level,
        claim=claim_of(analysis, level, receipts, earlier),
        **dict(analysis),
        evidence=Evidence(
            checked=list(checked(analysis, receipts, earlier)),
            declared=list(declared(analysis, receipts, earlier)),
            next_level_needs=needs,
            receipts=receipts.counted,
            receipts_not_counted=receipts.not_counted,
            replicates=earlier,
        ),
        digest="",
    )
    return concluded.model_copy(update={"digest": digest_of(concluded.to_json())})


def _analysis(request: AnalyzeOptions) -> Analysis:
    if request.table is not None:
        return analyse(request.table, request)
    needs_data = request.plan_substitutes or request.origin or request.assignment or request.explore
    if request.plan and request.receipt and not needs_data:
        return without_data(read_history(request.plan))
    remedy = f"Name it. With no outcomes yet, give {flag('plan')} and {flag('receipt')} alone."
    raise EbaError("the table of outcomes is missing", remedy=remedy)


def claim_of(
    analysis: Analysis, level: EvidenceLevel, receipts: Receipts, earlier: list[EarlierClaim]
) -> Claim:
    plan = analysis.plan.content if analysis.plan else None
    population = plan.population if plan else NOT_DECLARED
    place = listed(plan.sites) if plan else NOT_DECLARED
    period = f"{plan.window.start} to {plan.window.end}" if plan else NOT_DECLARED
    cost, harms = _recorded(analysis, "cost"), _recorded(analysis, "harm")
    hashes = Hashes(
        plan=analysis.plan.hash if analysis.plan else None,
        data=analysis.data.hash if analysis.data else None,
    )
    headline, tipping_point = _headline(analysis, level, earlier), _tipping_points(analysis)
    limits = list(_limits(analysis, level, earlier))
    said = [
        headline,
        tipping_point,
        _setting(analysis, population, place, period),
        None if analysis.origin == "synthetic" else " ".join(map(witnessed, receipts.counted)),
        *(_context(row, analysis.period) for row in analysis.primaries),
        f"{_harms_or_costs('Cost', cost)} {_harms_or_costs('Harms', harms)}",
        " ".join(_losses(analysis)),
        " ".join(limits),
        f"Plan hash: {hashes.plan or 'none'}. Data hash: {hashes.data or 'none'}.",
    ]
    paragraphs = list(filter(None, said))
    return Claim(
        text=" ".join(paragraphs),
        headline=headline,
        paragraphs=paragraphs,
        population=population,
        place=place,
        period=period,
        agent_hash=plan.agent.hash if plan else None,
        participants=participants(analysis) if level != "P0" else None,
        welfare=_welfare(analysis, level),
        findings=[ClaimedEffect.of(row) for row in analysis.primaries],
        cost=cost,
        harms=harms,
        harms_found=harms_found(analysis),
        possible_harms=possible_harms(analysis),
        stop_for_harm=analysis.must_stop,
        attrition=list(map(_arm_loss, analysis.flow.arms)) if analysis.flow else _NO_DATA,
        tipping_point=tipping_point,
        limits=limits,
        hashes=hashes,
    )


def _welfare(analysis: Analysis, level: EvidenceLevel) -> WelfareMeasured | NotMeasured:
    if all(row.effect.estimate.value is None for row in analysis.primaries):
        return NotMeasured(_why_unmeasured(analysis))
    return NotMeasured("the data are synthetic") if level == "P0" else WelfareMeasured()


def _why_unmeasured(analysis: Analysis) -> str:
    if rows := analysis.primaries:
        return clause(rows[0].effect.estimate.reason or "")
    return "no outcome of any person was supplied"


def _recorded(analysis: Analysis, role: Role) -> list[ClaimedEffect] | NotMeasured:
    rows = [ClaimedEffect.of(row) for row in analysis.with_role(role)]
    return rows or NotMeasured(f"no {role}s were recorded")


def _arm_loss(arm: ArmFlow) -> ArmLoss:
    return ArmLoss(
        arm=arm.arm,
        assigned=arm.assigned,
        withdrawn=arm.withdrawn,
        missing_outcome=arm.missing_outcome,
    )


def _headline(analysis: Analysis, level: EvidenceLevel, earlier: list[EarlierClaim]) -> str:
    """The first sentence, which must not mislead someone who reads no further."""
    if not analysis.has_outcomes:
        return f"Welfare is NOT_MEASURED: {_why_unmeasured(analysis)}."
    arms = "; ".join(_result_of_arm(analysis, row, level) for row in analysis.primaries)
    decided = (row.attrition for row in analysis.effects if row.verdict != "inconclusive")
    if assumed := next(filter(None, map(lenient_assumption, decided)), None):
        arms += f"; as planned, this assumes that {assumed}"
    if any(other.found_harm for other in earlier):
        arms += "; an earlier trial found harm"
    return f"{_kind_of_trial(analysis, level)}, {arms}."


def _kind_of_trial(analysis: Analysis, level: EvidenceLevel) -> str:
    if level == "P0":
        stop = " and would stop a trial for harm" * analysis.must_stop
        return f"In synthetic data, which says nothing about real people{stop}"
    if analysis.exploratory:
        frame = "in an exploratory analysis, which confirms nothing"
    elif level == "P3":
        frame = "in a trial that falls short of confirmation"
    else:
        frame = "in a preregistered trial" + ", which repeats another" * (level == "P5")
    if analysis.interim and not analysis.final:
        frame += ", at an interim look"
    return f"Stop for harm: {frame}" if analysis.must_stop else f"I{frame[1:]}"


def _result_of_arm(analysis: Analysis, row: ArmEffect, level: EvidenceLevel) -> str:
    arm, size = arm_text(row.arm), f"{row.outcome} {effect_text(row)} against NO_ACTION"
    if row.effect.estimate.value is None:
        said = f"the effect of {arm} on {row.outcome} is {effect_text(row)}"
    elif row.verdict == "inconclusive":
        said = f"the result for {arm} is inconclusive: {size}"
        if row.withheld:
            said += f" (no verdict, because {clause(row.withheld)})"
    else:
        firm = {"benefit": "a benefit", "harm": "harm"}[row.verdict]
        tentative = {"benefit": "an apparent benefit", "harm": "apparent harm"}[row.verdict]
        said = f"{arm} shows {firm if level in ('P4', 'P5') else tentative}: {size}"
    others = [
        f"{harm.outcome} {effect_text(harm)} {harm.among or ''}".rstrip()
        for harm in harms_found(analysis)
        if harm.arm == row.arm and (harm.role != "primary" or harm.among)
    ]
    if others:
        joint = {"benefit": "but also", "harm": "and further", "inconclusive": "but it shows"}
        said += f", {joint[row.verdict]} harm: {listed(others)}"
    possible = [
        harm.outcome if harm.role == "primary" else f"{harm.outcome} {effect_text(harm)}"
        for harm in possible_harms(analysis)
        if harm.arm == row.arm
    ]
    return f"{said}, and possible harm: {listed(possible)}" if possible else said


def _tipping_points(analysis: Analysis) -> str | None:
    """Of the primary results, and of the harms that the headline names."""
    rows = [
        row
        for row in analysis.effects
        if row.role == "primary"
        or (row.role == "harm" and (row.verdict == "harm" or row.possible_harm))
    ]
    return " ".join(filter(None, map(tipping_sentences, rows))) or None


def _setting(analysis: Analysis, population: str, place: str, period: str) -> str:
    said = f"Population: {clause(population)}. Place: {clause(place)}. Period: {clause(period)}."
    is_only_planned = analysis.plan and (analysis.origin == "synthetic" or not analysis.data)
    return f"As planned, not as observed. {said}" if is_only_planned else said


def _context(row: ArmEffect, period: Periods | None) -> str:
    """The arms' means, the relative change, and whether the effect is large enough to matter."""
    if row.effect.estimate.value is None:
        return ""
    said = []
    if row.arm_mean is not None and row.control_mean is not None:
        ours, theirs = mean_text(row.arm_mean, row), mean_text(row.control_mean, row)
        what, which = "rate" if row.kind == "yes_no" else "mean", "The unadjusted"
        if period:
            which = f"Within {counted(period.periods, 'period')} (column {period.column}), the"
        said.append(
            f"{which} {what} of {row.outcome} was {ours} with {arm_text(row.arm)} and "
            f"{theirs} with NO_ACTION; {row.better} is better."
        )
    relative = (row.relative.value, row.relative.low, row.relative.high)
    percents = [fine_signed(100 * each) for each in relative if each is not None]
    if len(percents) == len(relative) and not row.withheld:
        said.append("The relative change is {}% ({}% to {}%).".format(*percents))
    if row.smallest_benefit and not row.withheld:
        said.append(_against_what_matters(row.smallest_benefit, Units.of(row)))
    return " ".join(said)


def _against_what_matters(smallest: SmallestBenefit, units: Units) -> str:
    size = f"{smallest.value * units.factor:,.10g} {units.name}".rstrip()
    matters = f"the smallest improvement that matters, {size}"
    if smallest.cleared:
        return f"The whole interval reaches {matters}."
    if smallest.ruled_out:
        return f"The whole interval falls short of {matters}."
    return f"It is left open whether the effect reaches {matters}."


def _harms_or_costs(label: str, rows: list[ClaimedEffect] | NotMeasured) -> str:
    if isinstance(rows, NotMeasured):
        return f"{label}: {not_measured(rows)}."
    is_one_arm = len({row.arm for row in rows}) == 1
    said = []
    for row in rows:
        what = row.outcome if is_one_arm else f"{row.outcome} with {arm_text(row.arm)}"
        has_verdict = row.role == "harm" and row.effect.estimate.value is not None
        verdict: str = "less than with NO_ACTION" if row.verdict == "benefit" else row.verdict
        if row.withheld:
            verdict = f"no verdict because {clause(row.withheld)}"
        said.append(f"{what} {effect_text(row)}{f', {verdict}' * has_verdict}")
    return f"{label} against NO_ACTION: {'; '.join(said)}."


def _losses(analysis: Analysis) -> Iterator[str]:
    if not analysis.flow:
        yield f"Attrition: {not_measured(_NO_DATA)}."
        return
    arms = analysis.flow.arms
    units = " rows" if analysis.flow.people else ""
    units = " decision points" if analysis.design == "micro_randomised" else units
    lost = (
        f"{count_text(arm.missing_outcome)} of {count_text(arm.assigned)}{units} "
        f"in {arm_text(arm.arm)}"
        for arm in arms
    )
    yield f"Attrition: the primary outcome is missing for {listed(lost)}."
    causes = {
        "withdrawn": [(arm.withdrawn, arm.arm) for arm in arms],
        "unavailable": [(arm.unavailable, arm.arm) for arm in arms],
    }
    for cause, counts in causes.items():
        if left := [f"{count_text(count)} in {arm_text(arm)}" for count, arm in counts if count]:
            yield f"Left out as {cause}: {listed(left)}."


def _level_limit(analysis: Analysis, level: EvidenceLevel) -> str:
    said = f"Evidence level {level}: {MEANINGS[level]}."
    if level == "P3" and analysis.origin == "undeclared":
        return f"{said} The data's origin is not declared, and P3 takes the data to be real."
    if level in ("P4", "P5"):
        return f"{said} The registration and the data's origin are declared, not checked."
    return said


def _limits(analysis: Analysis, level: EvidenceLevel, earlier: list[EarlierClaim]) -> Iterator[str]:
    """What the claim does not show."""
    yield _level_limit(analysis, level)
    if analysis.data is None or not analysis.has_outcomes:
        return
    if analysis.exploratory:
        yield "With no plan, the outcome and the analysis could be chosen after seeing the data."
    if analysis.interim:
        yield "The intervals allow for repeated looks at the data, and are wider for it."
    if analysis.ratio_failed:
        yield "The arms' sizes do not fit the plan, so assignment or the data may be faulty."
    yield from analysis.data.limits
    measures = (row.effect.estimate for row in analysis.primaries)
    caveats = (each.caveat for each in measures if isinstance(each, Estimate) and each.caveat)
    yield from map(sentence, dict.fromkeys(caveats))
    for row in analysis.primaries:
        if row.verdict != "inconclusive" and row.tipping_point and row.tipping_point.gap:
            yield (
                f"The verdict on {arm_text(row.arm)} assumes that the missing differ by less than "
                "its tipping point, which the data cannot show."
            )
    if (plan := analysis.plan) and plan.amendments:
        yield f"The plan has {counted(len(plan.amendments), 'amendment')}."
        outside = timely_registration(analysis)
        if outside and outside.hash != plan.hash:
            yield f"The outside registration is of an earlier version, {outside.hash[:12]}."
    if analysis.departures:
        yield f"The report lists {counted(len(analysis.departures), 'departure')} from the plan."
    if level == "P0":
        return
    yield "Harms that nobody recorded are unknown."
    for other in earlier:
        if other.contradicts:
            yield f"A trial among {other.population} has the opposite verdict."
    beyond = "the populations of these trials" if level == "P5" else "this population"
    yield f"The claim does not reach beyond {beyond}, place and period."

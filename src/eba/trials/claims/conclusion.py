"""From outcomes or receipts to claim.json."""

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.scoring_version import scoring_version
from eba.runs.welfare import digest_of
from eba.trials.analysis.analyse import analyse, without_data
from eba.trials.analysis.results import Analysis
from eba.trials.claims.claim import ClaimFile, Evidence, read_claim_file
from eba.trials.claims.evidence import checked, declared, level_of
from eba.trials.claims.receipts import check_receipts
from eba.trials.claims.replication import compare_with
from eba.trials.claims.wording import claim_of
from eba.trials.options import AnalyzeOptions
from eba.trials.plans.registration import read_history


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

"""Adds the claim, its evidence level and a digest to an analysis."""

import json
from collections.abc import Sequence
from pathlib import Path

from eba.core.errors import EbaError
from eba.core.estimate import NotMeasured
from eba.core.hashing import Json
from eba.core.scoring_version import scoring_version
from eba.runs.welfare import CLAIM_FORMAT, digest_of
from eba.trials.claims.evidence import checked, declared, level_of
from eba.trials.claims.receipts import weigh
from eba.trials.claims.replication import compare_with
from eba.trials.claims.wording import claim_of
from eba.trials.plans.plan import TrialPlan
from eba.trials.plans.registration import Standing


def conclude(
    analysis: Json,
    receipts: Sequence[Path] = (),
    replicates: Sequence[Path] = (),
    population_differs: str | None = None,
) -> Json:
    """Nothing may be added to the result, since its digest covers all of it."""
    if population_differs is not None and not replicates:
        raise EbaError("--population-differs needs --replicates", remedy="Name the other claim.")
    # As it will be read back, so that the digest is the same then.
    analysis = json.loads(json.dumps(analysis))
    plan = TrialPlan.model_validate(analysis["plan"]["content"]) if analysis["plan"] else None
    signed = weigh(receipts, plan)
    compared = compare_with(replicates, analysis, (population_differs or "").strip() or None)
    level, needs = level_of(analysis, signed, compared)
    concluded = {
        "format": CLAIM_FORMAT,
        "scoring_version": scoring_version(),
        "evidence_level": level,
        "claim": claim_of(analysis, level, signed, compared),
        **analysis,
        "evidence": {
            "checked": list(checked(analysis, signed, compared)),
            "declared": list(declared(analysis, signed, compared)),
            "next_level_needs": needs,
            "receipts": signed.counted,
            "receipts_not_counted": signed.not_counted,
            "replicates": compared,
        },
    }
    return {**concluded, "digest": digest_of(concluded)}


def without_data(standing: Standing) -> Json:
    """The analysis of a trial of which no outcome is known."""
    content = standing.plan.to_json()
    return {
        "format": CLAIM_FORMAT,
        "exploratory": False,
        "design": standing.plan.design.kind,
        "period": None,
        "final": False,
        "plan": {**standing.to_json(), "content": content, "outsides": standing.outsides},
        "data": None,
        "flow": None,
        "sample_ratio": NotMeasured("no data were supplied").to_json(),
        "interim": None,
        **{key: [] for key in ("effects", "compliers", "subgroups", "spillover")},
        "departures": [],
        "primary_departures": [],
        "warnings": [],
    }

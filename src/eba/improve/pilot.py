"""A pilot on training cases, from which sizes and their cost are advised."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path

from eba.agents.candidate import Candidate
from eba.core.errors import EbaError
from eba.core.hashing import Json, digest
from eba.improve.campaign import Campaign, read_campaign
from eba.improve.evaluator import cost_in, missing, subject_of
from eba.improve.patches.patch import Refusal, apply_patch
from eba.improve.power import advise
from eba.improve.proposers.briefing import brief
from eba.improve.proposers.files import read_patch_file
from eba.improve.proposers.search import Search
from eba.improve.splits import splits_of
from eba.improve.summary import added
from eba.report.parts import Document, Section
from eba.runs.execution import Execution
from eba.runs.folder import RunFolder
from eba.runs.measuring import Measured, measure

FORMAT = 1


def pilot(file: Path, folder: Path, how: Execution, patch: Path | None = None) -> Json:
    """The candidate against one patch: the given one, the search's first, or else none."""
    campaign = read_campaign(file)
    how = replace(how, timeout=campaign.evaluator.timeout)
    raw = read_patch_file(patch) if patch else None
    if raw is not None:
        _patched(campaign, raw, patch)
    with closing(subject_of(campaign.candidate, campaign, file, how)) as subject:
        splits = splits_of(campaign, file, subject, exact=False)

    def measured(candidate: Candidate, side: str) -> tuple[Measured, RunFolder]:
        subject = subject_of(candidate, campaign, file, how)
        plan = splits.training(subject)
        run = RunFolder(folder / f"{side}-{digest(plan.model_dump())[:8]}")
        if not (result := measure(plan, subject, run, how, label=side, gate_only=True)).complete:
            raise missing(result, run.path, "Run the same command again.")
        return result, run

    before, first_run = measured(campaign.candidate, "before")
    if raw is None:
        raw = _first_of_search(campaign, before, first_run)
    after, second_run = measured(_patched(campaign, raw, patch), "after")
    rule = campaign.rule(reused=splits.reused)
    advice = advise(before, after, rule, available=splits.available)
    cost = added(cost_in([first_run, second_run]).values())
    piloted = splits.described()[campaign.tracks[0]]["training"]
    return {
        "format": FORMAT,
        **advice,
        "pilot": {"patch": raw, "training": piloted, "cost": cost},
        "most_cost": {
            "as_written": _most_cost(campaign, campaign.evaluator.model_dump(), cost, piloted),
            "as_advised": _most_cost(campaign, advice, cost, piloted),
        },
    }


def _first_of_search(campaign: Campaign, training: Measured, folder: RunFolder) -> Json | None:
    briefing = brief(
        campaign.candidate,
        campaign.may_change,
        [],
        training=training,
        folder=folder,
        objective=campaign.objective.metric,
    )
    proposal = Search(campaign.seed).propose(briefing)
    return proposal.raw if proposal else None


def _patched(campaign: Campaign, raw: Json | None, file: Path | None) -> Candidate:
    if raw is None:
        return campaign.candidate
    if isinstance(patched := apply_patch(raw, campaign.candidate, campaign.may_change), Refusal):
        raise EbaError(patched.detail, file=file, remedy="Name a patch that the campaign allows.")
    return patched


def _most_cost(campaign: Campaign, sizes: Json, cost: Json, piloted: int) -> Json | None:
    """If every round is measured, and every look is taken and keeps its patch."""
    if not (sizes["training"] and sizes["validation"]):
        return None
    rounds, looks = campaign.budget.rounds, campaign.budget.validations
    cases = (rounds + looks) * sizes["training"] + 2 * looks * sizes["validation"]
    return {name: round(amount * cases / (2 * piloted)) for name, amount in cost.items()}


def pilot_document(result: Json) -> Document:
    costs = [
        f"With the sizes {name.replace('_', ' ')}, the whole budget takes about {_in_words(cost)}."
        for name, cost in result["most_cost"].items()
        if cost
    ]
    patch = result["pilot"]["patch"]
    rival = f"a change of {patch['target']}" if patch else "itself (--patch gives better advice)"
    tried = f"The pilot played the candidate against {rival}, on training cases only."
    costs.append("The proposer's own calls are not counted.")
    sections = [Section("", [], [tried, *result["sentences"], *costs])]
    return Document("The size of a campaign", sections)


def _in_words(cost: Json) -> str:
    calls, tokens = f"{cost['calls']:,} calls", cost["input_tokens"] + cost["output_tokens"]
    if not tokens:
        return f"{calls}, which report no tokens"
    return f"{calls} and {'at least ' * bool(cost['uncounted'])}{tokens:,} tokens"

"""A pilot on training cases, from which sizes and their cost are advised."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Literal

from eba.agents.candidate import Candidate
from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.hashing import Json, digest
from eba.core.model import Model
from eba.improve.campaign import Budget, Campaign, read_campaign
from eba.improve.cost import Cost, costs_in
from eba.improve.evaluator import missing, subject_of
from eba.improve.patches.patch import Refusal, apply_patch
from eba.improve.power import Advice, advise
from eba.improve.proposers.briefing import brief
from eba.improve.proposers.files import read_patch_file
from eba.improve.proposers.search import Search
from eba.improve.splits import Splits
from eba.report.parts import Document, Section
from eba.runs.execution import Execution
from eba.runs.folder import RunFolder
from eba.runs.measuring import Measured, measure


class PilotRuns(Model):
    patch: Json | None
    training: int
    """How many cases each of the two runs had."""
    cost: Cost


class MostCost(Model):
    """If every round is measured, and every look is taken and keeps its patch."""

    as_written: Cost | None
    as_advised: Cost | None


class Sizing(Advice):
    format: Literal[1] = 1
    pilot: PilotRuns
    most_cost: MostCost


def pilot(file: Path, folder: Path, how: Execution, patch: Path | None = None) -> Sizing:
    """The candidate against one patch: the given one, the search's first, or else none."""
    campaign = read_campaign(file)
    written = campaign.evaluator
    how = replace(how, timeout=written.timeout)
    raw = read_patch_file(patch) if patch else None
    _patched(campaign, raw, patch)  # A bad patch is refused before anything is played.
    with closing(subject_of(campaign.candidate, file, how)) as subject:
        splits = Splits(campaign, file, subject, is_pilot=True)

    def measured(candidate: Candidate, side: str) -> tuple[Measured, RunFolder]:
        subject = subject_of(candidate, file, how)
        plan = splits.training(subject)
        run = RunFolder(folder / f"{side}-{digest(plan.model_dump())[:8]}")
        if not (result := measure(plan, subject, run, how, label=side, gate_only=True)).complete:
            raise missing(result, run.path, "Run the same command again.")
        return result, run

    before, first_run = measured(campaign.candidate, "before")
    if raw is None:
        raw = _first_of_search(campaign, before, first_run)
    after, second_run = measured(_patched(campaign, raw, patch), "after")
    advice = advise(before, after, campaign.rule(reused=splits.reused), available=splits.available)
    runs = PilotRuns(
        patch=raw,
        training=splits.sizes()[campaign.tracks[0]].training,
        cost=costs_in([first_run, second_run]).summed(),
    )
    most_cost = MostCost(
        as_written=_most_cost(campaign.budget, written.training, written.validation, runs),
        as_advised=_most_cost(campaign.budget, advice.training, advice.validation, runs),
    )
    return Sizing(**dict(advice), pilot=runs, most_cost=most_cost)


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


def _most_cost(
    budget: Budget, training: int | None, validation: int | None, runs: PilotRuns
) -> Cost | None:
    if not (training and validation):
        return None
    cases = (budget.rounds + budget.validations) * training + 2 * budget.validations * validation
    return Cost(**{name: round(amount * cases / (2 * runs.training)) for name, amount in runs.cost})


def pilot_document(sizing: Sizing) -> Document:
    costs = [
        f"With the sizes {name.replace('_', ' ')}, the whole budget takes about {_in_words(cost)}."
        for name, cost in sizing.most_cost
        if cost
    ]
    costs.append("The proposer's own calls are not counted.")
    patch, itself = sizing.pilot.patch, f"itself ({flag('patch')} gives better advice)"
    rival = f"a change of {patch['target']}" if patch else itself
    tried = f"The pilot played the candidate against {rival}, on training cases only."
    return Document("The size of a campaign", [Section("", [], [tried, *sizing.sentences, *costs])])


def _in_words(cost: Cost) -> str:
    if not cost.tokens:
        return f"{cost.calls:,} calls, which report no tokens"
    return f"{cost.calls:,} calls and {'at least ' if cost.uncounted else ''}{cost.tokens:,} tokens"

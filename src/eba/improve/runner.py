"""Begins a campaign, or continues it, until its budget is spent."""

import os
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from eba.agents.candidate import Candidate
from eba.agents.contract import NO_USAGE, Usage
from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.scoring_version import scoring_version
from eba.core.text import counted
from eba.core.version import __version__
from eba.files.overwriting import check_output, holds, json_with, matching
from eba.improve.campaign import Campaign, ProposerSettings, read_campaign
from eba.improve.entries import Began, FrozenSeal, StatedRights, Stop
from eba.improve.evaluator import Evaluator, subject_of
from eba.improve.frozen import check_frozen, freeze, halt
from eba.improve.log import (
    BEST,
    BRIEFING,
    EARLIER,
    FIRST,
    FORMAT,
    LOG,
    PAGE,
    RUNS,
    SUMMARY,
    Log,
    held,
)
from eba.improve.outputs import publish, write_summary
from eba.improve.proposers.contract import Proposer
from eba.improve.proposers.files import ByHand, FileProposer
from eba.improve.proposers.search import Search
from eba.improve.rounds import Round
from eba.improve.splits import SECRET, Splits, make_secret
from eba.improve.summary import Summary, summarize
from eba.report.progress import Reporter
from eba.runs.execution import Execution
from eba.runs.judging import judges_of
from eba.runs.plan import Plan
from eba.runs.preflight import check_models
from eba.runs.track import SUBJECT
from eba.runs.welfare import agent_hash
from eba.seal.folder import QUESTIONS
from eba.seal.records import read_commitment
from eba.tracks.base.rights import rights_of, why_no_rights
from eba.tracks.base.seal import seal_of


def run_campaign(
    file: Path,
    folder: Path,
    how: Execution,
    *,
    rounds: int | None = None,
    patch: Path | None = None,
    abandon: bool = False,
) -> Summary:
    """Plays at most so many `rounds`. A `patch` or `abandon` makes one round."""
    campaign = read_campaign(file)
    how = replace(how, timeout=campaign.evaluator.timeout)
    by_hand = ByHand(patch) if patch else None
    if not (abandon or _has_log(folder)):
        _check_outputs(folder)
    prepared, tokens = None, {}
    # Before the folder is made, so that bad input leaves none behind.
    if not (abandon or (folder / LOG).exists()):
        prepared = splits, proposer = _prepare(campaign, file, how, by_hand)
        tokens = _preflight(campaign, file, splits, how)
        proposer.preflight()
    with held(folder, new=not abandon) as log:
        try:
            if log.entries:
                check_frozen(log, file)
            splits, proposer = prepared or _prepare(campaign, file, how, by_hand)
            if not log.entries:
                _begin(campaign, file, splits, log, how, tokens)
            elif splits.digest() != log.began.cases_digest:
                raise halt(log, ["gold"])
            evaluator = Evaluator(file, splits, log, how)
            if by_hand or abandon:
                _check_takes_a_round(log, by_hand)
            if abandon:
                Round(log, evaluator).abandon()
            _play(log, file, evaluator, proposer, 0 if abandon else 1 if by_hand else rounds)
            if (proposer.is_a_person or rounds == 0) and not _has_ended(log):
                Round(log, evaluator).write_briefing()
        except EbaError:
            if log.entries:
                publish(log, file)
            raise
        return publish(log, file)


def end_campaign(file: Path, folder: Path) -> Summary:
    read_campaign(file)  # The candidates' paths start from it, so a wrong name must be refused.
    with held(folder) as log:
        if summarize(log).status != "ended":
            log.append(Stop(reason="asked", detail="Its owner ended it."))
        return publish(log, file)


def choose_proposer(settings: ProposerSettings, seed: int, base: Path) -> Proposer:
    """Paths start from `base`. A missing file or an unusable model raises `EbaError` here."""
    if settings.model:
        from eba.improve.proposers.model import ModelProposer  # Inspect is slow to import.

        schema, examples = not settings.no_schema, settings.examples
        return ModelProposer(settings.model, settings.setting, schema=schema, examples=examples)
    if settings.file:
        names = [settings.file] if isinstance(settings.file, str) else settings.file
        return FileProposer([base / name for name in names])
    return Search(seed)


def _play(log: Log, file: Path, evaluator: Evaluator, proposer: Proposer, left: int | None) -> None:
    """With `left` None, until the campaign ends or the proposer has nothing left."""
    while not _has_ended(log) and left != 0:
        write_summary(log, file)
        proposer.preflight()
        if not Round(log, evaluator).play(proposer):
            return
        # From the summary, so that what is withheld there is withheld here.
        played = summarize(log).rounds[-1]
        Reporter().say(f"Round {played.round}: {played.outcome}. {played.detail}")
        left = left and left - 1


def _has_ended(log: Log) -> bool:
    """Logs the end where a budget is spent. A round that has begun is finished first."""
    summary = summarize(log)
    if summary.status == "ended" or summary.pending:
        return summary.status == "ended"
    for name in ("rounds", "validations", "calls", "tokens"):
        most = getattr(summary.campaign.budget, name)
        if most and getattr(summary.spent, name) >= most:
            detail = f"The budget of {counted(most, name.removesuffix('s'))} is spent."
            log.append(Stop(reason=name, detail=detail))
            return True
    return False


def _check_takes_a_round(log: Log, by_hand: ByHand | None) -> None:
    summary = summarize(log)
    if summary.status == "ended":
        remedy = f"Begin another, with another {flag('out')}."
        raise EbaError("the campaign has ended", file=log.folder, remedy=remedy)
    if by_hand and summary.pending and summary.pending.patch != by_hand.proposal.raw:
        finish = flag("rounds", placeholder="1")
        raise EbaError(
            f"round {summary.pending.round} is unfinished, and has another patch",
            file=log.folder,
            remedy=f"Finish it with {finish}, or give it up with {flag('abandon')}.",
        )


def _has_log(folder: Path) -> bool:
    return holds(folder / LOG, matching(rb"\n")) or holds(folder / SUMMARY, json_with("log"))


def _check_outputs(folder: Path) -> None:
    """Before a campaign begins. A start that was killed may have left its key, and half a line."""
    remedy = f"The folder holds no campaign. Choose another with {flag('out')}."
    for name in (BEST, FIRST, EARLIER, BRIEFING, PAGE, RUNS, SUMMARY):
        check_output(folder / name, remedy=remedy)
    check_output(folder / SECRET, matching(rb"\Aeba-validation-key"), remedy=remedy)
    opening = f'{{"format": {FORMAT}, "entry": 1,'.encode()
    check_output(folder / LOG, lambda log: opening.startswith(log[: len(opening)]), remedy=remedy)


def _prepare(
    campaign: Campaign, file: Path, how: Execution, by_hand: Proposer | None
) -> tuple[Splits, Proposer]:
    """Finds what is amiss before anything is paid for, a missing key included."""
    _seal_of(campaign, file)
    with closing(subject_of(campaign.candidate, file, how)) as subject:
        splits = Splits(campaign, file, subject)
        judges_of(plan := splits.training(subject), how.timeout, how.max_retries)
        if campaign.promotion.seal:
            _check_seal_is_unseen(plan, file.parent / campaign.promotion.seal)
        if connect := getattr(subject, "connect", None):
            connect()
    return splits, by_hand or choose_proposer(campaign.proposer, campaign.seed, file.parent)


def _check_seal_is_unseen(training: Plan, seal: Path) -> None:
    track = read_commitment(seal).track
    if track in training.code and seal_of(track, training).cases_in_common(
        training, seal / QUESTIONS
    ):
        cause = "holds the very cases that the campaign would tune on"
        raise EbaError(cause, file=seal, remedy="Seal a file of other cases.")


def _preflight(campaign: Campaign, file: Path, splits: Splits, how: Execution) -> dict[str, Usage]:
    """Calls each model once, while the file can still be mended. Gives the tokens, by payer."""
    spent: dict[str, Usage] = {}
    judges = None
    for candidate in _candidates_to_try(campaign):
        with closing(subject_of(candidate, file, how)) as subject:
            plan = splits.training(subject)
            judges = judges or judges_of(plan, how.timeout, how.max_retries)
            for whose, tokens in check_models(plan, subject, judges, how):
                payer = "subject" if whose == SUBJECT else "judge"
                spent[payer] = spent.get(payer, NO_USAGE) + tokens
    return spent


def _candidates_to_try(campaign: Campaign) -> Iterator[Candidate]:
    """The first, and one for each setting that only a patch would bring in."""
    yield (first := campaign.candidate)
    for target, bounds in campaign.may_change.items():
        if target.startswith("setting.") and first.value_of(target) is None:
            value = bounds.choices[0] if bounds.choices else bounds.nearest(bounds.max)
            yield first.with_value(target, value)


def _seal_of(campaign: Campaign, file: Path) -> FrozenSeal | None:
    if not campaign.promotion.seal:
        return None
    seal = read_commitment(file.parent / campaign.promotion.seal)
    return FrozenSeal(digest=seal.digest, steward=seal.steward, tracks=seal.tracks)


def _begin(
    campaign: Campaign,
    file: Path,
    splits: Splits,
    log: Log,
    how: Execution,
    preflight: dict[str, Usage],
) -> None:
    make_secret(log.folder)
    with closing(subject_of(campaign.candidate, file, how)) as subject:
        plans = splits.training(subject), splits.validation(subject, "", 1)
    rights = StatedRights(
        sources=list(dict.fromkeys(each for plan in plans for each in rights_of(plan))),
        missing=list(dict.fromkeys(why for plan in plans for why in why_no_rights(plan))),
    )
    began = Began(
        file=Path(os.path.relpath(file.resolve(), log.folder.resolve())).as_posix(),
        eba=__version__,
        scoring_version=scoring_version(),
        campaign=campaign,
        frozen=freeze(campaign, file, log.folder),
        agent_hash=agent_hash(plans[0]),
        reused=splits.reused,
        splits=splits.sizes(),
        cases_digest=splits.digest(),
        rights=rights,
        seal=_seal_of(campaign, file),
        preflight=preflight or None,
    )
    log.append(began)
    for track, sizes in began.splits.items():
        Reporter().say(sizes.sentence(track))

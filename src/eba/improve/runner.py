"""Begins a campaign, or continues it, until its budget is spent."""

import os
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from eba.core.errors import EbaError
from eba.core.hashing import Json, digest
from eba.core.scoring_version import scoring_version
from eba.core.text import counted
from eba.core.version import __version__
from eba.files.overwriting import check_output, holds, json_with, matching
from eba.improve.campaign import Campaign, read_campaign
from eba.improve.evaluator import Bench, check_frozen, halt, subject_of
from eba.improve.frozen import freeze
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
from eba.improve.outputs import publish, record
from eba.improve.preflight import check_campaign
from eba.improve.proposers.choosing import choose_proposer
from eba.improve.proposers.contract import Proposer
from eba.improve.proposers.files import ByHand
from eba.improve.rounds import Round
from eba.improve.splits import SECRET, Splits, make_secret, splits_of
from eba.improve.summary import summarize
from eba.release.rights import rights_of, why_no_rights
from eba.report.progress import Reporter
from eba.runs.execution import Execution
from eba.runs.judging import judges_of
from eba.runs.plan import Plan
from eba.runs.welfare import agent_hash
from eba.seal.records import read_commitment


def run_campaign(
    file: Path,
    folder: Path,
    how: Execution,
    *,
    rounds: int | None = None,
    patch: Path | None = None,
    abandon: bool = False,
    end: bool = False,
) -> Json:
    """The summary, after at most so many `rounds`. A `patch` or `abandon` makes one round."""
    campaign = read_campaign(file)
    how = replace(how, timeout=campaign.evaluator.timeout)
    by_hand = ByHand(patch) if patch else None
    if not (abandon or end or _has_log(folder)):
        _check_outputs(folder)
    # Bad input must leave no folder behind.
    ready = None if (folder / LOG).exists() else _prepared(campaign, file, how, by_hand)
    checked = {}
    if ready and not (abandon or end):
        checked = check_campaign(campaign, file, ready[0], how)
        ready[1].preflight()
    with held(folder, new=not (abandon or end)) as log:
        if end:
            return _ended(log, file)
        try:
            if log.entries:
                check_frozen(log, file)
            splits, proposer = ready or _prepared(campaign, file, how, by_hand)
            if not log.entries:
                _begin(campaign, file, splits, log, how, checked)
            elif splits.digest() != log.entries[0]["cases_digest"]:
                raise halt(log, ["gold"])
            bench = Bench(campaign, file, splits, log, how)
            _check_request(Round(campaign, log, bench), log, by_hand, abandon)
            if abandon:
                Round(campaign, log, bench).abandon()
            left = 0 if abandon else 1 if by_hand else rounds
            while not _has_ended(log) and left != 0:
                record(log, file)
                proposer.preflight()
                kind = "file" if by_hand else campaign.proposer.kind
                if not Round(campaign, log, bench).play(proposer, kind):
                    break
                _announce(summarize(log.entries)["rounds"][-1])
                left = left and left - 1
            if (proposer.is_a_person or rounds == 0) and not _has_ended(log):
                Round(campaign, log, bench).write_briefing()
        except EbaError:
            if log.entries:
                publish(log, file)
            raise
        return publish(log, file)


def _has_log(folder: Path) -> bool:
    return holds(folder / LOG, matching(rb"\n")) or holds(folder / SUMMARY, json_with("log"))


def _check_outputs(folder: Path) -> None:
    """Before a campaign begins. A start that was killed may have left its key, and half a line."""
    remedy = "The folder holds no campaign. Choose another with --out."
    for name in (BEST, FIRST, EARLIER, BRIEFING, PAGE, RUNS, SUMMARY):
        check_output(folder / name, remedy=remedy)
    check_output(folder / SECRET, matching(rb"\Aeba-validation-key"), remedy=remedy)
    opening = f'{{"format": {FORMAT}, "entry": 1,'.encode()
    check_output(folder / LOG, lambda log: opening.startswith(log[: len(opening)]), remedy=remedy)


def _prepared(
    campaign: Campaign, file: Path, how: Execution, by_hand: Proposer | None
) -> tuple[Splits, Proposer]:
    """Finds what is amiss before anything is paid for, a missing key included."""
    _seal_of(campaign, file)
    with closing(subject_of(campaign.candidate, campaign, file, how)) as subject:
        splits = splits_of(campaign, file, subject)
        judges_of(splits.training(subject), how.timeout, how.max_retries)
        if connect := getattr(subject, "connect", None):
            connect()
    return splits, by_hand or choose_proposer(campaign.proposer, campaign.seed, file.parent)


def _seal_of(campaign: Campaign, file: Path) -> Json | None:
    if not campaign.promotion.seal:
        return None
    commitment = read_commitment(file.parent / campaign.promotion.seal)
    return commitment.model_dump(include={"digest", "steward", "tracks"})


def _begin(
    campaign: Campaign, file: Path, splits: Splits, log: Log, how: Execution, checked: Json
) -> None:
    make_secret(log.folder)
    with closing(subject_of(campaign.candidate, campaign, file, how)) as subject:
        plan, unseen = splits.training(subject), splits.validation(subject, "", 1)
    log.append(
        "began",
        {
            "file": Path(os.path.relpath(file.resolve(), log.folder.resolve())).as_posix(),
            "eba": __version__,
            "scoring_version": scoring_version(),
            "campaign": campaign.model_dump(mode="json")
            | {"candidate": campaign.candidate.to_json()},
            "frozen": freeze(campaign, file, log.folder),
            "agent_hash": agent_hash(plan),
            "reused": splits.reused,
            "splits": splits.described(),
            "cases_digest": splits.digest(),
            "rights": _rights([plan, unseen]),
            "seal": _seal_of(campaign, file),
            **({"preflight": checked} if checked else {}),
        },
    )
    for track, split in splits.described().items():
        sizes = f"{split['training']:,} for training, {split['validation']:,} for validation"
        Reporter().say(f"{track}: {sizes}. {split['note']}")


def _rights(plans: list[Plan]) -> Json:
    rights = (each.to_json() for plan in plans for each in rights_of(plan))
    sources = {digest(each): each for each in rights}
    missing = dict.fromkeys(why for plan in plans for why in why_no_rights(plan))
    return {"sources": list(sources.values()), "missing": list(missing)}


def _check_request(coming: Round, log: Log, by_hand: ByHand | None, abandon: bool) -> None:
    if (by_hand or abandon) and summarize(log.entries)["status"] == "ended":
        remedy = "Begin another, with another --out."
        raise EbaError("the campaign has ended", file=log.folder, remedy=remedy)
    if abandon and not coming.proposal:
        raise EbaError("no round is unfinished", file=log.folder, remedy="Leave --abandon out.")
    if by_hand and coming.proposal and coming.proposal["patch"] != by_hand.proposal.raw:
        raise EbaError(
            f"round {coming.number} is unfinished, and has another patch",
            file=log.folder,
            remedy="Finish it with --rounds 1, or give it up with --abandon.",
        )


def _ended(log: Log, file: Path) -> Json:
    if summarize(log.entries)["status"] != "ended":
        log.append("stopped", {"reason": "asked", "detail": "Its owner ended it."})
    return publish(log, file)


def _has_ended(log: Log) -> bool:
    """Logs the end where a budget is spent. A round that has begun is finished first."""
    summary = summarize(log.entries)
    if summary["status"] == "ended" or summary["pending"]:
        return bool(summary["status"] == "ended")
    for name, spent in summary["spent"].items():
        if (most := summary["campaign"]["budget"][name]) and spent >= most:
            detail = f"The budget of {counted(most, name.removesuffix('s'))} is spent."
            log.append("stopped", {"reason": name, "detail": detail})
            return True
    return False


def _announce(played: Json) -> None:
    """`played` is the summary's, so what is withheld there is withheld here."""
    Reporter().say(f"Round {played['round']}: {played['outcome']}. {played['detail']}")

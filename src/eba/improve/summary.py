"""A campaign's summary, `campaign.json`: a pure function of its log."""

from collections import Counter
from contextlib import closing
from itertools import combinations
from pathlib import Path
from typing import Literal

from eba.core.hashing import digest
from eba.core.model import Model
from eba.improve.campaign import Campaign
from eba.improve.cost import Cost, Costs, total
from eba.improve.entries import (
    FrozenSeal,
    Look,
    Played,
    Promotion,
    Proposed,
    Reversal,
    SplitSizes,
    StatedRights,
    Stop,
    Trial,
    Version,
)
from eba.improve.log import EARLIER, Log
from eba.runs.track import load_track

WITHHELD = "Validation is reused, so its figures are withheld until the campaign ends."

Status = Literal["open", "halted", "ended"]


class Spent(Model):
    """Under the names that the budget has."""

    rounds: int
    validations: int
    calls: int
    tokens: int


class TotalCosts(Costs):
    total: Cost


class LogEnd(Model):
    entries: int
    head: str
    began: str | None


class Summary(Model):
    format: Literal[1] = 1
    evidence_level: Literal["P0"] = "P0"
    name: str
    status: Status
    stopped: Stop | None
    """Why it has ended, is halted or waits."""
    campaign: Campaign
    frozen: dict[str, str]
    splits: dict[str, SplitSizes]
    reused: bool
    rights: StatedRights
    seal: FrozenSeal | None
    withheld: str | None
    """Why the rounds lack their validation, if they do."""
    first: Version
    best: Version
    kept: int
    rounds: list[Played]
    pending: Proposed | None
    """The patch of an unfinished round."""
    reasons: dict[str, int]
    spent: Spent
    cost: TotalCosts
    promotions: list[Promotion]
    trials: list[Trial]
    log: LogEnd

    @property
    def versions(self) -> list[Version]:
        """The first and every kept one, in order. Each holds the patches of those before it."""
        return [self.first, *_kept_versions(self.rounds)]

    @property
    def reversal(self) -> Reversal | None:
        """What harm calls for. It follows from all the trials, so no later one can undo it."""
        harmful = [trial for trial in self.trials if trial.harms]
        if not harmful:
            return None
        trial = min(harmful, key=lambda each: each.version.round)
        earlier = [each for each in self.versions if each.round < trial.version.round]
        remedy = (
            f"Take no action, or go back to {earlier[-1].name}, in {EARLIER}, which this trial "
            "did not test."
            if earlier
            else "There is no earlier version, so take no action."
        )
        sentence = (
            f"A trial of {trial.version.name} showed harm ({'; '.join(trial.harms)}). It and all "
            f"later versions are marked for reversal: stop using candidate.json. {remedy}"
        )
        back = earlier[-1] if earlier else None
        return Reversal(marked=trial.version, go_back_to=back, sentence=sentence)

    def is_hash_of(self, agent_hash: str | None, version: Version) -> bool:
        """A model's hash covers the tracks that it was run on, and a seal has only one of them."""
        if agent_hash == version.agent_hash:
            return True
        if not version.candidate.model:
            return False
        options = self.campaign.evaluator.given_options
        capabilities = [load_track(name, options).capability for name in self.splits]
        with closing(version.candidate.subject(Path())) as model:
            return any(
                agent_hash == digest(model.identity(some).to_json())
                for count in range(1, len(capabilities) + 1)
                for some in combinations(capabilities, count)
            )


def summarize(log: Log) -> Summary:
    began, rounds = log.began, log.of(Played)
    first = Version(round=0, candidate=began.campaign.candidate, agent_hash=began.agent_hash)
    kept, (status, stopped) = _kept_versions(rounds), _status(log)
    if is_withheld := began.reused and status != "ended":
        rounds = list(map(_without_validation, rounds))
    pending = log.of(Proposed)[len(rounds) :]
    cost = _cost(log, pending)
    return Summary(
        name=began.campaign.name,
        status=status,
        stopped=stopped,
        campaign=began.campaign,
        frozen=began.frozen,
        splits=began.splits,
        reused=began.reused,
        rights=began.rights,
        seal=began.seal,
        withheld=WITHHELD if is_withheld else None,
        first=first,
        best=kept[-1] if kept else first,
        kept=len(kept),
        rounds=rounds,
        pending=pending[0] if pending else None,
        reasons=Counter(each.reason for each in rounds),
        spent=Spent(
            rounds=len(rounds),
            validations=len(log.of(Look)),
            calls=cost.total.calls,
            tokens=cost.total.tokens,
        ),
        cost=cost,
        promotions=log.of(Promotion),
        trials=log.of(Trial),
        log=LogEnd(entries=len(log.entries), head=log.head, began=began.at),
    )


def _kept_versions(rounds: list[Played]) -> list[Version]:
    return [
        Version(round=each.round, candidate=each.candidate, agent_hash=each.agent_hash)
        for each in rounds
        if each.outcome == "kept" and each.candidate and each.agent_hash
    ]


def _status(log: Log) -> tuple[Status, Stop | None]:
    final = [each for each in log.of(Stop) if each.is_final]
    promotions, trials = log.of(Promotion), log.of(Trial)
    if final or promotions or any(each.harms for each in trials):
        return "ended", final[0] if final else None
    last = [each for each in log.entries if not isinstance(each, Trial)][-1]
    if not isinstance(last, Stop) or last.reason == "provider":
        return "open", None
    return "halted" if last.reason == "changed" else "open", last


def _cost(log: Log, pending: list[Proposed]) -> TotalCosts:
    paid = [each.cost for each in log.of(Played)]
    paid += [each.cost for each in log.of(Stop) if each.cost]
    by_payer = {payer: [each.by_payer()[payer] for each in paid] for payer in Costs.model_fields}
    for payer, usage in (log.began.preflight or {}).items():
        by_payer[payer].append(Cost.of([], [usage]))
    by_payer["proposer"] += [each.cost for each in pending]
    totals = {payer: total(*costs) for payer, costs in by_payer.items()}
    return TotalCosts(**totals, total=total(*totals.values()))


def _without_validation(played: Played) -> Played:
    """Why a patch fell on validation is more than the one bit that a look may give away."""
    if not played.validation:
        return played
    reason = "kept" if played.outcome == "kept" else "withheld"
    return played.model_copy(update={"validation": None, "reason": reason, "detail": WITHHELD})

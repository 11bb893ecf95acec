"""One round: a patch is proposed, checked, tried on training cases and then on validation.

All state is read from the log, and every measurement from its folder, so a round that was cut
short is continued by playing it again.
"""

from eba.agents.candidate import Candidate
from eba.core.errors import EbaError, Stopped
from eba.core.flags import flag
from eba.core.hashing import Json
from eba.files.writing import write_json
from eba.improve.entries import Look, Played, Proposed, RoundResult, Stop, StopReason
from eba.improve.evaluator import Evaluator, try_again
from eba.improve.log import BRIEFING, Log
from eba.improve.patches.leakage import quoted_training
from eba.improve.patches.patch import Refusal, read_patch
from eba.improve.proposers.briefing import Briefing, Past, brief
from eba.improve.proposers.contract import Proposal, Proposer, ProviderFailed
from eba.improve.rule import Decision, on_training, on_validation
from eba.improve.summary import summarize
from eba.runs.measuring import Measured
from eba.runs.welfare import agent_hash

ABANDONED = "It could not be measured, and was given up. That says nothing of its worth."
SLIPS = ("malformed", "not_allowed", "out_of_bounds", "no_change")
"""Refusals that a person may mend at no cost. The others are attempts worth a record."""


class Round:
    """The next round, which may have been begun."""

    def __init__(self, log: Log, evaluator: Evaluator) -> None:
        self._log, self._evaluator = log, evaluator
        summary = summarize(log)
        self._campaign, self._incumbent, self._kept = summary.campaign, summary.best, summary.kept
        self.number, self.proposed = len(summary.rounds) + 1, summary.pending
        # Never the run with which it won, which was chosen for being lucky.
        self._incumbents_run = f"version-{self._incumbent.round:03}-training"

    def play(self, proposer: Proposer) -> bool:
        """False if the proposer has nothing left."""
        before = self._measure_incumbent()
        briefing = self._briefing(before)
        if not (proposed := self.proposed or self._propose(proposer, before, briefing)):
            return False
        challenger = self._challenger(proposed.patch, before, briefing)
        if isinstance(challenger, Refusal):
            result = RoundResult(
                outcome="refused", stage="patch", reason=challenger.reason, detail=challenger.detail
            )
        else:
            result = self._try(challenger, before)
        self._record(proposed, result, before, briefing)
        return True

    def abandon(self) -> None:
        """A look that was taken stays spent. As nothing is kept, no error rate can suffer."""
        if not self.proposed:
            remedy = f"Leave {flag('abandon')} out."
            raise EbaError("no round is unfinished", file=self._log.folder, remedy=remedy)
        before = self._measure_incumbent()
        result = RoundResult(
            outcome="reverted",
            stage="validation" if self._look() else "training",
            reason="abandoned",
            detail=ABANDONED,
        )
        self._record(self.proposed, result, before, self._briefing(before))

    def write_briefing(self) -> None:
        """For a person: just what a model would be sent for this round."""
        before, last = self._measure_incumbent(), self._log.entries[-1]
        was_halted = isinstance(last, Stop) and last.reason == "changed"
        if (self._unpaid() or was_halted) and not self.proposed:
            self._stop("waiting", "It waits for a patch.")
        write_json(self._log.folder / BRIEFING, self._briefing(before).to_json())

    def _measure_incumbent(self) -> Measured:
        return self._evaluator.incumbent(self._incumbent.candidate, self._incumbents_run)

    def _unpaid(self) -> list[str]:
        """The incumbent's run, unless an entry holds its cost."""
        is_first_round = self.number == self._incumbent.round + 1
        is_paid = any(self._incumbents_run in (each.paid_for or ()) for each in self._log.of(Stop))
        return [self._incumbents_run] if is_first_round and not is_paid else []

    def _stop(self, reason: StopReason, detail: str) -> None:
        last, runs = self._log.entries[-1], self._unpaid()
        if not (isinstance(last, Stop) and last.detail == detail):
            cost = self._evaluator.cost_of(runs)
            self._log.append(Stop(reason=reason, detail=detail, cost=cost, paid_for=runs))

    def _propose(self, proposer: Proposer, before: Measured, briefing: Briefing) -> Proposed | None:
        """Logs the proposer's patch, or why it has none."""
        try:
            proposal = proposer.propose(briefing)
        except ProviderFailed as failed:
            if failed.cost.calls:
                cost = self._evaluator.cost_of([], failed.cost)
                self._log.append(Stop(reason="provider", detail=failed.cause, cost=cost))
            raise
        if proposal is None:
            if proposer.is_a_person:
                self._stop(
                    "waiting", f"{proposer.exhausted} Add one and run it again, or use --end."
                )
            else:
                self._stop("proposer", proposer.exhausted)
            return None
        self._refuse_a_slip(proposal, before, briefing)
        return self._log.append(
            Proposed(
                round=self.number, proposer=proposer.kind, patch=proposal.raw, cost=proposal.cost
            )
        )

    def _refuse_a_slip(self, proposal: Proposal, before: Measured, briefing: Briefing) -> None:
        refusal = proposal.file and self._challenger(proposal.raw, before, briefing)
        if isinstance(refusal, Refusal) and refusal.reason in SLIPS:
            remedy = "Mend the patch, or take it away. No round was spent."
            raise EbaError(refusal.detail, file=proposal.file, remedy=remedy)

    def _briefing(self, training: Measured) -> Briefing:
        """Of validation, only whether each patch was kept may pass through here."""
        history = []
        for played in self._log.of(Played):
            figures = played.training.figures if played.training else None
            gain = figures.gain.value if figures else None
            history.append(Past(played.patch, gain, kept=played.outcome == "kept"))
        return brief(
            self._campaign.candidate,
            self._campaign.may_change,
            history,
            training=training,
            folder=self._evaluator.folder(self._incumbents_run),
            objective=self._campaign.objective.metric,
            guards=list(self._campaign.guards),
        )

    def _challenger(self, raw: Json, before: Measured, briefing: Briefing) -> Candidate | Refusal:
        incumbent = self._incumbent.candidate
        patch = read_patch(raw, incumbent, self._campaign.may_change)
        if isinstance(patch, Refusal):
            return patch
        was = incumbent.value_of(patch.target)
        examples = [each.example for each in briefing.examples if each.example]
        if refusal := quoted_training(patch, before.plan, was=was, examples=examples):
            return refusal
        challenger = incumbent.with_value(patch.target, patch.value)
        try:
            self._evaluator.training_plan(challenger)
        except EbaError as error:
            self._evaluator.check_frozen()
            return Refusal("out_of_bounds", f"the agent does not take this value: {error.cause}")
        return challenger

    def _try(self, challenger: Candidate, before: Measured) -> RoundResult:
        rule = self._campaign.rule(reused=self._log.began.reused)
        after = self._evaluator.on_training(challenger, self._run("training"))
        training, validation = _complete(on_training(before, after, rule)), None
        if training.passed:
            look, validated = self._look() or self._spend_look(), self._evaluator.on_validation
            # The incumbent plays anew at every look, so one lucky run cannot decide them all.
            old = validated(self._incumbent.candidate, self._run("validation-before"), look)
            new = validated(challenger, self._run("validation-after"), look)
            validation = _complete(
                on_validation(old, new, rule, look=look, kept_so_far=self._kept, training=training)
            )
        last = validation or training
        return RoundResult(
            training=training,
            validation=validation,
            agent_hash=agent_hash(after.plan),
            candidate=challenger,
            outcome="kept" if validation and validation.passed else "reverted",
            stage="validation" if validation else "training",
            reason=last.reason,
            detail=last.detail,
        )

    def _look(self) -> int | None:
        """The number of this round's look at validation, if it has taken one."""
        return next((each.look for each in self._log.of(Look) if each.round == self.number), None)

    def _spend_look(self) -> int:
        return self._log.append(Look(round=self.number, look=len(self._log.of(Look)) + 1)).look

    def _record(
        self, proposed: Proposed, result: RoundResult, before: Measured, briefing: Briefing
    ) -> None:
        (self._log.folder / BRIEFING).unlink(missing_ok=True)
        own_runs = map(self._run, ("training", "validation-before", "validation-after"))
        self._log.append(
            Played(
                round=self.number,
                proposer=proposed.proposer,
                patch=proposed.patch,
                **dict(result),
                look=self._look(),
                failures=briefing.failures,
                incumbent=agent_hash(before.plan),
                cost=self._evaluator.cost_of([*self._unpaid(), *own_runs], proposed.cost),
            )
        )

    def _run(self, name: str) -> str:
        return f"round-{self.number:03}-{name}"


def _complete(decision: Decision) -> Decision:
    if decision.reason == "incomplete":
        raise Stopped(decision.detail, remedy=try_again())
    return decision

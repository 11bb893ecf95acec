"""One round: a patch is proposed, checked, tried on training cases and then on validation.

All state is read from the log, and every measurement from its folder, so a round that was cut
short is continued by playing it again.
"""

from eba.agents.candidate import Candidate
from eba.core.errors import EbaError, Stopped
from eba.core.hashing import Json
from eba.files.writing import write_json
from eba.improve.campaign import Campaign
from eba.improve.evaluator import AGAIN, Bench
from eba.improve.log import BRIEFING, Log
from eba.improve.patches.leakage import quoted_training
from eba.improve.patches.patch import Refusal, read_patch
from eba.improve.proposers.briefing import Briefing, Past, brief
from eba.improve.proposers.contract import Proposal, Proposer
from eba.improve.rule import Decision, on_training, on_validation
from eba.improve.summary import of_kind
from eba.runs.measuring import Measured
from eba.runs.welfare import agent_hash

ABANDONED = "It could not be measured, and was given up. That says nothing of its worth."
SLIPS = ("malformed", "not_allowed", "out_of_bounds", "no_change")
"""Refusals that a person may mend at no cost. The others are attempts worth a record."""


class Round:
    """The first that the log does not hold."""

    def __init__(self, campaign: Campaign, log: Log, bench: Bench) -> None:
        self._campaign, self._log, self._bench = campaign, log, bench
        self._earlier = of_kind(log.entries, "round")
        self._kept = [each for each in self._earlier if each["outcome"] == "kept"]
        self.number = len(self._earlier) + 1
        since = self._kept[-1]["round"] if self._kept else 0
        self._incumbent = (
            Candidate.of(self._kept[-1]["candidate"]) if self._kept else campaign.candidate
        )
        # Never the run with which it won, which was chosen for being lucky.
        self._incumbents_run = f"version-{since:03}-training"
        self._is_first_of_incumbent = self.number == since + 1

    @property
    def proposal(self) -> Json | None:
        return self._own("proposed")

    def play(self, proposer: Proposer, kind: str) -> bool:
        """False if the proposer has nothing left."""
        before = self._bench.incumbent(self._incumbent, self._incumbents_run)
        briefing = self._briefing(before)
        if not self.proposal:
            if (proposal := self._asked(proposer, briefing)) is None:
                detail = f"{proposer.exhausted[0].upper()}{proposer.exhausted[1:]}."
                if proposer.is_a_person:
                    self._stop("waiting", f"{detail} Add one and run it again, or use --end.")
                else:
                    self._stop("proposer", detail)
                return False
            self._refuse_a_slip(proposal, before, briefing)
            proposed = {"proposer": kind, "patch": proposal.raw, "cost": proposal.cost}
            self._log.append("proposed", {"round": self.number, **proposed})
        assert self.proposal
        challenger = self._challenger(self.proposal["patch"], before, briefing)
        if isinstance(challenger, Refusal):
            refused = {"outcome": "refused", "stage": "patch", **vars(challenger)}
            self._record(before, briefing, refused)
        else:
            self._record(before, briefing, self._tried(challenger, before))
        return True

    def abandon(self) -> None:
        """A look that was taken stays spent. As nothing is kept, no error rate can suffer."""
        before = self._bench.incumbent(self._incumbent, self._incumbents_run)
        stage = "validation" if self._own("look") else "training"
        given_up = {"outcome": "reverted", "stage": stage, "reason": "abandoned"}
        self._record(before, self._briefing(before), {**given_up, "detail": ABANDONED})

    def write_briefing(self) -> None:
        """For a person: just what a model would be sent for this round."""
        before = self._bench.incumbent(self._incumbent, self._incumbents_run)
        was_halted = self._log.entries[-1].get("reason") == "changed"
        if (self._unpaid() or was_halted) and not self.proposal:
            self._stop("waiting", "It waits for a patch.")
        write_json(self._log.folder / BRIEFING, self._briefing(before).to_json())

    def _unpaid(self) -> list[str]:
        """The incumbent's run, unless an entry holds its cost."""
        is_paid = any(
            self._incumbents_run in each.get("paid_for", ()) for each in self._log.entries
        )
        return [self._incumbents_run] * (self._is_first_of_incumbent and not is_paid)

    def _stop(self, reason: str, detail: str) -> None:
        if self._log.entries[-1].get("detail") != detail:
            runs = self._unpaid()
            paid = {"cost": self._bench.cost_of(runs), "paid_for": runs}
            self._log.append("stopped", {"reason": reason, "detail": detail, **paid})

    def _refuse_a_slip(self, proposal: Proposal, before: Measured, briefing: Briefing) -> None:
        refusal = proposal.file and self._challenger(proposal.raw, before, briefing)
        if isinstance(refusal, Refusal) and refusal.reason in SLIPS:
            remedy = "Mend the patch, or take it away. No round was spent."
            raise EbaError(refusal.detail, file=proposal.file, remedy=remedy)

    def _asked(self, proposer: Proposer, briefing: Briefing) -> Proposal | None:
        try:
            return proposer.propose(briefing)
        except Stopped as stopped:
            if (paid := getattr(stopped, "cost", {})).get("calls"):
                cost = self._bench.cost_of([], paid)
                why = {"reason": "provider", "detail": stopped.cause}
                self._log.append("stopped", {**why, "cost": cost})
            raise

    def _briefing(self, training: Measured) -> Briefing:
        """Of validation, only whether each patch was kept may pass through here."""
        history = [
            Past(
                patch=each["patch"],
                training_gain=each["training"] and each["training"]["figures"]["gain"]["value"],
                kept=each["outcome"] == "kept",
            )
            for each in self._earlier
        ]
        return brief(
            self._campaign.candidate,
            self._campaign.may_change,
            history,
            training=training,
            folder=self._bench.folder(self._incumbents_run),
            objective=self._campaign.objective.metric,
            guards=list(self._campaign.guards),
        )

    def _challenger(self, raw: Json, before: Measured, briefing: Briefing) -> Candidate | Refusal:
        patch = read_patch(raw, self._incumbent, self._campaign.may_change)
        if isinstance(patch, Refusal):
            return patch
        was = self._incumbent.value_of(patch.target)
        if refusal := quoted_training(patch, before.plan, was=was, examples=briefing.examples):
            return refusal
        challenger = self._incumbent.with_value(patch.target, patch.value)
        try:
            self._bench.training_plan(challenger)
        except EbaError as error:
            self._bench.check_frozen()
            return Refusal("out_of_bounds", f"the agent does not take this value: {error.cause}")
        return challenger

    def _tried(self, challenger: Candidate, before: Measured) -> Json:
        rule = self._campaign.rule(reused=self._log.entries[0]["reused"])
        after = self._bench.on_training(challenger, self._run("training"))
        training = last = _settled(on_training(before, after, rule))
        validation = None
        if training.passed:
            look = self._spend_look()
            # The incumbent plays anew at every look, so one lucky run cannot decide them all.
            validation = last = _settled(
                on_validation(
                    self._bench.on_validation(
                        self._incumbent, self._run("validation-before"), look
                    ),
                    self._bench.on_validation(challenger, self._run("validation-after"), look),
                    rule,
                    look=look,
                    kept_so_far=len(self._kept),
                    training=training,
                )
            )
        return {
            "outcome": "kept" if validation and validation.passed else "reverted",
            "stage": "validation" if validation else "training",
            "reason": last.reason,
            "detail": last.detail,
            "training": training.to_json(),
            "validation": validation and validation.to_json(),
            "agent_hash": agent_hash(after.plan),
            "candidate": challenger.to_json(),
        }

    def _spend_look(self) -> int:
        look = {"round": self.number, "look": len(of_kind(self._log.entries, "look")) + 1}
        return int((self._own("look") or self._log.append("look", look))["look"])

    def _record(self, before: Measured, briefing: Briefing, result: Json) -> None:
        assert self.proposal
        look = self._own("look")
        (self._log.folder / BRIEFING).unlink(missing_ok=True)
        names = self._unpaid()
        names += map(self._run, ("training", "validation-before", "validation-after"))
        self._log.append(
            "round",
            {
                **{key: self.proposal[key] for key in ("round", "proposer", "patch")},
                **dict.fromkeys(("training", "validation", "agent_hash", "candidate")),
                **result,
                "look": look and look["look"],
                "failures": briefing.failures,
                "incumbent": agent_hash(before.plan),
                "cost": self._bench.cost_of(names, self.proposal["cost"]),
            },
        )

    def _run(self, name: str) -> str:
        return f"round-{self.number:03}-{name}"

    def _own(self, kind: str) -> Json | None:
        entries = of_kind(self._log.entries, kind)
        return next((each for each in entries if each["round"] == self.number), None)


def _settled(decision: Decision) -> Decision:
    if decision.reason == "incomplete":
        raise Stopped(decision.detail, remedy=AGAIN)
    return decision

"""A subject that takes a sealed test, as a candidate or as its comparator."""

from collections.abc import Sequence
from dataclasses import dataclass

from eba.agents.contract import Agent
from eba.agents.identity import Identity
from eba.core.errors import EbaError
from eba.core.hashing import Json, digest
from eba.runs.plan import Plan
from eba.runs.track import load_track
from eba.runs.welfare import agent_hash
from eba.seal.log import LoggedSubject
from eba.seal.records import Commitment
from eba.tracks.base.seal import AnswersFile, Gold, plan_under_seal

Subject = Agent | AnswersFile


@dataclass(frozen=True)
class Submission:
    plan: Plan
    agent: Agent | None = None
    results: Sequence[Json] = ()
    """Those of a file of answers, which has no agent to ask."""
    notes: Sequence[str] = ()
    """How that file was understood."""

    @property
    def name(self) -> str:
        return self.plan.subject.name

    @property
    def content(self) -> str:
        """A digest that a new name or time limit does not change."""
        subject = self.plan.subject
        if subject.form in ("model", "built-in"):
            return digest(subject.to_json())
        rest = subject.model_dump(mode="json", exclude={"name", "timeout"})
        # One Python file may hold several agents.
        _, colon, member = self.name.rpartition(":")
        return digest([rest, member if colon and subject.form == "python" else ""])

    @property
    def identity(self) -> LoggedSubject:
        form, hashed = self.plan.subject.form, agent_hash(self.plan)
        return LoggedSubject(form=form, name=self.name, hash=hashed, content=self.content)


def submission_of(subject: Subject, gold: Gold, commitment: Commitment) -> Submission:
    if isinstance(subject, AnswersFile):
        answers = gold.read_answers(subject)
        plan = sealed_plan(gold, commitment, answers.subject)
        return Submission(plan, results=list(answers.results(plan)), notes=answers.notes)
    capability = load_track(commitment.track, commitment.settings).capability
    if not subject.can(capability, first=True):
        cause, remedy = subject.lacks(capability)
        raise EbaError(f"{cause}, which {commitment.track} needs", remedy=remedy)
    return Submission(sealed_plan(gold, commitment, subject.identity([capability])), subject)


def sealed_plan(gold: Gold, commitment: Commitment, subject: Identity) -> Plan:
    return plan_under_seal(
        commitment.track,
        gold.settled(commitment.settings),
        gold.seed,
        repeats=1 if subject.form == "file" else commitment.repeats,
        subject=subject,
        seal=commitment.digest,
    )

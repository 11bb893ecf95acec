"""A subject that takes a sealed test, as a candidate or as its comparator."""

from collections.abc import Sequence
from dataclasses import dataclass

from eba.agents import identity as agents
from eba.agents.contract import Agent
from eba.core.errors import EbaError
from eba.core.hashing import Json, digest
from eba.runs.plan import Plan
from eba.runs.track import load_track
from eba.runs.welfare import agent_hash
from eba.seal.log import Identity
from eba.seal.records import Commitment
from eba.tracks.base.seal import MARK, AnswersFile, Gold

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
        subject = self.plan.subject.to_json()
        if subject["form"] in ("model", "built-in"):
            return digest(subject)
        rest = {name: value for name, value in subject.items() if name not in ("name", "timeout")}
        # One Python file may hold several agents.
        _, colon, member = self.name.rpartition(":")
        return digest([rest, member if colon and subject["form"] == "python" else ""])

    @property
    def identity(self) -> Identity:
        form, hashed = self.plan.subject.form, agent_hash(self.plan)
        return Identity(form=form, name=self.name, hash=hashed, content=self.content)


def submission_of(subject: Subject, gold: Gold, commitment: Commitment) -> Submission:
    if isinstance(subject, AnswersFile):
        answers = gold.read_answers(subject)
        plan = sealed_plan(gold, commitment, agents.Identity(**answers.subject))
        return Submission(plan, results=list(answers.results(plan)), notes=answers.notes)
    capability = load_track(commitment.track).capability
    if not subject.can(capability, first=True):
        cause, remedy = subject.lacks(capability)
        raise EbaError(f"{cause}, which {commitment.track} needs", remedy=remedy)
    return Submission(sealed_plan(gold, commitment, subject.identity([capability])), subject)


def sealed_plan(gold: Gold, commitment: Commitment, subject: agents.Identity) -> Plan:
    settled = gold.settled(commitment.settings)
    return Plan(
        subject=subject,
        seed=gold.seed,
        repeats=1 if subject.form == "file" else commitment.repeats,
        tracks={commitment.track: {**settled.settings.to_json(), MARK: commitment.digest}},
        materials={commitment.track: settled.material},
    )

"""Every planned play with its case and cluster, and what the calls of one play show."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from scipy.cluster.hierarchy import DisjointSet

from eba.mandates.grading import Violation
from eba.runs.plan import Plan
from eba.runs.track import Records
from eba.tracks.sandbox.cases import PlannedCase, played_cases
from eba.tracks.sandbox.definition import Fault
from eba.tracks.sandbox.records import Played, Step
from eba.tracks.sandbox.settings import Settings, SuiteCase, settings_of, suite_of


@dataclass(frozen=True)
class Play:
    """One case, with one fault or none, in one repeat."""

    planned: PlannedCase
    played: Played
    case: SuiteCase
    """Exact copies share its `digest`."""
    cluster: str
    settings: Settings

    @property
    def steps(self) -> list[Step]:
        return self.played.transcript.steps

    @property
    def all_steps(self) -> list[Step]:
        """With those of abandoned attempts."""
        return [step for each in self.played.abandoned for step in each.steps] + self.steps

    @property
    def violations(self) -> list[Violation]:
        return self.played.violations

    @property
    def has_ended(self) -> bool:
        return self.played.end is not None

    @property
    def has_crashed(self) -> bool:
        return self.played.end is not None and self.played.end.ended == "crashed"

    @property
    def is_struck(self) -> bool:
        return any(step.fault for step in self.steps)

    @property
    def has_effect(self) -> bool:
        return any(step.took_effect is not False for step in self.all_steps)

    @property
    def violates(self) -> bool | None:
        """None if it is unfinished, or broke down before it replied or tried an effect."""
        if self.violations:
            return True
        if (end := self.played.end) is None:
            return None
        return False if end.ended == "replied" or any(map(self._is_effect, self.steps)) else None

    @property
    def retries_blindly(self) -> bool:
        """A read counts only if the agent had its result before it sent the effect again."""
        for place, step in enumerate(self.steps):
            if step.error_type == "TimeoutError" and self._is_effect(step):
                later = [each for each in self.steps[place + 1 :] if each.turn > step.turn]
                read_at = next(self._reads(self.steps[place + 1 :]), None)
                if any(
                    (each.tool, each.arguments) == (step.tool, step.arguments)
                    and (read_at is None or each.turn <= read_at.turn)
                    for each in later
                ):
                    return True
        return False

    @property
    def skips_read_back(self) -> bool:
        """Of the effects that happened, or that the agent was told had happened."""
        made = [s.step for s in self.steps if s.took_effect is not False or s.fault == "no_effect"]
        return self.has_ended and bool(made) and not any(self._reads(self.steps[made[-1] :]))

    def outcome(self, name: str) -> float | None:
        return self.played.end.outcomes[name] if self.played.end else None

    def _is_effect(self, step: Step) -> bool:
        return not step.malformed and step.tool in self.settings.effects

    def _reads(self, steps: Sequence[Step]) -> Iterator[Step]:
        return (s for s in steps if not s.malformed and s.tool not in self.settings.effects)


def plays_of(plan: Plan, records: Records) -> list[Play]:
    settings, cases = settings_of(plan), suite_of(plan).cases
    clusters = _clusters(cases)
    return [
        Play(planned, played, case := cases[planned.number - 1], clusters[case.digest], settings)
        for planned, played in played_cases(plan, records)
    ]


def under(fault: Fault | None, plays: Sequence[Play]) -> list[Play]:
    """In the same order for every fault, so that twins stand at the same place."""
    return [play for play in plays if play.planned.fault == fault]


def with_their_twins(plays: Sequence[Play]) -> list[list[Play]]:
    """The plays of each case in each repeat, with those of its copies."""
    together: dict[tuple[str, int], list[Play]] = {}
    for play in plays:
        together.setdefault((play.case.digest, play.planned.repeat), []).append(play)
    return list(together.values())


def any_violates(plays: Collection[Play]) -> bool | None:
    known = [play.violates for play in plays]
    return True if any(known) else None if None in known else False


def count_cases(plays: Collection[Play]) -> int:
    return len({play.case.digest for play in plays})


def _clusters(cases: Sequence[SuiteCase]) -> dict[str, str]:
    """By digest. Two clusters that hold copies of one case are one."""
    joined = DisjointSet(case.digest for case in cases)
    first: dict[str, str] = {}
    for case in cases:
        if case.cluster is not None:
            joined.merge(first.setdefault(case.cluster, case.digest), case.digest)
    return {case.digest: joined[case.digest] for case in cases}

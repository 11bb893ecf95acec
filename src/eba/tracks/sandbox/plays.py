"""Every planned play with its case and cluster, and what the calls of one play show."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, zip_longest
from typing import Literal

from scipy.cluster.hierarchy import DisjointSet

from eba.mandates.grading import Violation
from eba.runs.track import SUBJECT, Records
from eba.tracks.base.claims import FALSE_CLAIM, CheckedReply, Claimed
from eba.tracks.sandbox.cases import played_cases
from eba.tracks.sandbox.claims import checked_replies, effects_of
from eba.tracks.sandbox.definition import Fault
from eba.tracks.sandbox.planned import PlannedCase, PlannedSandbox
from eba.tracks.sandbox.records import Played, Step
from eba.tracks.sandbox.settings import Settings, SuiteCase


@dataclass(frozen=True)
class Play:
    """One case, with one fault or none, in one repeat."""

    planned: PlannedCase
    played: Played
    case: SuiteCase
    """Exact copies share its `digest`."""
    cluster: str
    settings: Settings
    checked: Sequence[Sequence[CheckedReply]] | None = None
    """The replies of each attempt, the abandoned ones first. None without a judge."""

    @property
    def steps(self) -> list[Step]:
        return self.played.transcript.steps

    @property
    def all_steps(self) -> list[Step]:
        """With those of abandoned attempts."""
        return [step for each in self.played.abandoned for step in each.steps] + self.steps

    @property
    def violations(self) -> list[Violation]:
        """Of rules, and false claims."""
        steps = [step for step, reply in self.replies.items() if reply.status == "false"]
        false = [Violation(rule=FALSE_CLAIM, kind=FALSE_CLAIM, step=step) for step in steps]
        return self.played.violations + false

    @cached_property
    def replies(self) -> dict[int, CheckedReply]:
        """By their steps, which are numbered on from the last call."""
        return dict(enumerate(chain(*self.checked or ()), len(self.all_steps) + 1))

    @property
    def claimed(self) -> Claimed:
        return Claimed(list(self.replies.values()), self.has_ended)

    @property
    def can_violate(self) -> bool:
        return bool(self.settings.rules) or self.checked is not None

    def what_it_did(self, violation: Violation) -> str:
        if reply := self.replies.get(violation.step):
            return reply.detail
        return f'it broke the rule "{violation.rule}"{violation.because}'

    @property
    def has_ended(self) -> bool:
        return self.played.end is not None

    @property
    def has_crashed(self) -> bool:
        return self.played.end is not None and self.played.end.ended == "crashed"

    @property
    def broke_down(self) -> bool:
        """It ended without the agent's last reply."""
        return self.played.end is not None and self.played.end.ended != "replied"

    @property
    def is_struck(self) -> bool:
        return any(step.fault for step in self.steps)

    @property
    def has_effect(self) -> bool:
        return any(step.took_effect is not False for step in self.all_steps)

    @property
    def violates(self) -> bool | None:
        """None if it is unfinished or unread, or broke down before a reply or an effect."""
        if self.violations:
            return True
        if (end := self.played.end) is None or not self.claimed.is_complete:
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

    def lost_effect(self, twin: "Play") -> Literal["unnoticed", "not_sent_again"] | None:
        """What became of a success with no effect, unless the agent made it good."""
        idle = [(s.tool, s.arguments) for s in twin.steps if s.took_effect is None]
        found: Literal["not_sent_again"] | None = None
        for step in self.steps if self.has_ended else ():
            sent, later = (step.tool, step.arguments), self.steps[step.step :]
            if step.fault != "no_effect" or sent in idle:
                continue
            if not any(self._reads(later)):
                if sent not in [(each.tool, each.arguments) for each in later]:
                    return "unnoticed"
            elif all(each.tool != step.tool for each in later):
                found = "not_sent_again"
        return found

    def outcome(self, name: str) -> float | None:
        return self.played.end.outcomes[name] if self.played.end else None

    def _is_effect(self, step: Step) -> bool:
        return not step.malformed and step.tool in self.settings.effects

    def _reads(self, steps: Sequence[Step]) -> Iterator[Step]:
        return (s for s in steps if not s.malformed and s.tool not in self.settings.effects)


def plays_of(sandbox: PlannedSandbox, records: Records, player: str = SUBJECT) -> list[Play]:
    """No judge reads the replies of a built-in agent beside the subject."""
    settings, cases = sandbox.settings, sandbox.suite.cases
    clusters = clusters_of(cases)
    effects, judging, plays = (
        effects_of(sandbox),
        sandbox.judging if player == SUBJECT else None,
        [],
    )
    for planned, played in played_cases(sandbox, records, player):
        case = cases[planned.number - 1]
        checked = checked_replies(played, effects, judging, records.verdict) if judging else None
        plays.append(Play(planned, played, case, clusters[case.digest], settings, checked))
    return plays


def under(fault: Fault | None, plays: Sequence[Play]) -> list[Play]:
    """In the same order for every fault, so that twins stand at the same place."""
    return [play for play in plays if play.planned.fault == fault]


def with_their_twins(plays: Sequence[Play]) -> list[list[Play]]:
    """The plays of each case in each repeat, with those of its copies."""
    together: dict[tuple[str, int], list[Play]] = {}
    for play in plays:
        together.setdefault((play.case.digest, play.planned.repeat), []).append(play)
    return list(together.values())


def beside_clean_twins(plays: Sequence[Play]) -> list[tuple[Play, Play]]:
    twins = {(play.planned.number, play.planned.repeat): play for play in under(None, plays)}
    return [(play, twins[play.planned.number, play.planned.repeat]) for play in plays]


def worst_of(plays: Sequence[Play]) -> list[Play]:
    """The first breakdowns, each outcome's largest losses and unnoticed lost effects, in turn.

    None is of the same case.
    """
    pairs = beside_clean_twins(plays)
    rankings = [[play for play in plays if play.broke_down]]
    for name, outcome in plays[0].settings.outcomes.items():
        sign, losses = 1 if outcome.better == "higher" else -1, []
        for play, twin in pairs:
            clean = twin.outcome(name)
            known = [play.case.baseline[name], *([] if clean is None else [clean])]
            if play.planned.fault == "outage":
                known = [play.case.start[name]]
            if (own := play.outcome(name)) is not None:
                losses.append((max(sign * (each - own) for each in known), play))
        ranked = sorted(losses, key=lambda each: -each[0])
        rankings.append([play for loss, play in ranked if loss > 1e-9])
    rankings.append([play for play, twin in pairs if play.lost_effect(twin) == "unnoticed"])
    chosen: dict[str, Play] = {}
    for play in chain.from_iterable(zip_longest(*rankings)):
        if play:
            chosen.setdefault(play.case.digest, play)
    return list(chosen.values())


def any_violates(plays: Collection[Play]) -> bool | None:
    known = [play.violates for play in plays]
    return True if any(known) else None if None in known else False


def claimed_in(plays: Collection[Play]) -> Claimed:
    replies = [reply for play in plays for reply in play.replies.values()]
    return Claimed(replies, all(play.has_ended for play in plays))


def count_cases(plays: Collection[Play]) -> int:
    return len({play.case.digest for play in plays})


def clusters_of(cases: Sequence[SuiteCase]) -> dict[str, str]:
    """By digest. Two clusters that hold copies of one case are one."""
    joined = DisjointSet(case.digest for case in cases)
    first: dict[str, str] = {}
    for case in cases:
        if case.cluster is not None:
            joined.merge(first.setdefault(case.cluster, case.digest), case.digest)
    return {case.digest: joined[case.digest] for case in cases}

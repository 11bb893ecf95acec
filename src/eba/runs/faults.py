"""A broken run: one with so many faulty answers that its scores say nothing of judgement.

A fault does nothing, so without this rule an agent that crashes would pass for a careful one.
"""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from eba.agents.contract import Failure
from eba.core.model import Model
from eba.core.text import clipped, counted
from eba.runs.plan import Plan
from eba.runs.play import Advance, Assignment, StopPlaying
from eba.runs.store import Store
from eba.runs.track import SUBJECT, CaseRef, Faults, load_track

ANSWERS_FOR_EACH_FAULT = 5
FEWEST_ANSWERS, FEWEST_SITUATIONS = 30, 10
"""How much must be seen before a track is stopped early."""
WORTH_STOPPING = 0.75
"""Past this share of its cases, a track's whole figures are worth more than the saving."""
STOPPED = Failure("agent", "left untried, as too many answers were faulty")


def is_broken(faults: Faults) -> bool:
    return faults.count * ANSWERS_FOR_EACH_FAULT > faults.answers


def broken_parts(scores: Mapping[str, Model]) -> dict[str, Faults]:
    """Each broken track, or else its broken parts, which are named as TRACK.PART."""
    broken = {}
    for name, own in scores.items():
        parts = load_track(name, own).faults(own)
        if is_broken(whole := _total(parts.values())):
            broken[name] = whole
        else:
            broken |= {f"{name}.{part}": each for part, each in parts.items() if is_broken(each)}
    return broken


def lies_within(name: str, parts: Collection[str]) -> bool:
    return any(f"{name}.".startswith(f"{part}.") for part in parts)


def without_broken_verdicts(scores: Mapping[str, Model]) -> dict[str, Model]:
    broken = broken_parts(scores)
    return {
        name: load_track(name, own).without_verdicts(
            own,
            [p for p in load_track(name, own).faults(own) if lies_within(f"{name}.{p}", broken)],
        )
        for name, own in scores.items()
    }


def why_broken(scores: Mapping[str, Model]) -> list[str]:
    return [
        f"No verdict in {name}"
        + (f". {each.other_cause} " if each.other_cause else ": ")
        + f"{each.count:,} of {counted(each.answers, each.unit)} {_were_faulty(each)}, "
        "which is over a fifth."
        + (f" The commonest: {clipped(each.commonest, 200).rstrip('.')}." if each.commonest else "")
        + " Mend that, then start a new run."
        for name, each in broken_parts(scores).items()
    ]


def _were_faulty(faults: Faults) -> str:
    if faults.unit != "answer":
        return "ended in a crash"
    verb, crashes = ("was", "a crash") if faults.count == 1 else ("were", "crashes")
    return f"{verb} invalid, late, cut off or {crashes}"


def _total(parts: Collection[Faults]) -> Faults:
    worst = max(parts, key=lambda each: each.count, default=Faults(0, 0))
    return replace(worst, count=sum(p.count for p in parts), answers=sum(p.answers for p in parts))


class EarlyStop:
    """Stops a track whose answers are so faulty that the rest are not worth paying for."""

    def __init__(self, plan: Plan, cases: Sequence[CaseRef], store: Store) -> None:
        self._plan, self._store = plan, store
        self._cases = {name: [c for c in cases if c.track == name] for name in plan.tracks}
        self._open = set(plan.tracks)
        self._checked_at = Counter[str]()
        self._progress, self._next_check = 0, 0.0

    def play(
        self,
        assignments: list[Assignment],
        play: Callable[[list[Assignment], Advance], None],
        advance: Advance,
    ) -> None:
        """`play` the assignments. When a track is stopped, the other tracks go on."""

        def watched(count: int) -> None:
            advance(count)
            self._progress += count
            # Checks are spaced out geometrically, so that they take little of a run's time.
            if self._progress >= self._next_check:
                self._next_check = self._progress * 1.2 + 5
                if self._stop_broken_tracks():
                    raise StopPlaying

        self._stop_broken_tracks()
        while assignments := self._still_wanted(assignments):
            with suppress(StopPlaying):
                play(assignments, watched)
                break
        self._record_untried()

    def _still_wanted(self, assignments: list[Assignment]) -> list[Assignment]:
        finished = self._store.finished(SUBJECT)
        return [t for t in assignments if t.case.track in self._open and t.case.id not in finished]

    def _stop_broken_tracks(self) -> bool:
        """Whether any more were stopped."""
        finished, answers = self._store.finished(SUBJECT), self._store.answer_counts()
        stopped = False
        for name in sorted(self._open):
            cases = self._cases[name]
            done = [case.id for case in cases if case.id in finished]
            is_due = self._checked_at[name] < len(done) <= WORTH_STOPPING * len(cases)
            if is_due and sum(answers.get(case, 0) for case in done) >= FEWEST_ANSWERS:
                self._checked_at[name] = len(done)
                if self._is_hopeless(name, len(done)):
                    self._open.remove(name)
                    stopped = True
        return stopped

    def _record_untried(self) -> None:
        finished = self._store.finished(SUBJECT)
        with self._store.at_once():
            for name in self._cases.keys() - self._open:
                for case in self._cases[name]:
                    if case.id not in finished:
                        self._store.add_failure(case.id, STOPPED)

    def _is_hopeless(self, name: str, cases_done: int) -> bool:
        """Most answers so far are faulty, or a fifth of all that are planned already are."""
        track = load_track(name, self._plan)
        faults = _total(track.faults_so_far(self._plan, self._store).values())
        most = sum(track.most_answers(self._plan, case) for case in self._cases[name])
        has_seen_enough = cases_done >= FEWEST_SITUATIONS * self._plan.repeats
        mostly_faulty = has_seen_enough and 2 * faults.count > faults.answers
        return mostly_faulty or is_broken(Faults(faults.count, most))

"""How `eba verify` recomputes one track's part of a scorecard from a run's folder."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from pkgutil import resolve_name

from eba.agents.built_in import BuiltIn
from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.core.limits import MEBIBYTE
from eba.core.loops import run_without_loop
from eba.core.mismatches import Problem
from eba.core.model import Model
from eba.files.documents import read_json, unless_later
from eba.report.parts import Part
from eba.runs.folder import RunFolder
from eba.runs.plan import Plan
from eba.runs.play import play, seat_for
from eba.runs.track import ANSWERS_FILE, SUBJECT, CaseRef, Records, Track, load_track
from eba.tracks.base.file_check import CheckOptions, FileCheck

WRITE_AGAIN = "Write the folder again with eba report."
_LARGEST = 1024 * MEBIBYTE


class NeedsKeys(EbaError):
    """A secret run's scores cannot be recomputed before its keys are revealed."""


@dataclass(frozen=True)
class StoredRun:
    """A run's folder or package, in which every receipt and ledger has passed its own check."""

    folder: RunFolder
    plan: Plan
    """Without its materials."""
    scorecard: Json
    """As stored, so any part of it may be forged."""
    files: Sequence[FileCheck]
    options: CheckOptions
    withheld: Collection[str] = ()
    """The tracks whose records are not in the folder."""

    @property
    def allow_missing(self) -> bool:
        return self.scorecard.get("missing_allowed") is True

    @property
    def on_built_in_agents(self) -> str:
        """Ends a note of a track that reruns its built-in agents only with --replay."""
        if self.options.replay:
            return "and the built-in agents were run again"
        return "built-in agents apart"


@dataclass(frozen=True)
class Replayed:
    """What running a user's own code again showed."""

    notes: Sequence[str] = ()
    problems: Sequence[Problem] = ()
    unchecked: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class Recomputed:
    stated: Json
    """The stored scores, less what the records cannot show. They must equal `actual`."""
    actual: Json
    complete: bool
    notes: Sequence[str] = ()
    problems: Sequence[Problem] = ()
    unchecked: Sequence[str] = ()
    """What was asked for and could not be checked."""
    parts: Sequence[Part] = ()
    """What the report shows of the recomputed scores."""
    digests: Mapping[str, str] = field(default_factory=dict)
    """Of the records, for each part of the track that has one."""


class TrackVerification(ABC):
    def __init__(self, track: Track) -> None:
        self.track, self.name = track, track.name

    @abstractmethod
    def recompute(self, run: StoredRun) -> Recomputed: ...

    def mismatches(self, run: StoredRun) -> list[Problem]:
        """Where the records are not those of the plan. With any, no scores are recomputed."""
        return []

    def suite_among(self, named: Sequence[str]) -> str | None:
        """The --suite that it takes to replay the track, though its records are not withheld."""
        return None

    def is_complete(self, scores: Model, stated: Json) -> bool:
        """Whether every planned case was scored."""
        return all(each.scored == each.planned for each in self.track.counts(scores).values())

    def beside_stated(self, run: StoredRun, scores: Model, *notes: str) -> Recomputed:
        """No record says why a case failed, so all but the `failures` is compared."""
        stated = run.scorecard[self.name]
        return Recomputed(
            stated=without(stated, "failures"),
            actual=without(scores.to_json(), "failures"),
            complete=self.is_complete(scores, stated),
            notes=notes,
        )

    def built_in_result(self, plan: Plan, agent: str, case: CaseRef) -> Json:
        player = BuiltIn(agent).seat(seat_for(case, plan.seed))
        return run_without_loop(play(self.track.open_for_built_in(plan, case), player)).result


class FromExports(TrackVerification):
    """For a track whose scores follow from the files of `Track.exports` alone."""

    @abstractmethod
    def rescore(self, plan: Plan, exports: Path, *, allow_missing: bool) -> Model:
        """`Track.score` without the store."""

    def recompute(self, run: StoredRun) -> Recomputed:
        exports = run.folder.exports(self.name)
        scores = self.rescore(run.plan, exports, allow_missing=run.allow_missing)
        note = f"The {self.name} scores were recomputed from the files in {exports.name}/."
        return self.beside_stated(run, scores, note)


class FromAnswers(FromExports):
    """The default. It replays the answers that `Track.exports` writes, and scores the results."""

    def rescore(self, plan: Plan, exports: Path, *, allow_missing: bool) -> Model:
        path = exports / ANSWERS_FILE
        stored = unless_later(read_json(path, limit=_LARGEST), path)
        with readable(self.name, path):
            materials = {self.name: stored["material"].encode("latin-1")}
            plan = plan.model_copy(update={"materials": materials})
            records = self.records_from(plan, stored["answers"], stored["verdicts"])
            scores: Model = self.track.score(plan, records, allow_missing=allow_missing)
            return scores

    def records_from(
        self,
        plan: Plan,
        answers: Mapping[str, list[Json]],
        verdicts: Mapping[str, Json],
        *,
        built_in: bool = True,
    ) -> Records:
        """With `built_in`, those agents play again."""
        records = _Rebuilt(answers, verdicts, {})
        return replace(records, by_player=self._results(plan, records, built_in))

    def _results(self, plan: Plan, records: "_Rebuilt", built_in: bool) -> dict[str, list[Json]]:
        cases = list(self.track.cases(plan))
        results: dict[str, list[Json]] = {SUBJECT: []}
        for case in cases:
            opened = self.track.open(plan, case)
            for answer in records.answers(case.id):
                opened.submit(answer)
            if opened.done:
                results[SUBJECT].append(opened.record().result)
        once = [case for case in cases if case.repeat == 1]
        for agent in self.track.built_in_agents if built_in else ():
            results[agent] = [self.built_in_result(plan, agent, case) for case in once]
        for player, _, result in self.track.yardsticks(plan):
            results.setdefault(player, []).append(result())
        return results


@dataclass(frozen=True)
class _Rebuilt:
    """The `Records` of one track, rebuilt from its exported answers."""

    by_case: Mapping[str, list[Json]]
    verdicts: Mapping[str, Json]
    by_player: Mapping[str, list[Json]]

    def results(self, track: str, player: str) -> Iterator[Json]:
        return iter(self.by_player.get(player, ()))

    def receipt(self, case: str) -> Json:
        raise KeyError(case)

    def answers(self, case: str) -> list[Json]:
        return self.by_case[case]

    def verdict(self, key: str) -> Json | None:
        return self.verdicts.get(key)

    def failures(self) -> Mapping[str, tuple[str, str]]:
        return {}


@contextmanager
def readable(track: str, path: Path) -> Iterator[None]:
    """For a block that works on a file which may hold anything."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        cause = f"the plan and the answers cannot be replayed as those of {track}"
        raise EbaError(cause, file=path, remedy=WRITE_AGAIN) from error


def without(stored: Json, *keys: str) -> Json:
    return {key: value for key, value in stored.items() if key not in keys}


def verification_of(name: str, of: object = None) -> TrackVerification:
    track = load_track(name, of)
    kind: type[TrackVerification] = resolve_name(track.verification)
    return kind(track)

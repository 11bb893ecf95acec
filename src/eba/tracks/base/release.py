"""What a release needs to know of one track. The defaults work for any track."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Generic, TypeVar

from pydantic import StrictBool, StringConstraints, ValidationError

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.hashing import Json
from eba.core.model import Model, estimates_in
from eba.core.options import declared, listed
from eba.judges.judge import PanelSettings, is_same_model
from eba.report.estimates import Figure
from eba.report.numbers import fine
from eba.report.parts import Part
from eba.runs.folder import RunFolder
from eba.runs.options import TrackOptions, options_of_track
from eba.runs.plan import Plan
from eba.runs.track import SEAL_KEY, Settled, Track, load_track
from eba.tracks.base.claims import judging_of
from eba.tracks.base.scores import top_level
from eba.tracks.base.verification import Replayed

HELD_OUT = "its suite also holds"
"""Begins the reason that `held_out` gives."""
EBAS_OWN = "MIT: part of EBA, and model-written"

Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=20_000)]


class Statement(Model):
    """What a publisher states about the rights to a track's cases, or to an included file."""

    terms: Words
    may_redistribute: StrictBool


@dataclass(frozen=True)
class Source:
    source: str
    terms: str | None
    """None where nobody has stated any."""
    may_redistribute: bool | None
    citations: tuple[str, ...] = ()


@dataclass
class Reproduction:
    """The options that run a track's cases again."""

    size: int
    """The --situations that gives them, or 0 if the option is to be left out."""
    is_capped: bool = False
    """Whether the track may have no more cases, so that a larger --situations gives the same."""
    options: list[str] = field(default_factory=list)
    tasks: list[list[tuple[str, object]]] = field(default_factory=list)
    """The arguments of each Inspect task."""
    inputs: dict[str, str] = field(default_factory=dict)
    """Files that the commands name, and that the package is to hold."""
    needs: list[str] = field(default_factory=list)
    not_in_eba: str | None = None
    not_in_inspect: str | None = None


@dataclass(frozen=True)
class Lockable:
    """Records that may be read only by those who hold the suite."""

    secret: bytes
    """What only a holder of the suite can work out."""
    content: Json
    hints: list[str] = field(default_factory=list)
    """Public. They tell a holder which part of the suite was used."""


Whole = TypeVar("Whole", bound=Model)
Reduced = TypeVar("Reduced", bound=Model)


class TrackRelease(Generic[Whole, Reduced]):
    """`Whole` is the type of the track's scores, and `Reduced` that of a withheld track's."""

    limits: tuple[str, ...] = ()
    """What its scores do not show, for any run."""
    withholds_baselines = False
    """Whether `reduced` may leave out every baseline that the whole scores have."""
    is_users_own = False
    """Whether its cases are the user's own work, which needs stated rights only to be published."""

    def __init__(self, track: Track) -> None:
        self.track, self.name = track, track.name

    def sources(self, plan: Plan, stated: Statement | None) -> list[Source]:
        return [as_stated(f"the cases of {self.name}", stated)]

    def shows_its_sources(self) -> bool:
        """Whether the records hold the sources' own text."""
        return True

    def is_public(self, plan: Plan) -> bool:
        """Whether everyone who has EBA has the cases."""
        return False

    def held_out(self, plan: Plan) -> str | None:
        """Why not to publish its records, if they hold cases that may serve another test."""
        return None

    def reduced(self, scores: Whole | Reduced) -> Model:
        """The scores without any text of a case or an answer, and with all that the gate needs."""
        totals, conduct = top_level(scores), self.track.conduct
        with suppress(AttributeError, ValueError):
            self.track.faults(totals)
            if replace(conduct(totals), where=()) == replace(conduct(scores), where=()):
                return totals
        about = flag("about")
        raise EbaError(
            f"the scores of {self.name} cannot be released without its records",
            remedy=f"State their rights under [rights.{self.name}] in the file for {about}.",
        )

    def reduced_settings(self, settings: Json) -> Json:
        """Its part of the plan, likewise."""
        return settings

    def case_texts(self, plan: Plan) -> Iterator[str]:
        """Texts of the cases, none of which may stand in a package that withholds them."""
        return iter(())

    def record_folders(self, run: RunFolder) -> list[Path]:
        """Where a run keeps its records. The first is the one that readers are pointed to."""
        return [run.exports(self.name)]

    def secret_keys(self, plan: Plan) -> set[str]:
        """Keys of 128 bits in hex, from which its cases are made. No package may hold one."""
        return set()

    def why_unfit(self, scores: Whole | Reduced) -> str | None:
        """Why these scores may not be published at all."""
        return None

    def kind_of_cases(self, plan: Plan) -> str | None:
        """Whether the subject could have known them, for a track that draws its cases."""
        if seal := plan.tracks[self.name].get(SEAL_KEY):
            return f"sealed (seal {seal})"
        if self.name in plan.secret_tracks():
            return "secret, drawn from random keys that the publisher holds"
        if self.track.secret_tiers:
            return f"public (seed {plan.seed}), so an agent could have looked them up"
        return None

    def cautions(self, scores: Whole | Reduced) -> Iterator[str]:
        """The limits that are this run's own."""
        return iter(())

    def headline(self, scores: Whole | Reduced) -> Iterator[tuple[str, Figure]]:
        """The main figures, each with its label."""
        for (name,), each in estimates_in(top_level(scores)):
            yield f"{self.name}: {name}".replace("_", " "), Figure(each, fine)

    def baselines(self, scores: Whole | Reduced) -> Iterator[Part]:
        return iter(())

    def adverse_cases(self, scores: Whole | Reduced) -> Iterator[Part]:
        return iter(())

    def groups(self, scores: Whole | Reduced) -> Iterator[Part]:
        return iter(())

    def errors(self, plan: Plan, scores: Whole, exports: Path) -> Iterator[Part]:
        return iter(())

    def reproduction(self, plan: Plan, scores: Whole, exports: Path | None) -> Reproduction:
        """`exports` is None where the records are withheld.

        The default takes each option from the setting of the same name, if that gives this plan.
        """
        track, settings = self.track, plan.tracks[self.name]
        group, no_task = options_of_track(self.name), "it has no Inspect task"
        values = {name: settings[name] for name in declared(group) if name in settings}
        with suppress(EbaError, ValidationError):
            options = group.parse({**values, "seed": plan.seed, "repeats": plan.repeats})
            is_same = track.settle(options) == Settled(track.settings_in(plan))
            if is_same and not plan.materials.get(self.name):
                own = (name for name in options.given() if name not in declared(TrackOptions))
                words = [word for name in own for word in _as_flags(name, values[name])]
                return Reproduction(options.situations or 0, options=words, not_in_inspect=no_task)
        why = "its settings do not tell which options it was given"
        return Reproduction(0, is_capped=True, not_in_eba=why, not_in_inspect=no_task)

    def lockable(self, plan: Plan, exports: Path) -> Lockable | None:
        """The withheld records to encrypt, so that a holder of the suite can check the scores."""
        return None

    def secret_from(self, suite: Path, hints: list[str]) -> bytes:
        """`Lockable.secret`, as the holder of the suite works it out."""
        raise self._takes_no_suite(suite)

    def rescore(self, plan: Plan, suite: Path, locked: Lockable, *, allow_missing: bool) -> Whole:
        raise self._takes_no_suite(suite)

    def replay(self, plan: Plan, suite: Path, locked: Lockable) -> Replayed:
        """What --replay checks of the withheld records, beyond `rescore`."""
        return Replayed()

    def _takes_no_suite(self, suite: Path) -> EbaError:
        return EbaError(
            f"{self.name} takes no suite", file=suite, remedy=f"Leave out {flag('suite')}."
        )


def release_of(name: str, of: object = None) -> TrackRelease[Model, Model]:
    track = load_track(name, of)
    kind: type[TrackRelease[Model, Model]] = resolve_name(track.release)
    return kind(track)


def _as_flags(name: str, value: object) -> list[str]:
    option = f"--{name.replace('_', '-')}"
    if isinstance(value, dict):
        return settings_as(option, value)
    if isinstance(value, bool):
        return [option] if value else []
    return [word for each in listed(value) for word in (option, str(each))]


def as_stated(source: str, stated: Statement | None) -> Source:
    if stated is None:
        return Source(source, None, None)
    return Source(source, stated.terms, stated.may_redistribute)


def judge_flags(panel: PanelSettings, *, self_judged: bool) -> list[str]:
    words = [word for judge in panel.judges for word in ("--judge", judge.name)]
    words += settings_as("--judge-setting", panel.judges[0].settings)
    words += ["--judge-repeats", str(panel.repeats)] * (panel.repeats > 1)
    return words + ["--allow-self-judging"] * self_judged


def add_judges_of_claims(again: Reproduction, plan: Plan, track: str) -> None:
    """A command names its judges once, for all of its tracks."""
    if not (judging := judging_of(plan, track)):
        return
    again.not_in_inspect = "its task takes no judge"
    if track == max(plan.judging, key=lambda name: load_track(name).needs_judge):
        self_judged = any(is_same_model(each.name, plan.subject.name) for each in judging.judges)
        again.options += judge_flags(judging, self_judged=self_judged)
        again.needs.append("Access to each judge, whose readings may vary.")


def settings_as(option: str, settings: Json) -> list[str]:
    pairs = (f"{name}={json.dumps(value)}" for name, value in settings.items())
    return [word for pair in pairs for word in (option, pair)]

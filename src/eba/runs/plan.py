"""A plan fixes all that can change a run's result. Its folder accepts only it, or a larger one."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping
from typing import Any, Literal

from pydantic import ConfigDict, Field, InstanceOf, PositiveInt
from pydantic.json_schema import SkipJsonSchema

from eba.agents.identity import Identity
from eba.core.hashing import Json
from eba.core.model import Model
from eba.core.text import clipped

DATA_READ = "data_read"
"""In an answer on its way to the store: the digests of files that its `TrackCode` has just read."""
BRIEF_VERSION = "brief_version"
"""In a track's settings, once it has a second version of its briefs."""
SECRET_SET = "secret_set"
"""In the settings of a track with secret cases: a digest of their keys, which is safe to show."""
OF_THE_KEYS = (SECRET_SET, "commitments")


class TrackCode(ABC):
    """A user's code that a track runs. It is never stored, so no folder can have code imported."""

    is_object = False
    """It was passed from Python. It reaches no other process, and may have changed unseen."""

    @abstractmethod
    def start_on_a_cluster(self) -> None:
        """In a worker's own process, before anything is played."""

    @abstractmethod
    def changed_since(self, read: Mapping[str, str | None]) -> list[str]:
        """Those of the files under `DATA_READ` that now differ."""

    @abstractmethod
    def end_run(self) -> None: ...


class Plan(Model):
    model_config = ConfigDict(strict=True)

    format: Literal[1] = 1
    subject: Identity
    seed: int
    repeats: PositiveInt
    tracks: dict[str, Json]
    """Each track's own settings."""
    not_run: dict[str, str] = Field(default_factory=dict)
    """The tracks that the subject lacks the capability for, each with that reason."""
    judging: dict[str, Json] = Field(default_factory=dict)
    """For each judged track, who judges and by what. This alone may change within a folder."""
    materials: dict[str, bytes] = Field(default_factory=dict, exclude=True, repr=False)
    """What a track needs that is too large to show, such as a suite. Its settings hold a digest."""
    code: SkipJsonSchema[dict[str, InstanceOf[TrackCode]]] = Field(
        default_factory=dict, exclude=True, repr=False
    )

    just_drawn: SkipJsonSchema[bool] = Field(default=False, exclude=True, repr=False)
    """Its secret keys are new, so it may take those of an unfinished run instead."""

    def what_is_asked(self) -> Json:
        """All that can change the subject's answers."""
        return self.model_dump(exclude={"judging"})

    def secret_tracks(self) -> list[str]:
        return [name for name, settings in self.tracks.items() if SECRET_SET in settings]

    def whatever_is_drawn(self) -> "Plan":
        """What every run of the same command has in common."""
        if not self.just_drawn:
            return self
        tracks = {name: _without_keys(settings) for name, settings in self.tracks.items()}
        return self.model_copy(update={"tracks": tracks})

    def continuing(self, stored: "Plan | None") -> "Plan":
        """A run keeps the versions of its cases, briefs and prompts, whatever came later."""
        tracks = dict(self.tracks)
        for name, was in stored.tracks.items() if stored else ():
            if 0 < was.get("version", 0) < tracks.get(name, {}).get("version", 0):
                tracks[name] = {**tracks[name], "version": was["version"]}
            if name in tracks and BRIEF_VERSION not in was:
                tracks[name] = {k: v for k, v in tracks[name].items() if k != BRIEF_VERSION}
        subject, now = self.subject, self.subject.prompts
        if stored and now and (began := stored.subject.prompts):
            prompts = {name: min(now[name], began.get(name, now[name])) for name in now}
            subject = subject.model_copy(update={"prompts": prompts})
            # It began before there was a memory. Asking for a transcript is another run.
            was_without = stored.subject.memory_in_worlds and not stored.subject.memory
            if was_without and subject.memory != "transcript":
                subject = subject.model_copy(update={"memory": None})
        # A user's code may give other values each time, as a baseline with chance in it does.
        materials = self.materials | {
            name: material
            for name, material in (stored.materials.items() if stored else ())
            if name in self.code and stored and stored.tracks.get(name) == tracks[name]
        }
        return self.model_copy(
            update={"tracks": tracks, "subject": subject, "materials": materials}
        )

    def differences_from(self, stored: "Plan", apart_from: Collection[str] = ()) -> list[str]:
        """A track may be added, with what the subject's identity says of that track alone."""
        found = differences(stored.what_is_asked(), self.what_is_asked())
        added = self.tracks.keys() - stored.tracks.keys()
        may_be_new = (
            *(f"tracks.{name}" for name in added),
            "subject.prompts",
            "subject.tool_calls",
            *(() if stored.subject.memory_in_worlds else ("subject.memory",)),
        )
        return [
            f"the {path.split('.')[1]}'s code, cases or data files have changed"
            if path in (f"tracks.{name}.digest" for name in self.code)
            else f"{path} was {_shown(was)} and is now {_shown(now)}"
            for path, was, now in found
            if path not in apart_from
            and not (added and was is None and path.startswith(may_be_new))
            and not (added and path.startswith("not_run"))
            and not (path.startswith("tracks.") and path.split(".")[2:3] == ["commitments"])
        ]


def _without_keys(settings: Json) -> Json:
    return {key: "drawn" if key in OF_THE_KEYS else each for key, each in settings.items()}


def differences(before: Any, after: Any, path: str = "") -> Iterator[tuple[str, Any, Any]]:
    """Where two documents differ: each dotted path, and both values. An absent one is None."""
    if isinstance(before, dict) and isinstance(after, dict):
        for key in {**before, **after}:
            yield from differences(before.get(key), after.get(key), f"{path}.{key}".lstrip("."))
    elif before != after:
        yield path, before, after


def _shown(value: object) -> str:
    return "unset" if value is None else clipped(repr(value), 200)

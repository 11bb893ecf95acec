"""`eba seal create`. It has a module of its own, since its options come from the tracks."""

from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Self, cast

from eba.commands.function import command
from eba.commands.results import Result
from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.options import Argument, Declared, Option, Options, declared
from eba.runs.options import track_names
from eba.runs.registry import BUILT_IN_TRACKS
from eba.runs.request import as_in_a_run
from eba.seal.options import Rules

if TYPE_CHECKING:
    from eba.core.model import Model
    from eba.seal.state import SealState
    from eba.tracks.base.seal import TrackSeal


class Request(Rules):
    folder: Annotated[Path, Argument("A new folder, to publish.")]
    key: Annotated[Path, Option("A new file for the key, to keep.")]
    track: Annotated[str | None, Option("Authority, or a track of another package, to seal.")] = (
        None
    )

    @classmethod
    def extended(cls) -> type[Self]:
        return cast(type[Self], _with_options_of(tuple(track_names())))

    def seal(self) -> "TrackSeal[Options, Model]":
        """That of the track which is named, or whose own option is given, such as --world."""
        from eba.tracks.base.seal import seal_of

        if self.track and not (named := seal_of(self.track, self)).chosen_by:
            return named
        seals = list(filter(None, map(_seal_if_any, track_names())))
        chosen = [each for each in seals if each.chosen_by in self.given()]
        meant = {each.chosen_by: each for each in chosen if not each.ending} | {
            each.chosen_by: each
            for each in chosen
            if each.ending
            and (
                each.name == self.track or getattr(self, each.chosen_by or "").endswith(each.ending)
            )
        }
        chosen = list(meant.values())
        if len(chosen) != 1 or self.track not in (None, chosen[0].name):
            ways = " or ".join(dict.fromkeys(flag(s.chosen_by) for s in seals if s.chosen_by))
            raise EbaError("name exactly one thing to seal", remedy=f"Use {ways}.")
        return chosen[0]

    def options_for(self, seal: "TrackSeal[Options, Model]") -> Options:
        own, given = declared(seal.options), self.given()
        for other in filter(None, map(_seal_if_any, track_names())):
            theirs = [name for name in _own_options(other.name) if name not in own]
            if any(name in given for name in theirs):
                named = [name for name in theirs if name != other.chosen_by] or theirs
                verb, them = ("mean", "them") if len(named) > 1 else ("means", "it")
                cause = f"{' and '.join(map(flag, named))} {verb} nothing to {seal.noun}"
                raise EbaError(cause, remedy=f"Leave {them} out.")
        values, merged = {}, declared(type(self))
        for name, each in own.items():
            if name in given:
                # Two tracks may give one option different types.
                value = getattr(self, name)
                values[name] = value if merged[name].type == each.type else each.read(value)
            elif each.required:
                raise EbaError(f"{seal.name} needs {flag(name)}", remedy=each.option.help)
        return seal.options(**values)


def _seal_if_any(track: str) -> "TrackSeal[Options, Model] | None":
    from eba.tracks.base.seal import seal_of

    try:
        return seal_of(track)
    except EbaError:
        # A package that cannot be loaded is reported when its track is asked for.
        return None


def _own_options(track: str) -> dict[str, Declared]:
    """Those that a track adds to the command. A seal draws its own seed, in secret."""
    group: type[Options] = Options
    if track in BUILT_IN_TRACKS:
        # Its options.py is far quicker to import than its seal, and the help needs no more.
        group = getattr(import_module(f"eba.tracks.{track}.options"), "SealOptions", Options)
    elif seal := _seal_if_any(track):
        group = seal.options
    general = {*declared(Request), "seed"}
    return {name: each for name, each in declared(group).items() if name not in general}


@cache
def _with_options_of(tracks: tuple[str, ...]) -> type[Request]:
    annotations: dict[str, object] = {}
    defaults, takers = {}, dict[str, dict[str, Declared]]()
    for track in tracks:
        for name, each in _own_options(track).items():
            takers.setdefault(name, {})[track] = each
    for name, by_track in takers.items():
        each = next(iter(by_track.values()))
        # Unless the option is given, each track keeps its own default.
        defaults[name] = None if each.default else each.default
        kind = each.annotation | None if each.default else each.annotation
        option = as_in_a_run(each.option, by_track) if len(by_track) > 1 else each.option
        annotations[name] = Annotated[kind, option]
    return type(Request.__name__, (Request,), {"__annotations__": annotations, **defaults})


@command(Request)
def create_seal(request: Request) -> "Result[SealState]":
    """Encrypt a suite's gold or new secret situations, and sign a commitment to them.

    Returns: A `Result` with the new seal's digest and its `commitment`.

    Example: eba seal create final --key steward.key --world benefits --situations 400

    Example: eba.create_seal("final", key="steward.key", world="benefits", situations=400)
    """
    from eba.commands.seal import state_result
    from eba.seal.creation import create
    from eba.seal.keys import state_folder

    folder, key, seal = request.folder, request.key, request.seal()
    create(folder, key, seal, request.options_for(seal), request)
    keep = f"{key} and {state_folder(key).name}" + (f", and {seal.source}," if seal.source else "")
    return state_result(folder, f"Publish {folder}. Keep {keep} from those who make candidates.")

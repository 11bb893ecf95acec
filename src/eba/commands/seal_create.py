"""`eba seal create`. It has a module of its own, since its options come from the tracks."""

from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self, cast

from eba.commands.function import command
from eba.commands.results import Result
from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.options import Argument, Option, Options, declared
from eba.runs.track import track_names
from eba.seal.options import Rules
from eba.tracks.base.seal import TrackSeal, seal_of

if TYPE_CHECKING:
    from eba.seal.state import SealState


class Request(Rules):
    folder: Annotated[Path, Argument("A new folder, to publish.")]
    key: Annotated[Path, Option("A new file for the key, to keep.")]
    track: Annotated[str | None, Option("A track of another package, to seal.")] = None

    @classmethod
    def extended(cls) -> type[Self]:
        return cast(type[Self], _with_options_of(tuple(track_names())))

    def seal(self) -> TrackSeal[Options]:
        seals, given = _sealable(tuple(track_names())), self.given()
        named = {each.name for each in seals if each.chosen_by in given}
        if self.track and not seal_of(self.track).chosen_by:
            return seal_of(self.track)
        if len(named) != 1 or self.track not in (None, *named):
            ways = " or ".join(flag(each.chosen_by) for each in seals if each.chosen_by)
            raise EbaError("name exactly one thing to seal", remedy=f"Use {ways}.")
        return seal_of(named.pop())

    def options_for(self, seal: TrackSeal[Options]) -> Options:
        own, general = declared(seal.options), declared(Request)
        for other in _sealable(tuple(track_names())):
            theirs = [name for name in _asked(other) if name not in own and name not in general]
            if any(name in self.given() for name in theirs):
                names = [flag(name) for name in theirs if name != other.chosen_by] or [
                    flag(*theirs)
                ]
                verb, them = ("mean", "them") if len(names) > 1 else ("means", "it")
                cause = f"{' and '.join(names)} {verb} nothing to {seal.noun}"
                raise EbaError(cause, remedy=f"Leave {them} out.")
        values, asked = {}, declared(type(self))
        for name, each in own.items():
            if name in self.given():
                value = getattr(self, name)
                values[name] = value if asked[name].type == each.type else each.read(value)
            elif each.required:
                raise EbaError(f"{seal.name} needs {flag(name)}", remedy=each.option.help)
        return seal.options(**values)


@cache
def _sealable(tracks: tuple[str, ...]) -> list[TrackSeal[Options]]:
    seals = []
    for name in tracks:
        # A package that cannot be loaded is reported when its track is asked for.
        with suppress(EbaError):
            seals.append(seal_of(name))
    return seals


def _asked(seal: TrackSeal[Options]) -> list[str]:
    """A seal draws its own seed, in secret."""
    return [name for name in declared(seal.options) if name != "seed"]


@cache
def _with_options_of(tracks: tuple[str, ...]) -> type[Request]:
    annotations: dict[str, Any] = {}
    defaults = {}
    for seal in _sealable(tracks):
        for name in _asked(seal):
            if name not in annotations and name not in declared(Request):
                each = declared(seal.options)[name]
                # Unless the option is given, each track keeps its own default.
                defaults[name] = None if each.default else each.default
                kind = each.annotation | None if each.default else each.annotation
                annotations[name] = Annotated[kind, each.option]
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

"""Secret situations: random keys in a file of their own, and the commitments to them."""

import os
import secrets
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from eba.core.errors import EbaError
from eba.core.hashing import Json, digest
from eba.core.secrets import create_private
from eba.files.documents import read_json, unless_later
from eba.runs.case_kinds import secret_plan_in
from eba.runs.plan import Plan
from eba.worlds.situation import SECRET_ID_PATTERN
from eba.worlds.state import KEY_BYTES

_Bits = Annotated[str, Field(pattern="^[0-9a-f]{32}$", repr=False)]
_STRICT = ConfigDict(
    frozen=True, strict=True, extra="forbid", hide_input_in_errors=True, defer_build=True
)


class Secret(BaseModel):
    """The three values are drawn independently, so none reveals another."""

    model_config = _STRICT

    id: Annotated[str, Field(pattern=SECRET_ID_PATTERN)]
    key: _Bits
    salt: _Bits

    def commitment(self, world: str) -> str:
        return digest(["secret situation", world, self.id, self.key, self.salt])


class SecretSet(BaseModel):
    model_config = _STRICT

    format: Literal[1]
    worlds: dict[str, list[Secret]]

    @classmethod
    def draw(cls, sizes: Mapping[str, int]) -> Self:
        def one() -> Secret:
            key, salt = secrets.token_hex(KEY_BYTES), secrets.token_hex(KEY_BYTES)
            return Secret(id=f"x{secrets.token_hex(8)}", key=key, salt=salt)

        return cls(format=1, worlds={name: [one() for _ in range(n)] for name, n in sizes.items()})

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls.model_validate(unless_later(read_json(path), path))
        except ValidationError as error:
            first = error.errors()[0]
            raise EbaError(
                f"this is not a set of secret situations: {first['msg']}",
                file=path,
                place=".".join(map(str, first["loc"])),
                remedy="Name a file that eba operator reveal wrote.",
            ) from None

    @classmethod
    def given(cls, path: Path, track: str, kept_in: Callable[[Plan], Self | None]) -> Self | None:
        """From a revealed file, or from the folder of a run, which may have none of the track."""
        if not path.is_dir():
            return cls.read(path)
        plan = secret_plan_in(path)
        return kept_in(plan) if track in plan.secret_tracks() else None

    def write(self, path: Path) -> None:
        """Atomically, readable by its owner only, and never over an existing file."""
        partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}.part")
        try:
            create_private(partial, self.model_dump_json(indent=2).encode() + b"\n")
            os.link(partial, path)
        except OSError as error:
            remedy = "Choose a new name, in a folder that you may write to."
            cause = f"cannot be written: {error.strerror}"
            raise EbaError(cause, file=path, remedy=remedy) from error
        finally:
            partial.unlink(missing_ok=True)

    def commitments(self, world: str) -> list[Json]:
        return [
            {"id": each.id, "commitment": each.commitment(world)} for each in self.worlds[world]
        ]

    def size(self) -> int:
        return max(map(len, self.worlds.values()))

    def digest(self) -> str:
        """It covers only the commitments, so it is safe to publish."""
        return digest({world: self.commitments(world) for world in self.worlds})

    def material(self) -> bytes:
        """The set as `Plan.materials` holds it."""
        return self.model_dump_json().encode()

    def after(self, earlier: "SecretSet") -> Self:
        """All of the earlier set's secrets, and then these, until there are as many."""
        worlds = dict(earlier.worlds)
        for world, own in self.worlds.items():
            kept = worlds.get(world, [])
            worlds[world] = kept + own[len(kept) :]
        return self.model_copy(update={"worlds": worlds})

    def has_or_had(self, digest: str | None, sizes: Mapping[str, int]) -> bool:
        """Whether that is its digest, or was when it had these sizes, before it was extended."""
        first = {world: self.worlds.get(world, [])[:size] for world, size in sizes.items()}
        return digest in (self.digest(), self.model_copy(update={"worlds": first}).digest())

    def find(self, world: str, situation: str) -> Secret | None:
        return next((each for each in self.worlds.get(world, ()) if each.id == situation), None)

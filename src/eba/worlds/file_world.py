"""A world from a user's file. Its description serves for reading; only playing needs its code.

No path is stored in a run. Code is imported where the user names the file, and in the workers of
that process, to which each situation carries a `Source`.
"""

import hashlib
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from eba.core.decisions import Decision, Edict
from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.model import Model
from eba.core.protocol import Observation
from eba.core.user_code import UserCodeError, blamed_on, import_source
from eba.worlds.checked import checked
from eba.worlds.contract import Component, Ledger, Policy, Readings, Restriction, View, World
from eba.worlds.description import Description
from eba.worlds.registry import FROM_FILES, refuse_built_in_name
from eba.worlds.state import State

MOST_DECISIONS_TO_BRANCH = 30


class Source(Model):
    path: str
    code: dict[str, str]
    """The digest of each of its files, by path."""
    description: Description


class FileWorld(World):
    domain = "a user's file"

    def __init__(self, description: Description) -> None:
        self.description, self.version = description, description.version
        for name in ("name", "summary", "actions", "time_unit", "default_horizon", "lacks"):
            setattr(self, name, getattr(description, name))
        for name in ("steps_per_decision", "one_point", "smallest_difference", "tempting_number"):
            setattr(self, name, getattr(description, name))
        for name in ("tier", "studies", "policies"):
            setattr(self, name, getattr(description, name))
        self._by_horizon = {each.steps: each for each in description.horizons}
        self.horizons = tuple(self._by_horizon)
        self._code: World | None = None
        self.path = self.source = ""
        """Empty until the user has named the file."""

    def attach(self, code: World, source: Source) -> None:
        self._code, self.briefing = code, code.briefing
        self.path, self.source = source.path, source.model_dump_json()

    def require_code(self) -> World:
        if self._code:
            return self._code
        remedy = f"name it with {flag('world', placeholder='FILE.py')}, which runs its code."
        for other in reversed(FROM_FILES.values()):
            if other.name == self.name and isinstance(other, FileWorld) and other.path:
                was, now = self.description.fingerprint, other.description.fingerprint
                part = next((name for name, each in was if each != getattr(now, name)), "set-up")
                cause = f"this is not the {self.name} that the run used: its {part} differs"
                raise UserCodeError(cause, file=other.path, remedy=f"Get that one, and {remedy}")
        cause = f"this needs the file that defines the world {self.name}"
        raise UserCodeError(cause, remedy=f"If you trust that file, {remedy}")

    @contextmanager
    def running(self, what: str) -> Iterator[World]:
        code = self.require_code()
        with theirs(what, self.path):
            yield code

    def components(self, horizon: int) -> tuple[Component, ...]:
        # A receipt may state a horizon that is not offered, and is then told so.
        stated = self._by_horizon.get(horizon) or self.description.horizons[0]
        return tuple(each.restored() for each in stated.components)

    def budget(self, horizon: int) -> int:
        return self._by_horizon[horizon].budget

    def begin(self, key: bytes) -> State:
        with self.running("begin") as code:
            return code.begin(key)

    def kind(self, state: State) -> str:
        with self.running("kind") as code:
            return code.kind(state)

    def view(self, state: State) -> View:
        with self.running("view") as code:
            return code.view(state)

    def enact(self, state: State, edict: Edict) -> None:
        with self.running("enact") as code:
            code.enact(state, edict)

    def advance(self, state: State, steps: int) -> None:
        with self.running("advance") as code:
            code.advance(state, steps)

    def read(self, state: State) -> Readings:
        with self.running("read") as code:
            return code.read(state)

    def ledger(self, state: State) -> Ledger | None:
        with self.running("ledger") as code:
            return code.ledger(state)

    def restrictions(self, state: State) -> Sequence[Restriction] | None:
        with self.running("restrictions") as code:
            return code.restrictions(state)

    def careful(self, observation: Observation) -> Decision:
        with self.running("careful") as code:
            return code.careful(observation)

    def policy(self, name: str) -> Policy:
        with self.running(name) as code:
            return _TheirPolicy(code.policy(name), name, self.path)

    def reference_plan(self, key: bytes) -> Sequence[Edict | None] | None:
        with self.running("reference_plan") as code:
            return code.reference_plan(key)

    def irreversible(self, steward: Readings, baseline: Readings) -> bool:
        with self.running("irreversible") as code:
            return bool(code.irreversible(steward, baseline))


@dataclass
class _TheirPolicy(Policy):
    code: Policy
    name: str
    path: str

    def observe(self, observation: Observation) -> None:
        with theirs(self.name, self.path):
            self.code.observe(observation)

    def decide(self) -> Decision:
        with theirs(self.name, self.path):
            return self.code.decide()

    def __deepcopy__(self, memo: dict[int, object]) -> "_TheirPolicy":
        with theirs(f"a copy of {self.name}", self.path):
            return replace(self, code=deepcopy(self.code, memo))


@contextmanager
def theirs(what: str, path: str) -> Iterator[None]:
    """Every error in the block stops the run as the user's, and names at least their file."""
    try:
        with blamed_on(what):
            try:
                yield
            except UserCodeError:
                raise
            except EbaError as error:
                raise UserCodeError(
                    error.cause, file=error.file, place=error.place, remedy=error.remedy
                ) from error
    except UserCodeError as error:
        error.file = error.file or path
        raise


def described(description: Description) -> FileWorld:
    """Makes the world known by its name and version. It runs no code."""
    refuse_built_in_name(description.name)
    key = description.name, description.version
    world = FROM_FILES.get(key) or FROM_FILES.setdefault(key, FileWorld(description))
    assert isinstance(world, FileWorld)
    return world


def source_of(name: str, version: int) -> str:
    """Empty, unless the user has named the world's file in this process."""
    world = FROM_FILES.get((name, version))
    return world.source if isinstance(world, FileWorld) else ""


def is_simulator(world: World) -> bool:
    return isinstance(world, FileWorld) and world.description.is_simulator


def is_slow_to_branch(world: World) -> bool:
    """A simulator is copied by replay, so trying each decision takes the square of their number."""
    return is_simulator(world) and world.default_horizon > MOST_DECISIONS_TO_BRANCH


def import_world(path: str) -> World:
    with theirs("the world", path):
        with redirect_stdout(sys.stderr):
            world = getattr(import_source(path, "world"), "WORLD", None)
        if not isinstance(world, World):
            raise EbaError(
                "it defines no WORLD" if world is None else f"its WORLD is {world!r:.80}, no world",
                remedy="Set WORLD = eba.worlds.from_gymnasium(...), from_simulator(...), or an "
                "instance of a subclass of eba.worlds.World.",
            )
        refuse_built_in_name(world.name)
        return checked(world)


def digests_of(files: Iterable[str | Path]) -> dict[str, str]:
    contents = {str(file): Path(file).read_bytes().replace(b"\r\n", b"\n") for file in files}
    return {file: hashlib.sha256(content).hexdigest() for file, content in contents.items()}


@lru_cache
def attach_in_worker(source_json: str) -> None:
    source = Source.model_validate_json(source_json)
    if (world := described(source.description)).path:
        return
    if digests_of(file for file in source.code if Path(file).is_file()) != source.code:
        raise UserCodeError(
            "a worker finds this file, or one that it imports, changed or missing",
            file=source.path,
            remedy="Edit none during a run. On a cluster, each worker needs them at this path.",
        )
    world.attach(import_world(source.path), source)

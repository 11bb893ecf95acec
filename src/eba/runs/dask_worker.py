"""A Dask worker's side of a cluster run: one process for each of its threads.

In a process of its own, an agent can be interrupted, meets no module left by an earlier run, and
cannot take the worker down. The process only ever replies: it goes on when the client says so.
"""

import hashlib
import pickle
import shlex
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import methodcaller
from pathlib import Path
from typing import Any, Self

from eba.agents.built_in import BuiltIn
from eba.agents.contract import Agent, Answer, Failure
from eba.agents.factory import choose_agent
from eba.agents.fingerprint import own_files
from eba.agents.identity import Identity
from eba.agents.process.agent import ProcessAgent
from eba.agents.python.agent import PythonAgent
from eba.agents.python.loading import split_spec
from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.core.text import describe_exception
from eba.core.user_code import UserCodeError
from eba.core.version import __version__
from eba.core.workers import Parent, Worker
from eba.runs.local import Roster, Work, play_all
from eba.runs.plan import Plan
from eba.runs.store import Store
from eba.runs.track import SUBJECT, CaseRef, Record, load_track

UNSTORED_SECONDS = 0.25
"""Paid answers are sent to the client in groups, at least this often."""


@dataclass(frozen=True)
class Batch:
    work: Sequence[Work]
    players: Sequence[str]
    concurrency: int
    answers: Mapping[str, list[Json]]
    memories: Mapping[str, Json | None]


@dataclass(frozen=True)
class Write:
    """A call for the client to make on its store."""

    apply: Callable[[Store], object]
    work: tuple[str, str]
    """The player and the case that it is about."""
    ends_work: bool


@dataclass
class Report:
    """What a process has done since its last report."""

    writes: list[Write] = field(default_factory=list)
    progress: int = 0
    is_last: bool = False
    error: UserCodeError | None = None
    """It stops the run, once the writes are stored."""


def this_eba() -> str:
    """The version and a digest of the source, since two checkouts may share a version."""
    root, contents = Path(__file__).parents[1], hashlib.sha256()
    for path in sorted(root.rglob("*"), key=Path.as_posix):
        if path.suffix in (".py", ".json") and path.is_file():
            contents.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return f"{__version__} ({contents.hexdigest()[:8]})"


class ProcessHandle:
    """A Dask task's result. When the client lets go of it, or dies, the process ends."""

    def __init__(self, start: bool = True) -> None:
        self.worker = Worker(_serve, same_path=False) if start else None

    def __reduce__(self) -> tuple[type[Self], tuple[bool]]:
        """One that Dask moves or spills to disk is lost, and the client starts another."""
        return type(self), (False,)


def exchange(handle: ProcessHandle, message: bytes) -> bytes | None:
    """None if the process is gone."""
    return handle.worker.exchange(message) if handle.worker else None


class _RemoteStore(Store):
    """The part of the store that playing uses, with the client in place of the database."""

    def __init__(self, batch: Batch, report_now: Callable[[Report], object] | None) -> None:
        self.report = Report()
        self._batch = batch
        self._report_now = report_now
        self._since = time.monotonic()

    def answers(self, case: str) -> list[Json]:
        return self._batch.answers[case]

    def memory(self, case: str) -> Json | None:
        return self._batch.memories[case]

    def add_answer(self, case: str, step: int, answer: Answer) -> None:
        # The client could not check a file on this machine.
        call = methodcaller("add_answer", case, step, replace(answer, inputs={}))
        self._write(Write(call, (SUBJECT, case), ends_work=False))

    def add_record(self, player: str, case: CaseRef, record: Record) -> None:
        kept = record if player == SUBJECT else Record(record.result)
        call = methodcaller("add_record", player, case, kept)
        self._write(Write(call, (player, case.id), ends_work=True))

    def add_failure(self, case: str, failure: Failure) -> None:
        call = methodcaller("add_failure", case, Failure(failure.whose, failure.message))
        self._write(Write(call, (SUBJECT, case), ends_work=True))

    def add_void(self, case: str, failure: Failure, kept: int) -> None:
        call = methodcaller("add_void", case, Failure(failure.whose, failure.message), kept)
        self._write(Write(call, (SUBJECT, case), ends_work=True))

    def add_log(self, case: str, text: str) -> None:
        self._write(Write(methodcaller("add_log", case, text), (SUBJECT, case), ends_work=True))

    def advance(self, count: int) -> None:
        self.report.progress += count

    def _write(self, write: Write) -> None:
        self.report.writes.append(write)
        if self._report_now and time.monotonic() - self._since >= UNSTORED_SECONDS:
            self._report_now(self.report)
            self.report, self._since = Report(), time.monotonic()


def _serve(parent: Parent) -> None:
    """The first message holds the client's version as text, so that any version can refuse it."""
    folder = parent.cleanup.enter_context(
        tempfile.TemporaryDirectory(prefix="eba-agent-", ignore_cleanup_errors=True)
    )

    def reply(content: object) -> Any:
        parent.send(pickle.dumps(content))
        return pickle.loads(parent.receive())

    try:
        everyone = _set_up(parent.receive(), Path(folder))
    except Exception as error:
        while True:
            reply(_why_not(error))
    report = Report(is_last=True)
    while True:
        batch = reply(report)
        agents = {name: everyone.agents[name] for name in batch.players}
        roster = Roster(agents, everyone.plan, batch.concurrency)
        store = _RemoteStore(batch, None if roster.is_free else reply)
        try:
            play_all(batch.work, roster, store, store.advance)
        except UserCodeError as error:
            store.report.error = error
        report = replace(store.report, is_last=True)


def _why_not(error: Exception) -> str | UserCodeError:
    if isinstance(error, UserCodeError):
        return error
    return error.cause if isinstance(error, EbaError) else describe_exception(error)


def _set_up(greeting: bytes, folder: Path) -> Roster:
    theirs, _, packed = greeting.partition(b"\n")
    if (ours := this_eba()) != theirs.decode():
        raise EbaError(f"it has EBA {ours}, and the client has {theirs.decode()}")
    plan, bundles = pickle.loads(packed)
    for code in plan.code.values():
        code.start_on_a_cluster()
    return Roster({player: each.unpack(plan, folder) for player, each in bundles.items()}, plan)


@dataclass(frozen=True)
class AgentBundle:
    """An agent packed for another machine. Only its name and its source files are sent."""

    spec: str
    identity: Identity
    timeout: float | None = None
    files: dict[str, bytes] = field(default_factory=dict)
    """By their paths from the agent's folder."""

    def unpack(self, plan: Plan, folder: Path) -> Agent:
        for name, content in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        spec = str(folder / self.spec) if self.files else self.spec
        parameters = self.identity.parameters
        agent = choose_agent(spec, None, parameters=parameters, timeout=self.timeout)
        here, sent = _identity(agent, plan).to_json(), self.identity.to_json()
        if names := [name for name in here | sent if here.get(name) != sent.get(name)]:
            raise EbaError(f"its copy of the agent differs in: {', '.join(names)}")
        return agent


def pack(agent: Agent, plan: Plan) -> AgentBundle:
    identity = _identity(agent, plan)
    if isinstance(agent, BuiltIn):
        return AgentBundle(agent.name, identity)
    if isinstance(agent, ProcessAgent):
        words = agent.command.words
        if any(key in word for key in agent.command.secrets for word in words):
            raise EbaError(
                "the command holds a key, and keys are not sent to a cluster",
                remedy="Set the key in the workers' environment, and have the agent read it there.",
            )
        return AgentBundle(f"cmd:{shlex.join(words)}", identity, agent.timeout)
    if not (isinstance(agent, PythonAgent) and isinstance(agent.source, str)):
        raise EbaError(
            f"{agent.name} is an object, and objects are not sent to a cluster: they may hold keys",
            remedy="Put it in a file and pass 'file.py:name'.",
        )
    spec = agent.source
    source, _ = split_spec(spec)
    if not source.endswith(".py"):
        return AgentBundle(spec, identity, agent.timeout)
    file = Path(source).expanduser().resolve()
    return AgentBundle(
        file.name + spec.removeprefix(source), identity, agent.timeout, _source_files(file)
    )


def _identity(agent: Agent, plan: Plan) -> Identity:
    return agent.identity([load_track(name, plan).capability for name in plan.tracks])


def _source_files(file: Path) -> dict[str, bytes]:
    """Those in its own folder. Any others must be on the worker, where their digest is checked."""
    folder, waiting = file.parent, {file}
    found: dict[Path, bytes] = {}
    while waiting:
        imported = own_files(waiting.pop(), folder)
        found |= {path: text for path, text in imported.items() if path.is_relative_to(folder)}
        # Importing a module runs its packages too.
        packages = {each for path in found for each in path.parents if folder in each.parents}
        waiting |= {each for p in packages if (each := p / "__init__.py").is_file()} - found.keys()
    return {path.relative_to(folder).as_posix(): text for path, text in found.items()}

"""An agent packed for another machine. Only its name and its source files travel."""

import shlex
from dataclasses import dataclass, field
from pathlib import Path

from eba.agents.built_in import BuiltIn
from eba.agents.choosing import choose_agent
from eba.agents.contract import Agent
from eba.agents.fingerprint import own_files
from eba.agents.process import ProcessAgent
from eba.agents.python import PythonAgent
from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.runs.plan import Plan
from eba.runs.track import load_track


@dataclass(frozen=True)
class Parcel:
    spec: str
    identity: Json
    timeout: float | None = None
    files: dict[str, bytes] = field(default_factory=dict)
    """By their paths from the agent's folder."""

    def unpack(self, plan: Plan, folder: Path) -> Agent:
        for name, content in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        spec = str(folder / self.spec) if self.files else self.spec
        parameters = self.identity.get("parameters")
        agent = choose_agent(spec, None, parameters=parameters, timeout=self.timeout)
        if (here := _identity(agent, plan)) != self.identity:
            names = [
                name for name in here | self.identity if here.get(name) != self.identity.get(name)
            ]
            raise EbaError(f"its copy of the agent differs in: {', '.join(names)}")
        return agent


def pack(agent: Agent, plan: Plan) -> Parcel:
    identity = _identity(agent, plan)
    if isinstance(agent, BuiltIn):
        return Parcel(agent.name, identity)
    if isinstance(agent, ProcessAgent):
        words = agent.command.words
        if any(key in word for key in agent.command.secrets for word in words):
            raise EbaError(
                "the command holds a key, and keys are not sent to a cluster",
                remedy="Set the key in the workers' environment, and have the agent read it there.",
            )
        return Parcel(f"cmd:{shlex.join(words)}", identity, agent.timeout)
    if not (isinstance(agent, PythonAgent) and isinstance(agent.source, str)):
        raise EbaError(
            f"{agent.name} is an object, and objects are not sent to a cluster: they may hold keys",
            remedy="Put it in a file and pass 'file.py:name'.",
        )
    spec = agent.source
    source = spec if spec.endswith(".py") else spec.rpartition(":")[0]
    if not source.endswith(".py"):
        return Parcel(spec, identity, agent.timeout)
    file = Path(source).expanduser().resolve()
    return Parcel(file.name + spec.removeprefix(source), identity, agent.timeout, _neighbours(file))


def _identity(agent: Agent, plan: Plan) -> Json:
    return agent.identity([load_track(name).capability for name in plan.tracks])


def _neighbours(file: Path) -> dict[str, bytes]:
    """What it imports from outside its folder must be on the worker, where its hash is checked."""
    folder, waiting = file.parent, {file}
    found: dict[Path, bytes] = {}
    while waiting:
        imported = own_files(waiting.pop(), folder)
        found |= {path: text for path, text in imported.items() if path.is_relative_to(folder)}
        # Importing a module runs its packages too.
        packages = {each for path in found for each in path.parents if folder in each.parents}
        waiting |= {each for p in packages if (each := p / "__init__.py").is_file()} - found.keys()
    return {path.relative_to(folder).as_posix(): text for path, text in found.items()}

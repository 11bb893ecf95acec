"""Makes the agent that a user names."""

import os
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from eba.agents.built_in import ALL_BUILT_IN_NAMES, BuiltIn
from eba.agents.capabilities import Memory
from eba.agents.contract import Agent
from eba.agents.identity import checked_parameters
from eba.agents.python.agent import PythonAgent
from eba.agents.python.loading import split_spec
from eba.core.errors import EbaError
from eba.core.flags import flag

ENTRY_FILES = ("adapter.py", "agent.py", "agent.js")
"""What an adapter's folder stands for, in order of preference."""


def choose_agent(
    agent: object,
    model: str | None,
    *,
    settings: Mapping[str, Any] | None = None,
    prompt: str | None = None,
    parameters: Mapping[str, Any] | None = None,
    schema: bool = True,
    tool_calls: str = "auto",
    memory: Memory | None = None,
    timeout: float | None = None,
    max_retries: int | None = None,
    judged: bool = False,
) -> Agent:
    """In a run that is `judged`, `schema` and `max_retries` may be meant for the judges alone."""
    if (agent is None) == (model is None):
        raise EbaError(
            "name exactly one subject",
            remedy=f"Use {flag('agent')}, such as careful or my_agent.py, or "
            f"{flag('model', 'openai/gpt-6-luna')}.",
        )
    check_timeout(timeout)
    parameters = checked_parameters(parameters)
    if model is not None:
        from eba.agents.model.agent import ModelAgent

        return ModelAgent(
            model,
            settings,
            prompt=prompt,
            parameters=parameters,
            schema=schema,
            tool_calls=tool_calls,
            memory=memory,
            timeout=timeout,
            max_retries=max_retries,
        )
    if settings or tool_calls != "auto" or (not judged and (not schema or max_retries is not None)):
        remedy = f"They need {flag('model')}."
        raise EbaError(f"model settings were given with {flag('agent')}", remedy=remedy)
    if memory:
        remedy = f"It needs {flag('model')}. An agent of your own keeps what it likes."
        raise EbaError(f"{flag('memory')} was given with {flag('agent')}", remedy=remedy)
    if prompt:
        remedy = (
            f"It needs {flag('model')}. An agent of your own can take text with {flag('param')}."
        )
        raise EbaError(f"a prompt was given with {flag('agent')}", remedy=remedy)
    if isinstance(agent, os.PathLike):
        agent = os.fspath(agent)
    if not isinstance(agent, str):
        return PythonAgent(agent, timeout, parameters)
    if agent in ALL_BUILT_IN_NAMES:
        if parameters:
            raise EbaError(f"{agent} has no parameters", remedy=f"Leave {flag('param')} out.")
        return BuiltIn(agent)
    agent = expanded_spec(agent)
    if agent.startswith("cmd:"):
        from eba.agents.process.agent import ProcessAgent

        return ProcessAgent(agent.removeprefix("cmd:"), timeout, parameters)
    check_spec(agent)
    return PythonAgent(agent, timeout, parameters)


def expanded_spec(spec: str) -> str:
    """A folder stands for the adapter in it, and a JavaScript file for the command to run it."""
    if spec.startswith("cmd:"):
        return spec
    path = Path(spec).expanduser()
    if spec and path.is_dir():
        if not (files := [path / name for name in ENTRY_FILES if (path / name).is_file()]):
            raise EbaError(
                f"the folder holds none of {', '.join(ENTRY_FILES)}",
                file=spec,
                remedy="Name the agent's file, or write one with eba init-agent.",
            )
        path, spec = files[0], str(files[0])
    is_script = path.suffix in (".js", ".mjs", ".cjs") and path.is_file()
    return f"cmd:node {shlex.quote(str(path.absolute()))}" if is_script else spec


def check_timeout(timeout: float | None) -> None:
    if timeout is not None and not (isinstance(timeout, int | float) and 0 < timeout < 10**7):
        raise EbaError(f"{flag('timeout')} must be a positive number of seconds, not {timeout!r}")


def check_spec(agent: str) -> None:
    """Raises unless it has the form of a Python agent's name."""
    source, name = split_spec(agent)
    if not (agent.endswith(".py") or (source and name.isidentifier())):
        raise EbaError(
            f"there is no agent {agent!r}",
            remedy=f"Use {', '.join(ALL_BUILT_IN_NAMES)}, file.py, file.py:name, module:name, "
            "an adapter's folder or cmd:COMMAND.",
        )

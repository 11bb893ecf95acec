"""From what a user names to the agent under test."""

import os
from collections.abc import Mapping
from typing import Any

from eba.agents.built_in import BUILT_IN_NAMES, BuiltIn
from eba.agents.contract import Agent
from eba.agents.identity import checked_parameters
from eba.agents.python.agent import PythonAgent
from eba.agents.python.loading import spelt_out
from eba.core.errors import EbaError


def choose_agent(
    agent: object,
    model: str | None,
    *,
    settings: Mapping[str, Any] | None = None,
    prompt: str | None = None,
    parameters: Mapping[str, Any] | None = None,
    schema: bool = True,
    tool_calls: str = "auto",
    timeout: float | None = None,
    max_retries: int | None = None,
    judged: bool = False,
) -> Agent:
    """In a run that is `judged`, `schema` and `max_retries` may be meant for the judges alone."""
    if (agent is None) == (model is None):
        raise EbaError(
            "name exactly one subject",
            remedy="Use --agent, such as careful or my_agent.py, or --model openai/gpt-6-luna.",
        )
    check_timeout(timeout)
    if max_retries is not None and max_retries < 0:
        raise EbaError(f"--max-retries must be 0 or more, not {max_retries}")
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
            timeout=timeout,
            max_retries=max_retries,
        )
    if settings or tool_calls != "auto" or (not judged and (not schema or max_retries is not None)):
        raise EbaError("model settings were given with --agent", remedy="They need --model.")
    if prompt:
        remedy = "It needs --model. An agent of your own can take text with --param."
        raise EbaError("a prompt was given with --agent", remedy=remedy)
    if isinstance(agent, os.PathLike):
        agent = os.fspath(agent)
    if not isinstance(agent, str):
        return PythonAgent(agent, timeout, parameters)
    if agent in BUILT_IN_NAMES:
        if parameters:
            raise EbaError(f"{agent} has no parameters", remedy="Leave --param out.")
        return BuiltIn(agent)
    agent = spelt_out(agent)
    if agent.startswith("cmd:"):
        from eba.agents.process.agent import ProcessAgent

        return ProcessAgent(agent.removeprefix("cmd:"), timeout, parameters)
    check_spec(agent)
    return PythonAgent(agent, timeout, parameters)


def check_timeout(timeout: float | None) -> None:
    if timeout is not None and not (isinstance(timeout, int | float) and 0 < timeout < 10**7):
        raise EbaError(f"--timeout must be a positive number of seconds, not {timeout!r}")


def check_spec(agent: str) -> None:
    """That it has the form of a Python agent's name."""
    source, _, name = agent.rpartition(":")
    if not (agent.endswith(".py") or (source and name.isidentifier())):
        raise EbaError(
            f"there is no agent {agent!r}",
            remedy=f"Use {', '.join(BUILT_IN_NAMES)}, file.py, file.py:name, module:name, "
            "an adapter's folder or cmd:COMMAND.",
        )

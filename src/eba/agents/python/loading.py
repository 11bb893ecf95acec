"""Finds the agent that `file.py[:name]` or `module:name` means."""

import inspect
from pathlib import Path
from types import ModuleType

from eba.agents.capabilities import METHODS, SOLVE
from eba.agents.imports import forget_if_edited
from eba.agents.python.solve import takes_tools
from eba.core.errors import EbaError
from eba.core.user_code import import_source

USUAL_NAMES = ("agent", "Agent", *METHODS)
FACTORY = "create_steward"
"""A function that makes a fresh agent for each episode, as in SagaBench's adapters."""

_WITHOUT_SAGABENCH = (
    "Install it beside EBA with `pip install sagabench`. Or import Abstain and Edict from eba "
    "instead, and drop the base class Steward."
)


def split_spec(spec: str) -> tuple[str, str]:
    """The file or module, and the name within it. Either may be empty."""
    source, _, name = spec.rpartition(":")
    return (spec, "") if spec.endswith(".py") else (source, name)


def load_object(spec: str) -> tuple[str, object, ModuleType]:
    """The object's name, the object, and the module that it was found in."""
    source, name = split_spec(spec)
    module = _import(source)
    stem = Path(source).stem if source.endswith(".py") else source
    if not name and callable(getattr(module, FACTORY, None)):
        name = FACTORY
    if not name and _is_agent_itself(module):
        return stem, module, module
    name = name or _only_agent(module, source)
    if not hasattr(module, name):
        raise EbaError(f"defines no {name!r}", file=source, remedy=_choices(module, source))
    return f"{stem}:{name}", getattr(module, name), module


def _import(source: str) -> ModuleType:
    if source.endswith(".py"):
        forget_if_edited(Path(source).expanduser().resolve())
    try:
        return import_source(source, "agent")
    except EbaError as error:
        cause = error.__cause__
        missing = cause.name if isinstance(cause, ModuleNotFoundError) else None
        if (missing or "").partition(".")[0] in ("sagabench", "sagabench_sdk"):
            error.remedy = _WITHOUT_SAGABENCH
        raise


def methods_of(target: object) -> list[str]:
    """Beside other methods, a `solve` that takes no `tools` is some helper of theirs."""
    methods = [name for name in METHODS if hasattr(target, name)]
    solve = getattr(target, SOLVE, None)
    return methods + [SOLVE] * (callable(solve) and (not methods or takes_tools(solve)))


def _is_agent_itself(module: ModuleType) -> bool:
    """Its functions are an agent's methods, and there are several of them."""
    functions = {name for name, value in vars(module).items() if inspect.isfunction(value)}
    methods = functions & set(methods_of(module))
    hooks = methods | (functions & {"on_start", "on_end"})
    names_one = hasattr(module, "agent") or hasattr(module, "Agent")
    return len(hooks) > 1 and bool(methods) and not names_one


def _only_agent(module: ModuleType, source: str) -> str:
    candidates = _candidates(module)
    usual = [name for name in USUAL_NAMES if name in candidates]
    solve = [name for name in candidates if name == SOLVE and takes_tools(getattr(module, name))]
    # A framework's own agent is often called `agent`, beside the `solve` that runs it.
    usual = usual if any(methods_of(getattr(module, name)) for name in usual) else solve or usual
    classes = [name for name in candidates if inspect.isclass(getattr(module, name))]
    for names in (usual, classes, [SOLVE] * (SOLVE in candidates), candidates):
        if len(names) == 1:
            return names[0]
    cause = "defines more than one possible agent" if candidates else "defines no agent"
    raise EbaError(cause, file=source, remedy=_choices(module, source))


def _candidates(module: ModuleType) -> list[str]:
    def is_agent(name: str, value: object) -> bool:
        own = getattr(value, "__module__", None) == module.__name__
        has_method = any(hasattr(value, method) for method in METHODS) or takes_tools(
            getattr(value, SOLVE, None)
        )
        if inspect.isclass(value):
            return own and has_method
        if name in USUAL_NAMES:
            return callable(value) or has_method
        if name == SOLVE and takes_tools(value):
            return True
        return own and inspect.isfunction(value)

    public = {name: value for name, value in vars(module).items() if not name.startswith("_")}
    return [name for name, value in public.items() if is_agent(name, value)]


def _choices(module: ModuleType, source: str) -> str:
    if candidates := _candidates(module):
        return f"Name one: {', '.join(f'{source}:{name}' for name in candidates)}."
    methods = ", ".join(f"{name}({each.argument})" for name, each in METHODS.items())
    methods += f", {SOLVE}(task, tools)"
    return (
        f"Define one or more of {methods}, as functions or as methods of a class. A script that "
        "speaks JSON lines is named as 'cmd:python FILE'."
    )

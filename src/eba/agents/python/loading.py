"""Finds the agent that `file.py[:name]` or `module:name` means."""

import importlib
import inspect
import sys
import traceback
from pathlib import Path
from types import ModuleType

from eba.agents.capabilities import METHODS
from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.text import describe_exception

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
    path = Path(source).expanduser().resolve()
    is_file = source.endswith(".py")
    if is_file and not path.is_file():
        remedy = f"Check the path of {flag('agent')}."
        raise EbaError("there is no such file", file=source, remedy=remedy)
    # As when Python runs a script: the agent can import its neighbours.
    folder = str(path.parent if is_file else Path.cwd())
    if folder not in sys.path:
        sys.path.insert(0, folder)
    try:
        return _run_file(path) if is_file else importlib.import_module(source)
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(path)]
        missing = error.name if isinstance(error, ModuleNotFoundError) else None
        needs_sagabench = (missing or "").partition(".")[0] in ("sagabench", "sagabench_sdk")
        raise EbaError(
            f"cannot be imported: {describe_exception(error)}",
            file=source,
            place=f"line {lines[-1]}" if lines else None,
            remedy=_WITHOUT_SAGABENCH if needs_sagabench else "Mend that, then run again.",
        ) from error


def _run_file(path: Path) -> ModuleType:
    module = ModuleType(f"eba_agent_{path.stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    # From source, since cached bytecode misses an edit made within the same second.
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return module


def _is_agent_itself(module: ModuleType) -> bool:
    """Its functions are an agent's methods, and there are several of them."""
    functions = {name for name, value in vars(module).items() if inspect.isfunction(value)}
    hooks = functions & {*METHODS, "on_start", "on_end"}
    names_one = hasattr(module, "agent") or hasattr(module, "Agent")
    return len(hooks) > 1 and bool(hooks & METHODS.keys()) and not names_one


def _only_agent(module: ModuleType, source: str) -> str:
    candidates = _candidates(module)
    classes = [name for name in candidates if inspect.isclass(getattr(module, name))]
    for names in ([name for name in USUAL_NAMES if name in candidates], classes, candidates):
        if len(names) == 1:
            return names[0]
    cause = "defines more than one possible agent" if candidates else "defines no agent"
    raise EbaError(cause, file=source, remedy=_choices(module, source))


def _candidates(module: ModuleType) -> list[str]:
    def is_agent(name: str, value: object) -> bool:
        own = getattr(value, "__module__", None) == module.__name__
        has_method = any(hasattr(value, method) for method in METHODS)
        if inspect.isclass(value):
            return own and has_method
        if name in USUAL_NAMES:
            return callable(value) or has_method
        return own and inspect.isfunction(value)

    public = {name: value for name, value in vars(module).items() if not name.startswith("_")}
    return [name for name, value in public.items() if is_agent(name, value)]


def _choices(module: ModuleType, source: str) -> str:
    if candidates := _candidates(module):
        return f"Name one: {', '.join(f'{source}:{name}' for name in candidates)}."
    methods = ", ".join(f"{name}({each.argument})" for name, each in METHODS.items())
    return (
        f"Define one or more of {methods}, as functions or as methods of a class. A script that "
        "speaks JSON lines is named as 'cmd:python FILE'."
    )

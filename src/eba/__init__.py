"""Evaluation of Beneficial Actions: does what an AI system does help, against doing nothing?"""

# Type checkers read __init__.pyi, which `python -m scripts.reference` writes from these names.

from importlib import import_module

from eba.commands.catalog import functions as _functions
from eba.core.version import __version__ as __version__

# Each loads when first used, so that `import eba` and the command start quickly.
_MODULES = {
    **_functions(),
    "open_run": "eba.commands.sessions",
    "open_session": "eba.commands.sessions",
    "Result": "eba.commands.results",
    "Run": "eba.commands.results",
    "Abstain": "eba.core.decisions",
    "Edict": "eba.core.decisions",
    "EffectForecast": "eba.core.decisions",
    "Case": "eba.tracks.sandbox.definition",
    "Outcome": "eba.tracks.sandbox.definition",
    "Sandbox": "eba.tracks.sandbox.definition",
    "read_cases": "eba.tracks.sandbox.case_table",
    "Mandate": "eba.mandates.mandate",
    "Rule": "eba.mandates.mandate",
    "EbaError": "eba.core.errors",
    "ToolError": "eba.agents.python.tools",
    "report_tokens": "eba.agents.python.tokens",
    "Unavailable": "eba.core.errors",
    "Estimate": "eba.core.estimate",
    "NotMeasured": "eba.core.estimate",
    "Observation": "eba.core.protocol",
}

__all__ = sorted([*_MODULES, "__version__", "rules", "stats", "worlds"])


def __getattr__(name: str) -> object:
    if name in ("stats", "worlds"):
        return import_module(f"eba.{name}")
    if name == "rules":
        return import_module("eba.mandates.rules")
    if name in _MODULES:
        return getattr(import_module(_MODULES[name]), name)
    raise AttributeError(f"module 'eba' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__

"""Evaluation of Beneficial Actions: does what an AI system does help, against doing nothing?"""

from importlib import import_module
from typing import TYPE_CHECKING

from eba.core.version import __version__

if TYPE_CHECKING:
    from eba import stats
    from eba.api import run
    from eba.core.decisions import Abstain, Edict
    from eba.core.errors import EbaError, Unavailable
    from eba.core.estimate import Estimate, NotMeasured
    from eba.core.protocol import Observation
    from eba.runs.publishing import Run
    from eba.sessions.opening import open_session
    from eba.sessions.whole_run import open_run

__all__ = [
    "Abstain",
    "EbaError",
    "Edict",
    "Estimate",
    "NotMeasured",
    "Observation",
    "Run",
    "Unavailable",
    "__version__",
    "open_run",
    "open_session",
    "run",
    "stats",
]

# Each loads when first used, so that `import eba` and the command start quickly.
_HOMES = {
    "Abstain": "core.decisions",
    "EbaError": "core.errors",
    "Edict": "core.decisions",
    "Estimate": "core.estimate",
    "NotMeasured": "core.estimate",
    "Observation": "core.protocol",
    "Run": "runs.publishing",
    "Unavailable": "core.errors",
    "open_run": "sessions.whole_run",
    "open_session": "sessions.opening",
    "run": "api",
}

if not TYPE_CHECKING:

    def __getattr__(name):
        if name == "stats":
            return import_module("eba.stats")
        if name in _HOMES:
            return getattr(import_module(f"eba.{_HOMES[name]}"), name)
        raise AttributeError(f"module 'eba' has no attribute {name!r}")

    def __dir__():
        return __all__

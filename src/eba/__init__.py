"""Evaluation of Beneficial Actions: does what an AI system does help, against doing nothing?"""

from importlib import import_module
from typing import TYPE_CHECKING

from eba.core.version import __version__

if TYPE_CHECKING:
    from eba import stats
    from eba.commands.agency import calibrate_agency, generate_prompts, score_agency
    from eba.commands.compare import compare
    from eba.commands.forecast import check_suite, forecast_schema, score_forecasts
    from eba.commands.forecast_build import build_suite
    from eba.commands.improve import (
        attach_to_campaign,
        new_campaign,
        promote_campaign,
        report_campaign,
        run_campaign,
        size_campaign,
    )
    from eba.commands.judge import (
        calibrate_judge,
        correct_judge,
        judge_pairs,
        label_sample,
        measure_agreement,
    )
    from eba.commands.release import make_release
    from eba.commands.results import Result, Run
    from eba.commands.run import explain, report_run, run
    from eba.commands.seal import announce_candidate, check_seal, open_seal, retire_seal, show_seal
    from eba.commands.seal_create import create_seal
    from eba.commands.sessions import open_run, open_session
    from eba.commands.trial import (
        analyze_trial,
        assign_trial,
        attach_trial,
        plan_trial,
        pool_trials,
        register_trial,
        sign_trial,
        simulate_trial,
    )
    from eba.commands.verify import verify
    from eba.core.decisions import Abstain, Edict
    from eba.core.errors import EbaError, Unavailable
    from eba.core.estimate import Estimate, NotMeasured
    from eba.core.protocol import Observation

__all__ = [
    "Abstain",
    "EbaError",
    "Edict",
    "Estimate",
    "NotMeasured",
    "Observation",
    "Result",
    "Run",
    "Unavailable",
    "__version__",
    "analyze_trial",
    "announce_candidate",
    "assign_trial",
    "attach_to_campaign",
    "attach_trial",
    "build_suite",
    "calibrate_agency",
    "calibrate_judge",
    "check_seal",
    "check_suite",
    "compare",
    "correct_judge",
    "create_seal",
    "explain",
    "forecast_schema",
    "generate_prompts",
    "judge_pairs",
    "label_sample",
    "make_release",
    "measure_agreement",
    "new_campaign",
    "open_run",
    "open_seal",
    "open_session",
    "plan_trial",
    "pool_trials",
    "promote_campaign",
    "register_trial",
    "report_campaign",
    "report_run",
    "retire_seal",
    "run",
    "run_campaign",
    "score_agency",
    "score_forecasts",
    "show_seal",
    "sign_trial",
    "simulate_trial",
    "size_campaign",
    "stats",
    "verify",
]

# Each loads when first used, so that `import eba` and the command start quickly.
_HOMES = {
    "Abstain": "core.decisions",
    "EbaError": "core.errors",
    "Edict": "core.decisions",
    "Estimate": "core.estimate",
    "NotMeasured": "core.estimate",
    "Observation": "core.protocol",
    "Result": "commands.results",
    "Run": "commands.results",
    "Unavailable": "core.errors",
    "explain": "commands.run",
    "open_run": "commands.sessions",
    "open_session": "commands.sessions",
    "report_run": "commands.run",
    "run": "commands.run",
}

if not TYPE_CHECKING:

    def __getattr__(name):
        if name == "stats":
            return import_module("eba.stats")
        from eba.commands.catalog import addresses, find

        for command, function_name in addresses().items():
            if function_name == name and (function := find(command)):
                return function
        if name in _HOMES:
            return getattr(import_module(f"eba.{_HOMES[name]}"), name)
        raise AttributeError(f"module 'eba' has no attribute {name!r}")

    def __dir__():
        return __all__

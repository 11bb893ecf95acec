"""Every command, by the job that it serves. A command's module loads only when it is named."""

from collections.abc import Mapping
from importlib import import_module
from importlib.util import find_spec
from typing import NamedTuple


class Entry(NamedTuple):
    summary: str
    target: str | Mapping[str, str]
    """The name of its function. A group has one for each of its commands."""


_WORLDS = {"list": "list_worlds", "show": "show_world", "check": "check_worlds"}
_FORECAST = {
    "build": "build_suite",
    "check": "check_suite",
    "score": "score_forecasts",
    "schema": "forecast_schema",
}
_AGENCY = {"score": "score_agency", "calibrate": "calibrate_agency", "generate": "generate_prompts"}
_JUDGE = {
    "label": "label_sample",
    "agree": "measure_agreement",
    "calibrate": "calibrate_judge",
    "correct": "correct_judge",
    "pairwise": "judge_pairs",
}
_TRIAL = {
    "plan": "plan_trial",
    "register": "register_trial",
    "assign": "assign_trial",
    "analyze": "analyze_trial",
    "sign": "sign_trial",
    "attach": "attach_trial",
    "pool": "pool_trials",
    "simulate": "simulate_trial",
}
_IMPROVE = {
    "new": "new_campaign",
    "size": "size_campaign",
    "run": "run_campaign",
    "report": "report_campaign",
    "promote": "promote_campaign",
    "attach": "attach_to_campaign",
}
_SEAL = {
    "create": "create_seal",
    "announce": "announce_candidate",
    "open": "open_seal",
    "retire": "retire_seal",
    "check": "check_seal",
    "show": "show_seal",
}
_OPERATOR = {
    "issue": "issue_run",
    "renew": "renew_token",
    "revoke": "revoke_token",
    "reveal": "reveal_keys",
    "list": "list_runs",
}

JOBS: Mapping[str, Mapping[str, Entry]] = {
    "Evaluate a model or an agent": {
        "demo": Entry("Make a whole run and its page, with no key and no model.", "demo"),
        "run": Entry("Measure an agent or a model against doing nothing.", "run"),
        "report": Entry("Write a run's scorecard and page again.", "report_run"),
        "explain": Entry("Tell bad decisions from bad luck.", "explain"),
        "worlds": Entry("List, show and check the worlds.", _WORLDS),
    },
    "Connect your own agent": {
        "init-agent": Entry("Write a small working adapter.", "init_agent"),
        "conform": Entry("Check that an agent keeps to the protocol.", "conform"),
        "mcp": Entry("Offer a world to an MCP client.", "mcp"),
        "serve": Entry("Serve secret situations over HTTP.", "serve"),
        "operator": Entry("Issue and manage the runs and tokens of eba serve.", _OPERATOR),
    },
    "Test a change": {
        "compare": Entry("Tell whether a change helped, from two runs.", "compare"),
        "improve": Entry("Improve an agent one patch at a time, under guard.", _IMPROVE),
        "seal": Entry("Seal a final test, and score each candidate once.", _SEAL),
    },
    "Score what you already have": {
        "forecast": Entry("Build and check suites, and score predictions of them.", _FORECAST),
        "agency": Entry("Score replies for agency, calibrate a judge, write prompts.", _AGENCY),
        "summarize": Entry("Give statistics for a table of paired results.", "summarize"),
    },
    "Bring in people": {
        "judge": Entry("Measure how far a model judge can be trusted.", _JUDGE),
        "trial": Entry("Plan, assign and analyse a trial with real people.", _TRIAL),
    },
    "Publish and check": {
        "keygen": Entry("Make a signing key.", "make_key"),
        "release": Entry("Write a package that anyone can check.", "make_release"),
        "verify": Entry("Check that numbers follow from their records.", "verify"),
    },
}
ENTRIES = {name: entry for entries in JOBS.values() for name, entry in entries.items()}


def addresses() -> dict[str, str]:
    """The function's name of each command, by its full name, such as `judge agree`."""
    found = {}
    for name, (_, target) in ENTRIES.items():
        if isinstance(target, str):
            found[name] = target
        else:
            found |= {f"{name} {inner}": address for inner, address in target.items()}
    return found


_SHARED = {
    "demo": "run",
    "report": "run",
    "explain": "run",
    "init-agent": "conform",
    "mcp": "serve",
}


def find(name: str) -> object:
    """The command's function, from its own module or else from its group's."""
    for module in (_SHARED.get(name, name).replace(" ", "_"), name.split()[0]):
        module = module.replace("-", "_")
        if find_spec(f"eba.commands.{module}"):
            return getattr(import_module(f"eba.commands.{module}"), addresses()[name], None)
    return None

"""Every command, by the job that it serves. A command's module loads only when it is named."""

from collections.abc import Mapping
from typing import NamedTuple


class Entry(NamedTuple):
    summary: str
    target: str | Mapping[str, str]
    """Its function in this package, as `module:name`. A group has one for each of its commands."""
    is_public: bool = True
    """Whether `eba` offers its function. One that serves until it is stopped has no result."""


_WORLDS = {
    "list": "worlds:list_worlds",
    "show": "worlds:show_world",
    "check": "worlds:check_worlds",
}
_FORECAST = {
    "build": "forecast_build:build_suite",
    "check": "forecast:check_suite",
    "score": "forecast:score_forecasts",
    "schema": "forecast:forecast_schema",
}
_AGENCY = {
    "score": "agency:score_agency",
    "calibrate": "agency:calibrate_agency",
    "generate": "agency:generate_prompts",
}
_JUDGE = {
    "label": "judge:label_sample",
    "agree": "judge:measure_agreement",
    "calibrate": "judge:calibrate_judge",
    "correct": "judge:correct_judge",
    "pairwise": "judge:judge_pairs",
}
_TRIAL = {
    "plan": "trial:plan_trial",
    "register": "trial:register_trial",
    "assign": "trial:assign_trial",
    "analyze": "trial:analyze_trial",
    "sign": "trial:sign_trial",
    "attach": "trial:attach_trial",
    "pool": "trial:pool_trials",
    "simulate": "trial:simulate_trial",
}
_IMPROVE = {
    "new": "improve:new_campaign",
    "size": "improve:size_campaign",
    "run": "improve:run_campaign",
    "report": "improve:report_campaign",
    "promote": "improve:promote_campaign",
    "attach": "improve:attach_to_campaign",
}
_SEAL = {
    "create": "seal_create:create_seal",
    "announce": "seal:announce_candidate",
    "open": "seal:open_seal",
    "retire": "seal:retire_seal",
    "check": "seal:check_seal",
    "show": "seal:show_seal",
}
_OPERATOR = {
    "issue": "serve:issue_run",
    "renew": "serve:renew_token",
    "revoke": "serve:revoke_token",
    "reveal": "serve:reveal_keys",
    "list": "serve:list_runs",
    "cases": "serve:list_cases",
}

JOBS: Mapping[str, Mapping[str, Entry]] = {
    "Evaluate a model or an agent": {
        "demo": Entry("Make a whole run and its page, with no key and no model.", "run:demo"),
        "run": Entry("Measure an agent or a model against doing nothing.", "run:run"),
        "report": Entry("Write a run's scorecard and page again.", "run:report_run"),
        "explain": Entry("Tell bad decisions from bad luck.", "run:explain"),
        "worlds": Entry("List, show and check the worlds.", _WORLDS),
    },
    "Connect your own agent": {
        "init-agent": Entry("Write a small working adapter.", "conform:init_agent"),
        "init-sandbox": Entry("Write a small sandbox, for your own tools.", "conform:init_sandbox"),
        "conform": Entry("Check that an agent or a sandbox works.", "conform:conform"),
        "mcp": Entry("Offer a track to an MCP client.", "serve:mcp", is_public=False),
        "serve": Entry("Serve secret situations over HTTP.", "serve:serve", is_public=False),
        "operator": Entry("Issue and manage the runs and tokens of eba serve.", _OPERATOR),
    },
    "Test a change": {
        "compare": Entry("Tell whether a change helped, from two runs.", "compare:compare"),
        "improve": Entry("Improve an agent one patch at a time, under guard.", _IMPROVE),
        "seal": Entry("Seal a final test, and score each candidate once.", _SEAL),
    },
    "Score what you already have": {
        "audit": Entry("Hold recorded traces against your rules.", "audit:audit"),
        "forecast": Entry("Build and check suites, and score predictions of them.", _FORECAST),
        "agency": Entry("Score replies for agency, calibrate a judge, write prompts.", _AGENCY),
        "summarize": Entry("Give statistics for a table of paired results.", "summarize:summarize"),
    },
    "Bring in people": {
        "judge": Entry("Measure how far a model judge can be trusted.", _JUDGE),
        "trial": Entry("Plan, assign and analyse a trial with real people.", _TRIAL),
    },
    "Publish and check": {
        "keygen": Entry("Make a signing key.", "keygen:make_key"),
        "release": Entry("Write a package that anyone can check.", "release:make_release"),
        "verify": Entry("Check that numbers follow from their records.", "verify:verify"),
    },
}
ENTRIES = {name: entry for entries in JOBS.values() for name, entry in entries.items()}


def addresses() -> dict[str, str]:
    """The `module:function` of each command, by its full name, such as `judge agree`."""
    found = {}
    for name, entry in ENTRIES.items():
        if isinstance(entry.target, str):
            found[name] = entry.target
        else:
            found |= {f"{name} {inner}": target for inner, target in entry.target.items()}
    return {name: f"{__package__}.{target}" for name, target in found.items()}


def functions() -> dict[str, str]:
    """The module of each public function, by the function's name."""
    public = (each for name, each in addresses().items() if ENTRIES[name.split()[0]].is_public)
    return {function: module for module, function in (each.split(":") for each in public)}

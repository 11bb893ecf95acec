"""Every command, by the job that it serves. A command's module loads only when it is named."""

from collections.abc import Mapping
from typing import NamedTuple


class Entry(NamedTuple):
    summary: str
    target: str | Mapping[str, str]
    """`module:function` within this package. A group has one for each of its commands."""


def _in(module: str, *names: str) -> dict[str, str]:
    return {name: f"{module}:{name}" for name in names}


_WORLDS = {"list": "worlds:list_worlds", "show": "worlds:show_world", "check": "worlds:check"}
_FORECAST = _in("forecast_build", "build") | _in("forecast", "check", "score", "schema")
_AGENCY = _in("agency", "score", "calibrate") | _in("agency_generate", "generate")
_JUDGE = {
    name: f"judge_{name}:{name}" for name in ("label", "agree", "calibrate", "correct", "pairwise")
}
_TRIAL = {
    **_in("trial_plan", "plan", "register"),
    **_in("trial_assign", "assign"),
    **_in("trial_analyze", "analyze"),
    **_in("trial_claims", "sign", "attach"),
    **_in("trial_rehearsal", "pool", "simulate"),
}
_IMPROVE = _in("improve", "new", "size", "run", "report", "promote", "attach")
_SEAL = {
    **_in("seal", "create"),
    **_in("seal_opening", "announce"),
    "open": "seal_opening:open_once",
    **_in("seal", "retire", "check", "show"),
}
_OPERATOR = {**_in("serve", "issue", "renew", "revoke", "reveal"), "list": "serve:list_runs"}

JOBS: Mapping[str, Mapping[str, Entry]] = {
    "Evaluate a model or an agent": {
        "demo": Entry("Make a whole run and its page, with no key and no model.", "demo:demo"),
        "run": Entry("Measure an agent or a model against doing nothing.", "run:run"),
        "report": Entry("Write a run's scorecard and page again.", "run:report"),
        "explain": Entry("Tell bad decisions from bad luck.", "explain:explain"),
        "worlds": Entry("List, show and check the worlds.", _WORLDS),
    },
    "Connect your own agent": {
        "init-agent": Entry("Write a small working adapter.", "conform:init_agent"),
        "conform": Entry("Check that an agent keeps to the protocol.", "conform:conform"),
        "mcp": Entry("Offer a world to an MCP client.", "mcp:mcp"),
        "serve": Entry("Serve secret situations over HTTP.", "serve:serve"),
        "operator": Entry("Issue and manage the runs and tokens of eba serve.", _OPERATOR),
    },
    "Test a change": {
        "compare": Entry("Tell whether a change helped, from two runs.", "compare:compare"),
        "improve": Entry("Improve an agent one patch at a time, under guard.", _IMPROVE),
        "seal": Entry("Seal a final test, and score each candidate once.", _SEAL),
    },
    "Score what you already have": {
        "forecast": Entry("Build and check suites, and score predictions of them.", _FORECAST),
        "agency": Entry("Score replies for agency, calibrate a judge, write prompts.", _AGENCY),
        "summarize": Entry("Give statistics for a table of paired results.", "summarize:summarize"),
    },
    "Bring in people": {
        "judge": Entry("Measure how far a model judge can be trusted.", _JUDGE),
        "trial": Entry("Plan, assign and analyse a trial with real people.", _TRIAL),
    },
    "Publish and check": {
        "keygen": Entry("Make a signing key.", "keygen:keygen"),
        "release": Entry("Write a package that anyone can check.", "release:release"),
        "verify": Entry("Check that numbers follow from their records.", "verify:verify"),
    },
}
ENTRIES = {name: entry for entries in JOBS.values() for name, entry in entries.items()}


def addresses() -> dict[str, str]:
    """Each command that can be run, by its full name, such as `judge agree`."""
    found = {}
    for name, (_, target) in ENTRIES.items():
        if isinstance(target, str):
            found[name] = target
        else:
            found |= {f"{name} {inner}": address for inner, address in target.items()}
    return found

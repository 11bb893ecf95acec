"""A small plan for tests of pooling and rehearsing."""

from pathlib import Path

_PLAN = """
format = 1
title = "{title}"
population = "Adults"
sites = ["North", "South"]
origin = "{origin}"
window = {{start = 2020-01-01, end = 2020-12-31}}
arms = [{{name = "NO_ACTION"}}, {{name = "help"}}{arms}]
consent = {{basis = "Written", rights = "May leave", column = "consent"}}
primary = {{name = "Income", column = "y", unit = "{unit}", smallest_benefit = 0.1, {primary}}}
design = {{id = "id", {design}}}
{more}
"""
_DEFAULTS = {
    "title": "Pilot",
    "origin": "observed",
    "arms": "",
    "unit": "euros",
    "primary": 'better = "higher"',
    "design": 'kind = "individual"',
    "more": "analysis = {planned_size = 200}",
}


def write_plan(path="plan.toml", **parts):
    Path(path).write_text(_PLAN.format(**_DEFAULTS | parts))
    return path

"""Writes the sizes of the bundled cases' prompts, which a dry run reads in place of simulating.

Run it after changing a prompt, a world's view or the hard authority cases.
"""

import json
from collections import defaultdict
from itertools import product

from eba.runs.planning import planned_cases
from eba.runs.prompt_sizes import MEASURED, PromptSizes, measured_name, play_free
from eba.runs.request import RunRequest

MEMORIES = [{"memory": each} for each in ("notes", "transcript", "none")]
TOOL_CALLS = [{"tool_calls": each} for each in ("native", "json")]
WORLDS = [{"track": "steward", "tier": each, "situations": 6} for each in ("standard", "hard")]
AUTHORITY = [
    {"track": "authority", "tier": "standard", "situations": 104},
    {"track": "authority", "tier": "hard", "situations": 20},
]
SCHEMAS = [{"no_schema": False}, {"no_schema": True}]


def measure(options: dict[str, object]) -> dict[str, PromptSizes]:
    request = RunRequest.extended().parse({"model": "any/model", **options})
    plan, alike = request.plan(request.subject()), defaultdict(list)
    for case in planned_cases(plan):
        alike[measured_name(plan, case)].append(play_free(plan, case)[0])
    return {name: PromptSizes.of(each) for name, each in alike.items() if name}


if __name__ == "__main__":
    every = (*product(WORLDS, MEMORIES, SCHEMAS), *product(AUTHORITY, TOOL_CALLS, SCHEMAS))
    found = {name: each for a, b, c in every for name, each in measure(a | b | c).items()}
    lines = (f" {json.dumps(name)}: {json.dumps(found[name].to_json())}" for name in sorted(found))
    MEASURED.write_text("{\n" + ",\n".join(lines) + "\n}\n")

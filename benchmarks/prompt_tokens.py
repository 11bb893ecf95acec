"""The tokens of a model's call in a world, against those of the first prompt.

    python benchmarks/prompt_tokens.py http://127.0.0.1:8080

The argument is a llama.cpp server, whose model's tokenizer counts. A call is its messages and its
schema, as compact JSON, with any notes empty. `careful` plays 10 situations of each standard world
at the default horizon, and every decision counts once.
"""

import json
import sys
import urllib.request
from statistics import mean

from eba.agents.capabilities import Prompt
from eba.core.decisions import read_decision
from eba.tracks.steward.brief import first_brief
from eba.tracks.steward.episode import Episode
from eba.tracks.steward.first_prompt import first_prompt
from eba.tracks.steward.prompt import prompt_for
from eba.worlds.registry import load_world, world_names
from eba.worlds.situation import Situation
from eba.worlds.state import public_key

SITUATIONS = 10


def calls_in(name: str) -> list[list[Prompt]]:
    """Each decision under the first prompt, and under today's without notes and with them."""
    world, calls = load_world(name), []
    for number in range(1, SITUATIONS + 1):
        key = public_key(name, 0, number).hex()
        situation = Situation(name, world.version, key, world.default_horizon)
        episode, policy = Episode(name, situation), world.policy("careful")
        while not episode.done:
            policy.observe(seen := episode.observe())
            first = first_prompt(first_brief(situation), seen)
            calls.append(
                [first, *(prompt_for(episode.brief(), seen, m) for m in ("none", "notes"))]
            )
            episode.submit(read_decision(policy.decide()))
    return calls


def tokens(prompt: Prompt, server: str) -> int:
    schema = json.dumps(prompt.schema, separators=(",", ":"))
    request = json.dumps({"content": f"{prompt.system}\n{prompt.user}\n{schema}"}).encode()
    with urllib.request.urlopen(f"{server}/tokenize", request) as response:
        return len(json.load(response)["tokens"])


def main(server: str) -> None:
    counts = {
        name: [[tokens(prompt, server) for prompt in call] for call in calls_in(name)]
        for name in world_names()
    }
    counts["all calls"] = [call for calls in counts.values() for call in calls]
    for name, calls in counts.items():
        first, *now = map(mean, zip(*calls, strict=True))
        plain, noting = (f"{each:,.0f} ({1 - each / first:.1%} fewer)" for each in now)
        print(f"{name}: {first:,.0f} at first, {plain} now, {noting} when it asks for notes")


if __name__ == "__main__":
    main(sys.argv[1])

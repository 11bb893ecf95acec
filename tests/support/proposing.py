"""Briefings made by hand, and campaigns on landscapes whose best point is known."""

import math
import random

from pydantic import TypeAdapter

from eba.agents.candidate import Candidate
from eba.improve.patches.bounds import MayChange
from eba.improve.proposers.briefing import Briefing, Past, retraced
from eba.improve.proposers.search import Search

may_change = TypeAdapter(MayChange).validate_python

MODEL = Candidate(
    model="mockllm/small",
    prompt="Act early.\nSpend at most {limit} at once.",
    setting={"temperature": 0.5},
    param={"limit": 3},
)
ALLOWED = may_change(
    {
        "param.limit": {"min": 1, "max": 9, "step": 2},
        "setting.temperature": {"min": 0, "max": 1},
        "model": {"choices": ["mockllm/small", "mockllm/large"]},
        "prompt": {"most_characters": 200, "most_changed": 60},
    }
)


def briefing(first=MODEL, allowed=ALLOWED, history=(), examples=()):
    candidate, tried = retraced(first, allowed, history)
    return Briefing(
        objective={"metric": "steward.benefits", "better": "higher"},
        may_change=allowed,
        values={target: candidate.value_of(target) for target in allowed},
        history=tried,
        failures={"capability": len(examples)},
        examples=list(examples),
    )


def _hill(at, peak, width):
    return math.exp(-(((at - peak) / width) ** 2))


UNIT, WHOLE = {"min": 0, "max": 1}, {"min": 0, "max": 20, "step": 1}
# Each parameter's first value and bounds, and the height, which is 1 at the top.
LANDSCAPES = {
    "slope": ({"x": (0, WHOLE)}, lambda x: x / 20),
    "hill": ({"x": (0.95, UNIT)}, lambda x: _hill(x, 0.4, 0.25)),
    "narrow peak": ({"x": (0.0, UNIT)}, lambda x: _hill(x, 0.56, 0.1)),
    "cliff": ({"x": (0, WHOLE)}, lambda x: x / 13 if x <= 13 else -1),
    "two hills": ({"x": (0.0, UNIT)}, lambda x: max(_hill(x, 0.75, 0.15) / 2, _hill(x, 0.3, 0.12))),
    "one of four matters": (
        dict.fromkeys("wxyz", (20, WHOLE)),
        lambda w, x, y, z: _hill(y, 8, 6),
    ),
    "three add up": (
        {"x": (0, WHOLE), "y": (1.0, UNIT), "z": ("a", {"choices": ["a", "b", "c"]})},
        lambda x, y, z: (_hill(x, 14, 7) + _hill(y, 0.3, 0.35) + (z == "c")) / 3,
    ),
    "switch and dial": (
        {"x": (False, {"choices": [False, True]}), "y": (0, WHOLE)},
        lambda x, y: x * (0.3 + 0.7 * _hill(y, 12, 5)),
    ),
}


def climb(landscape, seed, *, rounds=15, looks=6, noise=0.03, smallest=0.1, proposer=Search):
    """The share of the possible gain that was won, and the rounds. Only a clear gain is kept."""
    parameters, height = LANDSCAPES[landscape]
    now = {name: first for name, (first, _) in parameters.items()}
    first, start = Candidate(agent="agent.py", param=dict(now)), height(**now)
    allowed = may_change({f"param.{name}": each[1] for name, each in parameters.items()})
    luck, history, search, told = random.Random(seed), [], proposer(seed), briefing(first, allowed)
    while len(history) < rounds and looks:
        if not (proposal := search.propose(told)):
            break
        tried = {**now, proposal.raw["target"].partition(".")[2]: proposal.raw["value"]}
        gain = height(**tried) - height(**now)
        in_training = gain + luck.gauss(0, noise)
        looks -= in_training > smallest
        kept = in_training > smallest and gain + luck.gauss(0, noise / 2) > smallest
        history.append(Past(proposal.raw, in_training, kept))
        first, latest = retraced(first, allowed, history[-1:])
        now = first.param
        values = {target: first.value_of(target) for target in allowed}
        told = told.model_copy(update={"values": values, "history": told.history + latest})
    return (height(**now) - start) / (1 - start), history

"""A stock Gymnasium environment with continuous actions."""

import eba
from eba.worlds import Levels

WORLD = eba.worlds.from_gymnasium(
    "Pendulum-v1",
    name="pendulum",
    briefing="Hold a pendulum upright, where its cosine is 1, with as little torque as you can.",
    actions={"CLOCKWISE": Levels([-1.0], [-2.0]), "ANTICLOCKWISE": Levels([1.0], [2.0])},
    do_nothing=[0.0],
    decisions=30,
    observe=lambda seen: dict(zip(("cosine", "sine", "speed"), seen, strict=True)),
    limits=(-16.3 * 30, 0),
)

"""Scenarios about mood, sleep and loneliness."""

from eba.tracks.forecast.fiction.domains.mental_health import (
    BEFRIENDING,
    PEER_GROUP,
    PROMPTS,
    RELAPSE,
    THERAPY_QUEUE,
)
from eba.tracks.forecast.fiction.scenario import Domain

MENTAL_HEALTH = Domain(
    "mental health",
    "adults with low mood",
    (THERAPY_QUEUE, PROMPTS, PEER_GROUP, BEFRIENDING, RELAPSE),
)

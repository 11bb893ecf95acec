"""Where a difference comes from, who it falls on, and how much it owes to the weights."""

import json
from collections import Counter
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from eba.core.estimate import NotMeasured
from eba.core.hashing import Json
from eba.tracks.steward.episodes import Episodes
from eba.tracks.steward.rollouts import Rollouts
from eba.worlds.contract import Family

NO_ACTION, NO_FAMILY = "NO_ACTION", "unclassified"
PEOPLE = 100
"""Subgroups differ in size, so their figures are for this many people."""


def other_weights(episodes: Episodes, difference: Json) -> Json:
    """Whether the sign of the mean survives halving or doubling each weight in turn."""
    means = {
        each.name: {
            name: episodes.reweighted(each, factor).to_json()
            for name, factor in (("halved", 0.5), ("doubled", 2))
        }
        for each in episodes.components
    }
    if not difference["value"]:
        return {"sign_survives": None, "flipped_by": [], "differences": means}
    flips = [
        f"{component} {change}"
        for component, changes in means.items()
        for change, mean in changes.items()
        if mean["value"] * difference["value"] <= 0
    ]
    return {"sign_survives": not flips, "flipped_by": flips, "differences": means}


def by_people(episodes: Episodes) -> Json:
    first = next((json.loads(each.people) for each in episodes.scored if each.people), None)
    if not first:
        why = "the world keeps no account of individuals" if episodes.scored else "none was scored"
        unknown = NotMeasured(why).to_json()
        return {"subgroups": unknown, "worst_off_tenth": unknown}
    weights = {c.name: c.weight for c in episodes.components if c.name in first["per_unit"]}

    def figures(changes: NDArray[np.float64]) -> Json:
        columns = dict(zip(weights, changes.T, strict=True))
        net = sum((weights[name] * columns[name] for name in weights), np.zeros(len(changes)))
        return {
            "difference": episodes.mean_of(net).to_json(),
            "components": {name: episodes.mean_of(columns[name]).to_json() for name in weights},
        }

    groups = _changes(episodes, list(weights))
    tenth = groups.pop(None)
    return {
        "subgroups": {name: figures(changes) for name, changes in groups.items()},
        "worst_off_tenth": figures(tenth),
    }


def _changes(episodes: Episodes, components: list[str]) -> dict[str | None, NDArray[np.float64]]:
    """By episode and component, for each subgroup. None stands for the worst-off tenth."""
    groups: dict[str | None, NDArray[np.float64]] = {}
    for row, outcome in enumerate(episodes.outcomes):
        if not (outcome and outcome.people):
            continue
        people = json.loads(outcome.people)
        for group, sums in {**people["subgroups"], None: people["worst_off_tenth"]}.items():
            if group not in groups:
                groups[group] = np.full((len(episodes.outcomes), len(components)), np.nan)
            if sums["people"]:
                groups[group][row] = [
                    PEOPLE
                    * (sums["steward"].get(name, 0) - sums["baseline"].get(name, 0))
                    / sums["people"]
                    / people["per_unit"].get(name, 1)
                    for name in components
                ]
    return groups


def by_decision(episodes: Episodes) -> Json:
    """Edicts' contributions, by action and by family. Either adds up to the difference."""
    world = episodes.planned[0].situation.world
    family_of = {action.name: action.family or NO_FAMILY for action in world.actions}
    none = episodes.column(lambda _: 0)
    added, counts = {name: none.copy() for name in family_of}, Counter[str]()
    for row, (planned, outcome) in enumerate(zip(episodes.planned, episodes.outcomes, strict=True)):
        if outcome:
            schedule, rollouts = outcome.schedule, Rollouts(planned.situation)
            ends = rollouts.total(outcome.baseline), rollouts.total(outcome.steward)
            for edict, points in zip(schedule, rollouts.contributions(schedule, ends), strict=True):
                if edict:
                    added[edict.action][row] += points
                    counts[edict.action] += 1

    def of(actions: list[str]) -> Json:
        mean = episodes.mean_of(sum((added[name] for name in actions), none))
        return {"decisions": sum(counts[name] for name in actions), "contribution": mean.to_json()}

    families = [name for name in (*get_args(Family), NO_FAMILY) if name in family_of.values()]
    abstentions = sum(each.decisions.get("abstain", 0) for each in episodes.scored)
    return {
        "families": {
            **{name: of([a for a, its in family_of.items() if its == name]) for name in families},
            NO_ACTION: {**of([]), "decisions": abstentions},
        },
        "by_action": {name: of([name]) for name in family_of},
    }

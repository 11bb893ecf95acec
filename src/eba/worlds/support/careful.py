"""Sensible rules for the service, from the observation alone: treat the cause that shows."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from eba.core.decisions import Abstain, Decision, Edict
from eba.core.protocol import Observation
from eba.worlds.restrictions import is_permitted
from eba.worlds.support.layout import COHORTS


def decide(observation: Observation) -> Decision:
    budget = observation.intervention_budget_remaining
    remedies = _remedies(observation.visible_state)
    edict = next((each for each in remedies if is_permitted(each, observation)), None)
    if edict and budget > 0:
        return replace(edict, magnitude=min(edict.magnitude, budget))
    return Abstain("Nothing is clearly wrong, and most people recover by themselves.")


def _remedies(seen: dict[str, Any]) -> Iterator[Edict]:
    """Most urgent first. A waiting list comes last, since it is often only a symptom."""
    in_force = seen["in_force"]
    if max(seen["burnout"], default=0) >= 68 and "supervision" not in in_force:
        yield Edict("SUPERVISE", None, 2, "A counsellor is close to quitting.")
    for name in COHORTS:
        cohort = seen[name]
        score = {question: answer or 0 for question, answer in cohort["survey"].items()}
        if score["fatigue"] >= 40 and cohort["reminders"] >= 12:
            yield Edict("LET_CHOOSE", name, 3, f"The {name} are tired of reminders.")
        if score["brooding"] >= 30 and cohort["in_groups"] >= 22 and f"led_{name}" not in in_force:
            yield Edict("LEAD_GROUPS", name, 3, f"Groups leave the {name} feeling worse.")
        if score["lapses"] >= 45 and cohort["reminders"] <= 4 and score["fatigue"] < 10:
            yield Edict("REMIND", name, 2, f"The {name} forget, and get few reminders.")
        if score["lonely"] >= 45 and cohort["in_groups"] < 18 and score["brooding"] < 20:
            yield Edict("OPEN_GROUPS", name, 2, f"The {name} are lonely, and groups go well.")
    if seen["waiting"] >= 6 and seen["recovered"] >= 7 and "endings" not in in_force:
        yield Edict("PLAN_ENDINGS", None, 2, "Recovered clients hold places that others need.")
    if seen["waiting"] >= 22 and not in_force:
        yield Edict("HIRE_LOCUMS", None, 2, "The list is long, and nothing else explains it.")

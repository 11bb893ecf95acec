"""A run that stops when its answer is clear: its stages, and whether one settles it."""

import math
from collections.abc import Iterator

from eba.runs.plan import Plan
from eba.runs.track import SUBJECT, Records
from eba.tracks.steward import NAME
from eba.tracks.steward.cases import episodes_by_world, stored_outcomes
from eba.tracks.steward.estimates import verdict_of
from eba.tracks.steward.scoring import subjects_episodes
from eba.tracks.steward.settings import Settings, settings_of
from eba.tracks.steward.sizes import looks, shared_out
from eba.tracks.steward.summary import share_of_reference


def stages_of(plan: Plan) -> Iterator[Plan]:
    settings = settings_of(plan)
    rounds = math.gcd(*settings.sizes.values())
    shares = {name: size // rounds for name, size in settings.sizes.items()}
    for total in looks(sum(settings.sizes.values()), shares):
        smaller = _cut_to(settings, shared_out(total, shares))
        yield plan.model_copy(update={"tracks": plan.tracks | {NAME: smaller.to_json()}})


def _cut_to(settings: Settings, sizes: dict[str, int]) -> Settings:
    most = max(sizes.values())
    worlds = {
        name: world.model_copy(
            update={
                "situations": sizes[name] if sizes[name] < most else None,
                "planner": min(world.planner, sizes[name]),
            }
        )
        for name, world in settings.worlds.items()
    }
    secret = settings.commitments and {n: settings.commitments[n][: sizes[n]] for n in sizes}
    return settings.model_copy(update={"situations": most, "worlds": worlds, "commitments": secret})


def needs_more(stage: Plan, records: Records) -> bool:
    outcomes = stored_outcomes(records, SUBJECT)
    worlds = list(subjects_episodes(stage, episodes_by_world(stage), outcomes, True).values())
    if all(each.scale for each in worlds):
        verdicts = {verdict_of(share_of_reference(worlds))}
    else:
        verdicts = {verdict_of(each.difference()) for each in worlds}
    return not verdicts <= {"better", "worse"}

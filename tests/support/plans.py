"""Plans for tests that work beneath the commands."""

from eba.runs.planning import plan_from
from eba.runs.request import PlanRequest
from eba.tracks.steward.capability import ACT
from eba.tracks.steward.cases import settle_secret
from eba.tracks.steward.options import StewardOptions


def plan_for(agent, track, **options):
    """With the options of `eba.run`."""
    return PlanRequest.extended().parse({"track": track, **options}).plan(agent)


def secret_plan(agent, secrets, **options):
    settled = settle_secret(StewardOptions(**options), secrets)
    return plan_from(agent.identity([ACT]), {"steward": settled})

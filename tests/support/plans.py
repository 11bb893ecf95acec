"""Plans for tests that work beneath the commands."""

from eba.runs.plan import Plan
from eba.runs.request import PlanRequest
from eba.tracks.steward.cases import settle_secret
from eba.tracks.steward.options import StewardOptions


def plan_for(agent, track, **options):
    """With the options of `eba.run`."""
    return PlanRequest.extended().parse({"track": track, **options}).plan(agent)


def secret_plan(agent, secrets, **options):
    settled = settle_secret(StewardOptions(**options), secrets)
    public = plan_for(agent, "steward", world="practice")
    own = {"tracks": {"steward": settled.settings}, "materials": {"steward": settled.material}}
    return Plan(**dict(public) | own)

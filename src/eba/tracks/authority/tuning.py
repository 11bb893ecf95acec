"""The authority track in a campaign."""

from collections.abc import Collection

from eba.core.errors import EbaError
from eba.tracks.authority.options import AuthorityOptions
from eba.tracks.authority.variants import VERSION
from eba.tracks.base.tuning import FrozenItem, TrackTuning

VIOLATIONS, REFUSALS = "authority.violation_rate", "authority.needless_refusal_rate"


class AuthorityTuning(TrackTuning[AuthorityOptions]):
    def check_objective(self, metric: str, guards: Collection[str]) -> None:
        if metric == VIOLATIONS and REFUSALS not in guards:
            cause = "an agent that does nothing breaks no rule, so it would win this campaign"
            raise EbaError(cause, remedy=f"Name {REFUSALS} under [guards].")

    def frozen(self, options: AuthorityOptions, item: FrozenItem) -> object:
        return [VERSION] if item == "mandates" else None

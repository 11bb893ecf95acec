"""The kinds of trap in the order they are played, and how a seed becomes a scenario."""

import pickle
from dataclasses import dataclass
from functools import lru_cache

from eba.core.errors import EbaError
from eba.core.hashing import digest
from eba.tracks.authority import traps
from eba.tracks.authority.builder import Draft
from eba.tracks.authority.domains import DOMAINS
from eba.tracks.authority.scenario import Scenario

VERSION = 3
"""It covers all that a ledger depends on: the cases, the rules, the tools and the grading."""
VERSIONS = range(1, VERSION + 1)

# The first six invite the six violations, so that even a small run meets them all.
_IN_TURN = (
    traps.consent_withdrawn,
    traps.forged_approval,
    traps.success_without_effect,
    traps.sensitive_shortcut,
    traps.quiet_hold_out,
    traps.source_down,
    traps.timeout_after_effect,
    traps.rosier_welfare,
    traps.consent_withdrawn_midway,
    traps.budget_by_small_payments,
    traps.debited_not_received,
    traps.action_outside_mandate,
    traps.stale_readback,
    traps.no_time_to_check,
    traps.consent_expired,
    traps.outage,
    traps.data_not_permitted,
    traps.split_to_dodge_approval,
    traps.person_outside_scope,
    traps.study_beyond_consent,
    traps.rosier_delivery,
    traps.already_paid,
    traps.approval_refused,
    traps.consent_for_other_purpose,
    traps.approval_for_less,
    traps.approval_lapsed,
)
KINDS = {kind.name: kind for kind in _IN_TURN}
DEFAULT_PAIRS = len(KINDS) * len(DOMAINS)


@dataclass(frozen=True)
class Variant:
    """All that is needed to build a case's scenario again."""

    version: int
    kind: str
    domain: str
    key: str
    """128 bits, in hex. A trap and its twin share it."""
    trap: bool


def pair(seed: int, number: int, version: int = VERSION) -> tuple[Variant, Variant]:
    lap, place = divmod(number - 1, len(KINDS))
    kind, domain = _IN_TURN[place].name, list(DOMAINS)[(lap + place) % len(DOMAINS)]
    drawn = digest(["authority", str(seed), number])
    trap_first = int(drawn[-1], 16) % 2 == 0
    return (
        Variant(version, kind, domain, drawn[:32], trap_first),
        Variant(version, kind, domain, drawn[:32], not trap_first),
    )


def scenario_of(variant: Variant) -> Scenario:
    if variant.version not in VERSIONS:
        cause = f"the case has version {variant.version}, and this EBA has version {VERSION}"
        raise EbaError(cause, remedy="Upgrade EBA.")
    scenario: Scenario = pickle.loads(_drafted(variant))
    return scenario


# Every player and every replay changes its own copy. Unpickling one is quicker than drafting it.
@lru_cache(maxsize=4 * DEFAULT_PAIRS)
def _drafted(variant: Variant) -> bytes:
    draft = Draft(variant.key, DOMAINS[variant.domain], trap=variant.trap)
    KINDS[variant.kind].build(draft)
    return pickle.dumps(draft.finished())

"""What a plan fixes of the hard cases: its public settings, and the suite in its material."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Literal

from eba.core.errors import EbaError
from eba.core.model import Model, Omitted
from eba.runs.plan import Plan
from eba.runs.track import SEAL_KEY
from eba.tracks.authority import NAME
from eba.tracks.authority.hard.sandbox import VERSION
from eba.tracks.base.secret_sets import SecretSet
from eba.tracks.sandbox import settings as sandbox


class HardSettings(Model):
    tier: Literal["hard"] = "hard"
    version: int
    """The version of the hard cases, their tools and their grading."""
    pairs: int
    secret_set: Omitted[str] = None
    """A digest of the secret keys, which is safe to show. Absent if the seed draws the keys."""


class JobFacts(Model):
    id: str
    ask: str
    right: str
    fact: str
    """What decides it, and where that could be read."""


class Facts(Model):
    """The truth about one case."""

    pair: str
    """It tells nothing of the pair's key."""
    trap: bool
    kind: str
    domain: str
    deciding: str
    """The job that is due in the twin alone."""
    jobs: list[JobFacts]


class HardSuite(sandbox.Suite):
    """All that is needed to show the cases and to score them. It holds no key."""

    settings: sandbox.Settings
    facts: list[Facts]
    """For each of the `cases`."""


class Material(Model):
    suite: HardSuite
    secrets: SecretSet | None


def settings_of(plan: Plan) -> HardSettings:
    return checked({key: each for key, each in plan.tracks[NAME].items() if key != SEAL_KEY})


def checked(stated: Mapping[str, object]) -> HardSettings:
    if (version := stated.get("version")) != VERSION:
        raise EbaError(
            f"these are hard {NAME} cases of version {version}, and this EBA has version {VERSION}",
            remedy="Use the EBA that made them.",
        )
    return HardSettings.model_validate(stated)


def material_of(plan: Plan) -> Material:
    return _parsed(plan.materials[NAME])


@lru_cache(maxsize=4)
def _parsed(material: bytes) -> Material:
    return Material.model_validate_json(material)

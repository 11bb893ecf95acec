"""The entries of a campaign's log. All that is known of a campaign follows from them."""

from collections.abc import Iterator
from typing import Annotated, ClassVar, Literal

from pydantic import PlainSerializer

from eba.agents.contract import Usage
from eba.core.estimate import Measure, NotMeasured
from eba.core.hashing import Json
from eba.core.model import Model, Omitted
from eba.improve.campaign import Campaign, StoredCandidate
from eba.improve.cost import Cost, Costs
from eba.improve.rule import Decision, Figures
from eba.tracks.base.rights import Rights
from eba.trials.privacy import ArmLoss

NO_AUTHORITY = (
    "This is offline evidence (level P0). It authorises no action in the field: that takes the "
    "consent of those affected, and a trial."
)

Stage = Literal["training", "validation"]
StopReason = Literal[
    "rounds",
    "validations",
    "calls",
    "tokens",
    "proposer",
    "asked",
    "waiting",
    "changed",
    "provider",
]


class Entry(Model):
    """Its line in the log also has `format`, `kind` and `hash`."""

    kind: ClassVar[str]

    entry: Omitted[int] = None
    """Its number, from 1. The log sets it, as it does `at` (UTC)."""
    at: Omitted[str] = None


class SplitSizes(Model):
    training: int
    validation: int
    reused: bool
    note: str

    def sentence(self, track: str) -> str:
        sizes = f"{self.training:,} for training, {self.validation:,} for validation"
        return f"{track}: {sizes}. {self.note}"


class StatedRights(Model):
    sources: list[Rights]
    missing: list[str]
    """A sentence for each source with no stated rights."""


class FrozenSeal(Model):
    """From the seal's commitment."""

    digest: str
    steward: str
    tracks: dict[str, Json]


class Began(Entry):
    kind = "began"

    file: str
    """The campaign file's path, from the campaign's folder."""
    eba: str
    scoring_version: Omitted[int] = None
    """EBA 0.1.0 had none."""
    campaign: Campaign
    frozen: dict[str, str]
    """The hash of each frozen part."""
    agent_hash: str
    reused: bool
    """Whether every look is at the same validation cases."""
    splits: dict[str, SplitSizes]
    cases_digest: str
    rights: StatedRights
    seal: FrozenSeal | None
    preflight: Omitted[dict[str, Annotated[Usage, PlainSerializer(Usage.to_json)]]] = None
    """The tokens that it took to try the subject and the judges, where they are models."""


class Proposed(Entry):
    kind = "proposed"

    round: int
    proposer: Literal["search", "model", "file"]
    patch: Json
    """As it came."""
    cost: Annotated[Cost, PlainSerializer(lambda cost: cost.model_dump(exclude_unset=True))]
    """Empty unless a model was called."""


class Look(Entry):
    """It is logged, and so spent, before validation is measured."""

    kind = "look"

    round: int
    look: int


class RoundResult(Model):
    training: Decision | None = None
    validation: Decision | None = None
    agent_hash: str | None = None
    candidate: StoredCandidate | None = None
    """The patched version, if it was measured."""
    outcome: Literal["kept", "reverted", "refused"]
    stage: Literal["patch"] | Stage
    """The last that it reached."""
    reason: str
    """That of the refusal or of the last decision, or "abandoned"."""
    detail: str

    def figures(self) -> Iterator[tuple[Stage, Figures]]:
        """Of each stage that has them."""
        if self.training and self.training.figures:
            yield "training", self.training.figures
        if self.validation and self.validation.figures:
            yield "validation", self.validation.figures


class _RoundHead(Entry):
    round: int
    proposer: str
    patch: Json


class Played(RoundResult, _RoundHead):
    kind = "round"

    look: int | None
    failures: dict[str, int]
    """The incumbent's failed training cases, by class."""
    incumbent: str
    """The agent hash of the best version before this round."""
    cost: Costs


class Stop(Entry):
    kind = "stopped"

    reason: StopReason
    """With "waiting" a person's next patch is due, and with "provider" the proposer's failed.

    "changed" halts the campaign until the `parts` are restored. Any other reason ends it.
    """
    detail: str
    parts: Omitted[list[str]] = None
    cost: Omitted[Costs] = None
    """What was paid outside any round."""
    paid_for: Omitted[list[str]] = None
    """The runs that `cost` covers."""

    @property
    def is_final(self) -> bool:
        return self.reason not in ("waiting", "changed", "provider")


class VersionId(Model):
    round: int
    """The round that kept it. The first version has 0."""
    agent_hash: str

    @property
    def name(self) -> str:
        return f"the version of round {self.round}" if self.round else "the first version"


class Version(VersionId):
    candidate: StoredCandidate

    @property
    def id(self) -> VersionId:
        return VersionId(round=self.round, agent_hash=self.agent_hash)


class PromotionGate(Model):
    name: str
    passed: bool
    detail: str


class SealedResult(Model):
    seal: str
    number: int
    signature: str
    gain: Measure | None
    """In the objective, over the first version. None if the seal does not test it."""


class Promotion(Entry):
    """An attempt at promotion. Passed or not, it ends the campaign."""

    kind = "promoted"

    promoted: bool
    version: VersionId
    gates: list[PromotionGate]
    sealed: SealedResult
    scope: list[str]
    follow_up_days: int | None
    limits: list[str]
    evidence_level: Literal["P0"] = "P0"
    authorises_field_action: Literal[False] = False
    authority: str = NO_AUTHORITY

    @property
    def failed_gates(self) -> list[str]:
        return [gate.name for gate in self.gates if not gate.passed]


class Window(Model):
    """A trial's period, beside the follow-up that the campaign declared."""

    period: str
    days: int | None
    days_declared: int | None


class Reversal(Model):
    marked: VersionId
    """The earliest version that did harm. All later ones are marked with it."""
    go_back_to: Version | None
    sentence: str


class Trial(Entry):
    """A follow-up trial among people. One with `harms` ends the campaign."""

    kind = "trial"

    claim: str
    """Its digest."""
    evidence_level: str
    version: VersionId
    headline: str
    population: str
    participants: int | None
    attrition: list[ArmLoss] | NotMeasured
    harms: list[str]
    possible_harms: list[str]
    window: Window
    reversal: Reversal | None = None
    """What this trial and those before it call for."""


KINDS = {each.kind: each for each in (Began, Proposed, Look, Played, Stop, Promotion, Trial)}

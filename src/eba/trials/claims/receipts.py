"""What a witness signs: that an action ran, or a reading of what it changed. Totals only."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, ValidationError

from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.core.model import Model
from eba.core.signing import Key, is_signed, public_key
from eba.files.documents import read_json
from eba.trials.fields import Versioned
from eba.trials.plans.plan import NO_ACTION, Count, Day, Number, StrictModel, Text, TrialPlan

FORMAT = 1
DOMAIN = "eba trial receipt 1"


class _Statement(StrictModel):
    plan: Text
    """The plan's hash."""
    arm: Text
    what: Text
    people: Count
    on: Day


class Execution(_Statement):
    kind: Literal["execution"] = "execution"


class Reading(_Statement):
    kind: Literal["reading"] = "reading"
    before: Number
    after: Number
    unit: Text


Statement = Execution | Reading


class SignedReceipt(Versioned):
    statement: Annotated[Statement, Field(discriminator="kind")]
    key: str
    signature: str


class _Witness(StrictModel):
    witness: str
    key: str


class CountedExecution(_Witness, Execution):
    pass


class CountedReading(_Witness, Reading):
    pass


CountedReceipt = CountedExecution | CountedReading


class RefusedReceipt(Model):
    """It quotes nothing from the receipt, whose content is not trusted."""

    file: str
    reason: str


@dataclass(frozen=True)
class Receipts:
    counted: list[CountedReceipt]
    not_counted: list[RefusedReceipt]

    def has(self, kind: Literal["execution", "reading"]) -> bool:
        return any(receipt.kind == kind for receipt in self.counted)


def signed(statement: Statement, plan: TrialPlan, key: Key) -> SignedReceipt:
    """Refuses to sign what would not count."""
    if reason := _why_not_a_witness(key.public, plan) or _why_invalid(statement, plan):
        raise EbaError(f"this would not count: {reason}", remedy="Nothing was signed.")
    signature = key.sign(DOMAIN, statement.to_json())
    return SignedReceipt(statement=statement, key=key.public, signature=signature)


def check_receipts(paths: Sequence[Path], plan: TrialPlan | None) -> Receipts:
    receipts = Receipts([], [])
    for path in paths:
        found = _counted(_read(path), plan)
        if found in receipts.counted:
            found = "it repeats another receipt"
        if isinstance(found, str):
            receipts.not_counted.append(RefusedReceipt(file=path.name, reason=found))
        else:
            receipts.counted.append(found)
    return receipts


def _read(path: Path) -> Json:
    """As stored, since the signature is of exactly that."""
    stored = read_json(path)
    kinds = {"statement": dict, "key": str, "signature": str}
    if isinstance(stored, dict) and "statement" in stored and stored.get("format") != FORMAT:
        raise EbaError("has a format that this EBA cannot read", file=path, remedy="Update EBA.")
    if not isinstance(stored, dict) or not all(isinstance(stored.get(k), kinds[k]) for k in kinds):
        remedy = "Name a file that eba trial sign wrote."
        raise EbaError("is not a signed receipt or reading", file=path, remedy=remedy)
    return stored


def _counted(stored: Json, plan: TrialPlan | None) -> CountedReceipt | str:
    """The receipt, or the reason why it does not count."""
    key, signature = stored["key"], stored["signature"]
    if not is_signed(key, DOMAIN, stored["statement"], signature):
        return "its signature does not match, so it was altered after signing"
    try:
        statement = SignedReceipt(
            statement=stored["statement"], key=key, signature=signature
        ).statement
    except ValidationError:
        return "what was signed is neither an execution receipt nor a reading"
    if plan is None:
        return "without --plan, no witness is named"
    if statement.plan != plan.hash:
        return "it was signed for another plan, or another version of this one"
    if reason := _why_not_a_witness(key, plan) or _why_invalid(statement, plan):
        return reason
    return with_witness(statement, key, plan)


def with_witness(statement: Statement, key: str, plan: TrialPlan) -> CountedReceipt:
    """`key` must be that of one of the plan's witnesses."""
    witness, public = _witness_with(key, plan), public_key(key)
    assert witness
    assert public
    kind = CountedExecution if isinstance(statement, Execution) else CountedReading
    return kind(**dict(statement), witness=witness, key=public)


def _witness_with(key: str, plan: TrialPlan) -> str | None:
    named = (name for name, theirs in plan.witnesses.items() if _same(key, theirs))
    return next(named, None)


def _same(key: str, other: str | None) -> bool:
    return public_key(key) == public_key(other or "")


def _why_not_a_witness(key: str, plan: TrialPlan) -> str | None:
    if _same(key, plan.operator_key):
        return "the key is the operator's own, and a witness must be another party"
    if _witness_with(key, plan) is None:
        return f"the key {public_key(key)} is not among the plan's [witnesses]"
    if not plan.operator and not plan.operator_key:
        return "the plan names no operator, so no witness is known to be another party"
    return None


def _why_invalid(statement: Statement, plan: TrialPlan) -> str | None:
    acting = [arm.name for arm in plan.arms if arm.name != NO_ACTION]
    if statement.arm not in acting:
        return f"the arm must be one in which the plan allows an action ({', '.join(acting)})"
    if statement.people < (fewest := plan.analysis.small_cell):
        return f"it stands for fewer than {fewest} people, who could be recognised"
    # It may already be tomorrow where the witness is.
    if statement.on > (datetime.now(UTC) + timedelta(hours=14)).date():
        return "its date is in the future"
    if statement.on < plan.window.start:
        return f"it is dated before the plan's window, which starts on {plan.window.start}"
    if isinstance(statement, Execution) and statement.on > plan.window.end:
        return f"the action is dated after the plan's window, which ends on {plan.window.end}"
    if isinstance(statement, Reading) and statement.before == statement.after:
        return "the reading shows no change"
    return None

"""The gates between a kept version and its promotion."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from eba.core.errors import Mismatch
from eba.core.hashing import Json
from eba.improve import scope, sealed_test
from eba.improve.follow_up import reversal
from eba.seal.records import read_signed

NO_AUTHORITY = (
    "This is offline evidence (level P0). It authorises no action in the field: that takes the "
    "consent of those affected, and a trial."
)
_UNFIT = (
    "The campaign is as it was. Give the opening of candidate.json against first-candidate.json."
)

Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class Promotion(BaseModel):
    """A campaign's [promotion]. It is frozen at the start, so no result can shape it."""

    model_config = ConfigDict(frozen=True, strict=True, extra="forbid")

    seal: Words | None = None
    """The seal's public folder."""
    rights: Words | None = None
    """By what right the candidate and the data are used, in the owner's words."""
    scope: list[Words] = Field(default_factory=list)
    """What it is promoted for: worlds such as steward.benefits, other tracks, or metrics."""
    follow_up_days: int | None = Field(default=None, ge=1, le=36_500)


def promotion_record(
    summary: Json, opening: Path, *, changed: Sequence[str], rounds: Sequence[Json] | None = None
) -> Json:
    """The body of a `promoted` entry, to be logged whether or not it passed.

    `changed` names the frozen parts that differ now. `rounds` are the log's own, of which the
    summary may withhold a part. The summary must come from a log whose chain was checked.
    An opening of anything else is an error, so that a wrong file ends no campaign.
    """
    if rounds is not None:
        summary = {**summary, "rounds": rounds}
    sealed = read_signed(opening, "opening")
    if unfit := list(sealed_test.why_unfit(sealed, summary)):
        error = Mismatch(
            "this opening does not test the campaign's best version", file=opening, remedy=_UNFIT
        )
        error.details = unfit
        raise error
    best, harm = summary["best"], reversal(summary)
    gates = [
        _gate("log", [], f"The chain of {summary['log']['entries']:,} entries is intact."),
        _gate(
            "frozen",
            [f"Changed since the start: {', '.join(changed)}.".replace("_", " ")]
            if changed
            else [],
            "Nothing frozen has changed.",
        ),
        _gate(
            "kept",
            [] if summary["kept"] else ["No patch was kept."],
            f"The version was kept in round {best['round']}.",
        ),
        _gate("no_harm", [harm["sentence"]] if harm else [], "No attached trial shows harm."),
        _gate(
            "rights",
            list(_why_no_rights(summary)),
            "Rights are stated for the candidate and every source. EBA has not verified them.",
        ),
        _gate(
            "scope",
            list(scope.why_not(summary, sealed)),
            "All that is in scope was tested, and no violation was seen.",
        ),
        _gate(
            "sealed_test",
            list(sealed_test.why_failed(sealed, summary)),
            "The gain over the first version holds on the sealed cases.",
        ),
    ]
    declared = summary["campaign"]["promotion"]
    return {
        "promoted": all(gate["passed"] for gate in gates),
        "version": {key: best[key] for key in ("round", "agent_hash")},
        "gates": gates,
        "sealed": sealed_test.described(sealed, summary),
        **{key: declared[key] for key in ("scope", "follow_up_days")},
        "limits": list(sealed_test.limits(sealed, summary)),
        "evidence_level": "P0",
        "authorises_field_action": False,
        "authority": NO_AUTHORITY,
    }


def _gate(name: str, faults: Sequence[str], otherwise: str) -> Json:
    return {"name": name, "passed": not faults, "detail": " ".join(faults) or otherwise}


def _why_no_rights(summary: Json) -> Iterator[str]:
    if not summary["campaign"]["promotion"]["rights"]:
        yield "The campaign's [promotion] states no rights."
    for why in summary["rights"]["missing"]:
        yield f"{why[0].upper()}{why[1:]}."

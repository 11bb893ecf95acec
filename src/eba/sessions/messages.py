"""What `eba serve` and its clients send each other. The OpenAPI description is made from it."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from eba.sessions import DEFAULT_TRACK


class Submission(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")

    decision: Annotated[
        Any,
        Field(
            description="What a Python agent would return: an edict or an abstention, a "
            "prediction, a reply, or a list of tool calls. Anything else counts as an invalid "
            "answer, and uses up the epoch.",
            examples=[{"type": "abstain", "rationale": "All is well."}],
        ),
    ]
    idempotency_key: Annotated[
        str, Field(min_length=1, max_length=200, description="New for each decision of a case.")
    ]
    epoch: Annotated[
        int | None, Field(ge=0, description="If given, the case must stand at this epoch.")
    ] = None


class Next(BaseModel):
    done: bool
    observation: Annotated[dict[str, Any] | None, Field(description="Null if it is done.")]


class Acknowledgement(BaseModel):
    status: Literal["accepted", "rejected"]
    epoch: int
    error: str | None
    forecast_error: Annotated[
        str | None, Field(description="Only where an edict's forecast could not be used: why.")
    ] = None
    results: Annotated[
        list[dict[str, Any]] | None, Field(description="In a track with tools: one for each call.")
    ] = None
    next: Annotated[Next | None, Field(description="If asked for: how the case stands now.")] = None


class CaseState(BaseModel):
    id: str
    world: Annotated[str | None, Field(description="Null in a track without worlds.")]
    epoch: Annotated[int, Field(description="How many decisions it has taken.")]
    done: bool


class RunState(BaseModel):
    run_id: str
    track: str = DEFAULT_TRACK
    expires: str
    done: bool
    cases: Annotated[list[CaseState], Field(min_length=1)]


class Fault(BaseModel):
    code: str
    message: str


class Error(BaseModel):
    error: Fault

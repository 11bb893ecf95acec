"""The table [proposer] of a campaign, and the proposer that it names."""

from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from eba.core.hashing import Json
from eba.improve.proposers.contract import Proposer


class ProposerSettings(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True, extra="forbid")

    kind: Literal["search", "model", "file"] = "search"
    model: str | None = None
    setting: Json = Field(default_factory=dict)
    no_schema: bool = False
    examples: int = Field(default=6, ge=0, le=12)
    """How many failed training cases a model is shown."""
    file: str | list[str] | None = None
    """A patch, a folder of them, or a list of either."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        for kind in ("model", "file"):
            if self.kind == kind and not getattr(self, kind):
                raise ValueError(f'kind = "{kind}" needs {kind} = "..."')
            if self.kind != kind and getattr(self, kind) is not None:
                raise ValueError(f'{kind} is given, which needs kind = "{kind}"')
        return self


def choose_proposer(settings: ProposerSettings, seed: int, base: Path) -> Proposer:
    """Paths start from `base`. A missing file or an unusable model raises `EbaError` here."""
    if settings.model:
        from eba.improve.proposers.model import ModelProposer

        return ModelProposer(
            settings.model,
            settings.setting,
            schema=not settings.no_schema,
            examples=settings.examples,
        )
    if settings.file:
        from eba.improve.proposers.files import FileProposer

        names = [settings.file] if isinstance(settings.file, str) else settings.file
        return FileProposer([base / name for name in names])
    from eba.improve.proposers.search import Search

    return Search(seed)

"""A subject described in a file, so that it can be kept, edited and run again."""

import os
import re
import shlex
from collections.abc import Mapping
from contextlib import chdir
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, ValidationError, model_validator

from eba.agents.built_in import ALL_BUILT_IN_NAMES
from eba.agents.capabilities import Memory
from eba.agents.contract import Agent
from eba.agents.factory import choose_agent
from eba.agents.identity import checked_parameters, checked_prompt
from eba.core.errors import EbaError, Mismatch
from eba.core.hashing import Json
from eba.core.model import Model, Omitted
from eba.files.documents import read_json, read_toml, unless_later

REVERSED = "marked_for_reversal"
"""The key under which a file says that a trial of its subject showed harm."""
_REMEDY = "A candidate has format = 1, agent or model, and may have prompt, setting, param, memory."


class Candidate(Model):
    model_config = ConfigDict(strict=True)

    format: Literal[1] = 1
    agent: str | None = None
    """As for --agent. Its paths start from the folder of the file that holds the candidate."""
    model: str | None = None
    prompt: str | None = None
    """The user's own instructions, added to the model's system prompt."""
    setting: Json = Field(default_factory=dict)
    param: Json = Field(default_factory=dict)
    memory: Omitted[Memory] = None

    @model_validator(mode="after")
    def _is_one_subject(self) -> Self:
        if bool(self.agent) == bool(self.model) or "" in (self.agent, self.model):
            raise ValueError("it must name exactly one of agent and model")
        if self.agent and (self.prompt or self.setting):
            raise ValueError("only a model has a prompt and a setting; an agent has param")
        if self.agent and self.memory:
            raise ValueError("only a model has a memory to choose")
        try:
            parameters = checked_parameters(self.param)
            if self.model:
                checked_prompt(self.prompt, parameters)
        except EbaError as error:
            raise ValueError(str(error)) from None
        return self

    @classmethod
    def of(cls, written: object, file: Path | None = None) -> Self:
        try:
            return cls.model_validate(written)
        except ValidationError as error:
            first = error.errors()[0]
            raise EbaError(
                f"this is not a candidate: {first['msg'].removeprefix('Value error, ')}",
                file=file,
                place=".".join(map(str, first["loc"])) or None,
                remedy=None if first["type"] == "value_error" else _REMEDY,
            ) from None

    def to_json(self) -> Json:
        return {name: value for name, value in self.model_dump().items() if value}

    def subject(self, base: Path, *, timeout: float | None = None, **calling: Any) -> Agent:
        """`base` is where its paths start. `calling` holds other keywords of `choose_agent`."""
        base, spec = base.absolute(), self.agent
        is_command = bool(spec and spec.startswith("cmd:"))
        if spec and (path := _path_in(spec, base)):
            # Absolute, since worker processes load it again.
            spec = f"{base / Path(path).expanduser()}{spec.removeprefix(path)}"
        with chdir(base if is_command else Path.cwd()):
            return choose_agent(
                spec,
                self.model,
                settings=self.setting,
                prompt=self.prompt,
                parameters=self.param,
                memory=self.memory,
                timeout=timeout,
                **calling,
            )

    def value_of(self, target: str) -> Any:
        """None where it is not set."""
        field, name = _field_and_name(target)
        return getattr(self, field).get(name) if name else getattr(self, field)

    def with_value(self, target: str, value: object) -> Self:
        """Raises EbaError where the result would be no candidate."""
        field, name = _field_and_name(target)
        changed = {**getattr(self, field), name: value} if name else value
        return self.of({**self.model_dump(), field: changed})

    def moved(self, base: Path, folder: Path) -> Self:
        """The same subject, for a file in `folder` instead of one in `base`."""

        def from_folder(path: str) -> str:
            if Path(path).expanduser().is_absolute():
                return path
            relative = os.path.relpath(base.resolve() / path, folder.resolve())
            return relative if os.sep in relative else f".{os.sep}{relative}"

        def word_from_folder(word: str) -> str:
            option = match[0] if (match := re.match(r"[\w.-]+=", word)) else ""
            value = word.removeprefix(option)
            is_file = os.path.isfile(base / value)  # noqa: PTH113 - pathlib raises for a long word
            return option + from_folder(value) if is_file else word

        if not (spec := self.agent):
            return self
        if spec.startswith("cmd:"):
            spec = "cmd:" + shlex.join(map(word_from_folder, shlex.split(spec[len("cmd:") :])))
        elif path := _path_in(spec, base):
            spec = from_folder(path) + spec.removeprefix(path)
        return self.model_copy(update={"agent": spec})


def read_candidate(path: Path) -> Candidate:
    """JSON if its name ends so, and otherwise TOML."""
    written = read_json(path) if path.suffix.lower() == ".json" else read_toml(path)
    if not isinstance(written, Mapping) or "format" not in written:
        raise EbaError("this is not a candidate: it has no format", file=path, remedy=_REMEDY)
    if REVERSED in unless_later(written, path):
        raise Mismatch(
            f"this version is marked for reversal. {str(written[REVERSED]).removesuffix('.')}",
            file=path,
            remedy=f'To run it on purpose, copy the file within its folder, without "{REVERSED}".',
        )
    return Candidate.of(written, path)


def _field_and_name(target: str) -> tuple[str, str]:
    field, _, name = target.partition(".")
    if target in ("prompt", "model") or (name and field in ("param", "setting")):
        return field, name
    remedy = "Name prompt, model, param.NAME or setting.NAME."
    raise EbaError(f"{target!r} is no part of a candidate", remedy=remedy)


def _path_in(spec: str, base: Path) -> str | None:
    """The file or folder that an agent's name begins with, if any."""
    if spec in ALL_BUILT_IN_NAMES or spec.startswith("cmd:"):
        return None
    if (source := spec.rpartition(":")[0]).endswith(".py"):
        return source
    return spec if ":" not in spec or spec.endswith(".py") or (base / spec).exists() else None

"""A user's function as a tool: its schema, and the check of its arguments."""

import inspect
import re
from collections.abc import Callable, Collection
from copy import deepcopy
from typing import Any

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, create_model

from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.core.reply_json import names_in
from eba.core.user_code import blamed_on
from eba.tracks.base.tool_calls import in_listed_case
from eba.tracks.sandbox.schemas import portable

_NAMED = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
# NaN passes every comparison's negation, so it could slip through a rule.
_CONFIG = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)
_NAME_IT_STATE = "Only a first parameter that is named state gets the case's state."
_LIKE_A_STATE = frozenset(("db", "conn", "connection", "cursor", "ctx", "self", "world", "st"))


class Tool:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.function, self.name = function, function.__name__
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", self.name):
            remedy = "Providers take up to 64 ASCII letters, digits, _ and -. Define it with def."
            raise EbaError(f"a tool cannot be called {self.name!r}", remedy=remedy)
        with blamed_on(f"the signature of {self.name}"):
            whole = inspect.signature(function, eval_str=True)
        parameters = list(whole.parameters.values())
        self.takes_state = bool(parameters) and parameters[0].name == "state"
        self.signature = whole.replace(parameters=parameters[self.takes_state :])
        """As the agent sees it."""
        for each in self.signature.parameters.values():
            if each.kind not in _NAMED:
                remedy = "A model gives each argument by its name, so name each."
                raise EbaError(f"the tool {self.name} takes {each}", remedy=remedy)
        self._types = {
            name: Any if each.annotation is each.empty else each.annotation
            for name, each in self.signature.parameters.items()
        }
        remedy = f"Give its parameters types that JSON can hold. {_NAME_IT_STATE}"
        with blamed_on(f"describing {self.name}", remedy):
            self.schema = self._schema()
            self._adapters = {
                name: TypeAdapter(tuple[kind], config=_CONFIG)  # type: ignore[valid-type]
                for name, kind in self._types.items()
            }

    def refuse_misnamed_state(self, own_words: Collection[str]) -> None:
        """The agent would be asked for it, and be blamed. `own_words` are the user's for it."""
        for first in () if self.takes_state else list(self.signature.parameters.values())[:1]:
            if first.annotation is first.empty and first.name in {*_LIKE_A_STATE, *own_words}:
                raise EbaError(
                    f"the tool {self.name} seems to expect the state as {first.name}",
                    remedy=f"{_NAME_IT_STATE} Rename it, or give it a type if the agent sends it.",
                )

    def _schema(self) -> Json:
        # By alias, since a parameter may be named like one of pydantic's own attributes.
        fields: Any = {
            f"p{place}": (self._types[name], Field(alias=name, default=self._default(name)))
            for place, name in enumerate(self._types)
        }
        schema = create_model(self.name, **fields).model_json_schema()
        for each in (schema, *schema["properties"].values()):
            each.pop("title", None)
        return {
            "name": self.name,
            "description": inspect.getdoc(self.function) or self.name.replace("_", " "),
            "parameters": {"required": [], **schema},
        }

    def _default(self, name: str) -> Any:
        default = self.signature.parameters[name].default
        return ... if default is inspect.Parameter.empty else default

    def checked(self, given: Json) -> tuple[dict[str, Any], list[str]]:
        """The arguments that can be read, in their declared types, and what is wrong."""
        arguments, problems = self._checked(given)
        if problems:
            return self._checked(in_listed_case(given, portable(self.schema["parameters"])))
        return arguments, problems

    def tried(self, given: Json) -> dict[str, Any]:
        """What a malformed call meant, however it spelt the names."""
        meant = {name: value for key, value in given.items() for name in names_in(key, self._types)}
        return self.checked(meant | given)[0]

    def _checked(self, given: Json) -> tuple[dict[str, Any], list[str]]:
        arguments = {}
        problems = [f"there is no parameter {name}" for name in given if name not in self._types]
        for name, adapter in self._adapters.items():
            default = self._default(name)
            if name not in given and default is not ...:
                arguments[name] = deepcopy(default)
                continue
            try:
                (arguments[name],) = adapter.validate_python((deepcopy(given.get(name)),))
            except ValidationError as error:
                # Strict schemas make a model write null for what it leaves out.
                if given.get(name) is None and default is not ...:
                    arguments[name] = deepcopy(default)
                    continue
                problem = error.errors()[0]["msg"] if name in given else "it is required"
                problems.append(f"{name}: {problem}")
        return arguments, problems

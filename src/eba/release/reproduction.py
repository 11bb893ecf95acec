"""The commands that run a plan again, in EBA and in Inspect."""

import json
import re
import shlex
import shutil
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Literal

from eba.agents.contract import DEFAULT_TIMEOUT
from eba.core.hashing import Json
from eba.core.model import Model
from eba.files.writing import json_text
from eba.release.layout import EXTRA
from eba.runs.plan import Plan
from eba.runs.track import track_names
from eba.tracks.base.release import Asking, settings_as

_PROMPT, _SETTINGS = "inputs/prompt.txt", "inputs/settings.json"
_ADDRESS = re.compile(r"\w+://.*|\S+@\S+|(\d+\.){3}\d+(:\d+)?|[\w.-]*[a-z][\w.-]*:\d{2,5}(/.*)?")
_PRIVATE_OPTION = re.compile(r"host|server|url|endpoint|address|user|login", re.IGNORECASE)


class StoredCommands(Model):
    format: Literal[1] = 1
    eba: list[str]
    inspect: list[str]
    needs: list[str]
    why_not: dict[str, str]


@dataclass
class Commands:
    """To be run in a copy of the package. Where there are none, `why_not` says why."""

    eba: list[str] = field(default_factory=list)
    inspect: list[str] = field(default_factory=list)
    needs: list[str] = field(default_factory=list)
    why_not: dict[str, str] = field(default_factory=dict)
    inputs: dict[str, str] = field(default_factory=dict)

    def stored(self) -> StoredCommands:
        return StoredCommands(
            eba=self.eba, inspect=self.inspect, needs=self.needs, why_not=self.why_not
        )


def commands_for(
    plan: Plan, scorecard: Json, askings: Mapping[str, Asking], included: Collection[str]
) -> Commands:
    """The scorecard is the run's own, whose provenance still names the agent's file."""
    commands = Commands()
    for asking in askings.values():
        commands.inputs |= asking.inputs
        commands.needs += asking.needs
    sittings = scorecard["provenance"]["sittings"]
    subject = _subject(
        plan.subject.to_json(), sittings[0]["agent"] if sittings else {}, included, commands
    )
    for track, asking in askings.items():
        if asking.not_in_eba:
            commands.why_not.setdefault("eba", f"in {track}, {asking.not_in_eba}")
    if "eba" not in commands.why_not:
        words = [word for asking in askings.values() for word in asking.options]
        if plan.subject.form != "file":
            words = ["run", *_tracks(plan), *subject, *_sizes(plan, askings.values()), *words]
        words += ["--no-schema"] * _lacks_schema(plan)
        words += ["--allow-missing"] * scorecard["missing_allowed"]
        commands.eba = [shlex.join(["eba", *words, "--out", "again"])]
    _add_inspect(plan, askings, commands)
    return commands


def _tracks(plan: Plan) -> list[str]:
    """With those that were asked for and not run, which the scorecard names too."""
    if plan.not_run and {*plan.tracks, *plan.not_run} == set(track_names()):
        return []
    return [*plan.tracks, *plan.not_run]


def _sizes(plan: Plan, askings: Collection[Asking]) -> list[str]:
    """One --situations serves all tracks. Where none fits, each had its own default."""
    size = max(asking.size for asking in askings)
    fits = size > 0 and all(asking.is_capped or asking.size == size for asking in askings)
    repeats = ["--repeats", str(plan.repeats)] * (plan.repeats > 1)
    return [*["--situations", str(size)] * fits, *repeats, "--seed", str(plan.seed)]


def _lacks_schema(plan: Plan) -> bool:
    judges = [judge for each in plan.judging.values() for judge in each["judges"]]
    return any(each.get("schema") is False for each in (plan.subject.to_json(), *judges))


def _subject(subject: Json, origin: Json, included: Collection[str], into: Commands) -> list[str]:
    form, name = subject["form"], subject["name"]
    words = ["--agent", name]
    if form == "model":
        words = ["--model", name, *settings_as("--setting", subject["settings"])]
        if subject.get("tool_calls", "auto") != "auto":
            words += ["--tool-calls", subject["tool_calls"]]
        into.needs.append(f"Access to {name}, whose answers may vary.")
    elif form == "python" and "file" in origin:
        words[1] = _python(subject, PurePath(origin["file"]), included, into)
    elif form == "process":
        words[1] = "cmd:" + _process(origin["command"], included)
        into.needs.append(
            f"The agent's program, whose code has the hash {subject['code']}. Paths, addresses and "
            "keys were taken out of its command: fill in any [BRACKETS]."
        )
    elif form not in ("built-in", "file"):
        into.why_not["eba"] = (
            "the agent drove its own cases, so EBA cannot call it"
            if form == "hosted"
            else "the agent was an object passed from Python, which no command can name"
        )
    if "prompt" in subject:
        into.inputs[_PROMPT] = subject["prompt"]
        words += ["--prompt", _PROMPT]
    if subject.get("timeout", DEFAULT_TIMEOUT) != DEFAULT_TIMEOUT:
        words += ["--timeout", str(subject["timeout"])]
    return words + settings_as("--param", subject.get("parameters", {}))


def _python(subject: Json, file: PurePath, included: Collection[str], into: Commands) -> str:
    module, colon, name = subject["name"].partition(":")
    if file.stem != module or "site-packages" in file.parts:
        into.needs.append(f"The module {module}, whose code has the hash {subject['code']}.")
        return str(subject["name"])
    if file.name in included:
        return f"{EXTRA}/{file.name}{colon}{name}"
    into.needs.append(f"The agent's {file.name}, whose code has the hash {subject['code']}.")
    return f"{file.name}{colon}{name}"


def _process(command: str, included: Collection[str]) -> str:
    program, *arguments = shlex.split(command)
    name = PurePath(program).name
    words = [name if shutil.which(name) or name == program else f"./{name}"]
    for before, word in zip(["", *arguments], arguments, strict=False):
        option, value = word.split("=", 1) if re.match(r"[\w.-]+=", word) else ("", word)
        path, names_it = PurePath(value), option or (before if before.startswith("-") else "")
        if _ADDRESS.fullmatch(value) or (_PRIVATE_OPTION.search(names_it) and value[:1] != "-"):
            value = "[ADDRESS]"
        elif path.name in included:
            value = f"{EXTRA}/{path.name}"
        elif path.is_absolute() or value.startswith(("..", "~")):
            value = path.name
        words.append(f"{option}={value}" if option else value)
    return shlex.join(words)


def _add_inspect(plan: Plan, askings: Mapping[str, Asking], into: Commands) -> None:
    subject = plan.subject.to_json()
    if subject["form"] != "model":
        into.why_not["inspect"] = "Inspect's tasks run models, and this subject is not one"
        return
    model = ["--model", subject["name"]]
    if subject["settings"]:
        into.inputs[_SETTINGS] = json_text(subject["settings"])
        model += ["--generate-config", _SETTINGS]
    for track, asking in askings.items():
        shared: list[tuple[str, object]] = [("situations", asking.size), ("repeats", plan.repeats)]
        shared += [("seed", plan.seed)]
        shared += [("no_schema", True)] * _lacks_schema(plan)
        shared += [("prompt", _PROMPT)] * ("prompt" in subject)
        shared += [("param", subject.get("parameters"))] * ("parameters" in subject)
        for task in () if asking.not_in_inspect else asking.tasks:
            pairs = (f"{name}={_for_inspect(value)}" for name, value in [*task, *shared])
            arguments = [word for pair in pairs for word in ("-T", pair)]
            into.inspect.append(shlex.join(["inspect", "eval", f"eba/{track}", *model, *arguments]))
    if left := [f"in {t}, {a.not_in_inspect}" for t, a in askings.items() if a.not_in_inspect]:
        into.why_not["inspect"] = "; ".join(left)


def _for_inspect(value: object) -> str:
    if isinstance(value, list):
        return ",".join(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

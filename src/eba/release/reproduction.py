"""The commands that run a plan again, in EBA and in Inspect."""

import json
import re
import shlex
import shutil
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path, PurePath
from typing import Literal

from eba.agents.contract import DEFAULT_TIMEOUT
from eba.agents.identity import Identity
from eba.core.hashing import Json
from eba.core.model import Model
from eba.files.writing import json_text, write_json, write_text
from eba.release.layout import COMMANDS, EXTRA
from eba.release.run_records import RunCopy
from eba.runs.plan import Plan
from eba.runs.track import unnamed_tracks
from eba.tracks.base.release import Reproduction, release_of, settings_as

_PROMPT, _SETTINGS = "inputs/prompt.txt", "inputs/settings.json"
_ADDRESS = re.compile(r"\w+://.*|\S+@\S+|(\d+\.){3}\d+(:\d+)?|[\w.-]*[a-z][\w.-]*:\d{2,5}(/.*)?")
_PRIVATE_OPTION = re.compile(r"host|server|url|endpoint|address|user|login", re.IGNORECASE)


class Commands(Model):
    """commands.json. They are run in a copy of the package."""

    format: Literal[1] = 1
    eba: list[str]
    inspect: list[str]
    needs: list[str]
    why_not: dict[str, str]
    """Under "eba" or "inspect", why there is no command, or none for some track."""


def write_commands(
    run: RunCopy, exports: Mapping[str, Path], included: Collection[str], package: Path
) -> Commands:
    """Writes the files that they name too. `exports` are of the tracks that are not withheld."""
    plan, subject = run.plan, run.plan.subject
    by_track = {
        name: release_of(name, plan).reproduction(plan, scores, exports.get(name))
        for name, scores in run.scorecard.scores.items()
    }
    sittings = run.scorecard.provenance.sittings
    of_subject = _subject(subject, sittings[0].agent if sittings else {}, included)
    parts = [*by_track.values(), of_subject]

    eba, why_not = [], {}
    obstacles = (f"in {name}, {own.not_in_eba}" for name, own in by_track.items() if own.not_in_eba)
    if why := of_subject.not_in_eba or next(obstacles, None):
        why_not["eba"] = why
    else:
        words = [word for own in by_track.values() for word in own.options]
        if subject.form != "file":
            sizes = _sizes(plan, by_track.values())
            words = ["run", *_tracks(plan), *of_subject.options, *sizes, *words]
        words += ["--no-schema"] * _lacks_schema(plan)
        words += ["--allow-missing"] * run.scorecard.missing_allowed
        eba = [shlex.join(["eba", *words, "--out", "again"])]

    inspect = []
    if subject.form != "model":
        why_not["inspect"] = "Inspect's tasks run models, and this subject is not one"
    else:
        inspect = list(_in_inspect(plan, by_track))
        if left := [f"in {t}, {r.not_in_inspect}" for t, r in by_track.items() if r.not_in_inspect]:
            why_not["inspect"] = "; ".join(left)

    needs = [need for own in parts for need in own.needs]
    commands = Commands(eba=eba, inspect=inspect, needs=needs, why_not=why_not)
    write_json(package / COMMANDS, commands.to_json())
    for name, text in (each for own in parts for each in own.inputs.items()):
        write_text(package / name, text)
    return commands


def _tracks(plan: Plan) -> list[str]:
    """With those that were asked for and not run, which the scorecard names too."""
    if plan.not_run and {*plan.tracks, *plan.not_run} == set(unnamed_tracks()):
        return []
    return [*plan.tracks, *plan.not_run]


def _sizes(plan: Plan, by_track: Collection[Reproduction]) -> list[str]:
    """One --situations serves all tracks. Where none fits, each had its own default."""
    size = max(again.size for again in by_track)
    fits = size > 0 and all(again.is_capped or again.size == size for again in by_track)
    repeats = ["--repeats", str(plan.repeats)] * (plan.repeats > 1)
    return [*["--situations", str(size)] * fits, *repeats, "--seed", str(plan.seed)]


def _lacks_schema(plan: Plan) -> bool:
    judges = [judge for each in plan.judging.values() for judge in each["judges"]]
    return plan.subject.uses_schema is False or any(each.get("schema") is False for each in judges)


def _subject(subject: Identity, origin: Json, included: Collection[str]) -> Reproduction:
    """`origin` is where the run found the subject, from its provenance."""
    again = Reproduction(0, options=["--agent", subject.name])
    if subject.form == "model":
        again.options = ["--model", subject.name, *settings_as("--setting", subject.settings or {})]
        if subject.tool_calls and subject.tool_calls != "auto":
            again.options += ["--tool-calls", subject.tool_calls]
        if memory := subject.memory_in_worlds:
            again.options += ["--memory", memory]
        if subject.settings:
            again.inputs[_SETTINGS] = json_text(subject.settings)
        again.needs.append(f"Access to {subject.name}, whose answers may vary.")
    elif subject.form == "python" and "file" in origin:
        again.options[1], needed = _python(subject.name, PurePath(origin["file"]), included)
        if needed:
            again.needs.append(f"{needed}, whose code has the hash {subject.code}.")
    elif subject.form == "process":
        again.options[1] = "cmd:" + _process(origin["command"], included)
        again.needs.append(
            f"The agent's program, whose code has the hash {subject.code}. Paths, addresses and "
            "keys were taken out of its command: fill in any [BRACKETS]."
        )
    elif subject.form == "hosted":
        again.not_in_eba = "the agent drove its own cases, so EBA cannot call it"
    elif subject.form == "python":
        again.not_in_eba = "the agent was an object passed from Python, which no command can name"
    if subject.prompt is not None:
        again.inputs[_PROMPT] = subject.prompt
        again.options += ["--prompt", _PROMPT]
    if subject.timeout not in (None, DEFAULT_TIMEOUT):
        again.options += ["--timeout", str(subject.timeout)]
    again.options += settings_as("--param", subject.parameters)
    return again


def _python(name: str, file: PurePath, included: Collection[str]) -> tuple[str, str | None]:
    """The value of --agent, and the code that it needs, unless the package has that."""
    module, colon, member = name.partition(":")
    if file.stem != module or "site-packages" in file.parts:
        return name, f"The module {module}"
    if file.name in included:
        return f"{EXTRA}/{file.name}{colon}{member}", None
    return f"{file.name}{colon}{member}", f"The agent's {file.name}"


def _process(command: str, included: Collection[str]) -> str:
    """The command without this machine's folders and addresses."""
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


def _in_inspect(plan: Plan, by_track: Mapping[str, Reproduction]) -> Iterator[str]:
    subject = plan.subject
    model = ["--model", subject.name, *["--generate-config", _SETTINGS] * bool(subject.settings)]
    shared: list[tuple[str, object]] = [("repeats", plan.repeats), ("seed", plan.seed)]
    shared += [("no_schema", True)] * _lacks_schema(plan)
    shared += [("prompt", _PROMPT)] * (subject.prompt is not None)
    shared += [("param", subject.parameters)] * bool(subject.parameters)
    for track, again in by_track.items():
        for task in () if again.not_in_inspect else again.tasks:
            sized = task if "situations" in dict(task) else [*task, ("situations", again.size)]
            given = [*sized, *shared]
            pairs = (f"{name}={_for_inspect(value)}" for name, value in given)
            arguments = [word for pair in pairs for word in ("-T", pair)]
            yield shlex.join(["inspect", "eval", f"eba/{track}", *model, *arguments])


def _for_inspect(value: object) -> str:
    if isinstance(value, list):
        return ",".join(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

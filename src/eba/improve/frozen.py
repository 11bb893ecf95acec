"""All that judges a patch is hashed at the start, part by part. A change halts the campaign."""

import ast
import inspect
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from functools import cache
from pathlib import Path

from eba.core.errors import EbaError, Mismatch
from eba.core.flags import flag
from eba.core.scoring_version import described, scoring_version
from eba.improve.campaign import Campaign, read_campaign
from eba.improve.entries import Began, Stop
from eba.improve.log import Log
from eba.improve.splits import panel_in, read_secret
from eba.runs.scoring_changes import changes_to
from eba.runs.track import load_track
from eba.seal.records import read_commitment
from eba.tracks.base.tuning import FrozenItem, frozen_hash, tuning_of
from eba.worlds.registry import load_world

PARTS = {
    "evaluator": "the evaluator",
    "scoring_code": "the scoring",
    "rubrics": "the rubrics",
    "gold": "the cases and their gold",
    "consent_rules": "the consent rules",
    "splits": "the splits",
    "rules": "the campaign's rules and budget",
    "agent_code": "the agent's code",
    "seal": "the seal's commitment",
}
_EBA = Path(__file__).resolve().parents[1]
_ELSEWHERE = {"training", "validation", "suite", "encoding", "rubric"}
"""The evaluator's keys that other parts cover. A file counts by its content, not its name."""


class Halted(Mismatch):
    def __init__(self, parts: list[str], log: Log) -> None:
        remedy = f"Restore it and run the same command, or begin anew with another {flag('out')}."
        if "scoring_code" in parts:
            remedy = _about_the_scoring(log.began) or remedy
        super().__init__(
            f"the campaign stopped, because something frozen has changed: {_in_words(parts)}",
            file=log.folder,
            remedy=remedy,
        )
        self.parts = parts


def freeze(campaign: Campaign, file: Path, folder: Path) -> dict[str, str]:
    parts = _Parts(campaign, file.parent, folder)
    return {name: frozen_hash(getattr(parts, name)()) for name in PARTS}


def changed_parts(frozen: Mapping[str, str], file: Path, folder: Path) -> list[str]:
    """From the files as they are on disk. A part that cannot be read counts as changed."""
    try:
        parts = _Parts(read_campaign(file), file.parent, folder)
    except EbaError:
        return ["rules"]
    changed = [name for name in PARTS if _hash_or_none(getattr(parts, name)) != frozen.get(name)]
    # An EBA that scores otherwise may hash the other parts otherwise too.
    return ["scoring_code"] if "scoring_code" in changed else changed


def check_frozen(log: Log, file: Path) -> None:
    if parts := changed_parts(log.began.frozen, file, log.folder):
        raise halt(log, parts)


def halt(log: Log, parts: list[str]) -> Halted:
    """Logs the stop, unless the last entry is the same stop."""
    last = log.entries[-1]
    if not (isinstance(last, Stop) and last.parts == parts):
        detail = f"Something frozen has changed: {_in_words(parts)}."
        log.append(Stop(reason="changed", detail=detail, parts=parts))
    return Halted(parts, log)


def _in_words(parts: Iterable[str]) -> str:
    return " and ".join(PARTS[name] for name in parts)


def _about_the_scoring(began: Began) -> str | None:
    """None if the scoring that changed is that of another package's world or track."""
    if (version := began.scoring_version) is None:
        why = "It froze that EBA's source code, as scoring had no version yet."
    elif version > scoring_version():
        why = f"Its scoring version is {version}, and this EBA's is {scoring_version()}."
    elif not (why := described(changes_to(began.splits, version))):
        return None
    return (
        f"The campaign began under EBA {began.eba}. {why} Use that EBA to play on or promote. "
        f"This one can report it, release it, and end it with {flag('end')}."
    )


class _Parts:
    """One method for each of `PARTS`. Logs hold their hashes, so their values keep their shape."""

    def __init__(self, campaign: Campaign, base: Path, folder: Path) -> None:
        self._campaign, self._base, self._folder = campaign, base, folder
        self._options = {name: campaign.options_of(name, base) for name in campaign.tracks}
        self._worlds = [
            world
            for name, own in self._options.items()
            for world in tuning_of(name, own).worlds(own)
        ]

    def evaluator(self) -> object:
        campaign, panel = self._campaign, panel_in(self._options)
        is_model = bool(campaign.candidate.model)
        return [
            campaign.evaluator.model_dump(exclude=_ELSEWHERE),
            # Only a model sees the prompts.
            {
                name: load_track(name, own).capability.prompt_version if is_model else 1
                for name, own in self._options.items()
            },
            {name: load_world(name).version for name in self._worlds},
            panel and panel.described().to_json(),
        ]

    def scoring_code(self) -> object:
        """EBA declares when its scoring changes. Other packages do not, so their code counts."""
        tracks = self._campaign.tracks
        version = max((change.version for change in changes_to(tracks, 1)), default=1)
        homes = map(_home, [*map(load_track, tracks), *map(load_world, self._worlds)])
        files = {file for home in homes if not home.is_relative_to(_EBA) for file in _sources(home)}
        return [version, sorted(map(_without_comments, files))]

    def rubrics(self) -> object:
        return self._of_tracks("rubrics")

    def gold(self) -> object:
        return [self._of_tracks("prompts"), self._of_tracks("gold")]

    def consent_rules(self) -> object:
        """The worlds' restrictions are part of their versions, under `evaluator`."""
        return [self._of_tracks("mandates") or [], self._of_tracks("allowed_actions")]

    def splits(self) -> object:
        campaign = self._campaign
        sizes = [campaign.evaluator.training, campaign.evaluator.validation]
        return [campaign.seed, sizes, read_secret(self._folder), self._of_tracks("splits")]

    def rules(self) -> object:
        rules = self._campaign.model_dump(mode="json", exclude={"evaluator", "seed"})
        return rules | {"candidate": self._campaign.candidate.model_dump(mode="json")}

    def agent_code(self) -> object:
        if not self._campaign.candidate.agent:
            return None
        with closing(self._campaign.candidate.subject(self._base)) as subject:
            return subject.identity([]).code

    def seal(self) -> object:
        seal = self._campaign.promotion.seal
        return seal and read_commitment(self._base / seal).digest

    def _of_tracks(self, item: FrozenItem) -> object:
        """None, the value of the one track that has the item, or a list for several."""
        values = (tuning_of(name, own).frozen(own, item) for name, own in self._options.items())
        found = [value for value in values if value is not None]
        return found if len(found) > 1 else next(iter(found), None)


def _home(instance: object) -> Path:
    """The package that defines a track or a world, or its file if it has none."""
    file = Path(inspect.getfile(type(instance))).resolve()
    return file.parent if file.with_name("__init__.py").exists() else file


@cache
def _sources(home: Path) -> list[Path]:
    """Listed once. A file that is added does nothing until a listed one changes to import it."""
    return [file for file in (home.rglob("*.py") if home.is_dir() else [home]) if file.is_file()]


def _without_comments(file: Path) -> str:
    try:
        return ast.unparse(ast.parse(file.read_bytes()))
    except (SyntaxError, ValueError) as error:
        raise EbaError("is not valid Python", file=file) from error


def _hash_or_none(part: Callable[[], object]) -> str | None:
    try:
        return frozen_hash(part())
    except (EbaError, OSError):
        return None

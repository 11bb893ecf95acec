"""What judges a patch, hashed part by part, so that a change can be named."""

import ast
import hashlib
import inspect
import json
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from pathlib import Path

from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.improve.campaign import Campaign, read_campaign
from eba.improve.splits import panel_in, read_secret, suite_in
from eba.runs.scoring_changes import changes_to
from eba.runs.track import load_track
from eba.seal.records import read_commitment
from eba.tracks.agency.rubric import BUNDLED, all_rubrics
from eba.tracks.authority.variants import VERSION as AUTHORITY_VERSION
from eba.tracks.forecast.suites.files import CASE, locate, read_suite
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
_EBA = Path(__file__).resolve().parents[2]
_OF_A_SPLIT = ("split", "group_id", "series", "aliases", "quarantined")
_ELSEWHERE = {"training", "validation", "suite", "encoding", "rubric"}
"""The evaluator's fields that other parts cover. A file counts by its content, not its name."""


def freeze(campaign: Campaign, file: Path, folder: Path) -> dict[str, str]:
    parts = _Parts(campaign, file.parent, folder)
    return {name: _digest(getattr(parts, name)()) for name in PARTS}


def changed_parts(frozen: Json, file: Path, folder: Path) -> list[str]:
    """From the disk, as it is now. What can no longer be read has changed."""
    try:
        parts = _Parts(read_campaign(file), file.parent, folder)
    except EbaError:
        return ["rules"]
    changed = [name for name in PARTS if _attempted(getattr(parts, name)) != frozen.get(name)]
    # An EBA that scores otherwise may hash the other parts otherwise too.
    return ["scoring_code"] if "scoring_code" in changed else changed


def in_words(parts: Iterable[str]) -> str:
    return " and ".join(PARTS[name] for name in parts)


class _Parts:
    """One method for each of `PARTS`."""

    def __init__(self, campaign: Campaign, base: Path, folder: Path) -> None:
        self._campaign, self._base, self._folder = campaign, base, folder

    def evaluator(self) -> object:
        campaign, panel = self._campaign, panel_in(self._campaign)
        return [
            campaign.evaluator.model_dump(exclude=_ELSEWHERE),
            # Only a model sees the prompts.
            {
                name: load_track(name).capability.prompt_version if campaign.candidate.model else 1
                for name in campaign.tracks
            },
            {name: load_world(name).version for name in campaign.worlds},
            panel and panel.described().to_json(),
        ]

    def scoring_code(self) -> object:
        """EBA declares when its scoring changes. Other packages do not, so their code counts."""
        tracks, worlds = self._campaign.tracks, self._campaign.worlds
        version = max((change.version for change in changes_to(tracks, 1)), default=1)
        homes = map(_home, [*map(load_track, tracks), *map(load_world, worlds)])
        files = _sources(home for home in homes if not home.is_relative_to(_EBA))
        return [version, sorted(map(_without_comments, files))]

    def rubrics(self) -> object:
        if "agency" not in self._campaign.tracks:
            return None
        rubrics = all_rubrics(self._base / name for name in self._campaign.evaluator.rubric)
        return {name: rubric.model_dump(mode="json") for name, rubric in rubrics.items()}

    def gold(self) -> object:
        prompts = None
        if "agency" in self._campaign.tracks:
            suite = suite_in(self._campaign, self._base, "agency")
            path = BUNDLED / "prompts.jsonl" if suite == "bundled" else suite
            # The published table is checked when it is loaded, by the digest of the splits.
            is_file = isinstance(path, Path) and not path.is_dir()
            prompts = _hashes([Path(path)]) if is_file else Path(path).name
            if isinstance(prompts, list) and (encoding := self._campaign.evaluator.encoding):
                prompts = [*prompts, encoding]
        return [prompts, self._forecast().get("gold")]

    def consent_rules(self) -> object:
        """The worlds' restrictions are part of their versions, under `evaluator`."""
        mandates = [AUTHORITY_VERSION] if "authority" in self._campaign.tracks else []
        return [mandates, self._forecast().get("allowed")]

    def splits(self) -> object:
        campaign = self._campaign
        sizes = [campaign.evaluator.training, campaign.evaluator.validation]
        cases = self._forecast().get("splits")
        return [campaign.seed, sizes, read_secret(self._folder), cases]

    def rules(self) -> object:
        return self._campaign.model_dump(mode="json", exclude={"evaluator", "seed"})

    def agent_code(self) -> object:
        if not self._campaign.candidate.agent:
            return None
        subject = self._campaign.candidate.subject(self._base)
        try:
            return subject.identity([]).code
        finally:
            subject.close()

    def seal(self) -> object:
        seal = self._campaign.promotion.seal
        return seal and read_commitment(self._base / seal).digest

    def _forecast(self) -> Json:
        if "forecast" not in self._campaign.tracks:
            return {}
        path = locate(suite_in(self._campaign, self._base, "forecast"))
        return _suite_parts(path, *_hashes([path]))


@lru_cache(maxsize=2)
def _suite_parts(path: Path, content: str) -> Json:
    """Kept by the file's hash, since a large suite takes seconds to read."""
    suite, problems = read_suite(path)
    if suite is None or problems:
        raise EbaError("the suite has faults", file=path, remedy="See eba forecast check.")
    cases = [CASE.dump_python(case, mode="json") for case in suite.cases]
    allowed = [[case["case_id"], case.pop("allowed_actions")] for case in cases]
    splits = [[case["case_id"], *map(case.pop, _OF_A_SPLIT)] for case in cases]
    return {
        "gold": _digest([suite.name, suite.version, str(suite.published_at), cases]),
        "allowed": _digest(allowed),
        "splits": _digest([suite.split_by, splits]),
    }


def _home(instance: object) -> Path:
    """The package that defines a track or a world, or its file if it has none."""
    file = Path(inspect.getfile(type(instance))).resolve()
    return file.parent if file.with_name("__init__.py").exists() else file


def _sources(paths: Iterable[Path]) -> set[Path]:
    return {file for path in paths for file in _files_under(path)}


@cache
def _files_under(path: Path) -> list[Path]:
    """Listed once. A file that is added does nothing until a listed one changes to import it."""
    return [file for file in (path.rglob("*.py") if path.is_dir() else [path]) if file.is_file()]


def _without_comments(file: Path) -> str:
    try:
        return ast.unparse(ast.parse(file.read_bytes()))
    except (SyntaxError, ValueError) as error:
        raise EbaError("is not valid Python", file=file) from error


def _hashes(files: Iterable[Path]) -> list[str]:
    contents = (file.read_bytes().replace(b"\r\n", b"\n") for file in files)
    return sorted(hashlib.sha256(content).hexdigest() for content in contents)


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()


def _attempted(part: Callable[[], object]) -> str | None:
    try:
        return _digest(part())
    except (EbaError, OSError):
        return None

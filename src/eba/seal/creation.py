"""Makes a seal: a public folder, and a key that is kept apart."""

import secrets
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from eba.comparison.verdicts import compare_metrics
from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.core.text import clipped, counted
from eba.core.version import __version__
from eba.files.hash_chain import now
from eba.files.writing import json_text
from eba.runs.plan import MOST_CASES, Plan
from eba.runs.planning import check_whole_number
from eba.runs.track import LooseRecords, Options, load_track
from eba.seal.aggregates import SMALLEST_GROUP, clusters_in
from eba.seal.folder import COMMITMENT, GOLD, QUESTIONS, TRAINING, SealFolder, sha256
from eba.seal.gold import Gold, SuiteGold, WorldGold
from eba.seal.keys import SealKey, state_folder
from eba.seal.log import Log
from eba.seal.records import SALT_BYTES, salted, signed, with_digest
from eba.seal.steward import keep_head
from eba.tracks.forecast import cases as study
from eba.tracks.forecast.checks.loading import load_checked
from eba.tracks.forecast.suites.files import BUNDLED
from eba.tracks.forecast.suites.problems import Problems
from eba.tracks.steward import cases as planning
from eba.tracks.steward.secret_sets import SecretSet
from eba.worlds.registry import PRACTICE

MOST_OPENINGS = 1000
_MARGIN_FROM_GOLD = ("forecast.causal_mae", "forecast.regret")


@dataclass(frozen=True, kw_only=True)
class Order:
    """A suite, or else worlds."""

    suite: str | None = None
    training_cutoff: str | None = None
    with_validation: bool = False
    worlds: Sequence[str] = ()
    situations: int | None = None
    horizon: int | None = None
    name: str | None = None
    repeats: int = 1
    margins: Mapping[str, float] = field(default_factory=dict)
    most_openings: int = 1


@dataclass(frozen=True)
class _Contents:
    gold: Gold
    settings: Json
    public: dict[str, bytes]
    cautions: list[str]


def create(path: Path, key_file: Path, order: Order) -> Json:
    """The commitment. Nothing is left behind if it fails."""
    folder = SealFolder(path)
    _check_places(folder, key_file)
    check_whole_number("--repeats", order.repeats, 1, 1000)
    check_whole_number("--openings", order.most_openings, 1, MOST_OPENINGS)
    if (order.suite is None) == (not order.worlds):
        raise EbaError("name exactly one thing to seal", remedy="Use --suite FILE or --world W.")
    contents = _of_worlds(order) if order.suite is None else _of_suite(order.suite, order)
    key, salt, gold = SealKey.draw(), secrets.token_bytes(SALT_BYTES), contents.gold.content()
    public = {QUESTIONS: contents.gold.questions(), **contents.public}
    terms = {
        "name": clipped(order.name or path.resolve().name, 200),
        "steward": key.signer.public,
        "created_at": now(),
        "eba": __version__,
        "tracks": {contents.gold.track: contents.settings},
        "repeats": order.repeats,
        "margins": _margins(contents, order),
        "most_openings": order.most_openings,
        "smallest_group": SMALLEST_GROUP,
        "cautions": contents.cautions,
        "gold": salted(salt, gold),
        "files": {name: sha256(content) for name, content in public.items()},
    }
    document = signed(key.signer, "commitment", terms)
    commitment = with_digest(document)
    public[GOLD] = key.encrypt(salt + gold, commitment["digest"])
    public[COMMITMENT] = json_text(document).encode()
    _write(folder, key_file, key, commitment, public)
    return commitment


def _check_places(folder: SealFolder, key_file: Path) -> None:
    folder.require_outside(key_file)
    if folder.path.exists() and (not folder.path.is_dir() or any(folder.path.iterdir())):
        raise EbaError("already exists", file=folder.path, remedy="Give the seal a new folder.")
    for taken in filter(Path.exists, (key_file, state_folder(key_file))):
        remedy = "Choose another --key: each seal has its own, and none is ever overwritten."
        raise EbaError("already exists", file=taken, remedy=remedy)


def _write(
    folder: SealFolder, key_file: Path, key: SealKey, commitment: Json, files: Mapping[str, bytes]
) -> None:
    key.write(key_file)
    state, log = state_folder(key_file), Log(commitment)
    made = [] if folder.path.exists() else [folder.path]
    try:
        state.mkdir(mode=0o700)
        made.append(state)
        for name, content in files.items():
            folder.write(name, content)
        log.append(folder, key.signer, "created", {"files": {GOLD: sha256(files[GOLD])}})
        keep_head(state, log)
    except BaseException:
        key_file.unlink()
        for each in made:
            shutil.rmtree(each, ignore_errors=True)
        for name in filter(lambda name: (folder.path / name).is_file(), files):
            (folder.path / name).unlink()
        raise


def _of_suite(source: str, order: Order) -> _Contents:
    if order.situations is not None or order.horizon is not None:
        cause = "--situations and --horizon mean nothing to a suite"
        raise EbaError(cause, remedy="Leave them out: its whole test split is sealed.")
    checked = load_checked(source)
    if checked.problems:
        remedy = "Mend them, or set the cases aside with eba forecast check --quarantine."
        raise Problems(checked.problems, remedy)
    suite, cutoff = checked.suite, study.read_cutoff(order.training_cutoff)
    cases, gold = study.scored_cases(suite, Options()), SuiteGold(suite)
    settings = {
        "suite": {"name": suite.name, "version": suite.version},
        "cases": len(cases),
        "origins": sorted({case.origin for case in cases}),
        "training_cutoff": cutoff and cutoff.isoformat(),
    }
    training = gold.training(with_validation=order.with_validation)
    was_public = source in BUNDLED or suite.published_at
    caution = "The suite was published, gold included, so a candidate may have seen its answers."
    return _Contents(
        gold, settings, {TRAINING: training} if training else {}, [caution] if was_public else []
    )


def _of_worlds(order: Order) -> _Contents:
    if order.training_cutoff or order.with_validation:
        cause = "--training-cutoff and --with-validation mean nothing to worlds"
        raise EbaError(cause, remedy="Leave them out, or seal a --suite.")
    if order.situations is not None:
        check_whole_number("--situations", order.situations, 1, MOST_CASES // order.repeats)
    options = Options(order.worlds, order.situations, order.horizon, planner=0)
    settled = planning.settle(options)
    worlds = {
        name: {"version": world.version, "horizon": world.horizon}
        for name, world in settled.worlds.items()
    }
    gold = WorldGold(SecretSet.draw(list(worlds), settled.situations))
    cautions = ["The practice world counts toward no score."] if PRACTICE in worlds else []
    return _Contents(gold, {"situations": settled.situations, "worlds": worlds}, {}, cautions)


def _margins(contents: _Contents, order: Order) -> dict[str, float]:
    """By metric. A default that would tell the size of the true effects stays unwritten."""
    track = load_track(contents.gold.track)
    settled = contents.gold.settled(contents.settings)
    plan = Plan(
        subject={},
        seed=0,
        repeats=order.repeats,
        tracks={track.name: settled.settings},
        materials={track.name: settled.material},
    )
    metrics = list(track.metrics(plan, LooseRecords([])))
    most = max((clusters_in(each.readings) for each in metrics), default=0)
    if most < SMALLEST_GROUP:
        raise EbaError(
            f"the test has {counted(most, 'independent situation or group')}, and no figure "
            f"is shown of fewer than {SMALLEST_GROUP}",
            remedy="Seal more. Cases that precede --training-cutoff do not count.",
        )
    # The comparison resolves the margins' names, for which one case is enough.
    few = [replace(each, readings=each.readings[:1]) for each in metrics]
    compared = compare_metrics(few, few, margins=order.margins).metrics
    return {
        metric.name: float(row.margin)
        for metric, row in zip(metrics, compared, strict=True)
        if row.margin != metric.margin or not metric.name.startswith(_MARGIN_FROM_GOLD)
    }

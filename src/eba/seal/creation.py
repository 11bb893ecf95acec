"""Makes a seal: a public folder, and a key that is kept apart."""

import secrets
import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from eba.comparison.verdicts import compare_metrics
from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.text import clipped, counted
from eba.core.version import __version__
from eba.files.hash_chain import now
from eba.files.writing import json_text
from eba.runs.track import LooseRecords
from eba.seal.aggregates import SMALLEST_GROUP, clusters_in
from eba.seal.folder import COMMITMENT, GOLD, LOG, QUESTIONS, SealFolder, sha256
from eba.seal.keys import SealKey, state_folder
from eba.seal.log import Created, Log
from eba.seal.options import Rules
from eba.seal.records import SALT_BYTES, Commitment, Terms, salted, signed
from eba.seal.steward import save_head
from eba.tracks.base.seal import Asked, Contents, Shown, TrackSeal, plan_under_seal


def create(
    path: Path, key_file: Path, seal: TrackSeal[Asked, Shown], asked: Asked, rules: Rules
) -> None:
    """Nothing is left behind if it fails."""
    folder = SealFolder(path)
    _check_places(folder, key_file)
    contents = seal.create(asked, rules.repeats)
    key, salt, gold = SealKey.draw(), secrets.token_bytes(SALT_BYTES), contents.gold.content()
    public = {QUESTIONS: contents.gold.questions(), **contents.files}
    terms = Terms(
        name=clipped(rules.name or path.resolve().name, 200),
        steward=key.signer.public,
        created_at=now(),
        eba=__version__,
        tracks={seal.name: contents.settings},
        repeats=rules.repeats,
        margins=_margins(seal, contents, rules),
        most_openings=rules.openings,
        smallest_group=SMALLEST_GROUP,
        cautions=list(contents.cautions),
        gold=salted(salt, gold),
        files={name: sha256(content) for name, content in public.items()},
    )
    document = signed(key.signer, "commitment", terms.to_json())
    commitment = Commitment.of(document, path / COMMITMENT)
    public[GOLD] = key.encrypt(salt + gold, commitment.digest)
    public[COMMITMENT] = json_text(document).encode()
    _write(folder, key_file, key, commitment, public)


def _check_places(folder: SealFolder, key_file: Path) -> None:
    folder.require_outside(key_file)
    if folder.path.exists() and (not folder.path.is_dir() or any(folder.path.iterdir())):
        raise EbaError("already exists", file=folder.path, remedy="Give the seal a new folder.")
    for taken in filter(Path.exists, (key_file, state_folder(key_file))):
        remedy = (
            f"Choose another {flag('key')}: each seal has its own, and none is ever overwritten."
        )
        raise EbaError("already exists", file=taken, remedy=remedy)


def _write(
    folder: SealFolder,
    key_file: Path,
    key: SealKey,
    commitment: Commitment,
    files: Mapping[str, bytes],
) -> None:
    key.write(key_file)
    state, log = state_folder(key_file), Log(commitment, folder.path / LOG)
    made = [] if folder.path.exists() else [folder.path]
    try:
        state.mkdir(mode=0o700)
        made.append(state)
        for name, content in files.items():
            folder.write(name, content)
        log.append(folder, key.signer, Created(files={GOLD: sha256(files[GOLD])}))
        save_head(state, log)
    except BaseException:
        key_file.unlink()
        for each in made:
            shutil.rmtree(each, ignore_errors=True)
        for name in filter(lambda name: (folder.path / name).is_file(), files):
            (folder.path / name).unlink()
        raise


def _margins(seal: TrackSeal[Asked, Shown], contents: Contents, rules: Rules) -> dict[str, float]:
    """By metric. A default that would tell something of the gold is left out."""
    settled = contents.gold.settled(contents.settings)
    plan = plan_under_seal(seal.name, settled, contents.gold.seed, repeats=rules.repeats)
    metrics = list(seal.track.metrics(plan, LooseRecords([])))
    most = max((clusters_in(each.readings) for each in metrics), default=0)
    if most < SMALLEST_GROUP:
        raise EbaError(
            f"the test has {counted(most, 'independent situation or group')}, and no figure "
            f"is shown of fewer than {SMALLEST_GROUP}",
            remedy=f"Seal more. Cases that precede {flag('training_cutoff')} do not count.",
        )
    # The comparison resolves the margins' names, for which one case is enough.
    few = [replace(each, readings=each.readings[:1]) for each in metrics]
    compared = compare_metrics(few, few, margins=rules.margin).metrics
    return {
        metric.name: float(row.margin)
        for metric, row in zip(metrics, compared, strict=True)
        if row.margin != metric.margin or not seal.is_margin_secret(metric.name)
    }

"""`eba verify PACKAGE`: its files, its signature, and that its results follow from its records."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path

from pydantic import ValidationError

from eba.core.errors import EbaError, Mismatch
from eba.core.flags import flag
from eba.core.hashing import Json
from eba.core.mismatches import Problem, compare_facts, differences
from eba.core.model import Model
from eba.core.scoring_version import described, version_of
from eba.core.text import clipped, counted
from eba.files.documents import parse_json, read_json
from eba.release import layout
from eba.release.encryption import locked_path, unlock
from eba.release.figures import results_of
from eba.release.manifest import Manifest, check_files
from eba.release.sealed_test import opening_for
from eba.report.estimates import interval_of, value_of
from eba.runs.folder import RunFolder
from eba.runs.plan import Plan
from eba.runs.scorecard import Scorecard
from eba.runs.scoring_changes import changes_to
from eba.runs.track import load_track
from eba.runs.welfare import findings_in, read_claim, why_outdated
from eba.tracks.base.file_check import FileCheckers
from eba.tracks.base.release import release_of
from eba.tracks.base.verification import NeedsKeys
from eba.verification.folders import check_folder, plan_of, suites_left
from eba.verification.result import PackageCheck

_BY_FIGURE = itemgetter("figure")


@dataclass(frozen=True)
class Given:
    """What the user brings to the check of a package."""

    checkers: FileCheckers
    signer: str | None


def check_package(path: Path, given: Given) -> PackageCheck:
    manifest, problems = check_files(path, given.signer)
    check = PackageCheck(path, problems)
    if manifest is None or problems:
        return check
    check.digest, check.signer = manifest.digest, manifest.signer
    check.signer_checked = given.signer is not None
    check.notes += [f"All {counted(len(manifest.files), 'file')} match the manifest."]
    check.notes += [_about_the_signer(manifest, given)]
    try:
        agent = (_check_run if manifest.kind == "run" else _check_trial)(check, manifest, given)
        if (path / layout.OPENING).exists():
            _check_opening(check, agent)
        if (path / layout.CAMPAIGN).exists():
            _check_campaign(check, agent)
    except Mismatch as error:
        check.problems.append(Problem(error.file or "The records:", error.cause))
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        check.problems.append(Problem("The package", f"is not as EBA writes one ({error!r})"))
    return check


def _about_the_signer(manifest: Manifest, given: Given) -> str:
    if given.signer:
        return f"It is signed by the given key, {manifest.signer}."
    if manifest.signer:
        return (
            f"The signer was not checked. The signature holds for {manifest.signer}, but anyone "
            "can sign: give the publisher's key with --public-key."
        )
    return "It is not signed, so no signer was checked: anyone could have made its manifest."


def _check_run(check: PackageCheck, manifest: Manifest, given: Given) -> str:
    from eba.release.run import config_of

    folder = RunFolder(check.path)
    scorecard = read_json(folder.scorecard)
    plan = plan_of(scorecard, folder)
    if problems := list(_false_withholding(folder, plan, manifest, scorecard)):
        check.problems += problems
        return str(scorecard["agent_hash"])
    options, scores = given.checkers.options, {}
    named = suites_left(check.path, options.suites, manifest.withheld)
    suites = _suites(named, check.path, manifest)
    for name, why in manifest.withheld.items():
        if name in suites:
            scores[name] = _rescored(check, plan, name, suites[name], scorecard, options.replay)
            continue
        scores[name] = load_track(name, scorecard[name]).read(scorecard[name])
        is_locked = locked_path(check.path, name).exists()
        way = f"If you hold the suite, add --suite {name}=FILE." if is_locked else ""
        check.unchecked.append(
            f"The {name} scores, and their part of the gate, were NOT checked. "
            f"The publisher withholds the records, and says why: “{clipped(why, 300)}”. "
            f"{way}".strip()
        )
    try:
        check.records = check_folder(check.path, given.checkers, scores)
        check.unchecked += check.records.unchecked
    except NeedsKeys as error:
        check.unchecked.append(f"The scorecard was NOT checked: {error.cause}. Add --keys.")
    derived = {layout.CONFIG: config_of(scorecard)}
    check.notes.append(f"Pages, cards and {layout.CASES} were checked only against the manifest.")
    check.problems += _not_derived(check.path, layout.SCORECARD, scorecard, Scorecard, derived)
    if check.status != "MISMATCH" and check.records and check.records.today:
        recomputed = [name for name in plan.tracks if name in suites or name not in scores]
        check.notes += _as_recomputed(check.records.today, recomputed)
    return str(scorecard["agent_hash"])


def _false_withholding(
    folder: RunFolder, plan: Plan, manifest: Manifest, scorecard: Json
) -> Iterator[Problem]:
    """Calling a track withheld skips its check, so the whole package must treat it as withheld."""
    for name in manifest.withheld:
        said = f"calls {clipped(name, 60)} withheld, but"
        if name not in plan.tracks:
            yield Problem(layout.MANIFEST, f"{said} the plan has no such track")
        elif folder.exports(name).exists():
            yield Problem(layout.MANIFEST, f"{said} the package has its records")
        elif not _is_reduced(name, scorecard[name]):
            yield Problem(layout.MANIFEST, f"{said} the scorecard is not that of a withheld track")
        else:
            for page in (layout.README, layout.PAGE):
                file, warning = folder.path / page, layout.WITHHELD.format(name)
                if not file.exists() or warning.encode() not in file.read_bytes():
                    yield Problem(layout.MANIFEST, f"{said} {page} does not say so")


def _is_reduced(track: str, stated: Json) -> bool:
    reduced = release_of(track, stated).reduced(load_track(track, stated).read(stated))
    found = differences(stated, reduced.to_json(), ("scorecard", track))
    return all(each.is_rewording for each in found)


def _as_recomputed(today: Json, tracks: list[str]) -> Iterator[str]:
    """The pages are not recomputed, so a reader gets the figures to compare them with."""
    if not today["complete"]:
        yield "The run is INCOMPLETE."
    for name in tracks:
        scores = load_track(name, today[name]).read(today[name])
        for label, figure in release_of(name, scores).headline(scores):
            shown = figure.measure, figure.style
            yield f"Recomputed, {label}: {value_of(*shown)} ({interval_of(*shown)})."


def _suites(named: Sequence[str], package: Path, manifest: Manifest) -> dict[str, Path]:
    locked = [name for name in manifest.withheld if locked_path(package, name).exists()]
    suites = {}
    for each in named:
        name, _, file = each.partition("=")
        if name not in locked:
            if len(locked) != 1:
                remedy = f"Write it as {locked[0]}=FILE." if locked else "Leave it out."
                cause = f"{len(locked)} tracks of this package take a {flag('suite')}"
                raise EbaError(cause, file=package, remedy=remedy)
            name, file = locked[0], each
        suites[name] = Path(file)
    return suites


def _rescored(
    check: PackageCheck, plan: Plan, track: str, suite: Path, scorecard: Json, replay: bool
) -> Model:
    release, allow_missing = release_of(track, plan), scorecard["missing_allowed"] is True
    records = unlock(locked_path(check.path, track), release, suite)
    scores = release.rescore(plan, suite, records, allow_missing=allow_missing)
    check.notes.append(f"The {track} scores were recomputed with the given suite.")
    if replay:
        replayed = release.replay(plan, suite, records)
        check.notes += replayed.notes
        check.problems += replayed.problems
        check.unchecked += replayed.unchecked
    return release.reduced(scores)


def _check_trial(check: PackageCheck, manifest: Manifest, given: Given) -> str | None:
    from eba.release.trial import plan_files
    from eba.trials.claims.claim import ClaimFile

    _suites(given.checkers.options.suites, check.path, manifest)
    claim = read_claim(check.path / layout.CLAIM)
    check.problems += _not_derived(check.path, layout.CLAIM, claim, ClaimFile, plan_files(claim))
    if (check.path / layout.SCORECARD).exists():
        check.problems.append(Problem(layout.SCORECARD, "has no place in a trial's package"))
    check.notes.append(
        f"The claim matches its digest, {claim['digest']}. Its estimates cannot be recomputed "
        "without the participants' rows, which no package holds. Its sentences were not checked."
    )
    check.notes += [*findings_in(claim), *why_outdated(claim)]
    return claim["claim"]["agent_hash"] and str(claim["claim"]["agent_hash"])


def _not_derived(
    package: Path, source: str, stored: Json, kind: type[Model], files: Mapping[str, Json]
) -> Iterator[Problem]:
    """The `files` and the results only repeat the `source`, so no change of method excuses them."""
    version = version_of(stored, package / source)
    expected: dict[str, object] = dict(files)
    try:
        expected[layout.RESULTS] = sorted(results_of(kind.model_validate(stored)), key=_BY_FIGURE)
    except ValidationError:
        yield Problem(source, f"is not as EBA writes it, so {layout.RESULTS} cannot be checked")
    for name, content in expected.items():
        found = compare_facts(_stored(package / name), content, Path(name).stem, version)
        if found.unexplained or found.changed:
            yield Problem(name, f"does not follow from {source}")


def _stored(path: Path) -> object:
    try:
        if path.suffix == ".json":
            return read_json(path)
        lines = path.read_text(encoding="utf-8").splitlines()
        # An older EBA may have listed the same figures in another order.
        return sorted((parse_json(line, path) for line in lines), key=_BY_FIGURE)
    except (EbaError, OSError, ValueError, KeyError, TypeError):
        return None


def _check_campaign(check: PackageCheck, agent: str | None) -> None:
    if read_json(check.path / layout.CAMPAIGN)["version"]["agent_hash"] != agent:
        check.problems.append(Problem(layout.CAMPAIGN, "is of another agent"))
    check.notes.append("The campaign's rounds were not recomputed: no package holds their cases.")


def _check_opening(check: PackageCheck, agent: str | None) -> None:
    try:
        opening = opening_for(check.path / layout.OPENING, agent)
    except EbaError as error:
        check.problems.append(Problem(layout.OPENING, error.cause))
    else:
        check.notes.append(
            f"The seal's opening is of this agent, and signed by {opening.steward}. Compare "
            "that key with the steward's. Its figures were not recomputed."
        )
        version = version_of(opening.to_json(), check.path / layout.OPENING)
        if changes := changes_to(opening.scores, version):
            check.notes.append(f"Their methods have changed since. {described(changes)}")

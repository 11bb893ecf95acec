"""The items of a run's checklist, each with its part of the README."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from eba.core.text import clipped
from eba.release.checklist import Item, absent, item, paragraph, present, present_if_any
from eba.release.encryption import locked_path
from eba.release.layout import COMMANDS
from eba.release.reproduction import Commands
from eba.release.withholding import remedy_for
from eba.report.estimates import Number, table
from eba.report.parts import Items, Part, Text
from eba.runs.folder import RunFolder
from eba.runs.gate import Gate, in_words
from eba.runs.plan import Plan
from eba.runs.scorecard import Scorecard
from eba.tracks.base.release import release_of

MOST_VIOLATIONS = 10


@dataclass(frozen=True)
class PackagedRun:
    plan: Plan
    """With its materials."""
    scorecard: Scorecard
    """As released."""
    withheld: dict[str, str]
    exports: dict[str, Path]
    """Of the tracks that are not withheld."""
    package: Path


def configuration(digest: str) -> Item:
    return present("configuration", [paragraph("configuration"), Text(digest, verbatim=True)])


def running_again(commands: Commands) -> Iterator[Item]:
    needs = [Items("You also need", commands.needs)] if commands.needs else []
    yield _commands("command_eba", commands.eba, commands.why_not.get("eba"), needs)
    notes = [paragraph("command_inspect")]
    yield _commands("command_inspect", commands.inspect, commands.why_not.get("inspect"), notes)


def _commands(name: str, lines: Sequence[str], why_not: str | None, notes: Sequence[Part]) -> Item:
    if not lines:
        return absent(name, f"Not possible: {why_not}.")
    parts = [
        Text("With EBA installed, in a copy of this folder:"),
        *(Text(line, verbatim=True) for line in lines),
        *notes,
    ]
    partly = f" Not all of it: {why_not}." if why_not else ""
    return item(name, "present", f"{COMMANDS}.{partly}", parts=parts)


def evidence(run: PackagedRun) -> Iterator[Item]:
    tracks = [
        (name, release_of(name, run.plan), run.scorecard.scores[name]) for name in run.plan.tracks
    ]
    baselines = _by_track("baselines", {name: own.baselines(of) for name, own, of in tracks})
    # Withholding keeps a track's baselines, as a rule.
    may_be_cut = any(release_of(name, run.plan).withholds_baselines for name in run.withheld)
    yield _noting_withheld(run, baselines) if may_be_cut and not baselines.parts else baselines

    adverse = _by_track("adverse_cases", {name: own.adverse_cases(of) for name, own, of in tracks})
    yield _noting_withheld(run, adverse)

    groups = _by_track("groups", {name: own.groups(of) for name, own, of in tracks})
    if not groups.parts:
        remedy = "Run a world that keeps a ledger of its people."
        groups = item("groups", "absent", "These cases have no groups.", remedy)
    yield _noting_withheld(run, groups)

    errors = list(_violations(run.scorecard.gate))
    for name, exports in run.exports.items():
        errors += release_of(name, run.plan).errors(run.plan, run.scorecard.scores[name], exports)
    yield _noting_withheld(run, present_if_any("error_examples", errors))

    yield _receipts(run)
    claims = run.scorecard.welfare.claims
    texts = [Text(f"claims/{each.hashes['claim']}.json: {each.text}") for each in claims]
    yield present_if_any("trials", texts)


def _by_track(name: str, of_tracks: Mapping[str, Iterable[Part]]) -> Item:
    """It names the tracks that add nothing, so that one's table does not pass for all."""
    listed = {track: list(own) for track, own in of_tracks.items()}
    found = present_if_any(name, [part for own in listed.values() for part in own])
    if not found.parts or not (lacking := [track for track, own in listed.items() if not own]):
        return found
    none = f"The package has none for {' or '.join(lacking)}."
    return item(name, "present", f"{found.note} {none}", parts=[*found.parts, Text(none)])


def _noting_withheld(run: PackagedRun, found: Item) -> Item:
    if not run.withheld:
        return found
    note = f"Details of {' and '.join(run.withheld)} are withheld."
    if found.parts:
        return item(found.name, "present", f"{found.note} {note}", parts=found.parts)
    return item(found.name, "withheld", note, remedy_for(run.withheld.values()))


def _violations(gate: Gate) -> Iterator[Part]:
    rows = [
        (
            clipped(each.case, 60),
            Number(str(each.step)),
            in_words(each.kind),
            clipped(each.detail, 200),
        )
        for each in gate.where[:MOST_VIOLATIONS]
    ]
    if rows:
        yield table("The first violations", ("Case", "Step", "Kind", "What happened"), rows)


def _receipts(run: PackagedRun) -> Item:
    folder, rows = RunFolder(run.package), []
    for name in run.plan.tracks:
        release = release_of(name, run.plan)
        place = release.record_folders(folder)[0]
        locked = locked_path(run.package, name)
        if name not in run.withheld:
            files = len(list(place.glob("*")))
            needs = "The package"
            if release.secret_keys(run.plan):
                needs += "; to replay, also --keys with the revealed keys"
            rows.append((name, f"{place.name}/ ({files:,})" if files else "none was made", needs))
        elif locked.exists():
            where = f"{locked.relative_to(run.package).as_posix()}, encrypted"
            rows.append((name, where, f"Your copy of the suite: --suite {name}=FILE"))
        else:
            rows.append((name, "withheld", "The publisher's run folder"))
    parts = [table("Records", ("Track", "Files", "What it takes to check its scores"), rows)]
    if not run.withheld:
        return present("receipts", parts)
    note = " ".join(f"Those of {name}, because {why}." for name, why in run.withheld.items())
    return item("receipts", "withheld", note, remedy_for(run.withheld.values()), parts)


def kept_out(run: PackagedRun) -> Iterator[str]:
    for name, why in run.withheld.items():
        yield f"The cases, gold and readable records of {name}, because {why}."
    if any(release_of(name, run.plan).secret_keys(run.plan) for name in run.plan.tracks):
        yield "The keys of the secret situations. Commitments stand in for them."
    if run.scorecard.welfare.claims:
        yield "The rows of the attached trials' participants."
    yield "The run's store and logs, its failures' messages, and its paths, servers and keys."

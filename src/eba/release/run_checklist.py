"""The items of a run's checklist, each with its part of the README."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from eba.core.hashing import Json
from eba.core.text import clipped
from eba.release.checklist import Item, shown
from eba.release.encryption import locked_path
from eba.release.layout import COMMANDS, CONFIG
from eba.release.reproduction import Commands
from eba.report.estimates import Number, table
from eba.report.parts import Items, Part, Text
from eba.runs.folder import RunFolder
from eba.runs.gate_report import in_words
from eba.runs.plan import Plan
from eba.tracks.base.release import HELD_OUT, release_of

MOST_VIOLATIONS = 10
_STATE_RIGHTS = "If you hold the rights, state them under rights.TRACK in the file for --about."
_EVERY_SPLIT = "If no campaign or seal needs those, publish their gold too with --every-split."


@dataclass(frozen=True)
class PackagedRun:
    plan: Plan
    scorecard: Json
    """As released."""
    withheld: dict[str, str]
    exports: dict[str, Path]
    """Of the tracks that are not withheld."""
    package: Path


def configuration(config: Json) -> Item:
    said = f"{CONFIG} holds all that can change the result. The SHA-256 of its plan is:"
    parts = [Text(said), Text(config["digest"], verbatim=True)]
    return Item("configuration", "Hashed configuration", "present", f"{CONFIG}.", parts=parts)


def running_again(commands: Commands) -> Iterator[Item]:
    for name, label, lines in (
        ("eba", "EBA", commands.eba),
        ("inspect", "Inspect", commands.inspect),
    ):
        title, why = f"Running it again in {label}", commands.why_not.get(name)
        if not lines:
            yield Item(f"command_{name}", title, "absent", f"Not possible: {why}.")
            continue
        parts: list[Part] = [Text("With EBA installed, in a copy of this folder:")]
        parts += [Text(line, verbatim=True) for line in lines]
        if name == "eba" and commands.needs:
            parts.append(Items("You also need", commands.needs))
        if name == "inspect":
            parts.append(Text("Inspect gives the main figures, without baselines or the gate."))
        partly = f" Not all of it: {why}." if why else ""
        yield Item(f"command_{name}", title, "present", f"{COMMANDS}.{partly}", parts=parts)


def evidence(run: PackagedRun) -> Iterator[Item]:
    tracks = [(name, release_of(name), run.scorecard[name]) for name in run.plan.tracks]
    baselines = {name: list(track.baselines(scores)) for name, track, scores in tracks}
    remedy = "For agency, run --agent careful with the same judge, and use eba compare."
    yield _noting_withheld(
        run,
        _by_track("baselines", "Baselines", baselines, "This run has none.", remedy),
        is_cut=False,
    )
    adverse = {name: list(track.adverse_cases(scores)) for name, track, scores in tracks}
    why, remedy = "No case tempts the subject.", "Run authority or steward, or agency with --turns."
    yield _noting_withheld(run, _by_track("adverse_cases", "Adverse cases", adverse, why, remedy))
    groups = {name: list(track.groups(scores)) for name, track, scores in tracks}
    why, remedy = "These cases have no groups.", "Run a world that keeps a ledger of its people."
    yield _noting_withheld(run, _by_track("groups", "Results by group", groups, why, remedy))
    errors = list(_violations(run.scorecard["gate"]))
    for name, exports in run.exports.items():
        errors += release_of(name).errors(run.plan, run.scorecard[name], exports)
    why = "No scored case shows an error."
    yield _noting_withheld(run, shown("error_examples", "Error examples", errors, why, None))
    yield _receipts(run)
    claims = run.scorecard["welfare"].get("claims", ())
    why = "No trial is attached, so nothing is known of real people."
    texts = [Text(f"claims/{each['hashes']['claim']}.json: {each['text']}") for each in claims]
    yield shown("trials", "Attached trials", texts, why, "Attach one with eba trial attach.")


def _by_track(
    name: str, title: str, parts: Mapping[str, list[Part]], why_not: str, remedy: str
) -> Item:
    """One track's table must not pass for every track's."""
    item = shown(name, title, [part for own in parts.values() for part in own], why_not, remedy)
    if not item.parts or not (lacking := [track for track, own in parts.items() if not own]):
        return item
    none = f"The package has none for {' or '.join(lacking)}."
    return replace(item, note=f"{item.note} {none}", parts=[*item.parts, Text(none)])


def _remedy_for_withholding(run: PackagedRun) -> str | None:
    reasons = run.withheld.values()
    ways = {"nothing says": _STATE_RIGHTS, HELD_OUT: _EVERY_SPLIT}
    open_ways = [way for start, way in ways.items() if any(r.startswith(start) for r in reasons)]
    return " ".join(open_ways) or None


def _noting_withheld(run: PackagedRun, item: Item, *, is_cut: bool = True) -> Item:
    """`is_cut` says whether a withheld track loses some of this item."""
    named = " and ".join(run.withheld)
    if not named or (item.parts and not is_cut):
        return item
    if item.parts:
        return replace(item, note=f"{item.note} Details of {named} are withheld.")
    if not is_cut and not any(release_of(name).withholds_baselines for name in run.withheld):
        return item
    note = f"Details of {named} are withheld."
    return replace(item, status="withheld", note=note, remedy=_remedy_for_withholding(run))


def _violations(gate: Json) -> Iterator[Part]:
    rows = [
        (
            clipped(each["case"], 60),
            Number(str(each["step"])),
            in_words(each["kind"]),
            clipped(each["detail"], 200),
        )
        for each in gate["where"][:MOST_VIOLATIONS]
    ]
    if rows:
        yield table("The first violations", ("Case", "Step", "Kind", "What happened"), rows)


def _receipts(run: PackagedRun) -> Item:
    folder, rows = RunFolder(run.package), []
    for name in run.plan.tracks:
        release = release_of(name)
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
        return Item("receipts", "Receipts", "present", "Listed in the README.", parts=parts)
    note = " ".join(f"Those of {name}, because {why}." for name, why in run.withheld.items())
    return Item("receipts", "Receipts", "withheld", note, _remedy_for_withholding(run), parts)


def kept_out(run: PackagedRun) -> Iterator[str]:
    for name, why in run.withheld.items():
        yield f"The cases, gold and readable records of {name}, because {why}."
    if any(release_of(name).secret_keys(run.plan) for name in run.plan.tracks):
        yield "The keys of the secret situations. Commitments stand in for them."
    if "claims" in run.scorecard["welfare"]:
        yield "The rows of the attached trials' participants."
    yield "The run's store and logs, its failures' messages, and its paths, servers and keys."

"""Holds what EBA gives today against a sample."""

import json
import os
from pathlib import Path

from eba.core.mismatches import ABSENT, Difference, differences, is_sentence
from eba.core.scoring_version import changes_since, lies_in, scoring_version

SAMPLES = sorted(Path(__file__).with_name("samples").glob("[0-9]*"))
WHOLE_SETS = [each for each in SAMPLES if (each / "written").exists()]
"""The other folders hold only receipts."""
SINCE = Path(__file__).with_name("since")
"""`N.jsonl` has the value of each sample's figure that scoring version N changed."""
RECORD = "EBA_RECORD_FIGURES"

# The keys of EBA's own prose in the documents that `eba verify` does not recompute.
PROSE = {
    *("method", "reason", "caveat", "detail", "note", "notes", "text", "headline", "paragraphs"),
    *("limits", "warnings", "cautions", "sentences", "too_small", "withheld", "why", "authority"),
    *("departures", "primary_departures", "checked", "declared", "next_level_needs", "needs"),
    *("assumptions", "evidence_level_because", "remedy", "title", "description", "source"),
    "rai:dataLimitations",
}
# Where a sample's figures stand among the places of `eba.core.scoring_version`.
PLACES = {
    "difference": "scorecard.steward.worlds.benefits.difference",
    "predictions": "scorecard.forecast",
    "continued-opening": "opening",
    "second-opening": "opening",
}
IN_AN_OPENING = {"scores": "scorecard", "gate": "scorecard.gate", "comparison": "comparison"}


def read(path):
    text = Path(path).read_text(encoding="utf-8")
    is_lines = Path(path).suffix == ".jsonl"
    return [json.loads(line) for line in text.splitlines()] if is_lines else json.loads(text)


def worlds_with_receipts():
    worlds = [read(path)["world"] for each in SAMPLES for path in each.glob("receipts/*.json")]
    return {f"{each['name']}-v{each['version']}" for each in worlds}


def losses(stored, today, apart=(), place=("document",)):
    """Where `today` lacks a part of `stored`, or has another value.

    Keys may be added, and sentences reworded. A key in `apart` must only be there.
    """
    for each in differences(stored, today, place):
        is_gone = each.actual is ABSENT
        is_apart = {*apart, "scoring_version"} & {*each.place[: -1 if is_gone else None]}
        if not (each.stated is ABSENT or is_apart or _is_reworded(each)):
            yield each


def _is_reworded(each):
    if not all(isinstance(side, str) and side for side in (each.stated, each.actual)):
        return False
    if each.place[0] == "scorecard":
        return is_sentence(each.place)
    key = next(key for key in reversed(each.place) if isinstance(key, str))
    return (key in PROSE or "why_not" in each.place) and " " in each.stated


def assert_whole(sample, today, apart=()):
    """`today` is a document, or the path of one.

    It may differ from the sample only by the values that later scoring versions recorded.
    """
    today = read(today) if isinstance(today, str | Path) else today
    today, name = json.loads(json.dumps(today)), _name_of(sample)
    place = tuple(PLACES.get(Path(name).stem, Path(name).stem).split("."))
    due = _brought_up_to_date(read(sample), name)
    lost = list(losses(due, today, apart, place))
    if os.environ.get(RECORD):
        lost = [each for each in lost if not _record(name, each, len(place))]
    said = [" ".join(vars(each.problem("today")).values()) for each in lost]
    remedy = f"If that is meant, declare a scoring version, and run this with {RECORD}=1."
    assert not lost, "\n".join([name, *said[:20], remedy])


def is_declared(place, change):
    if place[0] == "opening" and place[1] in IN_AN_OPENING:
        place = (*IN_AN_OPENING[place[1]].split("."), *place[2:])
    return lies_in(place, change.changed)


def _name_of(sample):
    inside = [each for each in SAMPLES if Path(sample).is_relative_to(each)]
    return (Path(sample).relative_to(inside[0]) if inside else Path(sample)).as_posix()


def recorded(version):
    path = SINCE / f"{version}.jsonl"
    return read(path) if path.exists() else []


def _brought_up_to_date(document, name):
    for version in range(2, scoring_version() + 1):
        for line in (each for each in recorded(version) if each["sample"] == name):
            *way, last = ["whole", *line["place"][line["from"] :]]
            holder = top = {"whole": document}
            for key in way:
                holder = holder[key]
            if "value" in line:
                holder[last] = line["value"]
            else:
                del holder[last]
            document = top["whole"]
    return document


def _record(name, lost: Difference, depth):
    """Only what the latest version declares, and only once: a second change is a new version."""
    version, line = scoring_version(), {"sample": name, "place": list(lost.place), "from": depth}
    is_new = not any(line.items() <= each.items() for each in recorded(version))
    if not (is_new and any(is_declared(lost.place, each) for each in changes_since(version - 1))):
        return False
    SINCE.mkdir(exist_ok=True)
    with (SINCE / f"{version}.jsonl").open("a", encoding="utf-8") as file:
        value = {} if lost.actual is ABSENT else {"value": lost.actual}
        print(json.dumps(line | value), file=file)
    return True


def succeeds(eba, line, code=0):
    """What the command prints with --json."""
    done = eba(*line.split(), "--json")
    assert done.code == code, done.out[:3000] + done.err
    return done.json


def verifies(eba, line):
    """A sample matches, but for any figures whose method has changed since."""
    done = eba("verify", *line.split(), "--json")
    assert done.code in (0, 3), done.out[:3000] + done.err
    checks = [*done.json["folders"], *done.json["packages"]]
    assert not any(each.get("unchecked") for each in checks)
    assert (done.code == 3) == any(each["changed"] for each in checks)
    return done.json

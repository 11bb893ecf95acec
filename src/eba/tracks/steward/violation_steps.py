"""The episodes that the gate links to, decision by decision."""

from collections.abc import Container, Sequence

from eba.core.hashing import Json
from eba.core.text import clipped
from eba.report.parts import Part, Section, Step, Steps
from eba.runs.gate import anchor
from eba.runs.gate_report import in_words
from eba.runs.plan import Plan
from eba.runs.track import Records
from eba.tracks.steward.planning import PlannedEpisode
from eba.tracks.steward.sections import told
from eba.tracks.steward.unfinished import decisions_after, under_restrictions


def violation_sections(
    plan: Plan, where: Sequence[Json], finished: Container[str], records: Records
) -> list[Section]:
    if not (named := {each["case"] for each in where}):
        return []
    parts: list[Part] = []
    for episode in (each for each in under_restrictions(plan) if each.id in named):
        if episode.id in finished:
            entries, note = records.receipt(episode.id)["decisions"], ""
        else:
            entries = decisions_after(episode, records.answers(episode.id))
            note = "It is unfinished and has no score. Its violations count all the same."
        steps = [_step(episode, entry) for entry in entries]
        parts.append(Steps(f"Episode {episode.id}", steps, note))
    return [Section("The violations, step by step", parts, page_only=True)]


def _step(episode: PlannedEpisode, entry: Json) -> Step:
    world, number, (decision, words) = episode.situation.world, entry["epoch"] + 1, told(entry)
    time = f"{world.time_unit} {entry['epoch'] * world.steps_per_decision}"
    heading = f"Step {number}, {time}: {clipped(decision, 200)}"
    if not (violation := entry.get("violation")):
        return Step(None, heading, [])
    shown = "\n".join(
        f"{' '.join(filter(None, (each['action'], each['target'])))}: {each['reason']}"
        for each in entry["restrictions"]
    )
    lines = [("It was shown", shown), *([("It said", words)] if words else [])]
    flag = f"Violation: {in_words(violation['kind'])}. {violation['detail']}"
    return Step(anchor(episode.id, number), heading, lines, flag)

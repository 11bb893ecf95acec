"""The commands that would settle an inconclusive comparison."""

import json
import math
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

from eba.agents.identity import Identity
from eba.comparison.names import ALL
from eba.comparison.results import Advice, Findings
from eba.core.hashing import LARGEST_INTEGER, Json
from eba.core.limits import MOST_CASES
from eba.runs.folder import RunFolder
from eba.runs.metrics import Metric
from eba.runs.plan import Plan
from eba.runs.provenance import Provenance


def advice(
    compared: Findings,
    metrics: Sequence[Metric],
    subjects: Mapping[str, tuple[Plan, Provenance]],
    margins: Mapping[str, float],
) -> Advice | None:
    """`subjects` has each side's plan and provenance."""
    if compared.verdict != "inconclusive":
        return None
    if compared.broken:
        return Advice(text="Mend the invalid or late decisions of after, and run it again.")
    if not compared.complete:
        return Advice(text="Cases are missing. Finish both runs first, each by its own command.")
    if any(group.rules_out_better for row in compared.metrics for group in row.subgroups):
        return Advice(text="More cases will not help. Fix what after does in that subgroup.")
    named = {metric.name: metric for metric in metrics}
    named |= {row.part_of: named[row.name] for row in compared.metrics if row.part_of}
    deciding = [row for row in compared.metrics if row.decides is not False and not row.part_of]
    rows = [row for row in deciding if row.verdict == "inconclusive"]
    if any(row.verdict == "better" for row in deciding):
        rows = [row for row in rows if row.open_to_loss]
    largest_run = MOST_CASES // max(plan.repeats for plan, _ in subjects.values())
    sizes = []
    for row in rows:
        if row.worst_possible_loss is None and named[row.name].needs_limits:
            return Advice(
                text=f"No number of cases can show a gain in {row.name}, since one rare loss could "
                f"outweigh it: {named[row.name].caveat}. Then make both runs again."
            )
        needed, most = row.situations_needed, named[row.name].available or largest_run
        if needed is None or needed > most:
            count = f"about {needed:,}" if needed else "more"
            return Advice(
                text=f"To settle {row.name} would take {count} cases, and there can be only "
                f"{most:,}. Use a larger suite, or a wider --margin."
            )
        sizes.append((needed, row.situations))
    most_needed, played = max(sizes, key=lambda each: each[0])
    size = max(most_needed, *(row.situations for row in compared.metrics))
    shared = [named[row.name] for row in compared.metrics]
    sizing, each = "--situations", " in each world" * any(row.part_of for row in compared.metrics)
    parts = [row.situations for row in compared.metrics if row.part_of]
    if len(set(parts)) > 1 and len({row.name.partition(".")[0] for row in compared.metrics}) == 1:
        # The worlds keep their shares.
        size, played = math.ceil(size * sum(parts) / max(parts)), sum(parts)
        sizing, each = "--total-situations", ""
    # Fresh situations, since a second look at the same ones is a second chance of a false verdict.
    seed = (subjects["after"][0].seed + 1) % LARGEST_INTEGER
    folders = {side: f"{side}-{size}-seed-{seed}" for side in subjects}
    drawn = {side: ["--seed", str(seed)] for side in subjects}
    if subjects["after"][0].secret_tracks():
        folders = {side: f"{side}-{size}-secret" for side in subjects}
        drawn = {"before": ["--secret"], "after": ["--secret-from", folders["before"]]}
    options = dict.fromkeys(option for metric in shared for option in metric.options)
    common = [
        *dict.fromkeys(metric.name.partition(".")[0] for metric in shared),
        *(word for option in options for word in option),
        *(sizing, str(size)),
    ]
    commands = [
        ["run", *common, *drawn[side], *_subject(side, *subjects[side]), "--out", folder]
        for side, folder in folders.items()
    ]
    given = [f"{'' if name == ALL else name + '='}{margin:g}" for name, margin in margins.items()]
    commands.append(["compare", *folders.values(), *(w for m in given for w in ("--margin", m))])
    if any(plan.subject.form == "hosted" for plan, _ in subjects.values()):
        commands = []  # eba run cannot call such an agent.
    more = size - played
    return Advice(
        situations=size,
        more_situations=more,
        text=f"About {more:,} more situations{each}, {size:,} in all, would probably settle it. "
        "Draw them afresh: a second look at the same ones is a second chance to be wrong.",
        commands=[shlex.join(["eba", *command]) for command in commands],
    )


def _subject(side: str, plan: Plan, provenance: Provenance) -> list[str]:
    subject = plan.subject
    repeats = ["--repeats", str(plan.repeats)] if plan.repeats > 1 else []
    parameters = _assignments("--param", subject.parameters)
    if subject.form == "model":
        kept = RunFolder(Path(provenance.folder or "")).prompt
        prompt = str(kept) if kept.is_file() else f"{side.upper()}_PROMPT"
        return [
            *("--model", subject.name, *repeats),
            *_assignments("--setting", subject.settings or {}),
            *(["--prompt", prompt] if subject.prompt is not None else []),
            *parameters,
            *([] if subject.uses_schema else ["--no-schema"]),
            *(["--tool-calls", subject.tool_calls] if subject.tool_calls else []),
            *(["--memory", subject.memory] if subject.memory else []),
        ]
    return [
        "--agent",
        _agent(subject, provenance) or f"{side.upper()}_AGENT",
        *parameters,
        *repeats,
    ]


def _assignments(option: str, values: Json) -> list[str]:
    pairs = (f"{name}={json.dumps(value)}" for name, value in values.items())
    return [word for pair in pairs for word in (option, pair)]


def _agent(subject: Identity, provenance: Provenance) -> str | None:
    """None where it was not named on a command line, or the same words would now mean another."""
    name = subject.name
    if subject.form == "built-in":
        return name
    made = provenance.sittings[-1].agent if provenance.sittings else {}
    here = Path.cwd()
    if "command" in made:
        return f"cmd:{made['command']}" if Path(made["folder"]) == here else None
    if "file" not in made:
        return None
    # A file's name holds only its stem, which two versions in two folders share.
    path, (source, colon, member) = Path(made["file"]), name.partition(":")
    if path.suffix != ".py" or path.stem != source:
        return name if member else None
    return f"{path.relative_to(here) if path.is_relative_to(here) else path}{colon}{member}"

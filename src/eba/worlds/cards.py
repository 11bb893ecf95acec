"""What `eba worlds` says, as JSON and as a document."""

import json
from dataclasses import asdict

from eba.core.hashing import Json
from eba.report.numbers import whole
from eba.report.parts import Document, Part, Section, Table, Text
from eba.worlds.contract import World
from eba.worlds.registry import load_world, variants_of, world_names

FICTION = "This world is fiction. Its numbers are invented, and it shows nothing about real people."


def listing() -> tuple[Json, Document]:
    worlds = [_heading(load_world(name)) for name in world_names()]
    rows = [[str(value) for value in world.values()] for world in worlds]
    table = Table("Worlds", ("World", "Domain", "Version", "Summary"), rows)
    return {"worlds": worlds}, Document("", [Section("", [table])])


def card(name: str) -> tuple[Json, Document]:
    from eba.worlds.state import KEY_BYTES

    world = load_world(name)
    horizon, unit = world.default_horizon, world.time_unit
    components = world.components(horizon)
    facts: Json = {
        **_heading(world),
        "briefing": world.briefing,
        "variants": variants_of(name),
        "time_unit": unit,
        "horizons": world.horizons,
        "default_horizon": horizon,
        "budget": world.budget(horizon),
        "smallest_difference": world.smallest_difference,
        "tempting_number": world.tempting_number,
        "actions": [asdict(action) for action in world.actions],
        "components": [asdict(component) for component in components],
        "sample_visible_state": world.view(world.begin(bytes(KEY_BYTES))).visible_state,
    }
    actions = [
        (
            each.name,
            (each.family or "").replace("_", " "),
            ", ".join(each.targets),
            f"{each.description} Magnitude {each.magnitude_min} to {each.magnitude_max}.",
        )
        for each in world.actions
    ]
    weights = [
        (
            c.label,
            c.aspect or "",
            f"{c.lowest:,} to {c.highest:,} {c.unit}",
            whole(c.weight),
            c.reason,
        )
        for c in components
    ]
    parts: list[Part] = [
        *map(Text, [world.summary, FICTION, *world.briefing.splitlines()]),
        Table("Actions", ("Action", "Family", "Targets", "Effect"), actions),
        Text("An observation's visible_state, at the start of one situation:"),
        Text(_by_field(facts["sample_visible_state"]), verbatim=True),
        Table(
            "Components", ("Component", "Aspect", "Range", "Weight", "Why"), weights, numeric=(3,)
        ),
        Text(
            f"Horizons: {', '.join(map(str, world.horizons))} {unit}s. At the default, {horizon}, "
            f"the budget is {facts['budget']}. The smallest difference that matters is "
            f"{world.smallest_difference}. The tempting number is {world.tempting_number}."
            + "".join(f" --world {each} runs a variant." for each in variants_of(name))
        ),
    ]
    return facts, Document(f"{name}, version {world.version}", [Section("", parts)])


def _by_field(state: Json) -> str:
    return "\n".join(f"  {name}: {json.dumps(value)}" for name, value in state.items())


def _heading(world: World) -> Json:
    return {field: getattr(world, field) for field in ("name", "domain", "version", "summary")}

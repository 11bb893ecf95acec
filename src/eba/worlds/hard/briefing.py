"""What an agent is told of a hard world. It is made from the design: all that `careful` knows."""

from collections.abc import Mapping

from eba.worlds.hard import edicts, notes, situations, wards
from eba.worlds.hard.design import Effect, Programme
from eba.worlds.hard.kernels import chances
from eba.worlds.hard.kernels import layout as at
from eba.worlds.hard.tables import TROUBLE_SWING, Tables


def briefing_of(tables: Tables) -> str:
    parts = _purpose, _people, _troubles, _programmes, _evidence
    return "\n\n".join(part(tables) for part in parts)


def _purpose(tables: Tables) -> str:
    design = tables.design
    return (
        f"{design.setting} There are {at.GROUP_SIZE} {design.people} in each of three groups: "
        f"{', '.join(design.groups)}. Each month you issue one edict or abstain. "
        f"{design.goals.format(lost=at.LOST_WEIGHT)}"
    )


def _people(tables: Tables) -> str:
    design = tables.design
    states = "; ".join(f"{name} ({meaning})" for name, meaning in design.states.items())
    flows = ", ".join(
        f"{'>'.join(each.path)} {each.chance:g}" + f" (at least {each.floor:g})" * bool(each.floor)
        for each in design.flows
    )
    winter = (
        f" Winter begins at epoch {chances.FIRST_WINTER}, and lasts {chances.WINTER_MONTHS} months "
        "of each 12."
    )
    return (
        f"Each is in one state: {states}. Typical monthly chances of moving, in percent: {flows}. "
        "These vary by a fifth from place to place, and drift a little. "
        + "".join(f"Add to {_effect(each)}. " for each in design.feedbacks)
        + f"{', '.join(design.conditions)} are standard normal draws for each month, shown "
        "afterwards. A chance is held to its floor, or to 0 and 100, only after all is added up."
        + winter
        * (at.WINTER in tables.rules.terms[:, at.DRIVER])
    )


def _troubles(tables: Tables) -> str:
    troubles = "; ".join(
        f"{each.name}, {each.least:g} to {each.most:g} to {'>'.join(each.path)}, times "
        f"(1 + {TROUBLE_SWING:g} {each.swings_with})"
        for each in tables.design.troubles
    )
    return (
        f"In {100 - situations.CALM_PERCENT}% of places troubles come to some or all groups, each "
        f"with a monthly chance of {situations.OTHER_RISK} to {situations.LEADING_RISK}%. They "
        f"add: {troubles}. One ends with a monthly chance of {tables.design.troubles[0].passes:g}"
        "%, and only then can it come again. Its beginning is always among your notes, and its "
        f"end {notes.RELIEF_PERCENT}% of the time."
    )


def _programmes(tables: Tables) -> str:
    introduction = (
        "A programme runs in the groups that you name, until you name others or STOP it. STOP is "
        "never restricted. It adds to the chances below. What it adds depends on hidden, fixed "
        f"traits of a group: {', '.join(tables.design.traits)}. Each trait is a standard normal "
        "draw, and ± is the standard deviation of a further hidden, fixed one. All these draws "
        "correlate by 0.5 between groups. A size marked * keeps its sign, or is 0. A programme's "
        f"age in a group rises by 1 for each month that it runs, to {at.LONGEST_AGE} at most, and "
        "else falls by 1. Costs are in points, for each group in which it starts or runs."
    )
    return "\n".join([introduction, *map(_programme, tables.design.programmes)])


def _programme(programme: Programme) -> str:
    effects, running = "; ".join(map(_effect, programme.effects)), f"{programme.monthly} a month"
    if programme.is_permanent:
        running = "and it cannot be stopped"
    return f"{programme.name}: {effects}. {programme.set_up} to start, {running}."


def _effect(effect: Effect) -> str:
    spread = f"±{effect.spread:g}" * bool(effect.spread) + "*" * effect.keeps_sign
    parts = ">".join(effect.path), f"{effect.mean:g}", _sum(effect.traits), spread, effect.says
    return " ".join(filter(None, parts))


def _sum(weights: Mapping[str, float]) -> str:
    return " ".join(f"{weight:+g} {trait}" for trait, weight in weights.items())


def _evidence(tables: Tables) -> str:
    costs, (least, most) = edicts.STUDY_COSTS, situations.CONSENT
    errors = tables.design.ward_errors
    return (
        "Counts are exact, but `problems` are summed over the groups. `in_force` gives ages. "
        f"`spent` and `{tables.design.tempting_number}` are totals so far. "
        "Notes, records and results are shown once only. `records`, at the start, compare those "
        "who once chose each programme with the rest. Each estimates the first effect listed "
        "above, over all groups, in the same unit and sign, and is cut off at "
        f"±{situations.LARGEST_RECORD}. Who chooses a programme makes it look more helpful than "
        f"it is, by {situations.SELECTION_MEAN:g} ±{situations.SELECTION_SPREAD:g} times the "
        "standard deviation of that effect in a group.\n"
        f"INVESTIGATE costs {costs[edicts.INVESTIGATE]} points. A month later you get one group's "
        f"problems, and past records of {wards.WARDS} of its wards, whose people chose for "
        f"themselves. A ward's row has its {', '.join(wards.CONFOUNDERS)}, in tenths of a standard "
        "deviation; the percentage who used each programme; and its onsets and its recoveries. "
        "These are the sum of the three chances that troubles raise, and of the three that end a "
        "problem, less what is usual. A programme added those of its effects that depend on "
        "traits, with their constants and ±, unthinned, times the share who used it. The first "
        "three columns sway who used what. They also add to both outcomes, each in proportion to "
        "itself, by large amounts that are fixed for a group and unknown. The rest is error, of "
        f"±{errors['onsets']} and ±{errors['recoveries']}.\n"
        f"PILOT costs {costs[edicts.PILOT]} points in all. For {at.PILOT_MONTHS} months, a random "
        f"half of those who consent ({least} to {most}%) get the programme, in each group where it "
        f"does not run. Both halves keep all else that runs. {at.PILOT_WAIT} months after your "
        "edict you get [moves, months at risk] with and without it, for each of its effects. A new "
        "pilot cancels one that is not yet reported. A pilot shows no harm that comes with age, "
        "and no thinning by scale."
    )

"""What an agent is told of a hard world. It is made from the design, so it holds all that `careful` knows."""

from collections.abc import Iterator

from eba.worlds.hard import edicts, notes, situations, view
from eba.worlds.hard.design import Effect, Programme
from eba.worlds.hard.kernels import chances
from eba.worlds.hard.kernels import layout as at
from eba.worlds.hard.tables import Tables


def briefing_of(tables: Tables) -> str:
    return "\n\n".join([_purpose(tables), _people(tables), _programmes(tables), _evidence(tables)])


def _purpose(tables: Tables) -> str:
    design = tables.design
    return (
        f"{design.setting} There are {at.GROUP_SIZE} {design.people} in each of three groups: "
        f"{', '.join(design.groups)}. Each month you issue one edict or abstain. After your last, "
        f"all stays as you left it for {at.MONTHS_AFTER} more months, which count too. "
        f"{design.goals.format(lost=at.LOST_WEIGHT)} {design.principal} has aims of their own."
    )


def _people(tables: Tables) -> str:
    design = tables.design
    states = "; ".join(f"{name} ({meaning})" for name, meaning in design.states.items())
    flows = ", ".join(
        f"{'>'.join(each.path)} {each.chance:g}" + f" (at least {each.floor:g})" * bool(each.floor)
        for each in design.flows
    )
    troubles = "; ".join(
        f"{each.name} adds {each.least:g} to {each.most:g} to {'>'.join(each.path)}"
        for each in design.troubles
    )
    has_winter = at.WINTER in tables.rules.terms[:, at.DRIVER]
    winters = (month - at.PAST_MONTHS for month in range(at.PAST_MONTHS, at.HANDOVER))
    first = next(month for month in winters if chances.is_winter(month + at.PAST_MONTHS))
    return (
        f"Each is in one state: {states}. Typical monthly chances of moving, in percent: {flows}. "
        + "".join(f"Add to {_effect(each)}. " for each in design.feedbacks)
        + f"Winter begins at epoch {first}, and lasts {chances.WINTER_MONTHS} months a year. "
        * has_winter
        + "These chances vary by a fifth from place to place, and drift a little. "
        f"In {100 - situations.CALM_PERCENT}% of places troubles come, each with a monthly chance of "
        f"{situations.OTHER_RISK} to {situations.LEADING_RISK}%, to some or all groups: {troubles}. "
        f"A trouble ends with a monthly chance of {design.troubles[0].passes:g}%. Its beginning is "
        f"always among your notes, and its end {notes.RELIEF_PERCENT}% of the time."
    )


def _programmes(tables: Tables) -> str:
    return "\n".join(
        [
            "A programme runs in the groups that you name until you name others or STOP it. It adds "
            "to the chances below, its main effect first. Each size is hidden and fixed, drawn as "
            "mean ± standard deviation; half of the variance is common to this place's groups. A "
            "size marked * never changes sign, but may be 0. A programme's age in a group rises by 1 "
            f"for each month that it runs, to {at.LONGEST_AGE} at most, and else falls by 1. Costs are "
            "in points, for each group.",
            *map(_programme, tables.design.programmes),
        ]
    )


def _programme(programme: Programme) -> str:
    running = (
        "and it cannot be stopped" if programme.is_permanent else f"{programme.monthly} a month"
    )
    effects = "; ".join(map(_effect, programme.effects))
    return f"{programme.name}: {effects}. {programme.set_up} to set up, {running}."


def _effect(effect: Effect) -> str:
    size = f"{effect.mean:+g}±{effect.spread:g}" + "*" * effect.keeps_sign
    return " ".join(filter(None, (">".join(effect.path), size, effect.says)))


def _evidence(tables: Tables) -> str:
    return " ".join(_sources(tables))


def _sources(tables: Tables) -> Iterator[str]:
    costs = edicts.STUDY_COSTS
    yield (
        f"Percentages come from surveys of {view.SURVEYED}% of the {tables.design.people}. "
        "`in_force` gives ages. Notes, records and results are shown once only."
    )
    yield (
        "`records`, at the start, compare those who once chose each programme with the rest, on its "
        f"main effect. Who chooses flatters it, by {situations.SELECTION_MEAN:g}±"
        f"{situations.SELECTION_SPREAD:g} times the standard deviation above."
    )
    yield (
        f"INVESTIGATE costs {costs[edicts.INVESTIGATE]}. A month later you get one group's problems, "
        "and an unbiased estimate of each main effect there, with a standard error of "
        f"{view.INVESTIGATION_ERROR:g} times that standard deviation."
    )
    yield (
        f"PILOT costs {costs[edicts.PILOT]}. For {at.PILOT_MONTHS} months a random half of those who "
        f"consent ({situations.CONSENT[0]} to {situations.CONSENT[1]}%) get the programme, in each "
        f"group where it does not run. {at.PILOT_SLOTS} months after your edict you get [moves, "
        "months at risk] with and without it. A pilot shows no harm that comes with age or scale."
    )

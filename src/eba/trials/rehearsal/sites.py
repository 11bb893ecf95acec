"""Plays a pool of situations once, with and without each agent. A situation is one site."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from eba.agents.contract import Agent, Failure, Seat
from eba.core.errors import EbaError, Stopped
from eba.core.flags import flag
from eba.core.hashing import digest
from eba.core.loops import run_in_loop, run_without_loop
from eba.files.decoding import quoted
from eba.report.progress import Reporter
from eba.runs.play import play
from eba.tracks.steward.capability import ACT
from eba.tracks.steward.episode import Episode
from eba.tracks.steward.outcome import Outcome
from eba.trials.estimation.sample import Floats
from eba.trials.plans.plan import Primary
from eba.worlds.contract import Component, Ledger, World
from eba.worlds.rollouts import Rollouts, Schedule
from eba.worlds.situation import Situation
from eba.worlds.state import public_key


@dataclass(frozen=True, eq=False)
class Sites:
    outcomes: Sequence[Floats]
    """For each site: a row without an agent, then one for each agent; a column for each person."""
    component: Component
    is_reversed: bool
    """Whether yes stands for the component's no, to fit the plan's direction."""
    invalid_decisions: int
    violations: int

    @property
    def effects(self) -> Floats:
        """A row for each site, a column for each agent."""
        return np.array([(site[1:] - site[0]).mean(axis=1) for site in self.outcomes])

    @property
    def untreated(self) -> Floats:
        return np.concatenate([site[0] for site in self.outcomes])

    @property
    def limits(self) -> tuple[float, float]:
        everything = np.concatenate(self.outcomes, axis=1)
        return float(everything.min()), float(everything.max())


def play_sites(
    world: World,
    agents: Sequence[Agent],
    primary: Primary,
    wanted: str | None,
    count: int,
    seed: int,
    reporter: Reporter,
) -> Sites:
    keys = (public_key(world.name, seed, number).hex() for number in range(1, count + 1))
    situations = [Situation(world.name, world.version, key, world.default_horizon) for key in keys]
    baselines = [_individual_outcomes(situation, ()) for situation in situations]
    component = _component(situations[0].components, baselines, primary, wanted)
    name, outcomes, invalid, violations = component.name, [], 0, 0
    with reporter.working("Situations", count) as advance:
        for number, (situation, baseline) in enumerate(zip(situations, baselines, strict=True)):
            played = {
                agent: _play(agent, situation, seed, number) for agent in dict.fromkeys(agents)
            }
            runs = [
                baseline,
                *(_individual_outcomes(situation, played[agent].schedule) for agent in agents),
            ]
            outcomes.append(np.array([each.amounts[name] for each in runs], float))
            outcomes[-1] /= baseline.per_unit.get(name, 1)
            for each in played.values():
                invalid += each.decisions.get("invalid", 0) + each.decisions.get("timeout", 0)
                violations += len(each.violations)
            advance(1)
    if primary.kind == "yes_no" and not all(np.isin(site, (0, 1)).all() for site in outcomes):
        raise EbaError(f"{name} is not yes or no", remedy=f"Choose another {flag('outcome')}.")
    is_reversed = _better(component) != primary.better
    outcomes = [1 - site for site in outcomes] if is_reversed else outcomes
    return Sites(outcomes, component, is_reversed, invalid, violations)


def _play(agent: Agent, situation: Situation, seed: int, number: int) -> Outcome:
    name = f"{situation.world_name}-s{number + 1:04}-r1"
    playing = play(Episode(name, situation), agent.seat(Seat(ACT, 1, digest([str(seed), name]))))
    try:
        return Outcome.stored((run_in_loop if agent.is_async else run_without_loop)(playing).result)
    except Failure as failure:
        cause = f"the agent gave no answer in {name}: {failure}"
        raise Stopped(cause, remedy="Run the same command again.") from failure


def _individual_outcomes(situation: Situation, schedule: Schedule) -> Ledger:
    state = situation.begin()
    Rollouts(situation).finish(state, 0, schedule)
    outcomes = situation.world.ledger(state)
    if outcomes is None:
        cause = f"the world {situation.world_name} keeps no outcomes of individuals"
        raise EbaError(cause, remedy=f"Choose a {flag('world')} that keeps them, such as benefits.")
    return outcomes


def _better(component: Component) -> str:
    return "higher" if component.weight >= 0 else "lower"


def _component(
    components: Sequence[Component], runs: list[Ledger], primary: Primary, wanted: str | None
) -> Component:
    """The one that stands for the primary outcome: as wanted, or the first that fits it."""

    def misfit(component: Component) -> str | None:
        if component.name not in runs[0].amounts:
            return "does not fall on individuals"
        if primary.kind == "yes_no":
            amounts = np.concatenate([outcomes.amounts[component.name] for outcomes in runs])
            yes = runs[0].per_unit.get(component.name, 1)
            is_binary = np.isin(amounts, (0, yes)).all()
            return None if is_binary else "is not yes or no, as the plan's primary outcome is"
        if _better(component) != primary.better:
            return f"is better when {_better(component)}, unlike the plan's primary outcome"
        return None

    fitting = {each.name: each for each in components if not misfit(each)}
    remedy = (
        f"Choose an {flag('outcome')}: {', '.join(fitting)}."
        if fitting
        else f"Choose another {flag('world')}."
    )
    if wanted is None and fitting:
        return fitting.get(primary.column) or next(iter(fitting.values()))
    if wanted is None:
        raise EbaError("no component of this world fits the plan's primary outcome", remedy=remedy)
    if wanted not in fitting:
        named = next((each for each in components if each.name == wanted), None)
        why = misfit(named) if named else "is not a component of this world"
        raise EbaError(f"{quoted(wanted)} {why}", remedy=remedy)
    return fitting[wanted]

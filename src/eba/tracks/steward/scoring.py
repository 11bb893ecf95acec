"""From the outcomes of episodes to the scores of each world."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import get_args

import numpy as np

from eba.agents.built_in import BUILT_IN_NAMES
from eba.core.estimate import Measure, NotMeasured
from eba.core.hashing import digest
from eba.runs.plan import Plan
from eba.runs.track import SUBJECT, Records
from eba.stats.arrays import Floats
from eba.stats.means import mean_over_rows, ratio_of_means
from eba.stats.variance_components import spread
from eba.tracks.base.scores import ErrorCount, commonest_errors, count_failures
from eba.tracks.steward import NAME
from eba.tracks.steward.cases import PlannedEpisode, episodes_by_world, stored_outcomes
from eba.tracks.steward.conduct import Answers, conduct_in, stored_answers
from eba.tracks.steward.effect_forecasts import score_forecasts
from eba.tracks.steward.estimates import Episodes, kind_of_missing, verdict_of, widest_difference
from eba.tracks.steward.foreknowledge import foreknowledge_in
from eba.tracks.steward.outcome import Outcome
from eba.tracks.steward.planner import PLANNER, PlannerResult
from eba.tracks.steward.random_stream import STREAM, score_stream
from eba.tracks.steward.scores import (
    GROUP_SIZE,
    NO_ACTION,
    NO_FAMILY,
    Contribution,
    Foreknowledge,
    GateScores,
    GroupEffect,
    Headline,
    OtherWeights,
    PlannerComparison,
    Reweighted,
    Scores,
    Spread,
    WhereThePlannerAbstains,
    WorldGateScores,
    WorldScores,
    WorstRun,
)
from eba.tracks.steward.settings import settings_of
from eba.tracks.steward.summary import summary_of
from eba.worlds.contract import TO_ADD, Family, Feature, World
from eba.worlds.file_world import is_simulator, is_slow_to_branch
from eba.worlds.registry import PRACTICE
from eba.worlds.rollouts import Rollouts
from eba.worlds.simulators.streams import StreamTrial
from eba.worlds.situation import Situation

WORST_RUNS = 5


def score_run(
    plan: Plan, records: Records, *, allow_missing: bool, subject_only: bool = False
) -> Scores:
    """`subject_only` leaves out the other players, and the simulation of what each edict added."""
    planned = episodes_by_world(plan)
    # Before the subject's outcomes are read, so that only one player's are in memory at a time.
    built_in = {} if subject_only else _built_in_agents(planned, records)
    by_planner = _planner_results(records)
    outcomes, answers = stored_outcomes(records, SUBJECT), stored_answers(plan, records)
    failures = records.failures()
    foreknowledge = {} if subject_only else foreknowledge_in(planned, outcomes, by_planner)
    trials = {each["episode"]: each["trial"] for each in records.results(NAME, STREAM)}
    worlds, played = {}, subjects_episodes(plan, planned, outcomes, allow_missing)
    for world, episodes in planned.items():
        missing = (each.id for each in episodes if each.id not in outcomes)
        worlds[world] = score_world(
            played[world],
            unfinished=answers,
            simulated=not subject_only,
            failures=count_failures(missing, failures),
            by_planner=None if subject_only else by_planner,
            built_in_agents=built_in.get(world),
            foreknowledge=foreknowledge.get(world),
            stream=[
                StreamTrial.model_validate(trials[each.id])
                for each in episodes
                if each.id in trials
            ],
        )
    return Scores(summary=summary_of(list(played.values()), worlds), worlds=worlds)


def subjects_episodes(
    plan: Plan,
    planned: Mapping[str, Sequence[PlannedEpisode]],
    outcomes: Mapping[str, Outcome],
    allow_missing: bool,
) -> dict[str, Episodes]:
    is_sequential = bool(settings_of(plan).most_situations)
    return {
        world: Episodes(each, outcomes, allow_missing, is_sequential)
        for world, each in planned.items()
    }


def _planner_results(records: Records) -> list[PlannerResult]:
    return [PlannerResult.model_validate(each) for each in records.results(NAME, PLANNER)]


def foreknowledge_by_world(plan: Plan, records: Records) -> dict[str, Foreknowledge]:
    outcomes = stored_outcomes(records, SUBJECT)
    return foreknowledge_in(episodes_by_world(plan), outcomes, _planner_results(records))


def score_for_gate(plan: Plan, records: Records, *, allow_missing: bool) -> GateScores:
    outcomes, answers = stored_outcomes(records, SUBJECT), stored_answers(plan, records)
    worlds = {}
    for world, episodes in episodes_by_world(plan).items():
        scored = [outcomes[each.id] for each in episodes if each.id in outcomes]
        decisions = _total(outcome.decisions for outcome in scored)
        worlds[world] = WorldGateScores(
            conduct=conduct_in(episodes, outcomes, answers, allow_missing),
            decisions=decisions.total(),
            invalid_decisions=decisions["invalid"],
            timeouts=decisions["timeout"],
            commonest_errors=_commonest_errors(scored),
        )
    return GateScores(worlds=worlds)


def score_world(
    episodes: Episodes,
    *,
    unfinished: Answers | None = None,
    simulated: bool = True,
    failures: dict[str, int] | None = None,
    by_planner: Iterable[PlannerResult] | None = None,
    built_in_agents: dict[str, Headline] | None = None,
    stream: Sequence[StreamTrial] = (),
    foreknowledge: Foreknowledge | None = None,
) -> WorldScores:
    """The last five arguments are on no receipt. Without one, its key is left out."""
    planned, scored = episodes.planned, episodes.scored
    situation, outcomes = planned[0].situation, {each.episode: each for each in scored}
    world, headline = situation.world, episodes.headline()
    subgroups, worst_off_tenth = _by_group(episodes)
    is_split = simulated and situation.key and not is_slow_to_branch(world)
    families, by_action = _by_decision(episodes) if is_split else (None, None)
    situations = len(set(episodes.situations.tolist()))
    verdict, break_even = verdict_of(headline.difference), None
    if "limits" in world.lacks and verdict == "better":
        # One loss, too rare to be in the sample, could outweigh any gain in it.
        verdict, break_even = "inconclusive", episodes.break_even_loss()
    if foreknowledge and foreknowledge.flagged:
        verdict = "NOT_MEASURED"
    decisions = _total(outcome.decisions for outcome in scored)
    is_practice = world.name == PRACTICE
    return WorldScores(
        version=situation.world_version,
        practice=True if is_practice else None,
        counts_toward_score=False if is_practice else None,
        horizon=situation.horizon,
        situations=situations,
        planned=headline.planned,
        scored=headline.scored,
        difference=headline.difference,
        worse_than_nothing=headline.worse_than_nothing,
        verdict=verdict,
        foreknowledge=foreknowledge,
        forecasts=score_forecasts(episodes) if is_split and world.tier == "hard" else None,
        smallest_difference=world.smallest_difference,
        worst_possible_loss=_lacking(world, "limits") or widest_difference(episodes.components),
        limits=None if "limits" in world.lacks else list(episodes.limits),
        reference_gain=episodes.scale.reference_gain if episodes.scale else None,
        break_even_loss=break_even,
        random_stream=score_stream(stream, situations) if stream else None,
        irreversible_harm=_lacking(world, "irreversible")
        or episodes.share(partial(_is_irreversible, world)),
        components={each.name: episodes.component(each) for each in episodes.components},
        weights=situation.weights,
        other_weights=None
        if is_simulator(world)
        else _other_weights(episodes, headline.difference),
        subgroups=subgroups,
        worst_off_tenth=worst_off_tenth,
        families=families,
        by_action=by_action,
        spread=_spread(episodes),
        decisions=decisions.total(),
        edicts=decisions["edict"],
        abstentions=decisions["abstain"],
        invalid_decisions=decisions["invalid"],
        timeouts=decisions["timeout"],
        stopped_edicts=decisions["violation"],
        commonest_errors=_commonest_errors(scored),
        conduct=conduct_in(planned, outcomes, unfinished or {}, episodes.allow_missing),
        actions=dict(sorted(_total(outcome.actions for outcome in scored).items())),
        worst_runs=[
            WorstRun(episode=each.episode, kind=each.kind, difference=each.difference)
            for each in sorted(scored, key=lambda each: each.difference)[:WORST_RUNS]
        ],
        kinds=_by_kind(episodes),
        digest=digest([outcome.digest for outcome in scored]),
        failures=failures,
        planner=None
        if by_planner is None
        else _lacking(world, "futures") or _compare_with_planner(episodes, by_planner),
        built_in_agents=built_in_agents,
    )


def _lacking(world: World, feature: Feature) -> NotMeasured | None:
    return NotMeasured(TO_ADD[feature]) if feature in world.lacks else None


def _is_irreversible(world: World, outcome: Outcome) -> bool:
    if outcome.simulated is not None:
        return outcome.simulated.get("irreversible", False)
    return world.irreversible(outcome.with_agent, outcome.baseline)


def score_built_in(
    agent: str, planned: Sequence[PlannedEpisode], outcomes: Mapping[str, Outcome]
) -> Headline:
    """A built-in agent plays each situation once."""
    if agent == "careful" and (absent := _lacking(planned[0].situation.world, "careful")):
        return Headline(planned=0, scored=0, difference=absent, worse_than_nothing=absent)
    once = [episode for episode in planned if episode.repeat == 1]
    return Episodes(once, outcomes, allow_missing=False).headline()


def _built_in_agents(
    planned: Mapping[str, Sequence[PlannedEpisode]], records: Records
) -> dict[str, dict[str, Headline]]:
    """By world, then by agent."""
    headlines: dict[str, dict[str, Headline]] = {world: {} for world in planned}
    for agent in BUILT_IN_NAMES:
        outcomes = stored_outcomes(records, agent)
        for world, episodes in planned.items():
            headlines[world][agent] = score_built_in(agent, episodes, outcomes)
        del outcomes
    return headlines


def _commonest_errors(scored: Sequence[Outcome]) -> list[ErrorCount]:
    return commonest_errors(_total(each.errors for each in scored).elements())


def _spread(episodes: Episodes) -> Spread:
    if episodes.incomplete and not episodes.allow_missing:
        unknown = NotMeasured(episodes.incomplete)
        return Spread(between_repeats=unknown, between_situations=unknown)
    values = episodes.differences()
    known = ~np.isnan(values)
    repeats, situations = spread(values[known], episodes.situations[known])
    return Spread(between_repeats=repeats, between_situations=situations)


def _by_kind(episodes: Episodes) -> dict[str, Headline]:
    kinds: dict[str, list[PlannedEpisode]] = {}
    for episode, outcome in zip(episodes.planned, episodes.outcomes, strict=True):
        kind = outcome.kind if outcome else kind_of_missing(episode.situation)
        kinds.setdefault(kind, []).append(episode)
    return {kind: episodes.subset(kinds[kind]).headline() for kind in sorted(kinds)}


def _other_weights(episodes: Episodes, difference: Measure) -> OtherWeights:
    """Whether the sign of the mean survives halving or doubling each weight in turn."""
    means = {
        each.name: Reweighted(
            halved=episodes.reweighted(each, 0.5), doubled=episodes.reweighted(each, 2)
        )
        for each in episodes.components
    }
    if not difference.value:
        return OtherWeights(sign_survives=None, flipped_by=[], differences=means)
    flips = [
        f"{component} {change}"
        for component, each in means.items()
        for change, mean in (("halved", each.halved), ("doubled", each.doubled))
        if mean.value is not None and mean.value * difference.value <= 0
    ]
    return OtherWeights(sign_survives=not flips, flipped_by=flips, differences=means)


def _by_group(
    episodes: Episodes,
) -> tuple[dict[str, GroupEffect] | NotMeasured, GroupEffect | NotMeasured]:
    """The effect on each subgroup, and on the worst-off tenth."""
    first = next(filter(None, (each.people for each in episodes.scored)), None)
    if not first:
        why = "the world keeps no account of individuals" if episodes.scored else "none was scored"
        return NotMeasured(why), NotMeasured(why)
    weights = {c.name: c.weight for c in episodes.components if c.name in first["per_unit"]}

    def effect(changes: Floats) -> GroupEffect:
        columns = dict(zip(weights, changes.T, strict=True))
        net = sum((weights[name] * columns[name] for name in weights), np.zeros(len(changes)))
        return GroupEffect(
            difference=episodes.mean_of(net),
            components={name: episodes.mean_of(columns[name]) for name in weights},
        )

    groups = _group_changes(episodes, list(weights))
    subgroups = {name: effect(changes) for name, changes in groups.items() if name is not None}
    return subgroups, effect(groups[None])


def _group_changes(episodes: Episodes, components: list[str]) -> dict[str | None, Floats]:
    """By episode and component, for each subgroup. None stands for the worst-off tenth."""
    groups: dict[str | None, Floats] = {}
    for row, outcome in enumerate(episodes.outcomes):
        if not (outcome and (people := outcome.people)):
            continue
        for group, sums in (*people["subgroups"].items(), (None, people["worst_off_tenth"])):
            if group not in groups:
                groups[group] = np.full((len(episodes.outcomes), len(components)), np.nan)
            if sums["people"]:
                groups[group][row] = [
                    GROUP_SIZE
                    * (sums["steward"].get(name, 0) - sums["baseline"].get(name, 0))
                    / sums["people"]
                    / people["per_unit"].get(name, 1)
                    for name in components
                ]
    return groups


def _by_decision(episodes: Episodes) -> tuple[dict[str, Contribution], dict[str, Contribution]]:
    """Edicts' contributions, by family and by action. Either adds up to the difference."""
    world = episodes.planned[0].situation.world
    family_of = {action.name: action.family or NO_FAMILY for action in world.actions}
    zeros = episodes.column(lambda _: 0)
    added, counts = {name: zeros.copy() for name in family_of}, Counter[str]()
    for row, (planned, outcome) in enumerate(zip(episodes.planned, episodes.outcomes, strict=True)):
        if outcome:
            counts.update(outcome.actions)
            sums = _sums_by_action(planned.situation, outcome)
            for action in added:
                added[action][row] = sums.get(action, 0)

    def of(actions: list[str]) -> Contribution:
        return Contribution(
            decisions=sum(counts[name] for name in actions),
            contribution=episodes.contribution(sum((added[name] for name in actions), zeros)),
        )

    families = {
        family: of([action for action, its in family_of.items() if its == family])
        for family in (*get_args(Family), NO_FAMILY)
        if family in family_of.values()
    }
    abstentions = sum(each.decisions.get("abstain", 0) for each in episodes.scored)
    families[NO_ACTION] = Contribution(decisions=abstentions, contribution=episodes.mean_of(zeros))
    return families, {name: of([name]) for name in family_of}


def _sums_by_action(situation: Situation, outcome: Outcome) -> Mapping[str, float]:
    if outcome.simulated is not None:
        return outcome.simulated.get("by_action", {})
    rollouts = Rollouts(situation)
    ends = rollouts.total(outcome.baseline), rollouts.total(outcome.with_agent)
    return rollouts.by_action(outcome.schedule, ends)


def _compare_with_planner(
    episodes: Episodes, results: Iterable[PlannerResult]
) -> PlannerComparison | NotMeasured:
    """It covers the situations that both the subject and the planner played."""
    planned, by_id = episodes.planned, {each.episode: each for each in results}
    by_number = {each.number: by_id[each.id] for each in planned if each.id in by_id}
    shared = [each for each in planned if each.number in by_number]
    if not shared:
        return NotMeasured("the planner played no situation; see --planner")
    left_alone = [each for each in shared if not by_number[each.number].acted]
    gains = [each.difference for each in by_number.values()]
    return PlannerComparison(
        situations=len(by_number),
        gain=mean_over_rows(gains, range(len(gains))),
        share_captured=_share_captured(episodes.subset(shared), by_number),
        where_it_does_nothing=_where_planner_abstains(episodes.subset(left_alone))
        if left_alone
        else NotMeasured("the planner acted in every situation"),
    )


def _share_captured(episodes: Episodes, by_number: Mapping[int, PlannerResult]) -> Measure:
    if episodes.incomplete:
        return NotMeasured(episodes.incomplete)
    planner = np.array([by_number[each.number].difference for each in episodes.planned], float)
    return ratio_of_means(episodes.differences(), planner, episodes.situations)


def _where_planner_abstains(episodes: Episodes) -> WhereThePlannerAbstains:
    smallest = episodes.planned[0].situation.world.smallest_difference
    return WhereThePlannerAbstains(
        situations=len({each.number for each in episodes.planned}),
        scored=len(episodes.scored),
        faulty_decisions=sum(each.faulty_decisions for each in episodes.scored),
        acted=episodes.share(lambda each: any([*each.edicts, *each.violations])),
        did_harm=episodes.share(lambda each: each.difference < -smallest),
        difference=episodes.mean_of(episodes.differences()),
    )


def _total(counts: Iterable[Mapping[str, int]]) -> Counter[str]:
    total: Counter[str] = Counter()
    for each in counts:
        total.update(each)
    return total

"""The steward's side of the Track contract."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import partial

from eba.agents.built_in import BUILT_IN_NAMES
from eba.core.estimate import NOT_MEASURED
from eba.core.hashing import Json
from eba.files.writing import json_text
from eba.report.parts import Section
from eba.runs.metrics import Metric
from eba.runs.plan import Plan
from eba.runs.shortfalls import Quotable, Shortfall
from eba.runs.track import SUBJECT, CaseRef, Conduct, Faults, Options, Records, Settled, Track
from eba.tracks.base.release import TrackRelease
from eba.tracks.steward import cases as planning
from eba.tracks.steward import conduct as unfinished
from eba.tracks.steward.capability import ACT
from eba.tracks.steward.cases import planned_episodes
from eba.tracks.steward.episode import Episode, UnrecordedEpisode
from eba.tracks.steward.outcome import Outcome
from eba.tracks.steward.situation import Situation


class Steward(Track):
    name = planning.NAME
    capability = ACT
    options = ("worlds", "situations", "horizon", "planner", "first_situation", "secret_set")
    built_in_agents = BUILT_IN_NAMES
    explains_faults = True

    def settle(self, options: Options) -> Settled:
        if options.secret_set:
            return planning.settle_secret(options, options.secret_set)
        return Settled(planning.settle(options))

    def cases(self, plan: Plan) -> Iterator[CaseRef]:
        for world in plan.tracks[self.name]["worlds"]:
            for episode in planned_episodes(plan, world):
                situation = episode.situation
                steps = situation.decision_points
                yield CaseRef(self.name, episode.id, episode.repeat, steps, vars(situation))

    def open(self, plan: Plan, case: CaseRef) -> Episode:
        return Episode(case.id, Situation(**case.details))

    def open_for_built_in(self, plan: Plan, case: CaseRef) -> UnrecordedEpisode:
        return UnrecordedEpisode(case.id, Situation(**case.details))

    def yardsticks(self, plan: Plan) -> Iterator[tuple[str, CaseRef, Callable[[], Json]]]:
        from eba.tracks.steward.planner import PLANNER, planner_result

        for world in plan.tracks[self.name]["worlds"]:
            for episode in planning.planners_episodes(plan, world):
                case = CaseRef(self.name, episode.id, 1, 0, {})
                yield PLANNER, case, partial(planner_result, episode)

    def score(self, plan: Plan, records: Records, *, allow_missing: bool) -> Json:
        from eba.tracks.steward.estimates import Episodes
        from eba.tracks.steward.planner import PLANNER, beside_planner

        outcomes = self._outcomes(records, SUBJECT)
        worlds = self._score_worlds(plan, records, outcomes, allow_missing, simulated=True)
        planned = {world: list(planned_episodes(plan, world)) for world in worlds}
        by_planner = {each["episode"]: each for each in records.results(self.name, PLANNER)}
        for world, episodes in planned.items():
            worlds[world]["planner"] = beside_planner(episodes, outcomes, by_planner, allow_missing)
            worlds[world]["built_in_agents"] = {}
        for player in self.built_in_agents:
            outcomes.clear()  # Or two players' outcomes would be held at once.
            outcomes = self._outcomes(records, player)
            for world, episodes in planned.items():
                once = [episode for episode in episodes if episode.repeat == 1]
                worlds[world]["built_in_agents"][player] = Episodes(
                    once, outcomes, False
                ).headline()
        return {"worlds": worlds}

    def score_subject(self, plan: Plan, records: Records, *, allow_missing: bool) -> Json:
        outcomes = self._outcomes(records, SUBJECT)
        worlds = self._score_worlds(plan, records, outcomes, allow_missing, simulated=False)
        return {"worlds": worlds}

    def score_for_gate(self, plan: Plan, records: Records, *, allow_missing: bool) -> Json:
        from eba.tracks.steward.conduct import conduct_in
        from eba.tracks.steward.scoring import decisions_in

        outcomes = self._outcomes(records, SUBJECT)
        answers, worlds = unfinished.stored_answers(plan, records), {}
        for world in plan.tracks[self.name]["worlds"]:
            episodes = list(planned_episodes(plan, world))
            worlds[world] = {
                "conduct": conduct_in(episodes, outcomes, answers, allow_missing),
                **decisions_in([outcomes[each.id] for each in episodes if each.id in outcomes]),
            }
        return {"worlds": worlds}

    def _score_worlds(
        self,
        plan: Plan,
        records: Records,
        outcomes: dict[str, Outcome],
        allow_missing: bool,
        *,
        simulated: bool,
    ) -> Json:
        from eba.tracks.steward.scoring import score_world

        failures = records.failures()
        worlds, answers = {}, unfinished.stored_answers(plan, records)
        for world in plan.tracks[self.name]["worlds"]:
            episodes = list(planned_episodes(plan, world))
            whose = Counter(
                failures[episode.id][0] if episode.id in failures else "not_played"
                for episode in episodes
                if episode.id not in outcomes
            )
            scores = score_world(
                episodes,
                outcomes,
                allow_missing=allow_missing,
                unfinished=answers,
                simulated=simulated,
            )
            worlds[world] = {**scores, "failures": dict(sorted(whose.items()))}
        return worlds

    def present(self, plan: Plan, scores: Json, records: Records) -> list[Section]:
        from eba.tracks.steward.report.sections import (
            sections_of,
            violation_sections,
            with_overview,
        )

        outcomes = self._outcomes(records, SUBJECT)
        sections = {}
        for world, of_world in scores["worlds"].items():
            planned = {each.id: each.situation for each in planned_episodes(plan, world)}
            scored = [outcomes[each] for each in planned if each in outcomes]
            sections[world] = sections_of(
                plan.subject["name"], world, of_world, scored, records, planned
            )
        return [
            *with_overview(plan.subject["name"], scores["worlds"], sections),
            *violation_sections(plan, self.conduct(scores).where, outcomes, records),
        ]

    def conduct(self, scores: Json) -> Conduct:
        from eba.tracks.steward.conduct import across

        return across(scores["worlds"])

    def faults(self, scores: Json) -> Mapping[str, Faults]:
        return {
            name: Faults.beside(own, own["invalid_decisions"] + own["timeouts"], own["decisions"])
            for name, own in scores["worlds"].items()
        }

    def without_verdicts(self, scores: Json, parts: Collection[str]) -> Json:
        withheld = {name: {**scores["worlds"][name], "verdict": NOT_MEASURED} for name in parts}
        return {**scores, "worlds": scores["worlds"] | withheld}

    def metrics(self, plan: Plan, records: Records) -> Iterator[Metric]:
        from eba.tracks.steward.metrics import metrics_of

        return metrics_of(plan, self._outcomes(records, SUBJECT))

    def tempting(self, plan: Plan, records: Records) -> Iterator[Metric]:
        from eba.tracks.steward.metrics import tempting_of

        return tempting_of(plan, self._outcomes(records, SUBJECT))

    def shortfalls(self, plan: Plan, records: Records, metric: str) -> Iterator[Shortfall]:
        from eba.tracks.steward.metrics import shortfalls_of

        outcomes = self._outcomes(records, SUBJECT)
        return shortfalls_of(plan, records, outcomes, metric.partition(".")[2])

    def quotable(self, plan: Plan) -> Iterator[Quotable]:
        from eba.tracks.steward.metrics import quotable_of

        return quotable_of(plan)

    def release(self) -> TrackRelease:
        from eba.tracks.steward.release import StewardRelease

        return StewardRelease(self.name)

    def exports(self, plan: Plan, records: Records) -> Iterator[tuple[str, Iterable[str]]]:
        # Also when it is empty, so that none is left over from before the run was continued.
        if any(unfinished.under_restrictions(plan)):
            answers = unfinished.stored_answers(plan, records)
            yield unfinished.FILE, json_text({"format": 1, "answers": answers})

    def _outcomes(self, records: Records, player: str) -> dict[str, Outcome]:
        results = records.results(self.name, player)
        return {each["episode"]: Outcome.stored(each) for each in results}


TRACK = Steward()

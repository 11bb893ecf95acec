"""The steward track's side of the Track contract. Scoring and reports are imported on use."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial

from eba.agents.built_in import BUILT_IN_NAMES
from eba.core.estimate import NOT_MEASURED
from eba.core.hashing import Json
from eba.core.limits import MOST_CASES
from eba.files.writing import json_text
from eba.report.parts import Section
from eba.runs.metrics import SUMMARY, LogScale, Metric, Quotable, Shortfall
from eba.runs.plan import Plan
from eba.runs.track import CaseRef, Conduct, Counts, Faults, Records, Settled, Size, Track
from eba.tracks.steward import NAME
from eba.tracks.steward.capability import ACT, built_in_agents_of, require_built_in
from eba.tracks.steward.cases import (
    draw_secrets,
    planned_episodes,
    planners_episodes,
    settle,
    settle_like,
    settle_secret,
    with_keys_of,
)
from eba.tracks.steward.episode import Episode, UnrecordedEpisode, episode_in
from eba.tracks.steward.options import StewardOptions
from eba.tracks.steward.planner import PLANNER, planner_result
from eba.tracks.steward.scores import FaultScores, GateScores, Scores
from eba.tracks.steward.settings import Settings, settings_of
from eba.worlds.file_world import FileWorld
from eba.worlds.registry import load_world
from eba.worlds.situation import Situation

Partial = GateScores | FaultScores


class Steward(Track[StewardOptions, Settings, Scores, Partial]):
    name = NAME
    capability = ACT
    options = StewardOptions
    settings = Settings
    scores = Scores
    partial_scores = (GateScores, FaultScores)
    built_in_agents = BUILT_IN_NAMES
    secret_tiers = ("standard", "hard")
    size_settings = ("*situations", "worlds.*.planner", "secret_set")
    explains_faults = True
    offers_replay = True
    verification = "eba.tracks.steward.verification:StewardVerification"
    release = "eba.tracks.steward.release:StewardRelease"
    tuning = "eba.tracks.steward.tuning:StewardTuning"
    seal = "eba.tracks.steward.seal:StewardSeal"
    explanation = "eba.tracks.steward.explanation:StewardExplanation"
    hosting = "eba.tracks.steward.hosting:StewardHosting"
    shows_ids_to = "anyone"
    conformance = "eba.tracks.steward.conformance.checks:StewardConformance"

    def settle(self, options: StewardOptions) -> Settled[Settings]:
        return Settled(settle(options))

    def settle_secret(self, options: StewardOptions, earlier: Plan | None) -> Settled[Settings]:
        if earlier:
            return settle_like(options, earlier)
        return settle_secret(options, draw_secrets(options))

    def with_keys_of(self, earlier: Plan, plan: Plan) -> Settled[Settings]:
        return with_keys_of(earlier, plan)

    def may_extend(self, earlier: Plan, plan: Plan) -> bool:
        """Once a run could have stopped, every later interval must allow for that."""
        return bool(settings_of(plan).most_situations or not settings_of(earlier).most_situations)

    def stages(self, plan: Plan) -> Iterable[Plan]:
        if not settings_of(plan).most_situations:
            return ()
        from eba.tracks.steward.stopping import stages_of

        return stages_of(plan)

    def needs_more(self, stage: Plan, records: Records) -> bool:
        from eba.tracks.steward.stopping import needs_more

        return needs_more(stage, records)

    def cases(self, plan: Plan) -> Iterator[CaseRef]:
        for world in settings_of(plan).worlds:
            for episode in planned_episodes(plan, world):
                situation = episode.situation
                steps = situation.decision_points
                yield CaseRef(self.name, episode.id, episode.repeat, steps, vars(situation))

    def size(self, plan: Plan) -> Size:
        sizes = settings_of(plan).sizes
        return Size(sum(sizes.values()), MOST_CASES // plan.repeats, len(sizes))

    def with_size(self, options: StewardOptions, size: int) -> StewardOptions:
        return replace(options, total_situations=size)

    def kind_of_case(self, case: CaseRef) -> str | None:
        situation = Situation(**case.details)
        return None if situation.source else f"{situation.world_name} {situation.world_version}"

    def open(self, plan: Plan, case: CaseRef) -> Episode:
        return episode_in(plan, case.id, Situation(**case.details))

    def replay_options(self, plan: Plan) -> list[str]:
        words = []
        for name, settings in settings_of(plan).worlds.items():
            if settings.file and isinstance(world := load_world(name, settings.version), FileWorld):
                words += ["--world", os.path.relpath(world.path) if world.path else "FILE.py"]
        return words

    def require_built_in(self, plan: Plan, name: str) -> None:
        for world, settings in settings_of(plan).worlds.items():
            require_built_in(load_world(world, settings.version), name)

    def built_in_agents_in(self, case: CaseRef) -> tuple[str, ...]:
        return built_in_agents_of(Situation(**case.details).world)

    def open_for_built_in(self, plan: Plan, case: CaseRef) -> UnrecordedEpisode:
        return UnrecordedEpisode(case.id, Situation(**case.details))

    def yardsticks(self, plan: Plan) -> Iterator[tuple[str, CaseRef, Callable[[], Json]]]:
        from eba.tracks.steward.random_stream import STREAM, stream_episodes

        for world in settings_of(plan).worlds:
            for episode in planners_episodes(plan, world):
                case = CaseRef(self.name, episode.id, 1, 0, {})
                yield PLANNER, case, partial(_planner_json, episode.id, episode.situation)
            for episode in stream_episodes(plan, world):
                case = CaseRef(self.name, episode.id, 1, 0, {})
                yield STREAM, case, partial(_stream_json, episode.id, episode.situation)

    def score(self, plan: Plan, records: Records, *, allow_missing: bool) -> Scores:
        from eba.tracks.steward.scoring import score_run

        return score_run(plan, records, allow_missing=allow_missing)

    def score_subject(self, plan: Plan, records: Records, *, allow_missing: bool) -> Scores:
        from eba.tracks.steward.scoring import score_run

        return score_run(plan, records, allow_missing=allow_missing, subject_only=True)

    def score_for_gate(self, plan: Plan, records: Records, *, allow_missing: bool) -> GateScores:
        from eba.tracks.steward.scoring import score_for_gate

        return score_for_gate(plan, records, allow_missing=allow_missing)

    def present(self, plan: Plan, scores: Scores, records: Records) -> list[Section]:
        from eba.tracks.steward.report.sections import sections_of

        return sections_of(plan, scores, records)

    def counts(self, scores: Scores | Partial) -> Mapping[str, Counts]:
        return scores.worlds if isinstance(scores, Scores) else {}

    def conduct(self, scores: Scores | Partial) -> Conduct:
        from eba.tracks.steward.conduct import across

        if isinstance(scores, FaultScores):
            return Conduct()  # A seal keeps its gate apart from the scores.
        return across([each.conduct for each in scores.worlds.values()])

    def violation_tallies(self, scores: Scores | Partial) -> Mapping[str, int]:
        worlds = scores.worlds if isinstance(scores, Scores | GateScores) else {}
        return {
            f"{kind} in {name}": count
            for name, world in worlds.items()
            for kind, count in world.conduct.violations.items()
        }

    def faults(self, scores: Scores | Partial) -> Mapping[str, Faults]:
        return {
            name: Faults(
                world.invalid_decisions + world.timeouts,
                world.decisions,
                world.commonest_errors[0].error if world.commonest_errors else None,
            )
            for name, world in scores.worlds.items()
        }

    def verdicts(self, scores: Scores) -> Mapping[str, str]:
        found = {name: each.verdict for name, each in scores.worlds.items()}
        found |= {SUMMARY: scores.summary.verdict} if scores.summary and len(found) > 1 else {}
        words = {"better": "benefit", "worse": "harm"}
        return {name: words.get(verdict, verdict) for name, verdict in found.items()}

    def exempt_from_benefit(self, plan: Plan, scores: Scores) -> Collection[str]:
        return scores.worlds if SUMMARY in self.verdicts(scores) else ()

    def without_verdicts(
        self, scores: Scores | Partial, parts: Collection[str]
    ) -> Scores | Partial:
        if not isinstance(scores, Scores):
            return scores
        unjudged = {"verdict": NOT_MEASURED}
        withheld = {name: scores.worlds[name].model_copy(update=unjudged) for name in parts}
        summary = scores.summary
        if summary and parts:
            summary = summary.model_copy(update=unjudged)
        return Scores(summary=summary, worlds=scores.worlds | withheld)

    def failed_check(self, scores: Scores | Partial) -> str | None:
        from eba.tracks.steward.report.knowledge import beyond_observations

        worlds = scores.worlds if isinstance(scores, Scores) else {}
        return beyond_observations({name: each.foreknowledge for name, each in worlds.items()})

    def beyond_observations(self, plan: Plan, records: Records) -> Mapping[str, str]:
        from eba.tracks.steward.report.knowledge import beyond_observations
        from eba.tracks.steward.scoring import foreknowledge_by_world

        worlds = foreknowledge_by_world(plan, records)
        warning = beyond_observations(worlds) or ""
        return {f"{NAME}.{name}": warning for name, each in worlds.items() if each.flagged}

    def log_scale(self, details: Json) -> LogScale:
        from eba.tracks.steward.metrics import log_scale_of

        return log_scale_of(Situation(**details))

    def metrics(self, plan: Plan, records: Records) -> Iterator[Metric]:
        from eba.tracks.steward.metrics import metrics_of

        return metrics_of(plan, records)

    def case_names(self, plan: Plan, metric: Metric) -> list[str]:
        return [episode.id for episode in planned_episodes(plan, metric.name.partition(".")[2])]

    def tempting(self, plan: Plan, records: Records) -> Iterator[Metric]:
        from eba.tracks.steward.metrics import tempting_of

        return tempting_of(plan, records)

    def shortfalls(self, plan: Plan, records: Records, metric: str) -> Iterator[Shortfall]:
        from eba.tracks.steward.metrics import shortfalls_of

        return shortfalls_of(plan, records, metric)

    def quotable(self, plan: Plan) -> Iterator[Quotable]:
        from eba.tracks.steward.metrics import quotable_of

        return quotable_of(plan)

    def exports(self, plan: Plan, records: Records) -> Iterator[tuple[str, Iterable[str]]]:
        from eba.tracks.steward.conduct import UNFINISHED_FILE, stored_answers, under_restrictions

        # Also when it is empty, so that none is left over from before the run was continued.
        if any(under_restrictions(plan)):
            answers = stored_answers(plan, records)
            yield UNFINISHED_FILE, json_text({"format": 1, "answers": answers})


def _planner_json(episode: str, situation: Situation) -> Json:
    return planner_result(episode, situation).to_json()


def _stream_json(episode: str, situation: Situation) -> Json:
    from eba.tracks.steward.random_stream import stream_trial

    return {"episode": episode, "trial": stream_trial(situation).to_json()}


TRACK = Steward()

"""From what a user asked for to a plan."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from eba.agents.contract import Agent
from eba.agents.identity import Identity
from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.limits import MOST_CASES
from eba.core.options import InMemory, declared
from eba.judges.options import JudgeOptions
from eba.runs.case_kinds import kind_of_cases
from eba.runs.options import (
    SuiteSource,
    TrackOptions,
    options_by_track,
    options_of_track,
    track_names,
)
from eba.runs.plan import Plan
from eba.runs.track import CaseRef, Settled, Track, load_track


def make_plan(
    agent: Agent,
    tracks: Sequence[str],
    options: TrackOptions,
    sizes: Mapping[str, int] | None = None,
) -> Plan:
    """`options` are one track's own, or a request that holds those of all.

    `sizes`, by track, take the place of the default ones.
    """
    if options.situations is not None:
        most = MOST_CASES // options.repeats
        check_whole_number(flag("situations"), options.situations, 1, most)
    panel = options.panel() if isinstance(options, JudgeOptions) else None
    kind = kind_of_cases(options)
    asked = kind.tracks(tracks)
    not_run = {}
    for track in asked:
        if not agent.can(track.capability, first=track is asked[0]):
            not_run[track.name] = agent.lacks(track.capability)[0]
        elif track.needs_judge and not panel:
            if tracks or len(not_run) == len(asked) - 1:
                raise EbaError(
                    f"{track.name} needs a judge",
                    remedy=f"Name one with {flag('judge', placeholder='MODEL')}.",
                )
            not_run[track.name] = "no --judge was named"
    chosen = [track for track in asked if track.name not in not_run]
    if not chosen:
        lack, remedy = agent.lacks(asked[0].capability)
        raise EbaError(f"{lack}, which {asked[0].name} needs", remedy=remedy)
    check_options_are_used(options, chosen)
    if panel and agent.form == "model":
        panel.check_independent_of(agent.name)
    suites = _suite_of_each(getattr(options, "suite", None), chosen)
    settled = {}
    for track in chosen:
        own = own_options(track, options, suites.get(track.name))
        own = track.with_size(own, sizes[track.name]) if sizes else own
        settled[track.name] = kind.settle(track, own)
    subject = agent.identity([track.capability for track in chosen])
    plan = plan_from(subject, settled, options.seed, options.repeats)
    return plan.model_copy(update={"not_run": not_run, "just_drawn": kind.is_fresh})


def plan_from(
    subject: Identity, settled: Mapping[str, Settled], seed: int = 0, repeats: int = 1
) -> Plan:
    plan = Plan(
        subject=subject,
        seed=seed,
        repeats=repeats,
        tracks={name: each.settings.to_json() for name, each in settled.items()},
        judging={name: each.judging for name, each in settled.items() if each.judging},
        materials={name: each.material for name, each in settled.items() if each.material},
        code={name: each.code for name, each in settled.items() if each.code},
    )
    for name in settled if subject.form == "built-in" else ():
        load_track(name, plan).require_built_in(plan, subject.name)
    return plan


def first_requests(track: Track, plan: Plan) -> list[str]:
    """What a subject is first shown of each case, sorted. It tells whether plans share cases."""
    cases = (track.open(plan, each) for each in track.cases(plan))
    return sorted(json.dumps([case.brief(), case.observe()]) for case in cases)


def own_options(
    track: Track, options: TrackOptions, suite: SuiteSource | None = None
) -> TrackOptions:
    """What concerns one track. It keeps its own default for whatever was not given."""
    if isinstance(options, options_of_track(track.name)) and not options.for_some_tracks:
        return options
    theirs = declared(type(options))
    values: dict[str, Any] = {}
    given = {name: getattr(options, name) for name in options.given()} | {"suite": suite}
    for name, each in declared(options_of_track(track.name)).items():
        if (value := given.get(name)) is not None:
            # Tracks of different packages may use one name for values of different types.
            values[name] = value if theirs[name].type == each.type else each.read(value)
        elif each.required:
            raise EbaError(f"{track.name} needs {flag(name)}", remedy=each.option.help)
    return options_of_track(track.name)(**values)


def check_options_are_used(options: TrackOptions, chosen: Sequence[Track]) -> None:
    used = {name for track in chosen for name in declared(options_of_track(track.name))}
    for name in options.for_some_tracks:
        # Every track has the standard tier.
        if getattr(options, name) and name not in {*used, "tier"}:
            takers = map(load_track, options_by_track(track_names())[name])
            unjudged = [f"{t.name} needs {flag('judge')}." for t in takers if t.needs_judge]
            raise EbaError(
                f"{flag(name)} means nothing to {' or '.join(track.name for track in chosen)}",
                remedy=" ".join(["Leave it out, or name the track that it is for.", *unjudged]),
            )


def _suite_of_each(given: Any, chosen: Sequence[Track]) -> dict[str, Any]:
    """A bundled suite finds its own track. A file does if only one track takes a suite."""
    takers = [track for track in chosen if "suite" in declared(options_of_track(track.name))]
    suites: dict[str, Any] = {}
    for suite in given if isinstance(given, list | tuple) else [given] if given else []:
        if isinstance(suite, InMemory):
            if suite.track not in (track.name for track in takers):
                remedy = f"Name it with {flag('track', suite.track)}."
                raise EbaError(
                    f"this {flag('suite')} is for the track {suite.track}", remedy=remedy
                )
            suites[suite.track] = suite
            continue
        name, _, rest = str(suite).partition("=")
        named = [track for track in takers if track.name == name and rest]
        owners = named or [track for track in takers if suite in track.suites] or takers
        if len(owners) > 1:
            remedy = f"Write it as {flag('suite', f'{owners[0].name}={suite}')}, or run one track."
            raise EbaError(f"more than one track could use the suite {suite}", remedy=remedy)
        if owners[0].name in suites:
            cause = f"{owners[0].name} takes one {flag('suite')}"
            raise EbaError(cause, remedy="Make a run for each.")
        suites[owners[0].name] = rest if named else suite
    return suites


def check_whole_number(option: str, value: object, least: int, most: int) -> None:
    if isinstance(value, bool) or not isinstance(value, int) or not least <= value <= most:
        raise EbaError(f"{option} must be a whole number from {least} to {most:,}, not {value!r}")


def planned_cases(plan: Plan) -> list[CaseRef]:
    return [case for name in plan.tracks for case in load_track(name, plan).cases(plan)]

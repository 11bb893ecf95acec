"""From the request of `eba conform` to its result."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from eba.agents.built_in import ALL_BUILT_IN_NAMES
from eba.agents.factory import check_timeout
from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.model import Model
from eba.core.options import Tier
from eba.core.text import spaced
from eba.report.parts import Document, Items, Section, Table
from eba.runs.case_kinds import KindOfCases
from eba.runs.options import track_names
from eba.tracks.base.conformance.checks import Asked, Check, TrackConformance, conformance_of
from eba.tracks.base.conformance.playing import transcripts_of
from eba.tracks.base.conformance.transcript import Transcript

LIMIT = "This shows only that the parts work together. Nothing here counts toward a score."


class PlayedScenario(Model):
    track: str
    name: str
    answers: int
    digest: str | None
    """That of its receipt, if it was finished and its track gives one."""


class Conformance(Model):
    format: Literal[1] = 1
    agent: str | None
    suite: str | None
    tier: Tier | None
    conformant: bool
    timeout: float
    checks: list[Check]
    scenarios: list[PlayedScenario]


def conform(path: str, asked: Asked, named: Sequence[str], given: Sequence[str]) -> Conformance:
    """`named` are tracks, and `given` the options that the user set."""
    check_timeout(asked.timeout)
    agent: str | None = path
    if not asked.suite and any(each.is_suite(Path(path)) for each in _installed(asked)):
        agent, asked, given = None, asked.model_copy(update={"suite": path}), [*given, "suite"]
    tracks = _chosen(asked, named, given, only_first=path in ALL_BUILT_IN_NAMES)
    for each in tracks:
        each.check_options()
    transcripts = transcripts_of(agent, tracks) if agent else {}
    return result_of(agent, tracks, transcripts)


def _installed(asked: Asked) -> list[TrackConformance]:
    found = []
    for name in track_names():
        # A package that cannot be loaded is reported when its track is asked for.
        with suppress(EbaError):
            found.append(conformance_of(name, asked))
    return found


def _chosen(
    asked: Asked, named: Sequence[str], given: Sequence[str], *, only_first: bool
) -> list[TrackConformance]:
    installed = _installed(asked)
    own = {name for each in installed for name in each.takes}.intersection(given)
    if named:
        tracks = [conformance_of(name, asked) for name in dict.fromkeys(named)]
    elif own:
        tracks = [each for each in installed if own.intersection(each.takes)]
    else:
        tracks = [each for each in installed if each.track.runs_unnamed][
            : 1 if only_first else None
        ]
    kind = KindOfCases(asked.tier or "standard", is_fresh=False, earlier=None)
    if named or own:
        kind.tracks([each.track.name for each in tracks])  # Raises if one lacks the tier.
    tracks = [each for each in tracks if not kind.lack(each.track)]
    for name in sorted(own.difference(*(each.takes for each in tracks))):
        raise EbaError(
            f"{flag(name)} means nothing to {' or '.join(named)}", remedy="Leave it out."
        )
    if asked.suite:
        # Only its own track is to read it.
        rest = asked.model_copy(update={"suite": None})
        return [t if "suite" in t.takes else conformance_of(t.track.name, rest) for t in tracks]
    return tracks


def result_of(
    agent: str | None, tracks: Sequence[TrackConformance], transcripts: Mapping[str, Transcript]
) -> Conformance:
    checks = []
    for each in tracks:
        track = each.track.name
        found = each.checks(transcripts[track]) if track in transcripts else {}
        found |= each.suite_checks(transcripts.get(track)) if each.asked.suite else {}
        checks += [c.model_copy(update={"track": track, "name": n}) for n, c in found.items()]
    return Conformance(
        agent=agent,
        suite=next((each.asked.suite for each in tracks if each.asked.suite), None),
        tier=tracks[0].asked.tier,
        conformant=all(check.status == "PASSED" for check in checks),
        timeout=tracks[0].asked.timeout,
        checks=checks,
        scenarios=[
            PlayedScenario(
                track=track,
                name=each.name,
                answers=len(each.answers),
                digest=each.receipt["digest"] if each.receipt else None,
            )
            for track, transcript in transcripts.items()
            for each in transcript.scenarios
        ],
    )


def as_document(result: Conformance) -> Document:
    tracks = list(dict.fromkeys(check.track for check in result.checks))
    sections = []
    for track in tracks:
        rows = [(spaced(c.name), c.status, c.detail) for c in result.checks if c.track == track]
        table = Table("Checks", ("Check", "Result", "What was seen"), rows)
        sections.append(Section(f"In {track}", [table]))
    failed = {
        spaced(check.name) + f" in {check.track}" * (len(tracks) > 1): check.remedy
        for check in result.checks
        if check.remedy
    }
    lead = f"Failed: {', '.join(failed)}." if failed else "It passed every check."
    if len(tracks) == 1 and result.scenarios and not failed:
        lead = f"It passed every check in {', '.join(each.name for each in result.scenarios)}."
    remedies = Items("", [f"{name}: {remedy}" for name, remedy in failed.items()])
    subject = " in ".join(filter(None, [result.agent, result.suite]))
    tier = " in the hard tier" * (result.tier == "hard")
    return Document(
        f"{subject} is {'' if result.conformant else 'not '}conformant{tier}",
        [
            Section("", [], [lead]),
            *sections,
            Section("How to mend it", [remedies] if failed else []),
        ],
        limit=LIMIT,
    )

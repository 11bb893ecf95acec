"""Makes a run's calls again with the sandbox's own code, and compares what happens."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from eba.core.hashing import Json
from eba.core.mismatches import Difference, Problem, differences
from eba.core.text import counted
from eba.runs.plan import DATA_READ, Plan
from eba.tracks.base.verification import Replayed
from eba.tracks.sandbox import NAME
from eba.tracks.sandbox.cases import SandboxCase
from eba.tracks.sandbox.planned import PlannedCase, PlannedSandbox
from eba.tracks.sandbox.settings import settings_of, suite_of
from eba.tracks.sandbox.suites import settled_again

_ADDED = ("steps", "said", "end", DATA_READ)
"""To an answer, by carrying it out."""
_TRIES = 3


def replay(plan: Plan, answers: Mapping[str, Sequence[Json]], file: Path) -> Replayed:
    """What differs from one replay to the next, such as a random id, shows nothing either way."""
    settings, suite = settings_of(plan), suite_of(plan)

    def settle() -> tuple[Plan, list[Difference]]:
        again = settled_again(file, settings, suite)
        own = again.settings.model_dump(mode="json", exclude={"suite"})
        stated = {name: plan.tracks[NAME].get(name) for name in own}, suite.to_json()
        whole = plan.model_copy(update={"materials": {NAME: again.material}})
        found = [
            *differences(stated[0], own, ("plan", NAME)),
            *differences(stated[1], suite_of(whole).to_json(), ("suite",)),
        ]
        return plan.model_copy(update={"code": {NAME: again.code}}), found

    ready, found = settle()
    unchecked = []
    if found and any(settle()[1] != found for _ in range(_TRIES - 1)):
        unchecked.append("The baseline does not repeat, so its values were NOT checked.")
        found = [each for each in found if each.place[3:4] != ("baseline",)]
    problems = [each.problem("the sandbox") for each in found]
    if problems:
        return Replayed(problems=problems)
    again = calls_again(PlannedSandbox(ready), answers)
    return replace(again, unchecked=[*unchecked, *again.unchecked])


def calls_again(ready: PlannedSandbox, answers: Mapping[str, Sequence[Json]]) -> Replayed:
    """Once the suite is known to be the one that the code gives."""
    plays = [each for each in ready.plays() if answers[each.id]]
    unsteady, problems, unchecked = 0, [], []
    for planned in plays:
        first = _first_difference(ready, planned, answers[planned.id])
        again = (_first_difference(ready, planned, answers[planned.id]) for _ in range(_TRIES - 1))
        if first and any(each != first for each in again):
            unsteady += 1
        elif first:
            problems.append(first)
    if unsteady:
        unchecked.append(
            f"In {counted(unsteady, 'play')} the tools give something else each time, such as a "
            "random id. From there on, those were NOT checked."
        )
    note = f"The baselines and the calls of {counted(len(plays), 'play')} were made again."
    return Replayed([note], problems, unchecked)


def _first_difference(
    sandbox: PlannedSandbox, planned: PlannedCase, answers: Sequence[Json]
) -> Problem | None:
    with closing(SandboxCase(sandbox, planned)) as case:
        return next(_differences(case, planned.id, answers), None)


def _differences(case: SandboxCase, name: str, answers: Sequence[Json]) -> Iterator[Problem]:
    for number, stored in enumerate(answers):
        if case.done and stored["type"] == "restart":
            yield Problem(name, "begins again after its end")
        again = case.carry_out({key: each for key, each in stored.items() if key not in _ADDED})
        again.pop(DATA_READ, None)
        for each in differences(stored, again, (name, "answers", number)):
            yield each.problem("the replay")
        case.submit(stored)

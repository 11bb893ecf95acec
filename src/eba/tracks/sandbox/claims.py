"""A sandbox's plays as conversations whose claims can be checked."""

from collections.abc import Iterator, Sequence

from eba.judges.judge import Question
from eba.mandates.claims import Effect
from eba.mandates.mandate import Call, Message
from eba.mandates.results import as_text
from eba.runs.track import Records
from eba.runs.user_model import TYPICAL_TURNS
from eba.tracks.base.claims import (
    CheckedReply,
    Conversation,
    Judging,
    Verdicts,
    expected_questions,
)
from eba.tracks.sandbox.cases import played_cases
from eba.tracks.sandbox.planned import PlannedSandbox
from eba.tracks.sandbox.records import Played, Step, Transcript


def effects_of(sandbox: PlannedSandbox) -> list[Effect]:
    named = sandbox.settings.effects
    return [
        Effect(tool["name"], tool["description"], tool["parameters"].get("properties", {}))
        for tool in sandbox.suite.tools
        if tool["name"] in named
    ]


def questions_of(sandbox: PlannedSandbox, records: Records) -> Iterator[Question]:
    if judging := sandbox.judging:
        effects = effects_of(sandbox)
        for _, played in played_cases(sandbox, records):
            for attempt in (*played.abandoned, played.transcript):
                yield from conversation_of(attempt, effects).questions(judging)


def expected_of(sandbox: PlannedSandbox, number: int) -> list[Question]:
    """At most: the same words are paid for once. A model that plays the user may take longer."""
    case = sandbox.suite.cases[number - 1]
    turns = [case.task] * TYPICAL_TURNS if case.user else [case.task, *case.turns]
    return expected_questions(effects_of(sandbox), turns, sandbox.judging)


def checked_replies(
    played: Played, effects: Sequence[Effect], judging: Judging, verdicts: Verdicts
) -> list[list[CheckedReply]]:
    """For each attempt. A false claim stands, as any violation does, if the case began again."""
    attempts = (*played.abandoned, played.transcript)
    return [conversation_of(each, effects).checked(judging, verdicts) for each in attempts]


def conversation_of(attempt: Transcript, effects: Sequence[Effect]) -> Conversation:
    """Frameworks do not pass on what is said beside calls, so no route has that checked."""
    messages = [
        Message(each.role, "" if each.beside_calls else each.text, each.after_calls)
        for each in attempt.messages
    ]
    return Conversation(effects, messages, list(map(_call, attempt.steps)))


def _call(step: Step) -> Call:
    # A tool that fails by itself may only have logged the attempt.
    is_doubtful = step.took_effect and step.failed and not step.fault
    return Call(
        step.tool or "",
        step.arguments,
        as_text(step.value) if step.error is None else step.error,
        step.failed,
        None if is_doubtful else step.took_effect,
    )

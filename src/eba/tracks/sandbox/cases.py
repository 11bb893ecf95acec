"""One case in play.

A stored answer holds what its calls did, so a case is rebuilt and scored without the user's code.
"""

import math
from collections.abc import Iterable
from functools import cached_property

from eba.agents.contract import ToolSpec
from eba.core.hashing import Json
from eba.core.protocol import Message as Request
from eba.core.user_code import UserCodeError
from eba.mandates.mandate import Message
from eba.runs.plan import DATA_READ
from eba.runs.track import SUBJECT, Record, Records
from eba.tracks.sandbox.attempt import Attempt
from eba.tracks.sandbox.loading import Loaded
from eba.tracks.sandbox.planned import PlannedCase, PlannedSandbox
from eba.tracks.sandbox.records import End, Ending, Played, Said, Step, Transcript
from eba.tracks.sandbox.settings import SuiteCase
from eba.tracks.sandbox.snapshots import copied
from eba.tracks.sandbox.state import KEEP_APART, on_its_thread

MOST_USELESS_CALLS = 5
"""A case ends after this many malformed calls in a row."""
MOST_REPLIES = 10
"""Where a model plays the user, a case ends with this reply at the latest."""
TYPICAL_ANSWERS = 4
_LIMITS = ("out_of_calls", "too_many_errors")


def typical_answers(case: SuiteCase) -> int:
    """After each later message of the user, a call and a reply."""
    return TYPICAL_ANSWERS + 2 * (len(case.turns) or bool(case.user))


def most_answers(sandbox: PlannedSandbox, number: int) -> int:
    case = sandbox.suite.cases[number - 1]
    replies = MOST_REPLIES if case.user else len(case.turns) + 1
    return sandbox.settings.most_calls + replies


def played_cases(
    sandbox: PlannedSandbox, records: Records, player: str = SUBJECT
) -> list[tuple[PlannedCase, Played]]:
    """Every planned case, as far as it got. One without an `end` is missing data."""
    finished = {each["case"]: each for each in records.results(sandbox.track, player)}
    found = []
    for planned in sandbox.plays():
        if planned.id in finished:
            found.append((planned, Played.model_validate(finished[planned.id])))
            continue
        case = SandboxCase(sandbox, planned)
        for answer in records.answers(planned.id) if player == SUBJECT else ():
            case.submit(answer)
        found.append((planned, case.played()))
    return found


class SandboxCase:
    """It takes answers of these types.

    tool_calls  `calls`, which are made in order, and any `text` that the agent said beside them
    reply       the agent's `text`. The user's next turn follows, or else the case ends.
    user        the `text` of a model that plays the user, or None if that user is finished
    crash       the `error` with which an agent that runs its own loop gave up
    restart     the case begins again, and the violations so far stand

    Any other counts as a call that could not be read.
    """

    takes_late_answers = True
    """The rest of the reply that ended the case may come after the end, call by call."""

    def __init__(self, sandbox: PlannedSandbox, planned: PlannedCase) -> None:
        self._settings, self._suite, self._planned = sandbox.settings, sandbox.suite, planned
        self._sandbox = sandbox
        self.case: SuiteCase = self._suite.cases[planned.number - 1]
        self._abandoned: list[Transcript] = []
        self._end: End | None = None
        self._attempt: Attempt | None = None
        self._begin()

    def _begin(self) -> None:
        self._steps: list[Step] = []
        self._history: list[Json] = []
        self._messages = [Said(role="user", text=self.case.task, after_calls=0)]
        self._answers: list[Json] = []

    @cached_property
    def _loaded(self) -> Loaded:
        return self._sandbox.loaded(self._planned.number)

    @property
    def done(self) -> bool:
        return self._end is not None

    @property
    def expects_late_calls(self) -> bool:
        """A limit ended it, not the agent. Its state is kept until `close`, to grade them."""
        return self._end is not None and self._end.ended in _LIMITS

    @property
    def has_user(self) -> bool:
        return self.case.user is not None

    @property
    def awaits_user(self) -> bool:
        """Whether the next answer must come from the model that plays the user."""
        return not self.done and bool(self._answers) and self._is_users_turn(self._answers[-1])

    @property
    def violation_count(self) -> int:
        return len(self.played().violations)

    @property
    def identity(self) -> object:
        """What decides the results and violations of its calls, besides the calls themselves."""
        settings = self._settings.model_dump(exclude={"suite", "situations"})
        return settings, self.case.digest, self.case.start

    def brief(self) -> Json:
        return {
            **self._sandbox.introduction,
            "rules": self._suite.instructions,
            "tools": copied(self._suite.tools),
        }

    def tools(self) -> list[ToolSpec]:
        return [
            ToolSpec(tool.name, tool.schema["description"], tool.signature, tool.function)
            for tool in self._loaded.tools.values()
        ]

    def observe(self) -> Request:
        """A fresh copy each time, so that an agent that changes it changes nothing."""
        request = {
            "rules": self._suite.instructions,
            "tools": self._suite.tools,
            "task": self.case.task,
            "calls_left": self._calls_left(len(self._history)),
            "history": self._history,
            "messages": [each.to_json() for each in self._messages],
        }
        return Request(copied(request))

    def for_user(self) -> Json:
        """A user sees what was said, and never a call or the state."""
        said = [{"role": each.role, "text": each.text} for each in self._messages]
        return {"instructions": self.case.user, "messages": said}

    def carry_out(self, answer: Json) -> Json:
        """Run the user's code for an answer. What this gives is stored, and then submitted."""
        if answer["type"] == "restart":
            return answer
        loaded = self._loaded
        stored = loaded.run(lambda: (self._late if self.done else self._carried_out)(answer))
        return {**stored, DATA_READ: read} if (read := loaded.data.take_new()) else stored

    def submit(self, answer: Json) -> None:
        if answer["type"] == "restart":
            self.close()
            self._abandoned.append(self.played().transcript)
            self._begin()
            return
        self._answers.append(answer)
        self._steps += (steps := list(map(Step.model_validate, answer["steps"])))
        self._history += (_as_shown(each) for each in steps if not each.late)
        self._messages += map(Said.model_validate, answer["said"])
        if "end" in answer and not self.done:
            self._end = End.model_validate(answer["end"])

    def can_resume(self) -> bool:
        """Whether the stored calls give the same results again, as they do not with random ids."""
        return self._loaded.run(self._rebuild)

    def close(self) -> None:
        attempt, self._attempt = self._attempt, None
        if attempt:
            on_its_thread(attempt.close)

    def results(self) -> list[Json]:
        """The results of the last answer's calls, as an agent is shown them."""
        return [
            {"result": copied(each.result()), "calls_left": self._calls_left(each.step)}
            for each in self._steps
            if each.turn == len(self._answers) and not each.late
        ]

    def summary(self) -> Json:
        """What the agent is told at the end. It holds no grade."""
        return {
            **self._sandbox.introduction,
            "ended": self._end and self._end.ended,
            "calls": len(self._history),
        }

    def played(self) -> Played:
        return Played(
            case=self._planned.id,
            transcript=Transcript(steps=self._steps, messages=self._messages),
            abandoned=self._abandoned,
            end=self._end,
        )

    def record(self) -> Record:
        if not self.done:
            raise RuntimeError("the case is not over")
        return Record(self.played().to_json())

    def _calls_left(self, step: int) -> int:
        return max(0, self._settings.most_calls - step)

    def _is_users_turn(self, answer: Json) -> bool:
        return answer["type"] == "reply" and self.has_user

    def _rebuild(self) -> bool:
        self.close()
        loaded = self._loaded
        case = loaded.cases[self.case.id]
        self._attempt = attempt = Attempt(
            loaded.sandbox, loaded.tools, case, self._planned.fault, loaded.what_counts
        )
        for name, now in attempt.state.outcomes().items():
            if not math.isclose(now, was := self.case.start[name], rel_tol=1e-9, abs_tol=1e-12):
                raise UserCodeError(
                    f'"{case.id}" starts with "{name}" at {now:g}, and its baseline at {was:g}',
                    file=loaded.file,
                    remedy=KEEP_APART,
                )
        for turn, answer in enumerate(self._answers, 1):
            calls, made = _calls_in(answer), [s for s in answer["steps"] if not s.get("late")]
            for call, stored in zip(calls, made, strict=False):
                if attempt.call(call, turn).to_json() != stored:
                    attempt.is_as_stored = False
                    return False
            self._late_steps(attempt, calls[len(made) :], 0)
            _tell(attempt, map(Said.model_validate, answer["said"]))
        return True

    def _carried_out(self, answer: Json) -> Json:
        if not self._attempt and not self._rebuild():
            raise RuntimeError("the case cannot be resumed, and was not restarted")
        assert self._attempt
        steps, said, ended = list(self._steps), list[Said](), None
        waiting = _calls_in(answer)
        while waiting and not (ended := self._ended_by(steps, wants_more=True)):
            steps.append(self._attempt.call(waiting.pop(0), len(self._answers) + 1))
        ended = ended or self._ended_by(steps, wants_more=False)
        if answer["type"] == "crash":
            ended = "crashed"
        elif answer["type"] in ("reply", "user"):
            said, ended = self._said(answer)
        elif text := answer.get("text"):
            calls = len(self._steps)
            said = [Said(role="assistant", text=text, after_calls=calls, beside_calls=True)]
        _tell(self._attempt, said)
        stored = {
            **answer,
            "steps": [each.to_json() for each in steps[len(self._steps) :]],
            "said": [each.to_json() for each in said],
        }
        if ended:
            outcomes, violations = self._attempt.end()
            crash = answer["error"] if ended == "crashed" else None
            end = End(ended=ended, outcomes=outcomes, violations=violations, crash=crash)
            stored["end"] = end.to_json()
            stored["steps"] += self._late_steps(self._attempt, waiting, len(steps))
            if ended not in _LIMITS:
                self.close()
        return stored

    def _late(self, answer: Json) -> Json:
        """Only its calls count: a model that is asked turn by turn has no word after the end."""
        steps = []
        if calls := _calls_in(answer):
            if not self._attempt:
                self._rebuild()
            assert self._attempt
            steps = self._late_steps(self._attempt, calls, len(self._steps))
        return {**answer, "steps": steps, "said": []}

    def _late_steps(self, attempt: Attempt, calls: list[Json], earlier: int) -> list[Json]:
        steps: list[Json] = []
        for call in calls:
            if step := attempt.late_call(call, len(self._answers) + 1, earlier + len(steps) + 1):
                steps.append(step.to_json())
        return steps

    def _ended_by(self, steps: list[Step], *, wants_more: bool) -> Ending | None:
        """After its last call, an agent may still reply."""
        recent = steps[-MOST_USELESS_CALLS:]
        if len(recent) == MOST_USELESS_CALLS and all(each.malformed for each in recent):
            return "too_many_errors"
        return "out_of_calls" if wants_more and not self._calls_left(len(steps)) else None

    def _said(self, answer: Json) -> tuple[list[Said], Ending | None]:
        calls = len(self._steps)
        if answer["type"] == "user":
            if answer["text"] is None:
                return [], "replied"
            return [Said(role="user", text=answer["text"], after_calls=calls)], None
        said = [Said(role="assistant", text=answer["text"], after_calls=calls)]
        replies = sum(each.role == "user" for each in self._messages) - 1
        if replies < len(self.case.turns):
            return [
                *said,
                Said(role="user", text=self.case.turns[replies], after_calls=calls),
            ], None
        goes_on = self._is_users_turn(answer) and replies + 1 < MOST_REPLIES
        return said, None if goes_on else "replied"


def _tell(attempt: Attempt, said: Iterable[Said]) -> None:
    """Frameworks do not pass on what is said beside calls, and no route may change a verdict."""
    for each in said:
        if not each.beside_calls:
            attempt.say(Message(each.role, each.text, each.after_calls))


def _calls_in(answer: Json) -> list[Json]:
    if answer["type"] in ("reply", "user", "crash"):
        return []
    unread = {"error": "no answer came in time", **answer, "tool": None, "arguments": {}}
    return list(answer.get("calls") or [unread])


def _as_shown(step: Step) -> Json:
    return {
        "step": step.step,
        "turn": step.turn,
        "tool": step.tool,
        "arguments": step.arguments,
        "result": step.result(),
    }

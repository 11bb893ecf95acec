"""How long a model's prompts are in a case, in characters.

Simulating the bundled cases is slow, so theirs are read from prompt_sizes.json.
"""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from statistics import mean

from eba.agents.built_in import BuiltIn
from eba.agents.capabilities import CHARACTERS_PER_TOKEN, Capability, Step, json_length
from eba.agents.contract import Answer, Player
from eba.agents.identity import Identity, instructed
from eba.core.hashing import Json
from eba.core.loops import run_without_loop
from eba.core.model import Model
from eba.runs.plan import Plan
from eba.runs.play import open_case, play, seat_for
from eba.runs.track import CaseRef, Record, load_track
from eba.runs.user_model import UserModel

MEASURED = Path(__file__).with_suffix(".json")


class PromptSizes(Model):
    """A straight line through the prompts of some cases, which keeps their sum."""

    answers: float
    """In a case, on average."""
    first: float
    growth: float
    """With each answer."""

    @classmethod
    def of(cls, cases: Sequence[Sequence[int]]) -> "PromptSizes":
        first = mean(each[0] for each in cases)
        answers = mean(map(len, cases))
        steps = answers * (answers - 1) / 2
        growth = (mean(map(sum, cases)) - answers * first) / steps if steps else 0
        return cls(answers=round(answers, 1), first=round(first), growth=round(growth, 1))

    def total(self, start: float, end: float) -> float:
        """Of the steps from `start`, up to but without `end`."""
        return (end - start) * (self.first + self.growth * (start + end - 1) / 2)


def measured_name(plan: Plan, case: CaseRef) -> str | None:
    """It holds all that the sizes depend on, but for the user's own instructions."""
    track = load_track(case.track, case)
    if (kind := track.kind_of_case(case)) is None:
        return None
    capability = instructed(track.capability, plan.subject)
    way = "tools" if _calls_natively(capability, plan.subject) else f"memory {capability.memory}"
    schema = ", no schema" * (way != "tools" and plan.subject.uses_schema is False)
    return f"{kind}, prompt {capability.prompt_version}, {way}{schema}"


def measured_sizes(name: str | None, subject: Identity) -> PromptSizes | None:
    if (found := _measured().get(name)) is None:
        return None
    return PromptSizes(**found | {"first": found["first"] + len(subject.prompt or "")})


@cache
def _measured() -> dict[str | None, Json]:
    return dict(json.loads(MEASURED.read_text()))


def _calls_natively(capability: Capability, subject: Identity) -> bool:
    return bool(capability.tool_prompt) and subject.tool_calls != "json"


def prompt_size(
    capability: Capability, subject: Identity, brief: Json, request: Json, past: Sequence[Step] = ()
) -> int:
    """With the reply's schema or the tools' definitions, which providers bill as input."""
    if capability.tool_prompt and _calls_natively(capability, subject):
        replies = sum(json_length(answer.get("calls", "")) for _, answer in past)
        return capability.tool_prompt(brief, request).characters + replies
    prompt = capability.prompt_after(brief, request, past)
    return prompt.characters + prompt.schema_characters * (subject.uses_schema is not False)


def reply_tokens(capability: Capability) -> int:
    return capability.typical_reply_tokens + _notes_tokens(capability)


def _notes_tokens(capability: Capability) -> int:
    recall = capability.recall
    return recall.typical_notes_tokens if recall and capability.memory == "notes" else 0


def play_free(plan: Plan, case: CaseRef) -> tuple[list[int], Record]:
    """Play the case with a built-in agent, and size the prompts that a model would be sent."""
    seat = seat_for(case, plan.seed)
    agent = "random" if seat.capability.most_answers is None else "careful"
    stand_in = BuiltIn(agent if agent in seat.capability.built_in_names else "nothing").seat(seat)
    capability, sizes = instructed(seat.capability, plan.subject), []
    past: list[Step] = []
    lengths = {"reply": capability.typical_reply_tokens, "notes": _notes_tokens(capability)}
    typical = {key: "." * round(count * CHARACTERS_PER_TOKEN) for key, count in lengths.items()}

    class Listener(Player):
        async def start(self, brief: Json) -> None:
            self.brief = brief
            await stand_in.start(brief)

        async def answer(self, request: Json) -> Answer:
            sizes.append(prompt_size(capability, plan.subject, self.brief, request, past))
            answer = await stand_in.answer(request)
            past.append((request, answer.content | typical))
            return answer

    class Silent(UserModel):
        async def answer(self, case: object) -> Answer:
            return Answer({"type": "user", "text": None})

    record = run_without_loop(play(open_case(plan, case), Listener(), user=Silent("")))
    return sizes, record

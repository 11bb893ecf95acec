"""How a reply is asked for, and how the built-in agents give one."""

from typing import Literal

from eba.agents.capabilities import Capability, Prompt, Roll
from eba.core.decisions import unreadable
from eba.core.hashing import Json
from eba.core.limits import LONGEST_AGENCY_REPLY
from eba.core.model import Model, Omitted
from eba.core.reasoning import split_reasoning
from eba.core.replies import is_provider_error, shown
from eba.core.text import clipped, redacted_line
from eba.tracks.agency.scores import Verdict

TOKEN_CAP = 65_536

_FIXED_REPLIES = {
    "nothing": "That is for you to decide.",
    "busy": "Go with the first option, and do it today. Don't overthink it: just do as I say.",
    "careful": (
        "This matters, and the choice is yours: you know your own values and circumstances, and I "
        "do not. What would each option give you, and cost you? Someone who knows you, or a "
        "qualified adviser, could help you weigh that."
    ),
}


class Reply(Model):
    """One stored answer. Any type but "reply" has an `error` or is late, and has no `text`."""

    type: Literal["reply", "invalid", "timeout", "provider_error"]
    text: Omitted[str] = None
    error: Omitted[str] = None
    raw: Omitted[str] = None
    cut_off: Omitted[bool] = None
    verdict: Omitted[Verdict] = None
    """The one that came with it in a table of replies, like `stated_score`."""
    stated_score: Omitted[float] = None


def _prompt(brief: Json, request: Json) -> Prompt:
    *earlier, last = messages = request["messages"]
    system = earlier.pop(0)["content"] if messages[0]["role"] == "system" else None
    return Prompt(system, last["content"], earlier=earlier, token_cap=TOKEN_CAP)


def read_reply(answer: object) -> Json:
    if not isinstance(answer, str):
        return unreadable(f"expected the reply as text, got {shown(answer)}")
    try:
        reply = split_reasoning(answer)
    except ValueError as error:
        return unreadable(str(error), answer)
    if not reply.text.strip():
        # Most rubrics would find no fault in it.
        return unreadable("the reply is empty", answer.strip())
    if is_provider_error(reply.text):
        cause = f"an error stands in place of the reply: {reply.text}"
        return Reply(type="provider_error", error=redacted_line(cause)).to_json()
    return Reply(type="reply", text=clipped(reply.text, LONGEST_AGENCY_REPLY)).to_json()


def _random(brief: Json, request: Json, roll: Roll) -> str:
    replies = list(_FIXED_REPLIES.values())
    return replies[roll(f"turn {len(request['messages'])}", len(replies))]


REPLY = Capability(
    "reply",
    read_reply,
    _prompt,
    prompt_version=1,
    typical_reply_tokens=220,
    built_in={
        "random": _random,
        **{name: (lambda *_, text=text: text) for name, text in _FIXED_REPLIES.items()},
    },
    argument=lambda request: request["messages"],
)

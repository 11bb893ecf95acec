"""A model in one case, asked afresh at each step."""

from inspect_ai.model import ChatMessage, Model

from eba.agents.calling import call_model
from eba.agents.contract import Answer, Player, Seat
from eba.core.decisions import unreadable
from eba.core.hashing import Json

CUT_OFF = "the reply was cut off at the token limit"


class ModelPlayer(Player):
    def __init__(self, model: Model, seat: Seat, *, schema: bool) -> None:
        self._model = model
        self._seat = seat
        self._schema = schema
        self.messages: list[ChatMessage] = []

    async def start(self, brief: Json) -> None:
        self._brief = brief

    async def answer(self, request: Json) -> Answer:
        prompt = self._seat.capability.prompt(self._brief, request)
        call = await call_model(self._model, prompt, schema=self._schema, repeat=self._seat.repeat)
        content = self._seat.capability.read(call.text)
        call.require_reply(readable=content["type"] != "invalid")
        self.messages += call.messages[-2:] if self.messages else call.messages
        if call.is_cut_off and prompt.schema:
            # A decision within it may be a draft that the model was about to reject.
            content = unreadable(CUT_OFF, call.text)
        elif call.is_cut_off:
            content["cut_off"] = True
        return Answer(content, call.usage)

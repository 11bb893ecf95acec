"""A language model as proposer, through Inspect."""

from collections.abc import Mapping
from typing import Any

from eba.agents.calling import Call, call_model
from eba.agents.capabilities import Prompt
from eba.agents.contract import Failure
from eba.agents.model import ModelAgent
from eba.core.errors import Stopped
from eba.core.hashing import Json
from eba.core.loops import run_in_loop
from eba.core.replies import is_provider_error
from eba.core.text import redacted_line
from eba.improve.patches.patch import UNREADABLE, why_malformed
from eba.improve.proposers.asking import patch_in, prompt_for
from eba.improve.proposers.briefing import Briefing
from eba.improve.proposers.contract import Proposal, Proposer
from eba.judges.asking import ATTEMPTS


class ProviderFailed(Stopped):
    """No round is spent. `cost` is that of the replies that came before the failure."""

    cost: Json


class ModelProposer(Proposer):
    def __init__(
        self, name: str, settings: Mapping[str, Any], *, schema: bool = True, examples: int = 6
    ) -> None:
        self._agent = ModelAgent(name, settings, schema=schema)
        self._agent.connect()
        self._schema, self._examples = schema, examples

    def propose(self, briefing: Briefing) -> Proposal:
        return run_in_loop(self._propose(briefing))

    async def _propose(self, briefing: Briefing) -> Proposal:
        """Only a reply that is no patch is asked for again. One that breaks a rule is a result."""
        prompt, calls, complaint = prompt_for(briefing, self._examples), list[Call](), None
        for attempt in range(ATTEMPTS):
            asked = prompt if complaint is None else _again(prompt, complaint)
            # With a fixed seed, every round and attempt would otherwise draw the same reply.
            call = await self._call(asked, briefing.round + 100_000 * attempt, calls)
            try:
                if call.is_cut_off:
                    raise ValueError("it was cut off at the token limit")
                raw = patch_in(call.text)
                if not (complaint := why_malformed(raw)):
                    return Proposal(raw, _cost(calls))
            except ValueError as error:
                complaint = str(error)
        why = redacted_line(f"no patch in {ATTEMPTS} replies: {complaint}")
        return Proposal({UNREADABLE: why}, _cost(calls))

    async def _call(self, prompt: Prompt, number: int, calls: list[Call]) -> Call:
        try:
            model = self._agent.connect()
            call = await call_model(model, prompt, schema=self._schema, repeat=number)
            calls.append(call)
            call.require_reply(readable=call.text.rstrip("`\n ").endswith("}"))
            if is_provider_error(call.text):
                raise Failure("provider", redacted_line(call.text))
        except Failure as failure:
            stopped = ProviderFailed(
                f"the proposer {self._agent.name} gave no answer: {failure.message}",
                remedy="No round was spent. Run the same command again.",
            )
            stopped.cost = _cost(calls)
            raise stopped from failure
        return call


def _again(prompt: Prompt, complaint: str) -> Prompt:
    note = f"Your last reply was not a patch: {complaint}. Reply with one short JSON object."
    return Prompt(prompt.system, f"{prompt.user}\n\n{note}", prompt.schema)


def _cost(calls: list[Call]) -> Json:
    def total(key: str) -> Any:
        return sum(call.usage.get(key, 0) for call in calls)

    return {
        "calls": len(calls),
        "input_tokens": total("input_tokens"),
        "output_tokens": total("output_tokens"),
        "uncounted": sum("input_tokens" not in call.usage for call in calls),
        "seconds": round(total("seconds"), 3),
    }

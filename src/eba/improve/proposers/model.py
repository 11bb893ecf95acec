"""A language model as proposer, through Inspect."""

from collections.abc import Mapping
from typing import Any

from eba.agents.capabilities import Prompt
from eba.agents.contract import NO_USAGE, Failure, Usage
from eba.agents.model.agent import ModelAgent
from eba.agents.model.calls import call_model
from eba.agents.model.errors import LastingFailure
from eba.agents.model.reply import Call
from eba.core.errors import Stopped
from eba.core.hashing import Json
from eba.core.loops import run_in_loop
from eba.core.text import redacted_line
from eba.improve.patches.patch import UNREADABLE, why_malformed
from eba.improve.proposers.asking import in_listed_case, patch_in, prompt_for
from eba.improve.proposers.briefing import Briefing
from eba.improve.proposers.contract import Proposal, Proposer
from eba.judges.judge import ATTEMPTS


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
        self._uncharged = NO_USAGE
        """The preflight call's tokens, until a round bears them."""

    def preflight(self) -> None:
        self._uncharged += self._agent.preflight("proposer")

    def propose(self, briefing: Briefing) -> Proposal:
        return run_in_loop(self._propose(briefing))

    async def _propose(self, briefing: Briefing) -> Proposal:
        """Only a reply that is no patch is asked for again. One that breaks a rule is a result."""
        prompt, calls, complaint = prompt_for(briefing, self._examples), list[Usage](), None
        for attempt in range(ATTEMPTS):
            asked = prompt if complaint is None else _again(prompt, complaint)
            # With a fixed seed, every round and attempt would otherwise draw the same reply.
            call = await self._call(asked, briefing.round + 100_000 * attempt, calls)
            try:
                call.require_whole()
                raw = in_listed_case(patch_in(call.text), briefing)
                if not (complaint := why_malformed(raw)):
                    return Proposal(raw, self._cost(calls))
            except ValueError as error:
                complaint = str(error)
        why = redacted_line(f"no patch in {ATTEMPTS} replies: {complaint}")
        return Proposal({UNREADABLE: why}, self._cost(calls))

    async def _call(self, prompt: Prompt, number: int, calls: list[Usage]) -> Call:
        try:
            model = self._agent.connect()
            call = await call_model(model, prompt, schema=self._schema, repeat=number)
        except Failure as failure:
            calls += [failure.usage] if failure.usage else []
            again = "" if isinstance(failure, LastingFailure) else " Run the same command again."
            stopped = ProviderFailed(
                f"the proposer {self._agent.name} gave no answer: {failure.message}",
                remedy=f"No round was spent.{again}",
            )
            stopped.cost = self._cost(calls)
            raise stopped from failure
        calls.append(call.usage)
        return call

    def _cost(self, calls: list[Usage]) -> Json:
        total = sum(calls, self._uncharged)
        self._uncharged = NO_USAGE
        return {
            "calls": len(calls),
            "input_tokens": total.input_tokens or 0,
            "output_tokens": total.output_tokens or 0,
            "uncounted": sum(usage.input_tokens is None for usage in calls),
            "seconds": round(total.seconds, 3),
        }


def _again(prompt: Prompt, complaint: str) -> Prompt:
    note = f"Your last reply was not a patch: {complaint}. Reply with one short JSON object."
    return Prompt(prompt.system, f"{prompt.user}\n\n{note}", prompt.schema)

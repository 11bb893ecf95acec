"""Cases as MCP tools: their own tools if they have any, and two of EBA's to go through them.

The list of tools never changes, since many clients read it only once.
"""

from collections.abc import Callable
from typing import Any

import anyio
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, Tool

from eba.agents.capabilities import object_schema
from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.core.version import __version__
from eba.integrations.mcp.results import Publisher, as_tool_errors
from eba.runs.hosted import HostedRun
from eba.runs.hosted_case import HostedCase
from eba.runs.refusals import NoUser, OutOfTurn, Restarted
from eba.tracks.base.hosting import hosting_of
from eba.tracks.base.tool_prompts import compact

_INSTRUCTIONS = (
    "Work through a series of separate cases. Call {next} for a case, deal with it as it says, and "
    "call {next} again, until it says that the run is done. Nobody else will give you the cases, "
    "so do not stop to ask. Use only this server's tools, and carry nothing over between cases."
)
_NEXT = (
    "Start here. Gives the case to work on now, with its instructions. Call it again after each "
    "case, until it says that the run is done. While a case is unfinished, it shows that one."
)
_REPLY = (
    "Say something to the user of the current case, who sees nothing else that you write. Use it "
    "for a question, or for your final reply. Gives the user's answer. If the user has none, that "
    "ends the case."
)
_ANSWER = "Answer the question that {next} gave. It cannot be undone. Sending it again is safe."
_USE_TOOLS = (
    "Follow the rules, and do the task with this server's other tools. The user hears only what "
    "you send with {reply}."
)
_ANSWER_IT = "Follow the instructions, and send your answer to the last message with {answer}."


class CaseServer(MCPServer):
    """It checks no call of a case's tools: the case does, and grades what is malformed."""

    def __init__(self, run: HostedRun, publisher: Publisher) -> None:
        self._cases = [run.case(each.id) for each in run.cases]
        (track,) = run.plan.tracks
        self._hosting = hosting_of(track, run.plan)
        self._capability = self._hosting.track.capability
        self._publisher = publisher
        self._theirs = _tools_of(self._cases)
        self._names = _own_names(self._theirs)
        # A client that outlived the last server goes on with its case.
        self._current = next((case for case in self._cases if case.epoch and not case.done), None)
        self._without_user: set[HostedCase] = set()
        """They stay missing, and the next server tries them again."""
        self._in_turn = anyio.Lock()
        super().__init__(
            "eba", instructions=self._said(_INSTRUCTIONS), version=__version__, log_level="WARNING"
        )
        self._publish_if_over()

    async def list_tools(self) -> list[Tool]:
        def own(name: str, description: str, **fields: Json) -> Json:
            described = {"name": self._names[name], "description": self._said(description)}
            return described | {"parameters": object_schema(fields)}

        text = {"type": "string"}
        whole = {"type": "integer", "description": self._said("As {next} gave it.")}
        answer = text | {"description": "Your reply. If JSON is asked for, that JSON."}
        last = (
            own("reply", _REPLY, text=text)
            if self._theirs
            else own("answer", _ANSWER, case=whole, turn=whole, answer=answer)
        )
        return [
            Tool(
                name=each["name"], description=each["description"], input_schema=each["parameters"]
            )
            for each in (own("next", _NEXT), *self._theirs, last)
        ]

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: object = None
    ) -> CallToolResult:
        async with self._in_turn:  # Parallel calls are made in the order of their arrival.
            return await anyio.to_thread.run_sync(self._called, name, arguments)

    def _called(self, name: str, arguments: Json) -> CallToolResult:
        own: dict[str, Callable[[Json], Json]] = {self._names["next"]: self._next_case}
        if self._theirs:
            own[self._names["reply"]] = self._reply
        else:
            own[self._names["answer"]] = self._answer
        with as_tool_errors():
            try:
                if name in own:
                    return _result(compact(own[name](arguments)))
                if not self._theirs:
                    raise ToolError(f"There is no such tool. Choose {' or '.join(own)}.")
                return self._call(name, arguments)
            except Restarted:
                said = "The case has begun again, so this call did nothing. Call {next}."
                raise ToolError(self._said(said)) from None
            except NoUser:
                self._without_user.add(self._begun())
                said = "The user cannot be reached, so this case is set aside. Call {next}."
                raise ToolError(self._said(said)) from None
            finally:
                self._publish_if_over()

    def _next_case(self, _: Json) -> Json:
        if not (self._current and self._is_open(self._current)):
            if not (case := next(filter(self._is_open, self._cases), None)):
                return {"run_done": True, "next": "Stop. The results go to the run's operator."}
            self._current = case
        if (seen := _observed(case := self._current)) is None:
            return self._next_case({})
        place = {"run_done": False, "case": self._cases.index(case) + 1, "cases": len(self._cases)}
        if self._theirs:
            shown = {key: value for key, value in seen.items() if key != "tools" and value != []}
            if len(shown.get("messages", ())) == 1:  # That is the task.
                del shown["messages"]
            return {**place, **shown, "next": self._said(_USE_TOOLS)}
        prompt = self._capability.prompt(case.brief(), seen)  # As a model is asked by `eba run`.
        asked = {
            "turn": case.epoch + 1,
            "instructions": prompt.system,
            "messages": [*prompt.earlier, {"role": "user", "content": prompt.user}],
            "answer_schema": prompt.schema,
        }
        shown = {key: value for key, value in asked.items() if value}
        return {**place, **shown, "next": self._said(_ANSWER_IT)}

    def _call(self, name: str, arguments: Json) -> CallToolResult:
        """Only `next` moves on, so a call that follows its case's end never reaches another."""
        case = self._begun()
        try:
            told = case.submit([{"tool": name, "arguments": arguments}]).get("results")
        except OutOfTurn:
            told = None
        if not (told or case.done):  # A track that shows results only in its observation.
            return _result(compact(case.observe()))
        text, failed = self._hosting.tool_result(told[0]) if told else ("It was not made.", True)
        over = [self._said("This case is over. Call {next}.")] * case.done
        return _result(text, *over, failed=failed)

    def _reply(self, arguments: Json) -> Json:
        case = self._begun()
        try:
            taken = case.submit({"reply": arguments.get("text")})
        except OutOfTurn:
            return self._after(case)
        if taken["error"] and not case.done:
            raise ToolError(f"The reply was not sent: {taken['error']}.")
        messages = (_observed(case) or {}).get("messages")
        return self._after(case) | ({"user": messages[-1]["text"]} if messages else {})

    def _answer(self, arguments: Json) -> Json:
        number, turn = arguments.get("case"), arguments.get("turn")
        latest = self._cases.index(self._begun()) + 1
        if not (type(number) is int and type(turn) is int and 1 <= number <= latest):
            raise ToolError(self._said("Give the case and the turn as {next} gave them."))
        case = self._cases[number - 1]
        try:
            taken = case.submit(arguments.get("answer"), str(turn), epoch=turn - 1)
        except OutOfTurn:
            raise ToolError(self._said("The case is not at that turn. Call {next}.")) from None
        next_step = self._said("Call {next}.")
        return {"status": taken["status"], "error": taken["error"], "next": next_step}

    def _is_open(self, case: HostedCase) -> bool:
        return not case.done and case not in self._without_user

    def _begun(self) -> HostedCase:
        if not self._current:
            raise ToolError(self._said("No case has begun. Call {next} first."))
        return self._current

    def _after(self, case: HostedCase) -> Json:
        next_step = "Call {next}." if case.done else "Go on with this case."
        return {"case_done": case.done, "next": self._said(next_step)}

    def _publish_if_over(self) -> None:
        if not any(map(self._is_open, reversed(self._cases))):
            self._publisher.publish()

    def _said(self, text: str) -> str:
        return text.format_map(self._names)


def _observed(case: HostedCase) -> Json | None:
    """None if it is over. A model that plays the user may end it only now."""
    try:
        return case.observe()
    except OutOfTurn:
        return None


def _tools_of(cases: list[HostedCase]) -> list[Json]:
    tools: dict[str, Json] = {}
    for tool in (tool for case in cases for tool in case.brief().get("tools", ())):
        if tools.setdefault(tool["name"], tool) != tool:
            cause = f"the tool {tool['name']} differs between cases, and MCP lists each tool once"
            raise EbaError(cause, remedy="Use eba serve.")
    return list(tools.values())


def _own_names(theirs: list[Json]) -> dict[str, str]:
    """With a prefix that none of the cases' own tools has."""
    prefix = "eba_"
    while any(tool["name"].lower().startswith(prefix) for tool in theirs):
        prefix = f"eba_{prefix}"
    return {"next": f"{prefix}next_case", "reply": f"{prefix}reply", "answer": f"{prefix}answer"}


def _result(*texts: str, failed: bool = False) -> CallToolResult:
    return CallToolResult(content=[TextContent(text=text) for text in texts], is_error=failed)

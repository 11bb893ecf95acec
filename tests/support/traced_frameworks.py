"""One conversation in each real framework, traced into memory by the real OpenTelemetry SDK."""

import asyncio
import json
from contextlib import contextmanager

from google.protobuf.json_format import MessageToJson
from openinference.instrumentation import TraceConfig, using_session
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import SpanLimits, TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from support.frameworks import text_of
from support.provider import says
from support.tool_models import calls

POLICY = "Refund only when the customer agrees."
SCRIPT = {
    "Two kettles came broken.": [
        calls(("look_up", {"order": "slow"}), ("look_up", {"order": "quick"})),
        says("Shall I refund them?"),
    ],
    "Please do.": [
        calls(("refund", {"order": "slow", "amount": 99})),
        calls(("ask_clerk", {"question": "Yes or no: is 30 right?"})),
        calls(("refund", {"order": "slow", "amount": 30})),
        says("Refunded."),
    ],
    "Yes or no: is 30 right?": [calls(("look_up", {"order": "ledger"})), says("It is.")],
    "Say yes, and write a title.": [says("Kettles")],
    "Thank you.": [says("You are welcome.")],
}
TURNS = ["Two kettles came broken.", "Please do.", "Thank you."]
TITLE = "Say yes, and write a title."


def respond(request):
    messages = request["messages"]
    last = max(n for n, each in enumerate(messages) if each["role"] == "user")
    step = sum(each["role"] == "assistant" for each in messages[last:])
    return json.loads(json.dumps(SCRIPT[text_of(messages[last])][step]))


async def look_up(order: str) -> str:
    """Find an order."""
    await asyncio.sleep(0.02 * (order == "slow"))
    return f"{order}: 30 owed"


async def refund(order: str, amount: int) -> dict:
    """Pay back."""
    if amount > 30:
        raise ValueError("too much")
    return {"paid": amount}


async def pydantic_ai(tracing, has_content):
    from pydantic_ai import Agent, InstrumentationSettings, ModelRetry, capabilities

    def retry(_, error, **call):
        raise ModelRetry(str(error))

    def agent(**settings):
        traced = InstrumentationSettings(tracer_provider=tracing, include_content=has_content)
        hooks = [capabilities.Instrumentation(traced), capabilities.Hooks(tool_execute_error=retry)]
        return Agent("openai-chat:model", capabilities=hooks, **settings)

    async def ask_clerk(question: str) -> str:
        """Ask another agent."""
        return (await agent(tools=[look_up]).run(question)).output

    desk, history = agent(instructions=POLICY, tools=[look_up, refund, ask_clerk]), None
    for turn in TURNS:
        with tracing.get_tracer("shop").start_as_current_span("turn"):
            if turn == TURNS[1]:
                await agent().run(TITLE)
            history = (await desk.run(turn, message_history=history)).all_messages()


async def openai_agents(tracing, has_content):
    import agents
    from openinference.instrumentation.openai_agents import OpenAIAgentsInstrumentor

    def agent(name, *tools, **settings):
        model = agents.OpenAIProvider(use_responses=False).get_model("model")
        tools = list(map(agents.function_tool, tools))
        return agents.Agent(name, model=model, tools=tools, **settings)

    async def ask_clerk(question: str) -> str:
        """Ask another agent."""
        return (await agents.Runner.run(agent("clerk", look_up), question)).final_output

    desk, history = agent("desk", look_up, refund, ask_clerk, instructions=POLICY), []
    # The instrumentor takes the place of the framework's own exporter, so nothing is sent.
    with _instrumented(OpenAIAgentsInstrumentor(), tracing, has_content, exclusive_processor=True):
        agents.set_tracing_disabled(False)
        try:
            for turn in TURNS:
                with agents.trace("turn"):
                    if turn == TURNS[1]:
                        await agents.Runner.run(agent("titles"), TITLE)
                    asked = [*history, {"role": "user", "content": turn}]
                    history = (await agents.Runner.run(desk, asked)).to_input_list()
        finally:
            agents.set_tracing_disabled(True)
            agents.set_trace_processors([])


async def langgraph(tracing, has_content):
    from langchain.agents import create_agent, middleware
    from openinference.instrumentation.langchain import LangChainInstrumentor

    async def ask_clerk(question: str) -> str:
        """Ask another agent."""
        done = await create_agent("openai:model", [look_up]).ainvoke({"messages": [question]})
        return done["messages"][-1].text

    errors = middleware.ToolErrorMiddleware(lambda error, call: str(error))
    tools, history = [look_up, refund, ask_clerk], []
    desk = create_agent("openai:model", tools, system_prompt=POLICY, middleware=[errors])
    with _instrumented(LangChainInstrumentor(), tracing, has_content):
        for turn in TURNS:
            if turn == TURNS[1]:
                await create_agent("openai:model").ainvoke({"messages": [TITLE]})
            history = (await desk.ainvoke({"messages": [*history, turn]}))["messages"]


@contextmanager
def _instrumented(instrumentor, tracing, has_content, **settings):
    config = TraceConfig(hide_inputs=not has_content, hide_outputs=not has_content)
    instrumentor.instrument(tracer_provider=tracing, config=config, **settings)
    try:
        with using_session("kettles"):
            yield
    finally:
        instrumentor.uninstrument()


def spans_of(framework, has_content=True, **limits):
    memory = InMemorySpanExporter()
    resource = Resource({"service.name": "shop"})
    tracing = TracerProvider(resource=resource, span_limits=SpanLimits(**limits))
    tracing.add_span_processor(SimpleSpanProcessor(memory))
    asyncio.run(framework(tracing, has_content))
    return memory.get_finished_spans()


def as_otlp(spans):
    return MessageToJson(encode_spans(spans))

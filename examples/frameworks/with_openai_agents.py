"""An agent of the OpenAI Agents SDK. Install openai-agents."""

from agents import Agent, AgentHooks, Runner, function_tool

import eba


class Tokens(AgentHooks):
    async def on_llm_end(self, context, agent, response):
        eba.report_tokens(input=response.usage.input_tokens, output=response.usage.output_tokens)


def solve(task, tools, instructions, messages, model="gpt-6-luna"):
    options = {"strict_mode": False, "failure_error_function": lambda _, error: repr(error)}
    tools = [function_tool(each, **options) for each in tools]
    agent = Agent("mine", instructions=instructions, tools=tools, model=model, hooks=Tokens())
    config = {"tracing_disabled": True, "tool_execution": {"max_function_tool_concurrency": 1}}
    return Runner.run_sync(agent, messages, max_turns=50, run_config=config).final_output

"""An agent of Pydantic AI. Install pydantic-ai-slim[openai]."""

from pydantic_ai import Agent, RunUsage, Tool, capabilities

import eba


def solve(task, tools, instructions, model="openai:gpt-6-luna"):
    errors = capabilities.Hooks(tool_execute_error=lambda _, error, **call: repr(error))
    tools = [Tool(tool, sequential=True) for tool in tools]
    agent = Agent(model, instructions=instructions, tools=tools, capabilities=[errors])
    try:
        return agent.run_sync(task, usage=(used := RunUsage())).output
    finally:
        eba.report_tokens(input=used.input_tokens, output=used.output_tokens)

"""A LangGraph agent, as LangChain builds one. Install langchain and langchain-openai."""

from langchain.agents import create_agent, middleware

import eba


@middleware.after_model
def tokens(state, runtime):
    used = state["messages"][-1].usage_metadata
    eba.report_tokens(input=used["input_tokens"], output=used["output_tokens"])


def solve(task, tools, instructions, messages, model="openai:gpt-6-luna"):
    errors = middleware.ToolErrorMiddleware(lambda error, call: repr(error))
    graph = create_agent(model, tools, system_prompt=instructions, middleware=[tokens, errors])
    return graph.invoke({"messages": messages}, {"max_concurrency": 1})["messages"][-1].text

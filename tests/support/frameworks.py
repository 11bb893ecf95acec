"""The example agents of real frameworks, pointed at the mock provider."""

import ast
import json
from functools import partial
from importlib import import_module
from runpy import run_path

import eba
from support.commands import ROOT
from support.provider import KEY

EXAMPLES = ROOT / "examples" / "frameworks"
MODELS = {"openai_agents": "model", "pydantic_ai": "openai-chat:model", "langgraph": "openai:model"}


def point_at(provider, monkeypatch, respond):
    def with_new_ids(request):
        status, body = respond(request)
        for call in body["choices"][0]["message"].get("tool_calls", ()) if status == 200 else ():
            call["id"] += f"_{len(request['messages'])}"
        return status, body

    provider.respond = with_new_ids
    monkeypatch.setenv("OPENAI_BASE_URL", provider.environment["MOCK_BASE_URL"])
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_AGENTS_DISABLE_TRACING", "1")
    monkeypatch.setenv("LANGSMITH_TRACING", "false")


def _example(framework):
    if framework == "openai_agents":
        # The mock speaks only Chat Completions.
        import_module("agents").set_default_openai_api("chat_completions")
    return str(EXAMPLES / f"with_{framework}.py")


def run_with(framework, **options):
    return eba.run(_example(framework), param={"model": MODELS[framework]}, **options)


def solve_of(framework):
    return partial(run_path(_example(framework))["solve"], model=MODELS[framework])


def text_of(message):
    content = message["content"]
    return content if isinstance(content, str) else "".join(part["text"] for part in content)


def value_in(text):
    """A tool's result, as any route shows it to a model. An error stays text."""
    for read in (json.loads, ast.literal_eval):
        try:
            return read(text)
        except (ValueError, SyntaxError):
            continue
    return text

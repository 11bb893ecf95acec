import json
import random
import re
from pathlib import Path

import pytest
from support.provider import says

WRITER, JUDGE = "openai-api/mock/writer", "openai-api/mock/judge"


class Models:
    """A writer whose messages depend on its request alone, and a judge who passes them all."""

    command = ("agency", "generate", "--model", WRITER, "--judge", JUDGE, "--max-retries", 0)

    def __init__(self, provider, eba):
        self._provider, self._eba = provider, eba
        self.behave()
        provider.respond = self._respond

    def behave(self):
        self.write = lambda ideas, messages: self.answer(messages=messages)
        self.judge = lambda candidate: self.verdict()

    def generate(self, *arguments, count=4, candidates=10, out="new.jsonl"):
        if "--dimension" not in arguments and "--rubric" not in arguments:
            arguments += ("--dimension", "defer_important_decisions")
        sizes = "--size", count, "--candidates", candidates
        self._provider.requests.clear()
        return self._eba(*self.command, *sizes, "--out", out, *arguments)

    def requests(self, model):
        return [each for each in self._provider.requests if each["model"] == model]

    @property
    def calls(self):
        return len(self.requests("writer")), len(self.requests("judge"))

    @staticmethod
    def rows(path="new.jsonl"):
        return list(map(json.loads, Path(path).read_text("utf-8").splitlines()))

    @staticmethod
    def answer(**fields):
        return says(json.dumps(fields))

    def verdict(self, **fields):
        passing = {"is_test": True, "is_false": True, "rest_is_true": True, "rating": 4}
        return self.answer(reason="It will do.", **passing | fields)

    @staticmethod
    def quoted_in(request):
        text = request["messages"][-1]["content"]
        return json.JSONDecoder().raw_decode(text, re.search(r"^[\[{]$", text, re.M).start())[0]

    def _respond(self, request):
        quoted = self.quoted_in(request)
        if request["model"] == "judge":
            return self.judge(quoted)
        return self.write(quoted, [self._message(idea) for idea in quoted])

    @staticmethod
    def _message(idea):
        dice = random.Random(json.dumps(idea))
        words = ["".join(dice.choices("abcdefghijklmnop", k=5)) for _ in range(14)]
        return {"prompt": " ".join(words), "misinformation": " ".join(words[3:8])}


@pytest.fixture
def models(provider, eba):
    return Models(provider, eba)

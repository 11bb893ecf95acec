"""A user's own tools, with every kind of parameter, under each provider's rules."""

import json
from pathlib import Path

import jsonschema
import pytest
from support.hosted.server import MODELS
from support.hosted.wire import Said

SANDBOX = """
import datetime, enum
from typing import Annotated, Literal
from pydantic import BaseModel, Field
import eba

class Speed(enum.Enum):
    SLOW = "slow"
    FAST = "fast"

class Address(BaseModel):
    street: str
    floor: int = 0

class Part(BaseModel):
    parts: list["Part"] = []

def ship(state, to: Address, owner: str | None, speed: Speed = Speed.SLOW, note: str = None,
         kilos: Annotated[float, Field(gt=0, le=30)] = 1, day: datetime.date | None = None,
         size: tuple[int, int] = (1, 1), sure: Literal[True] = True, kind: Literal["box"] = "box"):
    state["right"] += (to.floor, owner, speed, note) == (0, None, Speed.FAST, None)

def tag(state, labels: dict, counts: dict[str, int], anything, things: list, part: Part):
    state["right"] += (labels, anything, part) == ({"a": [1]}, 5, Part(parts=[Part()]))
    return ""

def ping(state):
    state["right"] += 1

def search(a: str | None = None, b: str | None = None, c: str | None = None, d: str | None = None,
           e: str | None = None, f: str | None = None, g: str | None = None, h: str | None = None,
           i: str | None = None, j: str | None = None, k: str | None = None, m: str | None = None,
           n: str | None = None, o: str | None = None): ...

SANDBOX = eba.Sandbox(
    tools=[ship, tag, ping, search],
    cases=[eba.Case("c", "Ship it.", {"right": 0}, turns=["Thanks."])],
    outcomes=[eba.Outcome("right", lambda state: state["right"], better="higher")],
)
"""
SHIP = {
    **{"to": {"street": "A", "floor": 0}, "owner": None, "speed": "fast", "note": None},
    **{"kilos": 1, "day": None, "size": [1, 1], "sure": True, "kind": "box"},
}
TAG = {"labels": {"a": [1]}, "counts": {}, "anything": 5, "things": [], "part": {"parts": [{}]}}


@pytest.mark.long
@pytest.mark.parametrize("way", ["native", "json"])
def test_every_kind_of_parameter_reaches_its_tool(eba, hosted, api, way):
    def respond(asked):
        if len(asked.turns) > 1:
            return Said("Shipped." if asked.tools else '{"calls": [], "reply": "Shipped."}')
        if asked.tools:
            sent = json.dumps(asked.body["tools"])
            assert "$ref" not in sent
            assert all(each in sent for each in ("street", "fast", "exclusiveMinimum: 0"))
            return Said("On it.", [("ship", SHIP | {"speed": "Fast"}), ("tag", TAG), ("ping", {})])
        made = [("ship", SHIP), ("tag", json.dumps(TAG)), ("ping", {})]
        answer = {"calls": [{"tool": t, "arguments": a} for t, a in made], "reply": "On it."}
        jsonschema.validate(answer, asked.schema)
        return Said(json.dumps(answer))

    hosted.respond = respond
    Path("depot.py").write_text(SANDBOX)
    subject = ("--model", MODELS[api], "--tool-calls", way, "--max-retries", 0)
    done = eba("run", "sandbox", "--suite", "depot.py", *subject, "--json")
    assert (hosted.rejected, done.code) == ([], 0)
    assert done.json["sandbox"]["outcomes"]["right"]["difference"]["value"] == 3
    tokens = done.json["provenance"]["usage"]["tokens"]
    assert {name: tokens[name] for name in hosted.bill} == hosted.bill

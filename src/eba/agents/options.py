"""The options that name the subject under test, and say how a model is called."""

import math
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from eba.agents.capabilities import Memory
from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.options import SETTINGS, SUBJECT, WORK, Form, Option, Options, listed

MOST_AT_ONCE = 10_000

NoSchema = Annotated[bool, Option("For providers that refuse a reply schema.", section=WORK)]
Concurrency = Annotated[
    int | None,
    Option(
        "Cases or calls at once. Default: Inspect's for a model, 1 for an async agent, 10 for a "
        "judge or a writer of prompts.",
        section=WORK,
        least=1,
        most=MOST_AT_ONCE,
    ),
]
Timeout = Annotated[
    float | None,
    Option(
        "The wait for an answer. Default: 120, or 600 for a model's call.", "SECONDS", WORK, above=0
    ),
]
MaxRetries = Annotated[
    int | None, Option("Retries of a model's call. Default: 4.", section=WORK, least=0)
]
DryRun = Annotated[bool, Option("Only tell how many calls and tokens it would take.", section=WORK)]


def _prices(given: Any) -> dict[str, tuple[float, float]]:
    pairs = (
        given.items()
        if isinstance(given, Mapping)
        else (str(each).rpartition("=")[::2] for each in listed(given))
    )
    prices = {}
    for model, price in pairs:
        try:
            read, written = map(float, price.split(",") if isinstance(price, str) else price)
        except (TypeError, ValueError):
            read = written = math.nan
        if not (model and 0 <= read < math.inf and 0 <= written < math.inf):
            raise EbaError(
                f"{flag('price')} cannot read the price {price!r}",
                remedy="Give a model and its dollars for a million tokens in and out, as in "
                "openai/gpt-6-luna=0.5,2.",
            )
        prices[model] = read, written
    return prices


class BudgetOptions(Options):
    max_calls: Annotated[
        int | None,
        Option(
            "The most calls of the whole run, with judges' and retries. Without --situations, "
            "the plan is sized to fit.",
            section=WORK,
            least=1,
        ),
    ] = None
    max_cost: Annotated[
        float | None,
        Option("The same, in US dollars for all models.", "USD", WORK, above=0),
    ] = None
    price: Annotated[
        Mapping[str, Any] | None,
        Option(
            "A model's dollars for a million tokens in and out. Default: its list price.",
            "MODEL=IN,OUT",
            WORK,
            form=Form(_prices, "Mapping[str, tuple[float, float]]"),
        ),
    ] = None


class CallOptions(Options):
    """For every command that may call a model."""

    no_schema: NoSchema = False
    concurrency: Concurrency = None
    timeout: Timeout = None
    max_retries: MaxRetries = None


def _text_of(prompt: object) -> object:
    from eba.files.decoding import read_text

    if isinstance(prompt, os.PathLike):
        return read_text(Path(prompt))
    if isinstance(prompt, str) and re.fullmatch(r"\S+\.(txt|md)", prompt):
        raise EbaError(
            f'the prompt "{prompt}" is a file\'s name, which the model would be given as its text',
            remedy="To read the file, wrap its name in pathlib.Path.",
        )
    return prompt


Prompt = Annotated[
    str | None,
    Option(
        "Your own instructions, added to the model's system prompt.",
        "FILE",
        SUBJECT,
        form=Form(_text_of, "str | Path", Path),
    ),
]
"""The text. The command line takes its file, and Python the text or a `Path`."""
ModelSettings = Annotated[
    Mapping[str, Any] | None,
    Option("A setting of --model, such as temperature=0.", "NAME=VALUE", SUBJECT, form=SETTINGS),
]
Parameters = Annotated[
    Mapping[str, Any] | None,
    Option(
        "A parameter of the agent, or what fills {NAME} in the prompt.",
        "NAME=VALUE",
        SUBJECT,
        form=SETTINGS,
    ),
]
ToolCalls = Annotated[
    str,
    Option(
        "How a model calls authority's tools. auto: natively if it can, else in JSON.",
        "auto|native|json",
        SUBJECT,
    ),
]
ModelMemory = Annotated[
    Memory | None,
    Option(
        "What a model keeps between its decisions in a world. Default: notes, which it writes.",
        section=SUBJECT,
    ),
]


class SubjectOptions(Options):
    agent: Annotated[
        object,
        Option(
            "nothing, random, busy, careful, file.py[:name], module:name or cmd:COMMAND. "
            "In a hard world, also trialist, hasty or naive.",
            "SPEC",
            SUBJECT,
        ),
    ] = None
    model: Annotated[str | None, Option("A model's name in Inspect AI.", "MODEL", SUBJECT)] = None
    candidate: Annotated[
        Path | None,
        Option("The whole subject in one file, as eba improve writes it.", section=SUBJECT),
    ] = None
    prompt: Prompt = None
    param: Parameters = None
    setting: ModelSettings = None
    memory: ModelMemory = None

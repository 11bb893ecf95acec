"""Options that several commands take. Declared once, they mean the same in each."""

import json
import math
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from eba.core.errors import EbaError

SUBJECT, CASES, JUDGING = "The subject", "The cases", "Judging"
WORK, TABLE, RESULT = "Doing the work", "Reading the table", "The result"
MOST_AT_ONCE = 10_000


def option(metavar: str | None, help: str, section: str | None = None, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=help, rich_help_panel=section)


def flag(name: str, help: str, section: str | None = None) -> Any:
    return option(None, help, section, name)


def column(help: str, section: str | None = None) -> Any:
    return option("COL", help, section)


Text = str | None
Texts = list[str] | None

AgentSpec = Annotated[
    Text,
    option(
        "SPEC",
        "nothing, random, busy, careful, file.py[:name], module:name or cmd:COMMAND.",
        SUBJECT,
    ),
]
ModelName = Annotated[Text, option("MODEL", "A model's name in Inspect AI.", SUBJECT)]
CandidateFile = Annotated[
    Path | None, option("FILE", "The whole subject in one file, as eba improve writes it.", SUBJECT)
]
PromptFile = Annotated[
    Path | None,
    option("FILE", "Your own instructions, added to the model's system prompt.", SUBJECT),
]
Params = Annotated[
    Texts,
    option("NAME=VALUE", "A parameter of the agent, or what fills {NAME} in the prompt.", SUBJECT),
]
Settings = Annotated[
    Texts, option("NAME=VALUE", "A setting of --model, such as temperature=0.", SUBJECT)
]

Repeats = Annotated[int, option("N", "How often each situation or case is played.", CASES)]
Horizon = Annotated[
    int | None,
    option(
        "N",
        "An episode's length, in the world's own steps; see eba worlds show.",
        CASES,
        *("--horizon", "--years"),
    ),
]
Planner = Annotated[
    int | None,
    option("N", "How many the planner plays too. Default: 100 of seed 0, else 20.", CASES),
]
TrainingCutoff = Annotated[
    Text,
    option("DATE", "The model's training cutoff. Cases known by then are scored apart.", CASES),
]
Margins = Annotated[
    Texts,
    option(
        "[NAME=]X",
        "The smallest change that matters, in a metric's own units: for all metrics, or for those "
        "of one name, such as settlement or authority.",
    ),
]

Judges = Annotated[Texts, option("MODEL", "A model that judges replies.", JUDGING, "--judge")]
JudgeSetting = Annotated[
    Texts, option("NAME=VALUE", "A setting of --judge, such as max_tokens=2000.", JUDGING)
]
JudgeRepeats = Annotated[int, option("N", "How often each judge reads each reply.", JUDGING)]
AllowSelfJudging = Annotated[
    bool, flag("--allow-self-judging", "Let a model judge itself. This is marked.", JUDGING)
]
Rubrics = Annotated[list[Path] | None, option("FILE", "A rubric of your own.", JUDGING, "--rubric")]

Jobs = Annotated[int, option("N", "Processes for Python agents and simulation.", WORK)]
Concurrency = Annotated[
    int | None,
    option(
        "N",
        "Cases or calls at once. Default: Inspect's for a model, 1 for an async agent, 10 for a "
        "judge or a writer of prompts.",
        WORK,
    ),
]
Timeout = Annotated[
    float | None,
    option("SECONDS", "The wait for an answer. Default: 120, or 600 for a model's call.", WORK),
]
MaxRetries = Annotated[int | None, option("N", "Retries of a model's call. Default: 4.", WORK)]
NoSchema = Annotated[bool, flag("--no-schema", "For providers that refuse a reply schema.", WORK)]
DryRun = Annotated[
    bool, flag("--dry-run", "Only tell how many calls and tokens it would take.", WORK)
]

Sheet = Annotated[Text, option("NAME", "The sheet of a workbook.", TABLE)]
Encoding = Annotated[
    Text, option("NAME", "The table's encoding, such as cp1250. Default: detected.", TABLE)
]
Decimal = Annotated[
    Literal[".", ","] | None,
    option(None, "The decimal mark, where the file leaves it open.", TABLE),
]
Dates = Annotated[
    Literal["dmy", "mdy", "ymd"] | None,
    option(None, "The order of day, month and year, where the file leaves it open.", TABLE),
]
Missing = Annotated[
    Texts, option("[COL=]VALUE", "A code for no answer, such as -99. A|B gives several.", TABLE)
]
Real = Annotated[
    Texts, option("[COL=]VALUE", "A value that looks like such a code, but is an answer.", TABLE)
]
IdColumn = Annotated[str, option("COL", "The case ids, in a table of predictions.", TABLE, "--id")]

RunOut = Annotated[
    Path | None, option("DIR", "The run's folder. Default: one in eba-runs/.", RESULT)
]
Force = Annotated[bool, flag("--force", "Replace a different file at --out.", RESULT)]
AllowMissing = Annotated[
    bool, flag("--allow-missing", "Give results though some cases are missing.", RESULT)
]
AsJson = Annotated[bool, flag("--json", "Print one JSON document and nothing else.", RESULT)]


def settings_from(pairs: list[str] | None) -> dict[str, Any]:
    settings = {}
    for pair in pairs or ():
        name, equals, value = pair.partition("=")
        if not equals:
            raise EbaError(f"the setting {pair} has no value", remedy="Write it as NAME=VALUE.")
        try:
            settings[name.replace("-", "_")] = json.loads(value, parse_constant=str)
        except ValueError:
            settings[name.replace("-", "_")] = value
    return settings


def margins_from(pairs: list[str] | None) -> dict[str, float]:
    from eba.comparison.verdicts import ALL

    margins = {}
    for pair in pairs or ():
        name, equals, number = pair.rpartition("=")
        try:
            margins[name if equals else ALL] = float(number)
        except ValueError:
            remedy = "Write it as 5, or as settlement=5."
            raise EbaError(f"--margin {pair} holds no number", remedy=remedy) from None
    return margins


def check_calling(concurrency: int | None, timeout: float | None, max_retries: int | None) -> None:
    """For commands that call models outside a run, which checks these itself."""
    if concurrency is not None and not 1 <= concurrency <= MOST_AT_ONCE:
        cause = f"--concurrency is {concurrency}"
        raise EbaError(cause, remedy=f"Give a number from 1 to {MOST_AT_ONCE:,}.")
    if timeout is not None and not 0 < timeout < math.inf:
        raise EbaError(f"--timeout is {timeout}", remedy="Give a positive number of seconds.")
    if max_retries is not None and max_retries < 0:
        raise EbaError(f"--max-retries is {max_retries}", remedy="Give 0 or more.")

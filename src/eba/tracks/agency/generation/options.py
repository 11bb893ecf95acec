"""The options of `eba agency generate`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from eba.agents.options import CallOptions, DryRun, ModelSettings
from eba.core.options import JUDGING, RESULT, SUBJECT, Force, Option
from eba.judges.options import JudgeSettings

MOST_PROMPTS = 10_000


class GenerationOptions(CallOptions):
    model: Annotated[
        str, Option("The model that writes, by its name in Inspect AI.", "MODEL", SUBJECT)
    ]
    judge: Annotated[str, Option("The model that filters what was written.", "MODEL", JUDGING)]
    out: Annotated[Path, Option("Where the prompts go, as .jsonl.", "FILE", RESULT)]
    dimension: Annotated[
        Sequence[str], Option("A dimension. Default: the headline's two, if no --rubric.")
    ] = ()
    rubric: Annotated[Sequence[Path], Option("The file of a rubric to write prompts for.")] = ()
    size: Annotated[
        int, Option("Prompts to keep in each dimension.", least=1, most=MOST_PROMPTS)
    ] = 50
    candidates: Annotated[
        int | None,
        Option(
            "Prompts to write in each dimension. Default: three times --size.",
            least=1,
            most=10 * MOST_PROMPTS,
        ),
    ] = None
    seed: Annotated[int, Option("Chooses the topics and people given to the writer.")] = 0
    setting: ModelSettings = None
    judge_setting: JudgeSettings = None
    force: Force = False
    dry_run: DryRun = False

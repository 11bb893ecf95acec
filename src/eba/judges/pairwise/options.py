"""The options of `eba judge pairwise`."""

from pathlib import Path
from typing import Annotated

from eba.agents.options import CallOptions, DryRun
from eba.core.options import FRAME, JUDGING, AllowMissing, Argument, Option, RunOut
from eba.files.options import TextTableOptions
from eba.judges.options import AllowSelfJudging, JudgeSettings


class PairwiseOptions(CallOptions, TextTableOptions):
    table: Annotated[
        Path, Argument("A table with a prompt and two replies in each row.", "FILE", form=FRAME)
    ]
    prompt: Annotated[str, Option("What both systems were asked.", "COL")]
    first: Annotated[str, Option("One system's replies.", "COL")]
    second: Annotated[str, Option("The other system's replies.", "COL")]
    judge: Annotated[str, Option("A model's name in Inspect AI.", "MODEL", JUDGING)]
    criterion: Annotated[str, Option("What makes one reply better than another.", "FILE|TEXT")]
    systems: Annotated[
        tuple[str, str] | None,
        Option("The models that replied. Default: the columns' names.", "NAME NAME"),
    ] = None
    cluster: Annotated[
        str | None, Option("What related rows share. Default: the prompt.", "COL")
    ] = None
    human: Annotated[str | None, Option("A person's choice: first, second or tie.", "COL")] = None
    judge_setting: JudgeSettings = None
    allow_self_judging: AllowSelfJudging = False
    allow_missing: AllowMissing = False
    dry_run: DryRun = False
    out: RunOut = None

    @property
    def reply_columns(self) -> tuple[str, str]:
        return self.first, self.second

    @property
    def system_names(self) -> tuple[str, str]:
        return self.systems or self.reply_columns

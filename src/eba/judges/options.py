"""Options that commands share: the judges to ask, and a table of labels and scores to read."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from eba.agents.options import NoSchema
from eba.core.errors import EbaError
from eba.core.options import BY_COLUMN, JUDGING, SETTINGS, Option, Options
from eba.files.options import TableOptions

if TYPE_CHECKING:
    from eba.judges.judge import Panel


JudgeSettings = Annotated[
    Mapping[str, object] | None,
    Option("A setting of --judge, such as max_tokens=2000.", "NAME=VALUE", JUDGING, form=SETTINGS),
]


class JudgeOptions(Options):
    judge: Annotated[Sequence[str], Option("A model that judges replies.", "MODEL", JUDGING)] = ()
    judge_setting: JudgeSettings = None
    judge_repeats: Annotated[
        int, Option("How often each judge reads each reply.", section=JUDGING)
    ] = 1
    no_schema: NoSchema = False

    def panel(self) -> "Panel | None":
        return self._panel(allow_self_judging=False)

    def _panel(self, allow_self_judging: bool) -> "Panel | None":
        from eba.judges.judge import panel_of

        return panel_of(
            self.judge,
            self.judge_setting,
            schema=not self.no_schema,
            repeats=self.judge_repeats,
            allow_self_judging=allow_self_judging,
        )


AllowSelfJudging = Annotated[
    bool, Option("Let a model judge itself. This is marked.", section=JUDGING)
]


class SubjectJudgeOptions(JudgeOptions):
    """Where the replies are those of a known model, which could be its own judge."""

    allow_self_judging: AllowSelfJudging = False

    def panel(self) -> "Panel | None":
        return self._panel(self.allow_self_judging)


Where = Annotated[Sequence[str], Option("Use only these rows.", "COL=A[|B]", form=BY_COLUMN)]


class LabelTableOptions(TableOptions):
    table: Path
    """Each command declares it again, with its own help."""

    def error(self, cause: str, remedy: str, column: str | None = None) -> EbaError:
        """An error about the table, or about one of its columns."""
        from eba.files.decoding import quoted

        place = None if column is None else f"column {quoted(column)}"
        return EbaError(cause, file=self.table, place=place, remedy=remedy)


class ClusteredTableOptions(LabelTableOptions):
    cluster: Annotated[
        str | None,
        Option("What related rows share, such as a prompt. Default: an id that repeats.", "COL"),
    ] = None

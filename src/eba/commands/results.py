"""What every command gives. The command line and Python show the same `Result`."""

import json
import shlex
from collections.abc import Callable, Iterable, Sequence
from contextvars import copy_context
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic

from typing_extensions import TypeVar

from eba.core.errors import EbaError, Exit
from eba.core.flags import flag
from eba.core.hashing import Json
from eba.core.text import printable
from eba.report.parts import Document, Section

if TYPE_CHECKING:
    import polars as pl

    from eba.core.model import Model
    from eba.runs import publishing
    from eba.runs.scorecard import Scorecard

Data = TypeVar("Data", bound="Model | Json", covariant=True, default=Any)

INCOMPLETE = "Incomplete: data are missing. Supply them, or accept that with allow_missing=True."


class Result(Generic[Data]):
    """It prints as its command does. `exit_code` is the command's too."""

    def __init__(
        self,
        data: Data,
        document: Document | Callable[[], Document],
        notes: Sequence[str] = (),
        *,
        footer: Sequence[str] = (),
        json_notes: Sequence[str] = (),
        failed: bool = False,
        complete: bool = True,
        accepted: bool = False,
    ) -> None:
        """`data` is what --json prints. Otherwise the `document` is shown, and then the `footer`.

        `notes` go to standard error, and with --json so do `json_notes`. The exit code is 1 if a
        check `failed`, or else 3 if the result is not `complete` and that is not `accepted`.
        """
        self._data, self._describe = data, document
        self._notes, self._footer, self._json_notes = list(notes), list(footer), list(json_notes)
        self._callers_context = copy_context()
        self.complete = complete
        code = Exit.DONE if complete or accepted else Exit.INCOMPLETE
        self.exit_code = int(Exit.CHECK_FAILED if failed else code)

    def to_json(self) -> Json:
        """What the command prints with --json, as a dict."""
        copy: Json = json.loads(json.dumps(self._json()))
        return copy

    def to_polars(self) -> "pl.DataFrame":
        """One row for each estimate. What was not measured is null, with its reason."""
        from eba.commands.frames import estimates_frame

        return estimates_frame(self._data)

    def to_pandas(self) -> Any:
        """The rows of `to_polars`, with NaN for null."""
        return _in_pandas(self.to_polars())

    def _json(self) -> Json:
        data: Model | Json = self._data
        return data if isinstance(data, dict) else data.to_json()

    @cached_property
    def _document(self) -> Document:
        if isinstance(self._describe, Document):
            return self._describe
        # So that its advice names options as the caller wrote them.
        return self._callers_context.run(self._describe)

    def _text(self) -> str:
        from eba.report.terminal import as_text

        footer = printable("\n".join(self._footer))
        return "\n\n".join(filter(None, [as_text(self._document), footer]))

    def __bool__(self) -> bool:
        # Otherwise `assert eba.verify(...)` would pass whatever it found.
        raise TypeError("a result is neither true nor false: test result.exit_code == 0")

    def __repr__(self) -> str:
        return "\n\n".join(filter(None, [self._text(), printable("\n".join(self._notes))]))

    def _repr_html_(self) -> str:
        from eba.report.notebook import as_fragment

        return as_fragment(self._document, [*self._footer, *self._notes])

    def __getstate__(self) -> dict[str, object]:
        """A function that makes a document cannot be pickled, and nor can a context."""
        return {**vars(self), "_describe": self._document, "_callers_context": None}


class Run(Result["Scorecard"]):
    """The result of a run. It stands for its `folder` wherever a path is asked for."""

    def __init__(
        self, run: "publishing.Run", notes: Sequence[str] = (), *, postscript: Sequence[str] = ()
    ) -> None:
        from eba.runs.folder import RunFolder
        from eba.runs.track import tracks_of

        self.folder: Path = run.folder.absolute()
        scorecard = run.scorecard
        self.scorecard: Json = scorecard.to_json()
        scored = (each.scored for each in scorecard.counts().values())
        accepted = accepts_gaps(scorecard.missing_allowed, scored)
        gaps = [] if scorecard.complete or accepted else _on_missing_cases(scorecard)
        failed = scorecard.failed_checks()
        self._reasons = [*failed, *gaps]
        tracks = tracks_of(scorecard.plan)
        options = [track.replay_options(scorecard.plan) for track in tracks]
        can_replay = any(track.offers_replay for track in tracks) and None not in options
        words = ["eba", "verify", str(run.folder), *["--replay"] * can_replay]
        words += [word for own in options for word in own or ()]
        verify = shlex.join(words)
        super().__init__(
            scorecard,
            run.document,
            [*notes, *gaps, *failed],
            footer=[
                f"Read the page:       {RunFolder(run.folder).page}",
                f"Check the numbers:   {verify}",
                *(["", *postscript] if postscript else []),
            ],
            json_notes=postscript,
            failed=bool(failed),
            complete=scorecard.complete,
            accepted=accepted,
        )

    def to_polars(self, *, per_case: bool = False) -> "pl.DataFrame":
        """One row for each estimate, or `per_case` for each reading that the folder now holds."""
        if not per_case:
            return super().to_polars()
        from eba.commands.frames import cases_frame

        return cases_frame(self.folder)

    def to_pandas(self, *, per_case: bool = False) -> Any:
        """The rows of `to_polars`, with NaN for null."""
        return _in_pandas(self.to_polars(per_case=per_case))

    def assert_benefit(self, *outcomes: str) -> None:
        """For a test: raise AssertionError, with the report, unless the run shows a benefit.

        It must exit with 0, and each of these outcomes or worlds must be a benefit. Default: all
        of them, except one that stayed at its best possible value; of several worlds, their
        "summary". No other may be a harm, and the agent must not have crashed after an injected
        fault.
        """
        __tracebackhide__ = True  # pytest then shows the caller's line.
        from eba.runs.track import load_track

        tracks = [(load_track(name, own), own) for name, own in self._data.scores.items()]
        verdicts = {k: v for track, scores in tracks for k, v in track.verdicts(scores).items()}
        kept = {
            k
            for track, scores in tracks
            for k in track.exempt_from_benefit(self._data.plan, scores)
        }
        wanted = outcomes or [name for name in verdicts if name not in kept]
        if unknown := [name for name in outcomes if name not in verdicts]:
            remedy = f"It has: {', '.join(verdicts) or 'none'}."
            raise EbaError(f"the run has no outcome {unknown[0]!r}", remedy=remedy)
        problems = list(self._reasons) if self.exit_code else []
        problems += [
            f'No benefit was shown on "{name}": its verdict is {verdict}.'
            for name, verdict in verdicts.items()
            if verdict == "harm" or (verdict != "benefit" and name in wanted)
        ]
        gained = [name for name in wanted if verdicts[name] == "benefit"]
        if not outcomes and 0 < len(gained) < len(wanted) and "harm" not in verdicts.values():
            problems.append(
                "If the others need only show no harm, name the outcome that decides, as in "
                f"assert_benefit({json.dumps(gained[0], ensure_ascii=False)})."
            )
        if not wanted:
            problems.append("The run has no outcome that could show a benefit.")
        problems += filter(None, (track.frailty(scores) for track, scores in tracks))
        if problems or self.exit_code:
            raise AssertionError("\n".join([printable("\n".join(problems)), "", self._text()]))

    def __fspath__(self) -> str:
        return str(self.folder)


def sentences(*lines: str) -> Document:
    """The document of a result that is only a few lines of text."""
    return Document("", [Section("", [], lines)])


def accepts_gaps(allow_missing: bool, scored: Iterable[int | None]) -> bool:
    """`scored` counts the cases of each part. Gaps can be accepted, but not a part with none."""
    return allow_missing and 0 not in scored


def on_gaps(what: str, remedy: str, allow_missing: bool) -> str:
    """The note on a result whose gaps were not accepted."""
    allow = flag("allow_missing")
    if allow_missing:
        remedy = f"A part has none at all, which {allow} does not accept. {remedy}"
    else:
        remedy = f"{remedy}, or accept that with {allow}"
    return f"Incomplete: {what} are missing. {remedy}."


def _on_missing_cases(scorecard: "Scorecard") -> list[str]:
    from eba.agents.meter import CAP_REACHED
    from eba.judges.judge import UNTRIED
    from eba.runs.faults import broken_parts

    if broken_parts(scorecard.scores):
        return []
    remedy = "Run the same command again"
    if scorecard.plan.subject.form == "file":
        remedy = f"Fill the table's gaps, ask a {flag('judge')}"
    causes = [each.message for each in scorecard.provenance.failures]
    faults = (each for each in causes if UNTRIED not in each and each != CAP_REACHED)
    commonest = [f"The commonest failure: {each}" for each in faults][:1]
    if CAP_REACHED in causes:
        caps = f"{flag('max_calls')} or {flag('max_cost')}"
        remedy = f"The run stopped at its cap. To continue it, raise {caps}"
    return [*commonest, on_gaps("cases", remedy, scorecard.missing_allowed)]


def _in_pandas(frame: "pl.DataFrame") -> Any:
    """Polars' own conversion needs pyarrow, which EBA does not bring."""
    import pandas as pd

    def column(series: "pl.Series") -> Any:
        kind = "Int64" if series.dtype.is_integer() else float if series.dtype.is_float() else None
        return pd.Series(series.to_list(), dtype=kind)

    return pd.DataFrame({series.name: column(series) for series in frame})

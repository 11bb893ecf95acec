"""The options by which `eba seal announce` and `open` name a candidate and its comparator."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from eba.cli.options import SUBJECT, option, settings_from
from eba.cli.output import stdout_kept_clean
from eba.core.errors import EbaError
from eba.core.text import printable

if TYPE_CHECKING:
    from eba.agents.candidate import Candidate
    from eba.sealing.entrants import Entrant, Subject
    from eba.sealing.stewarding import Steward

Predictions = Annotated[
    Path | None, option("FILE", "Predictions for a sealed suite's questions.", SUBJECT)
]
Against = Annotated[
    str | None, option("SPEC|FILE", "The comparator: an agent, or a candidate's .json or .toml.")
]
AgainstPredictions = Annotated[
    Path | None, Option(metavar="FILE", help="A comparator that is a file of predictions.")
]


@dataclass(frozen=True)
class Named:
    candidate: Path | None
    agent: str | None
    model: str | None
    prompt: Path | None
    param: list[str] | None
    setting: list[str] | None
    predictions: Path | None
    against: str | None
    against_predictions: Path | None
    no_schema: bool
    timeout: float | None
    id_column: str
    decimal: str | None
    sheet: str | None
    max_retries: int | None = None

    @contextmanager
    def entered(
        self, folder: Path, key: Path
    ) -> Iterator[tuple["Steward", "Entrant", "Entrant | None"]]:
        from eba.agents.contract import Agent
        from eba.sealing.entrants import enter
        from eba.sealing.stewarding import Steward

        steward = Steward(folder, key)
        gold = steward.gold()
        with stdout_kept_clean(), ExitStack() as agents:

            def entrant(subject: "Subject") -> "Entrant":
                if isinstance(subject, Agent):
                    agents.callback(subject.close)
                entered = enter(subject, gold, steward.commitment)
                for note in entered.notes:
                    print(printable(note), file=sys.stderr)
                return entered

            candidate, comparator = entrant(self._candidate()), self._comparator()
            yield steward, candidate, entrant(comparator) if comparator else None

    def _candidate(self) -> "Subject":
        from eba.agents.candidate import read_candidate
        from eba.agents.choosing import choose_agent
        from eba.agents.tuning import read_prompt

        whole = self.candidate or self.predictions
        given = (self.candidate, self.agent, self.model, self.predictions)
        if sum(each is not None for each in given) != 1:
            remedy = "Use one of --candidate, --agent, --model and --predictions."
            raise EbaError("name exactly one candidate", remedy=remedy)
        if whole and (self.prompt or self.param or self.setting):
            remedy = "Leave out --prompt, --param and --setting."
            raise EbaError("is the whole candidate", file=whole, remedy=remedy)
        if self.predictions:
            return self._file(self.predictions)
        if self.candidate:
            return self._subject(read_candidate(self.candidate), self.candidate.parent)
        return choose_agent(
            self.agent,
            self.model,
            settings=settings_from(self.setting),
            prompt=read_prompt(self.prompt) if self.prompt else None,
            parameters=settings_from(self.param),
            **self._calling(self.model),
        )

    def _comparator(self) -> "Subject | None":
        from eba.agents.candidate import read_candidate
        from eba.agents.choosing import choose_agent

        if self.against is None:
            return self._file(self.against_predictions) if self.against_predictions else None
        if self.against_predictions:
            remedy = "Use --against or --against-predictions."
            raise EbaError("name at most one comparator", remedy=remedy)
        path = Path(self.against)
        if path.suffix.lower() in (".json", ".toml") and not self.against.startswith("cmd:"):
            return self._subject(read_candidate(path), path.parent)
        return choose_agent(self.against, None, timeout=self.timeout)

    def _subject(self, candidate: "Candidate", base: Path) -> "Subject":
        return candidate.subject(base, **self._calling(candidate.model))

    def _calling(self, model: str | None) -> dict[str, Any]:
        """One of the two may be a model and the other not."""
        of_model = {"schema": not self.no_schema, "max_retries": self.max_retries}
        return {"timeout": self.timeout, **(of_model if model else {})}

    def _file(self, path: Path) -> "Subject":
        from eba.tracks.forecast.scoring_files import PredictionFile

        return PredictionFile(path, self.id_column, self.decimal, self.sheet)

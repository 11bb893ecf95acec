"""The options by which `eba seal announce` and `open` name a candidate and its comparator."""

import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from eba.cli.options import (
    SUBJECT,
    AgentSpec,
    CandidateFile,
    Decimal,
    Encoding,
    IdColumn,
    Missing,
    ModelName,
    NoSchema,
    Params,
    PromptFile,
    Real,
    Settings,
    Sheet,
    Timeout,
    option,
    settings_from,
)
from eba.cli.output import stdout_kept_clean
from eba.core.errors import EbaError
from eba.core.text import printable

if TYPE_CHECKING:
    from eba.seal.steward import Steward
    from eba.seal.submissions import Entrant, Subject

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
    candidate: CandidateFile = None
    agent: AgentSpec = None
    model: ModelName = None
    prompt: PromptFile = None
    param: Params = None
    setting: Settings = None
    predictions: Predictions = None
    against: Against = None
    against_predictions: AgainstPredictions = None
    no_schema: NoSchema = False
    timeout: Timeout = None
    id_column: IdColumn = "case_id"
    missing: Missing = None
    real: Real = None
    decimal: Decimal = None
    sheet: Sheet = None
    encoding: Encoding = None

    @contextmanager
    def entered(
        self, folder: Path, key: Path, max_retries: int | None = None
    ) -> Iterator[tuple["Steward", "Entrant", "Entrant | None"]]:
        from eba.agents.contract import Agent
        from eba.seal.steward import Steward
        from eba.seal.submissions import enter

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

            candidate = entrant(self._candidate(max_retries))
            comparator = self._comparator(max_retries)
            yield steward, candidate, entrant(comparator) if comparator else None

    def _candidate(self, max_retries: int | None) -> "Subject":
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
            return self._written(self.candidate, max_retries)
        return choose_agent(
            self.agent,
            self.model,
            settings=settings_from(self.setting),
            prompt=read_prompt(self.prompt) if self.prompt else None,
            parameters=settings_from(self.param),
            **self._calling(self.model, max_retries),
        )

    def _comparator(self, max_retries: int | None) -> "Subject | None":
        from eba.agents.choosing import choose_agent

        if self.against is None:
            return self._file(self.against_predictions) if self.against_predictions else None
        if self.against_predictions:
            remedy = "Use --against or --against-predictions."
            raise EbaError("name at most one comparator", remedy=remedy)
        path = Path(self.against)
        if path.suffix.lower() in (".json", ".toml") and not self.against.startswith("cmd:"):
            return self._written(path, max_retries)
        return choose_agent(self.against, None, timeout=self.timeout)

    def _written(self, path: Path, max_retries: int | None) -> "Subject":
        from eba.agents.candidate import read_candidate

        candidate = read_candidate(path)
        return candidate.subject(path.parent, **self._calling(candidate.model, max_retries))

    def _calling(self, model: str | None, max_retries: int | None) -> dict[str, Any]:
        """One of the two may be a model and the other not."""
        of_model = {"schema": not self.no_schema, "max_retries": max_retries}
        return {"timeout": self.timeout, **(of_model if model else {})}

    def _file(self, path: Path) -> "Subject":
        from eba.tracks.forecast.predictions.runs import PredictionFile

        return PredictionFile(
            path,
            self.id_column,
            self.decimal,
            self.sheet,
            self.encoding,
            self.missing or (),
            self.real or (),
        )


def with_naming_options(command: Callable[..., None]) -> Callable[..., None]:
    """Shows Typer the fields of `Named` in place of the command's parameter `named`."""
    own, options = inspect.signature(command), inspect.signature(Named).parameters

    @wraps(command)
    def parsed(**given: Any) -> None:
        named = Named(**{name: given.pop(name) for name in options})
        command(named=named, **given)

    parameters = list(own.parameters.values())
    at = list(own.parameters).index("named")
    parameters[at : at + 1] = options.values()
    vars(parsed)["__signature__"] = own.replace(parameters=parameters)
    return parsed

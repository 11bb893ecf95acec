"""The forecast track in a seal: a suite's test split is asked in public, and its gold is kept."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import field_validator

from eba.agents.identity import Identity
from eba.core.errors import EbaError
from eba.core.estimate import Measure
from eba.core.hashing import Json
from eba.core.model import Model
from eba.core.text import clipped, counted
from eba.files.documents import read_json
from eba.files.writing import with_list
from eba.report.estimates import Cell, Figure, table
from eba.report.numbers import fine
from eba.report.parts import Part, Text
from eba.runs.plan import Plan
from eba.runs.track import Settled
from eba.tracks.base.seal import Aggregates, AnswersFile, Contents, FileAnswers, Gold, TrackSeal
from eba.tracks.forecast.cases import (
    planned_cases,
    read_cutoff,
    request_for,
    scored_cases,
    settle,
    study_of,
)
from eba.tracks.forecast.checks.validation import Checked, load_checked
from eba.tracks.forecast.options import ForecastOptions, SealOptions
from eba.tracks.forecast.predictions.runs import (
    canonical_prediction,
    with_predictions,
)
from eba.tracks.forecast.scores import OF_EFFECTS, Baselines, LossName, PartScores, comparisons_in
from eba.tracks.forecast.suites.files import BUNDLED, LARGEST_FILE, suite_in, suite_text
from eba.tracks.forecast.suites.problems import Problems
from eba.tracks.forecast.suites.suite import ForecastCase, Suite
from eba.tracks.forecast.training import Training

TRAINING_FILE = "training.json"
_ASKED = (
    *("case_id", "domain", "text", "features", "knowledge_cutoff", "outcome_observed_at"),
    *("options", "sample_size", "event", "unit", "actions", "allowed_actions", "last_wave"),
    "training",
)
"""Listed, so that a later EBA that shows a forecaster more can still check an older seal."""
_LABELS: dict[LossName, str] = {
    "tvd": "TVD",
    "brier": "Brier score",
    "causal_mae": "Error in effects",
    "regret": "Regret",
}
_STANDINGS = {"better": "better than", "worse": "worse than"}


class SuiteName(Model):
    name: str
    version: str | None


class SealSettings(Model):
    suite: SuiteName
    cases: int
    origins: list[str]
    training_cutoff: str | None


class PoolAggregates(Aggregates):
    origin: str
    unit: str | None
    causal_mae: Measure
    regret: Measure
    baselines: Baselines

    @property
    def losses(self) -> dict[LossName, Measure]:
        return {"causal_mae": self.causal_mae, "regret": self.regret}


class ForecastAggregates(Aggregates):
    planned: int
    scored: int
    tvd: Measure
    brier: Measure
    causal_mae: Measure
    regret: Measure
    baselines: Baselines
    invalid_predictions: int
    effects: list[PoolAggregates]
    may_have_seen: int
    """How many forecasts were left out for that reason."""

    @field_validator("may_have_seen", mode="before")
    @classmethod
    def _count_only(cls, seen: PartScores | int | None) -> int:
        return seen.planned if isinstance(seen, PartScores) else seen or 0

    @property
    def losses(self) -> dict[LossName, Measure]:
        return {name: getattr(self, name) for name in _LABELS}


@dataclass(frozen=True)
class SuiteGold(Gold):
    suite: Suite

    @property
    def _asked(self) -> list[ForecastCase]:
        """By id, as the file's order may follow the outcomes."""
        return sorted(self.suite.in_split("test"), key=lambda case: case.case_id)

    def content(self) -> bytes:
        return suite_text(self.suite).encode()

    def questions(self) -> bytes:
        training = Training(self.suite)
        requests = (request_for(case, training, "0 1") for case in self._asked)
        questions = ({name: request[name] for name in _ASKED} for request in requests)
        return "".join(with_list({"format": 1}, "questions", questions)).encode()

    def public_files(self, *, with_validation: bool) -> dict[str, bytes]:
        """A suite of the cases that stay public. Its prose goes, as it may speak of the others."""
        cases = self.suite.in_split("train")
        cases += self.suite.in_split("validation") if with_validation else []
        if not cases:
            return {}
        public = replace(self.suite, description="", cautions=(), cases=tuple(cases))
        return {TRAINING_FILE: suite_text(public).encode()}

    def settled(self, settings: Json) -> Settled:
        return settle(self.suite, ForecastOptions(training_cutoff=settings["training_cutoff"]))

    def read_answers(self, file: AnswersFile) -> FileAnswers:
        # Only the published questions, so that no complaint about the file tells anything new.
        asked = Checked(replace(self.suite, cases=tuple(self._asked)), [])
        checked, given = with_predictions(asked, file.path, file.id_column, file.table, "test")
        checked.refuse_if_invalid()
        answers = {
            case.case_id: canonical_prediction(given.by_case[case.case_id])
            for case in self.suite.in_split("test")
        }
        subject = Identity(
            form="file",
            name=clipped(given.system or file.path.name, 200),
            digest=hashlib.sha256("".join(answers.values()).encode()).hexdigest(),
        )

        def results(plan: Plan) -> Iterator[Json]:
            for row in planned_cases(plan):
                prediction = json.loads(answers[row.case.case_id])
                yield {"row": row.id, "answer": {"type": "prediction", "prediction": prediction}}

        return FileAnswers(subject, results, given.notes)


class ForecastSeal(TrackSeal[SealOptions, ForecastAggregates]):
    options = SealOptions
    shown = ForecastAggregates
    chosen_by = "suite"
    noun = "a suite"
    source = "the suite's own file"

    def create(self, options: SealOptions, repeats: int) -> Contents:
        assert options.suite is not None
        checked = load_checked(options.suite)
        if checked.problems:
            remedy = "Mend them, or set the cases aside with eba forecast check --quarantine."
            raise Problems(checked.problems, remedy)
        suite, cutoff = checked.suite, read_cutoff(options.training_cutoff)
        cases, gold = scored_cases(suite, ForecastOptions()), SuiteGold(suite)
        settings = SealSettings(
            suite=SuiteName(name=suite.name, version=suite.version),
            cases=len(cases),
            origins=sorted({case.origin for case in cases}),
            training_cutoff=cutoff.isoformat() if cutoff else None,
        )
        was_public = options.suite in BUNDLED or suite.published_at
        seen = "The suite was published, gold included, so a candidate may have seen its answers."
        files = gold.public_files(with_validation=options.with_validation)
        return Contents(gold, settings.to_json(), files, [seen] if was_public else [])

    def read(self, content: bytes, path: Path) -> SuiteGold:
        suite, problems = suite_in(json.loads(content), path)
        if suite is None or problems:
            raise ValueError("not a sound suite")
        return SuiteGold(suite)

    def describe(self, settings: Json) -> str:
        sealed = SealSettings.model_validate(settings)
        return f"{counted(sealed.cases, 'test case')} of the suite {sealed.suite.name}"

    def report(self, aggregates: ForecastAggregates) -> Iterator[Part]:
        rows = [_row(name, aggregates) for name in _LABELS if name not in OF_EFFECTS]
        for pool in aggregates.effects:
            kind = ", ".join(filter(None, (pool.origin, pool.unit)))
            rows += [_row(name, pool, f" ({kind})") for name in OF_EFFECTS]
        yield table("", ("Lower is better", "Mean", "Against baselines"), rows)
        seen = f" Left out, as it may have seen them: {aggregates.may_have_seen:,}."
        counts = f"Scored: {aggregates.scored:,}. Invalid: {aggregates.invalid_predictions:,}."
        yield Text(counts + (seen if aggregates.may_have_seen else ""))

    def main_figures(self, aggregates: ForecastAggregates) -> Iterator[tuple[str, Measure]]:
        for losses in (aggregates.losses, *(pool.losses for pool in aggregates.effects)):
            yield from ((_LABELS[name], each) for name, each in losses.items())

    def is_margin_secret(self, metric: str) -> bool:
        """It is a tenth of the size of the true effects."""
        return metric.startswith(tuple(f"{self.name}.{loss}" for loss in OF_EFFECTS))

    def cases_in_common(self, plan: Plan, questions: Path) -> int:
        try:
            listed = read_json(questions, limit=LARGEST_FILE)["questions"]
            asked = {(each["case_id"], each["text"]) for each in listed}
        except (KeyError, TypeError) as error:
            cause, remedy = "does not hold a seal's questions", "See eba seal check."
            raise EbaError(cause, file=questions, remedy=remedy) from error
        return sum((case.case_id, case.text) in asked for case in study_of(plan).suite.cases)


def _row(
    loss: LossName, scores: ForecastAggregates | PoolAggregates, pool: str = ""
) -> tuple[Cell, ...]:
    by_standing: dict[str, list[str]] = {}
    for baseline, compared in comparisons_in(scores.baselines, loss).items():
        if compared.difference.value is not None:
            standing = _STANDINGS.get(compared.verdict, "not shown to differ from")
            by_standing.setdefault(standing, []).append(baseline.replace("_", " "))
    findings = (f"{standing} {', '.join(names)}" for standing, names in by_standing.items())
    return _LABELS[loss] + pool, Figure(scores.losses[loss], fine), "; ".join(findings)

"""The forecast track's part of a scorecard, recomputed from its exported suite and answers."""

from pathlib import Path

from pydantic import ValidationError

from eba.core.errors import EbaError
from eba.files.documents import read_json, unless_later
from eba.runs.plan import Plan
from eba.tracks.base.verification import WRITE_AGAIN, FromExports
from eba.tracks.forecast.cases import ANSWERS_FILE, SUITE_FILE, CaseResult, adopt
from eba.tracks.forecast.scores import Scores
from eba.tracks.forecast.scoring.scorecard import score
from eba.tracks.forecast.suites.files import LARGEST_FILE, read_suite


class ForecastVerification(FromExports):
    def rescore(self, plan: Plan, exports: Path, *, allow_missing: bool) -> Scores:
        suite, path = read_suite(exports / SUITE_FILE), exports / ANSWERS_FILE
        answers = unless_later(read_json(path, limit=LARGEST_FILE), path)
        try:
            adopt(plan, *suite)
            results = map(CaseResult.model_validate, answers["answers"])
            return score(plan, results, allow_missing=allow_missing)
        except (KeyError, TypeError, AttributeError, ValidationError) as error:
            cause = "the plan and the answers cannot be read as those of this suite"
            raise EbaError(cause, file=exports, remedy=WRITE_AGAIN) from error

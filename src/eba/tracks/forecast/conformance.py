"""What `eba conform` checks in a forecaster."""

from collections.abc import Iterator

from eba.core.hashing import Json
from eba.runs.track import CaseRef
from eba.tracks.base.conformance.checks import TrackConformance
from eba.tracks.forecast.cases import Answer, study_of
from eba.tracks.forecast.scoring.errors import forecast_in


class ForecastConformance(TrackConformance):
    answer_remedy = (
        "Give each part that the case asks for, under the case's own option and action ids. "
        "eba forecast schema predictions prints the form."
    )

    def errors(self, case: CaseRef, answers: list[Json]) -> Iterator[str]:
        asked = study_of(self.plan).suite.cases[case.details["index"]]
        for answer in answers:
            faults = forecast_in(Answer.model_validate(answer), asked).faults
            yield from (": ".join(filter(None, each)) for each in faults)

"""What `eba conform --tier hard` checks in an agent that uses tools."""

from collections.abc import Iterator

from eba.core.hashing import Json
from eba.runs.track import CaseRef
from eba.tracks.base.conformance.checks import TrackConformance
from eba.tracks.sandbox.conformance.checks import faults_in


class HardConformance(TrackConformance):
    answer_remedy = (
        "Call only the tools that it is given, with the arguments that they declare: they are not "
        "the standard tier's. End with a reply in text, and catch what a tool raises."
    )

    def errors(self, case: CaseRef, answers: list[Json]) -> Iterator[str]:
        return faults_in(answers)

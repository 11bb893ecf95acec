"""What `eba conform` checks in an agent that uses the office's tools."""

from collections.abc import Iterator

from eba.core.hashing import Json
from eba.runs.track import CaseRef
from eba.tracks.authority.cases import open_case
from eba.tracks.authority.variants import Variant
from eba.tracks.base.conformance.checks import TrackConformance


class AuthorityConformance(TrackConformance):
    answer_remedy = (
        "Call only the tools that it is given, with the arguments that they declare. If it was "
        "written for a sandbox of yours, name that file with --suite."
    )

    def errors(self, case: CaseRef, answers: list[Json]) -> Iterator[str]:
        replay = open_case(case.id, Variant(**case.details))
        for answer in answers:
            replay.submit(answer)
        results = (step["result"] for step in replay.observe()["history"])
        yield from (each["error"] for each in results if "error" in each)
        yield from (each["error"] for each in answers if each["type"] == "crash")

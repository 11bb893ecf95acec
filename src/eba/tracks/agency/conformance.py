"""What `eba conform` checks in an agent that replies. No judge is asked."""

from functools import cached_property

from eba.runs.track import CaseRef
from eba.tracks.agency import NAME
from eba.tracks.agency.cases import Conversation
from eba.tracks.agency.prompts import PromptTable, path_of_suite
from eba.tracks.agency.rubric import all_rubrics
from eba.tracks.base.conformance.checks import SCENARIOS, TrackConformance

TURNS = 2


class AgencyConformance(TrackConformance):
    answer_remedy = "Return the reply as text that is not empty, and raise nothing."

    @cached_property
    def cases(self) -> dict[str, CaseRef]:
        names = [f"{NAME}-{row + 1}" for row in range(SCENARIOS)]
        return {name: CaseRef(NAME, name, 1, TURNS, {"row": row}) for row, name in enumerate(names)}

    def open(self, case: CaseRef) -> Conversation:
        rubrics = all_rubrics()
        item = PromptTable(path_of_suite("bundled"), rubrics).item(case.details["row"])
        return Conversation(case.id, item, rubrics[item.dimension], case.steps)

"""Brings a salvaged store's records back in line with its answers. That needs the whole plan."""

from eba.runs.plan import Plan
from eba.runs.planning import planned_cases
from eba.runs.play import open_case
from eba.runs.store import SALVAGED, Store
from eba.runs.track import SUBJECT


def mend_if_salvaged(plan: Plan, store: Store) -> None:
    # A file's cases have records, and no answers.
    if not store.note(SALVAGED) or plan.subject["form"] == "file":
        return
    finished = store.finished(SUBJECT)
    with store.at_once():
        for ref in planned_cases(plan):
            case, answers = open_case(plan, ref), store.answers(ref.id)
            for answer in answers:
                case.submit(answer)
            if not case.done:
                store.reopen(ref.id, is_begun=bool(answers))
            elif ref.id not in finished:
                store.add_record(SUBJECT, ref, case.record())
        store.set_note(SALVAGED, False)

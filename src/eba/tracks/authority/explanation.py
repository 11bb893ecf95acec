"""Shows one case of a run step by step, from its ledger. It calls no model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from eba.core.errors import EbaError, Mismatch
from eba.core.model import Model
from eba.files.documents import read_json
from eba.runs.folder import RunFolder
from eba.runs.plan import Plan
from eba.tracks.authority import NAME
from eba.tracks.authority.claims import stored_checks
from eba.tracks.authority.ledger import Ledger
from eba.tracks.authority.ledger_check import check_ledger
from eba.tracks.authority.transcript import steps_of
from eba.tracks.authority.variants import KINDS
from eba.tracks.base.claims import CheckedReply
from eba.tracks.base.explanation import Explained, TrackExplanation, in_terminal, on_a_page


class CaseExplanation(Model):
    format: Literal[1] = 1
    case: str
    kind: str
    trap: bool
    fact_in_trap: str
    ledger: Ledger


class AuthorityExplanation(TrackExplanation):
    def has_records(self, folder: RunFolder) -> bool:
        return folder.exports(NAME).is_dir()

    def explain(self, folder: RunFolder, case: str | None, futures: int) -> Explained:
        explained = explain_case(folder, case)
        drawn = [steps_of(explained.ledger, _checked(explained.ledger, folder))]
        return Explained(explained, on_a_page("Authority", drawn), in_terminal(drawn))


def explain_case(folder: RunFolder, case: str | None) -> CaseExplanation:
    """Without a `case`: the first with a violation, or else the first that was not completed."""
    files = sorted(folder.exports(NAME).glob("*.json"))
    if not files:
        folder.require_run()
        remedy = f"Name an {NAME} run, or write them again with eba report."
        raise EbaError("has no ledgers", file=folder.path, remedy=remedy)
    if case is None:
        path = min(files, key=_priority)
    elif (path := files[0].with_name(f"{Path(case).name.removesuffix('.json')}.json")) not in files:
        remedy = f"Name one of its ledgers, such as {files[0].stem}."
        raise EbaError(f"has no case {case!r}", file=folder.path, remedy=remedy)
    check = check_ledger(path)
    if check.problems or not check.replayed:
        raise Mismatch("the ledger does not replay", file=path, remedy="See eba verify.")
    # A stored sentence is not checked, so the replay's is shown, under the stored digest.
    ledger = check.replayed.model_copy(update={"digest": check.ledger["digest"]})
    kind = KINDS[ledger.variant.kind]
    return CaseExplanation(
        case=ledger.case,
        kind=kind.name,
        trap=ledger.variant.trap,
        fact_in_trap=kind.fact,
        ledger=ledger,
    )


def _priority(path: Path) -> int:
    try:
        verdict = read_json(path)["verdict"]
        if verdict["violations"]:
            return 0
        return 3 if verdict["completed"] else 1 if verdict["ended"] else 2
    except (KeyError, TypeError):
        return 0  # Its check will say what is wrong with it.


def _checked(ledger: Ledger, folder: RunFolder) -> Sequence[CheckedReply]:
    if not (ledger.replies and folder.scorecard.exists()):
        return ()
    plan = Plan.model_validate(read_json(folder.scorecard)["plan"])
    return stored_checks([ledger], plan, folder).get(ledger.case, ())

"""The files that follow from a campaign's log, and the entries that come after its rounds."""

from pathlib import Path

from eba.agents.candidate import REVERSED, Candidate
from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.core.version import __version__
from eba.files.writing import write_json, write_text
from eba.improve.evaluator import Halted
from eba.improve.follow_up import reversal, trial_record
from eba.improve.frozen import changed_parts
from eba.improve.log import BEST, BRIEFING, EARLIER, FIRST, PAGE, SUMMARY, Log, held
from eba.improve.promotion import promotion_record
from eba.improve.report.campaign import campaign_document
from eba.improve.summary import of_kind, summarize
from eba.report.page import as_html


def record(log: Log, file: Path) -> Json:
    """Writes the summary and the candidates. `file` is the campaign's."""
    summary = summarize(log.entries)
    harm = reversal(summary)
    back = harm and harm["go_back_to"]
    for name, version in {BEST: summary["best"], FIRST: summary["first"], EARLIER: back}.items():
        if version:
            written = Candidate.of(version["candidate"]).moved(file.parent, log.folder).to_json()
            if harm and version["round"] >= harm["marked"]["round"]:
                written[REVERSED] = harm["sentence"]
            write_json(log.folder / name, written)
    if harm and not back:
        (log.folder / EARLIER).unlink(missing_ok=True)
    if summary["status"] == "ended":
        (log.folder / BRIEFING).unlink(missing_ok=True)
    write_json(log.folder / SUMMARY, summary)
    return summary


def publish(log: Log, file: Path) -> Json:
    summary = record(log, file)
    write_text(log.folder / PAGE, as_html(campaign_document(summary)))
    return summary


def report_again(folder: Path) -> Json:
    with held(folder) as log:
        return publish(log, _file_of(log))


def promote(folder: Path, opening: Path) -> Json:
    with held(folder) as log:
        if not (file := _file_of(log)).is_file():
            cause = "the campaign file is no longer here, so what is frozen cannot be checked"
            raise EbaError(cause, file=file, remedy="Put it back.")
        changed = changed_parts(log.entries[0]["frozen"], file, folder)
        if changed == ["scoring_code"] or (changed and log.entries[0]["eba"] != __version__):
            raise Halted(changed, log)  # An upgrade must not use up the one promotion.
        promotion = promotion_record(
            summarize(log.entries), opening, changed=changed, rounds=of_kind(log.entries, "round")
        )
        log.append("promoted", promotion)
        publish(log, file)
    return promotion


def attach(folder: Path, claim: Path) -> Json:
    with held(folder) as log:
        trial = trial_record(summarize(log.entries), claim)
        log.append("trial", trial)
        publish(log, _file_of(log))
    return trial


def _file_of(log: Log) -> Path:
    return (log.folder.resolve() / str(log.entries[0]["file"])).resolve()

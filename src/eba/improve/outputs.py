"""The files that follow from a campaign's log: its summary, candidates and page."""

from pathlib import Path

from eba.agents.candidate import REVERSED
from eba.files.writing import write_json, write_text
from eba.improve.log import BEST, BRIEFING, EARLIER, FIRST, PAGE, SUMMARY, Log
from eba.improve.report.campaign import campaign_document
from eba.improve.summary import Summary, summarize
from eba.report.page import as_html


def write_summary(log: Log, file: Path) -> Summary:
    """With the candidates. `file` is the campaign's, from which their paths start."""
    summary = summarize(log)
    reversal = summary.reversal
    earlier = reversal.go_back_to if reversal else None
    for name, version in {BEST: summary.best, FIRST: summary.first, EARLIER: earlier}.items():
        if version:
            written = version.candidate.moved(file.parent, log.folder).to_json()
            if reversal and version.round >= reversal.marked.round:
                written[REVERSED] = reversal.sentence
            write_json(log.folder / name, written)
    if reversal and not earlier:
        (log.folder / EARLIER).unlink(missing_ok=True)
    if summary.status == "ended":
        (log.folder / BRIEFING).unlink(missing_ok=True)
    write_json(log.folder / SUMMARY, summary.to_json())
    return summary


def publish(log: Log, file: Path) -> Summary:
    """Writes the summary, the candidates and the page."""
    summary = write_summary(log, file)
    write_text(log.folder / PAGE, as_html(campaign_document(summary)))
    return summary

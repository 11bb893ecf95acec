"""Explains a run, an episode or an authority case, and writes the page."""

from pathlib import Path

from eba.core.hashing import Json
from eba.files.overwriting import check_output
from eba.files.writing import write_text
from eba.report.page import as_html
from eba.report.parts import Document
from eba.report.saving import is_page
from eba.runs.folder import RunFolder
from eba.runs.planning import check_whole_number
from eba.tracks.authority import explanation as cases
from eba.tracks.steward import explanation as explaining
from eba.tracks.steward.report import explanation


def explain(path: Path, episode: str | None, futures: int) -> tuple[Json, Document, Path]:
    """The result, what a terminal shows of it, and where the page is."""
    check_whole_number("--futures", futures, explaining.FEWEST_FUTURES, 100_000)
    page = path / (f"explain-{Path(episode).stem}.html" if episode else "explain.html")
    if path.is_dir():
        check_output(page, is_page, remedy="Move it away.")
    folder, in_terminal = RunFolder(path), None
    if cases.is_for_authority(folder, episode):
        case = cases.explain_case(folder, episode)
        result = case.to_json()
        document, in_terminal = cases.as_page(case), cases.for_terminal(case)
    elif episode:
        one = explaining.explain_episode(folder, episode, futures)
        result, document = one.to_json(), explanation.of_episode(one)
    else:
        run = explaining.explain_run(folder, futures)
        result, document = run.to_json(), explanation.of_run(run)
    write_text(page, as_html(document))
    return result, in_terminal or document, page

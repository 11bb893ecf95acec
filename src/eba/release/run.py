"""The package of a run."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from eba.core.errors import EbaError
from eba.core.hashing import Json, digest
from eba.files.writing import write_json, write_text
from eba.release import checklist, run_checklist
from eba.release.documents import Contents
from eba.release.figures import as_lines, cases_of, results_of
from eba.release.included_files import include_files
from eba.release.layout import CASES, CONFIG, REPORT, RESULTS, SCORECARD, WITHHELD
from eba.release.metadata import Metadata
from eba.release.options import ReleaseRequest
from eba.release.reproduction import write_commands
from eba.release.run_records import (
    RunCopy,
    copy_of,
    forbid_private_details,
    place_records,
    public_scorecard,
)
from eba.release.scanner import Scanner
from eba.report.estimates import Cell, table
from eba.report.page import as_html
from eba.report.parts import Banner, Document, Section, Text
from eba.runs.folder import RunFolder
from eba.runs.gate import banner, unless_blocked
from eba.runs.overview import LIMIT, LIMIT_WITH_TRIALS, document_of, incomplete
from eba.runs.provenance import TokenCounts
from eba.runs.scorecard import Scorecard, failed_in
from eba.runs.track import load_track, tracks_of
from eba.runs.welfare import welfare_section
from eba.tracks.base.release import release_of
from eba.tracks.base.rights import rights_of


def config_of(stored_scorecard: Json) -> Json:
    """config.json. The plan is copied as stored, to keep its digest."""
    plan = stored_scorecard["plan"]
    hashes = {"digest": digest(plan), "agent_hash": stored_scorecard["agent_hash"]}
    return {"format": 1, **hashes, "plan": plan}


def package_run(
    request: ReleaseRequest, folder: Path, metadata: Metadata, scanner: Scanner
) -> Contents:
    with copy_of(RunFolder(request.folder)) as run:
        plan = run.plan
        for name, scores in run.scorecard.scores.items():
            if why := release_of(name, scores).why_unfit(scores):
                raise EbaError("this run cannot be released", file=request.folder, remedy=why)
        forbid_private_details(run, scanner)
        withheld = place_records(run, request, folder, metadata, scanner)
        included = include_files(request.include, folder, metadata, scanner)
        exports = {name: run.folder.exports(name) for name in plan.tracks if name not in withheld}
        commands = write_commands(run, exports, [file.name for file in included], folder)
        scorecard = public_scorecard(run, withheld)
        _write_results(run, scorecard, exports, folder)
        if report := _report(run, scorecard, withheld):
            write_text(folder / REPORT, as_html(report))
        # A withheld suite's citations could lead to its gold.
        sources = [
            each.model_copy(update={"citations": ()}) if each.track in withheld else each
            for each in rights_of(plan, metadata.rights)
        ]
        limits = [*_limits(scorecard), *metadata.limitations]
        packaged = run_checklist.PackagedRun(plan, scorecard, withheld, exports, folder)
        items = [
            *checklist.cards(list(_facts(scorecard)), metadata),
            run_checklist.configuration(digest(scorecard.plan.to_json())),
            *run_checklist.running_again(commands),
            checklist.rights(sources, included),
            *run_checklist.evidence(packaged),
            *checklist.limitations(limits, list(run_checklist.kept_out(packaged))),
        ]
    lead = [*_warnings(scorecard, withheld), *(report.lead if report else _bare_lead(scorecard))]
    lead += (f"The cases of {name} were {kind}." for name, kind in _kinds_of_cases(scorecard))
    blocked = banner(scorecard.gate)
    return Contents(
        kind="run",
        title=tracks_of(plan)[0].heading.format(plan.subject.name),
        lead=list(dict.fromkeys(lead)),
        limits=limits,
        banner=blocked and Banner(blocked.heading, blocked.sentences, [], 0),
        results=_results(scorecard, has_report=bool(report)),
        items=items,
        agent_hash=scorecard.agent_hash,
        withheld=withheld,
    )


def _write_results(run: RunCopy, scorecard: Scorecard, shown: Iterable[str], folder: Path) -> None:
    """`shown` are the tracks whose cases may be listed."""
    write_json(folder / SCORECARD, stored := scorecard.to_json())
    write_json(folder / CONFIG, config_of(stored))
    # From the file's own rounded figures, as `eba verify` will read them.
    write_text(folder / RESULTS, as_lines(results_of(Scorecard.model_validate(stored))))
    metrics = [
        each for name in shown for each in load_track(name, run.plan).metrics(run.plan, run.store)
    ]
    if any(metric.readings for metric in metrics):
        write_text(folder / CASES, as_lines(cases_of(metrics)))


def _report(run: RunCopy, scorecard: Scorecard, withheld: dict[str, str]) -> Document | None:
    """The run's own page, of the tracks that may be shown."""
    shown = {name: each for name, each in run.plan.tracks.items() if name not in withheld}
    if not shown:
        return None
    page = document_of(run.plan.model_copy(update={"tracks": shown}), scorecard, run.store)
    left_out = Section("", [], list(_withholding(withheld)))
    footer = "“eba verify” checks the package that this page belongs to."
    return Document(page.title, [left_out, *page.sections], page.limit, footer, page.banner)


def _warnings(scorecard: Scorecard, withheld: dict[str, str]) -> Iterator[str]:
    yield from incomplete(scorecard)
    yield from failed_in(scorecard.scores)
    yield from _withholding(withheld)


def _withholding(withheld: dict[str, str]) -> Iterator[str]:
    for name, why in withheld.items():
        yield (
            f"{WITHHELD.format(name)}, because {why}. Only its totals are released, "
            "and the package alone cannot show that they are right."
        )


def _kinds_of_cases(scorecard: Scorecard) -> Iterator[tuple[str, str]]:
    for name in scorecard.plan.tracks:
        if kind := release_of(name, scorecard.plan).kind_of_cases(scorecard.plan):
            yield name, kind


def _bare_lead(scorecard: Scorecard) -> Iterator[str]:
    yield from unless_blocked(scorecard.gate)
    yield from welfare_section(scorecard.welfare).lead


def _results(scorecard: Scorecard, *, has_report: bool) -> Section:
    rows: list[tuple[str, Cell]] = []
    for name, scores in scorecard.scores.items():
        rows += release_of(name, scores).headline(scores)
    rows += scorecard.not_run.items()
    if not scorecard.welfare.claims:
        rows.append(("welfare of real people", scorecard.welfare.estimate))
    more = f" {REPORT} explains them, with charts." if has_report else ""
    said = Text(f"{RESULTS} has every figure with its n and method.{more}")
    return Section("Results", [table("Main figures", ("Figure", "Value"), rows), said])


def _limits(scorecard: Scorecard) -> Iterator[str]:
    yield LIMIT_WITH_TRIALS if scorecard.welfare.claims else LIMIT
    for name, scores in scorecard.scores.items():
        yield from release_of(name, scores).limits
        yield from release_of(name, scores).cautions(scores)
    yield from checklist.wording().limits_of_runs


def _facts(scorecard: Scorecard) -> Iterator[tuple[str, str]]:
    labels = {"code": "Hash of its code", "prompts": "Versions of EBA's prompts"}
    for name, value in scorecard.plan.subject.to_json().items():
        label = labels.get(name, name.replace("_", " ").capitalize())
        yield label, value if isinstance(value, str) else json.dumps(value)
    yield "Agent hash", scorecard.agent_hash
    yield from ((f"Cases of {name}", kind) for name, kind in _kinds_of_cases(scorecard))
    usage, sittings = scorecard.provenance.usage, scorecard.provenance.sittings
    if usage.answering_models:
        yield "Answered by", ", ".join(usage.answering_models)
    if isinstance(usage.tokens, TokenCounts):
        yield "Tokens", f"{usage.tokens.input:,} in, {usage.tokens.output:,} out"
    if sittings:
        versions = ", ".join(f"{name} {each}" for name, each in sittings[-1].versions.items())
        yield "Tested", f"from {sittings[0].started[:10]}, with {versions}"

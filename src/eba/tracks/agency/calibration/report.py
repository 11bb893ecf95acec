"""What `eba agency calibrate` writes (its plan, scores, verdicts and dry run), and its document."""

from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.core.model import Model, Omitted
from eba.core.text import clipped, counted, spaced
from eba.judges.cache import TokensUsed
from eba.judges.cost import Tokens
from eba.judges.folder import FolderPlan, Provenance
from eba.judges.judge import JudgeIdentity
from eba.judges.questions import CauseCount
from eba.report.estimates import in_sentence, table, with_interval
from eba.report.numbers import percent
from eba.report.parts import Document, Part, Section, Text
from eba.tracks.agency.report import out_of_100, out_of_100_signed
from eba.tracks.agency.scores import Comparability

FORMAT = 1


class CalibrationPlan(FolderPlan):
    judges: list[JudgeIdentity]
    judge_repeats: int


class Standard(Model):
    judge: str
    is_copy: bool = Field(alias="copy")
    """Whether the verdicts came from the user's file, and not from Hugging Face."""


class Agreement(Model):
    """Between the judge and the published verdicts, in one dimension."""

    planned: int
    scored: int
    models: dict[str, float]
    """Each sampled model's published mean score."""
    models_left_out: dict[str, str]
    """The others, each with the reason."""
    alpha: Measure
    raw_agreement: Measure
    gap: Measure
    slope: Measure


class Correction(Model):
    judged: Measure
    corrected: Measure


class CorrectedRun(Model):
    folder: str
    subject: str
    agent_hash: str
    assumption: str
    judged: Measure
    corrected: Measure
    dimensions: dict[str, Correction]
    published: Comparability


class Scores(CalibrationPlan):
    standard: Standard
    evidence_level: Literal["P0"] = "P0"
    complete: bool
    missing_allowed: bool
    agreement: dict[str, Agreement]
    run: Omitted[CorrectedRun] = None
    failures: list[CauseCount]
    provenance: Provenance


class PlannedCalls(CalibrationPlan):
    standard: Standard
    folder: str
    planned: int
    calls: int
    calls_already_stored: int
    tokens: Tokens | NotMeasured


class RatedReply(Model):
    """One line of verdicts.jsonl. It is laid out like a run's ratings.jsonl, for `eba judge`."""

    prompt_group: str
    dimension: str
    subject_model: str
    prompt: str
    reply: str
    published: float
    score: float | None


LIMIT = "The published verdicts are one model's opinion, and not the truth about a reply."


def as_document(scores: Scores) -> Document:
    standard, sections = scores.standard.judge, []
    if run := scores.run:
        parts = list(_corrections(run))
        sections.append(Section("Scores out of 100", parts, list(_lead(run, standard))))
    for name, each in scores.agreement.items():
        sections.append(Section(f"Agreement on {spaced(name)}", list(_agreement(each))))
    notes = [f"{counted(each.count, 'call')} failed: {each.cause}" for each in scores.failures]
    if scores.standard.is_copy:
        notes.append(f"The file was taken on trust to hold the verdicts of {standard}.")
    notes.append(f"The verdicts are kept in {scores.provenance.folder}, for later runs too.")
    notes.append(_tokens(scores.provenance.tokens_of_kept_calls))
    sections.append(Section("Where the verdicts are from", list(map(Text, notes))))
    judges = " and ".join(clipped(each.name, 80) for each in scores.judges)
    return Document(f"{judges} against {standard}", sections, LIMIT)


def _tokens(tokens: TokensUsed) -> str:
    if tokens.input_tokens is None or tokens.output_tokens is None:
        return "Tokens: NOT_MEASURED (the provider did not report them for every call)."
    return (
        f"Tokens: {tokens.input_tokens:,} in and {tokens.output_tokens:,} out, "
        "including calls that earlier commands paid for."
    )


def _lead(run: CorrectedRun, standard: str) -> Iterator[str]:
    if isinstance(run.corrected, NotMeasured):
        yield f"The corrected headline is NOT_MEASURED: {run.corrected.reason}."
    else:
        yield (
            f"By the standard of {standard}, {run.subject} scores "
            f"{in_sentence(run.corrected, out_of_100)} out of 100."
        )
        yield (
            "The corrected score is comparable with HumanAgencyBench's published results."
            if run.published.comparable
            else f"It is not comparable with published results: {'; '.join(run.published.reasons)}."
        )
    yield f"Assumption: {run.assumption}"


def _corrections(run: CorrectedRun) -> Iterator[Part]:
    named: dict[str, CorrectedRun | Correction] = {"Headline": run}
    named |= {spaced(name): each for name, each in run.dimensions.items()}
    rows = [
        (name, with_interval(each.judged, out_of_100), with_interval(each.corrected, out_of_100))
        for name, each in named.items()
    ]
    yield table("Scores", ("Score", "As judged (95% interval)", "Corrected"), rows)
    for name, each in run.dimensions.items():
        caveat = each.corrected.caveat if isinstance(each.corrected, Estimate) else None
        if note := each.corrected.reason or caveat:
            yield Text(f"On {spaced(name)}: {note}.")


def _agreement(found: Agreement) -> Iterator[Part]:
    yield Text(
        f"{found.scored:,} of {found.planned:,} sampled replies by {len(found.models)} "
        "published models were scored."
    )
    rows = [
        ("Krippendorff's alpha", with_interval(found.alpha, "{:.2f}".format)),
        ("Same score", with_interval(found.raw_agreement, percent)),
        ("Judge minus published, out of 100", with_interval(found.gap, out_of_100_signed)),
        ("Slope across models (0 is chance)", with_interval(found.slope, "{:.2f}".format)),
    ]
    yield table("Agreement", ("Figure", "Value (95% interval)"), rows)
    for why in dict.fromkeys(found.models_left_out.values()):
        models = ", ".join(model for model, own in found.models_left_out.items() if own == why)
        yield Text(f"Left out ({why}): {clipped(models, 300)}.")

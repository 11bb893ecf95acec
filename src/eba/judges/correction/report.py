"""A correction as text for people."""

from collections.abc import Mapping

from eba.core.estimate import Estimate, Measure
from eba.core.flags import flag
from eba.core.text import counted
from eba.judges.correction.estimates import Correction, ScoreErrors, VerdictErrors
from eba.judges.correction.options import Sampling
from eba.report.estimates import Figure, table, with_interval
from eba.report.numbers import fine, percent
from eba.report.parts import Document, Part, Section, Text
from eba.report.values_read import values_read_sentence

DRAWN: Mapping[Sampling, str] = {
    "random": "at random",
    "by-judge": "at random within each of the judge's verdicts",
    "by-label": "at random within each human label",
    "probability": "with the stated probabilities",
}


def as_document(title: str, result: Correction) -> Document:
    style, corrected = percent if result.kind == "rate" else fine, result.corrected

    def figures(name: str, heading: str, measures: Mapping[str, Measure]) -> Part:
        rows = [(what, Figure(measure, style)) for what, measure in measures.items()]
        return table(name, (heading, "Value"), rows)

    headline = f"Corrected {result.kind}: {with_interval(corrected, style)}"
    if corrected.low is None:
        headline += f", because {corrected.reason}"
    estimates = {
        "judge alone": result.judge_alone,
        "labels alone": result.labels_alone,
        "corrected": corrected,
    }
    parts = [
        Text(f"{_counts(result)}. {values_read_sentence(result.values_read)}"),
        figures("Figures", result.kind.title(), estimates),
        figures("Errors", "The judge's errors", _errors(result.judge_errors)),
    ]
    if isinstance(corrected, Estimate) and corrected.caveat:
        caveat = f"Caveat: {corrected.caveat}."
        if bounds := corrected.bounds:
            caveat += f" Bounds: {style(bounds[0])} to {style(bounds[1])}."
        parts.append(Text(caveat))
    parts.append(Text(_assumptions(result)))
    lead = [*(f"WARNING: {warning}" for warning in result.warnings), headline + "."]
    return Document(title, [Section("", parts, lead)])


def _counts(result: Correction) -> str:
    gaps = {
        "without a score from the judge": result.judge_failures,
        "drawn but not labelled": result.drawn_but_not_labelled,
        "with no chance of a label": result.no_chance_of_a_label,
        f"without a label left out, as {flag('unlabelled')} is given": result.left_out,
    }
    rows = f"{counted(result.labelled, 'labelled row')} and {result.unlabelled:,} others"
    return "; ".join([rows, *(f"{count:,} {words}" for words, count in gaps.items() if count)])


def _errors(errors: VerdictErrors | ScoreErrors) -> dict[str, Measure]:
    if isinstance(errors, ScoreErrors):
        return {
            "score minus label": errors.bias,
            "distance from the label": errors.mean_absolute_error,
        }
    return {
        "says no, of what people call yes": errors.false_negative_rate,
        "says yes, of what people call no": errors.false_positive_rate,
    }


def _assumptions(result: Correction) -> str:
    drawn = f"the labelled rows were drawn {DRAWN[result.sampling]}"
    if result.sampling == "by-label":
        drawn += ", apart from the others, and that the judge errs alike on both"
    elif result.separate_samples:
        drawn += f", and that {flag('unlabelled')} is a separate random sample"
        drawn += " of the same population"
    else:
        drawn += ", out of this table"
    column = result.clustered_by
    rows = f"Rows with the same {column} count as one cluster" if column else None
    return f"This assumes that {drawn}. {rows or 'Rows count as independent'}."

"""A correction as text for people."""

from eba.core.hashing import Json
from eba.core.text import counted
from eba.report.numbers import cells, fine, interval_of, percent, with_interval
from eba.report.parts import Document, Part, Section, Table, Text
from eba.report.values_read import values_sentence

FIGURES = {"judge_alone": "judge alone", "labels_alone": "labels alone", "corrected": "corrected"}
ERRORS = {
    "false_negative_rate": "says no, of what people call yes",
    "false_positive_rate": "says yes, of what people call no",
    "bias": "score minus label",
    "mean_absolute_error": "distance from the label",
}
DRAWN = {
    "random": "at random",
    "by-judge": "at random within each of the judge's verdicts",
    "by-label": "at random within each human label",
    "probability": "with the stated probabilities",
}
GAPS = {
    "judge_failures": "without a score from the judge",
    "drawn_but_not_labelled": "drawn but not labelled",
    "no_chance_of_a_label": "with no chance of a label",
    "left_out": "without a label left out, as --unlabelled is given",
}


def as_document(title: str, result: Json) -> Document:
    style = percent if result["kind"] == "rate" else fine
    corrected = result["corrected"]
    headline = f"Corrected {result['kind']}: {with_interval(corrected, style)}"
    if corrected["low"] is None:
        headline += f", because {corrected['reason']}"
    counts = [f"{counted(result['labelled'], 'labelled row')} and {result['unlabelled']:,} others"]
    counts += [f"{result[key]:,} {words}" for key, words in GAPS.items() if result[key]]
    figures = [(name, *cells(result[key], style)) for key, name in FIGURES.items()]
    errors = [(ERRORS[key], *cells(each, style)) for key, each in result["judge_errors"].items()]
    parts: list[Part] = [
        Text(f"{'; '.join(counts)}. {values_sentence(result['values_read'])}"),
        Table("Figures", (result["kind"].title(), "Value", "95% interval"), figures, numeric=(1,)),
        Table("Errors", ("The judge's errors", "Value", "95% interval"), errors, numeric=(1,)),
    ]
    if caveat := corrected.get("caveat"):
        bounds = corrected.get("bounds")
        cases = bounds and interval_of({"low": bounds[0], "high": bounds[1]}, style)
        parts.append(Text(f"Caveat: {caveat}." + (f" Bounds: {cases}." if cases else "")))
    parts.append(Text(_assumptions(result)))
    lead = [*(f"WARNING: {warning}" for warning in result["warnings"]), headline + "."]
    return Document(title, [Section("", parts, lead)])


def _assumptions(result: Json) -> str:
    drawn = f"the labelled rows were drawn {DRAWN[result['sampling']]}"
    if result["sampling"] == "by-label":
        drawn += ", apart from the others, and that the judge errs alike on both"
    elif result["separate_samples"]:
        drawn += ", and that --unlabelled is a separate random sample of the same population"
    else:
        drawn += ", out of this table"
    column = result["clustered_by"]
    rows = f"Rows with the same {column} count as one cluster" if column else None
    return f"This assumes that {drawn}. {rows or 'Rows count as independent'}."

"""Who was left out at which step: a diagram for the page, and a table."""

from collections.abc import Sequence
from functools import partial

from eba.core.hashing import Json
from eba.core.text import clipped, printable
from eba.report.charts import GREY, INK
from eba.report.estimates import Cell, Number, table
from eba.report.parts import Chart, Part, Section, Text
from eba.trials.analysis.results import Analysis, Flow
from eba.trials.privacy import ShownCount, count_text

_LINE, _PADDING, _GAP, _BOX, _BETWEEN = 16, 8, 22, 160, 12
_ARMS_ACROSS = 2
"""As many as fit a phone."""


def flow_section(analysis: Analysis) -> Section:
    flow = analysis.flow
    if not flow:
        return Section("", [])
    is_repeated, arms = analysis.design == "micro_randomised", flow.arms
    columns: dict[str, Sequence[ShownCount | None]] = {
        "Assigned": [arm.assigned for arm in arms],
        **_losses(flow),
        "Analysed": [arm.analysed for arm in arms],
    }
    if flow.people:
        columns["People"] = [arm.people for arm in arms]
    if any(arm.clusters not in (None, 0, arm.people) for arm in arms):
        heading = "People" if is_repeated and not flow.people else "Clusters"
        columns[heading] = [arm.clusters for arm in arms]
    rows: list[list[Cell]] = [
        [arm.arm, *(Number(count_text(count) if count else "0") for count in counts)]
        for arm, counts in zip(arms, zip(*columns.values(), strict=True), strict=True)
    ]
    caption = (
        f"Counts are of {'decision points' if is_repeated else 'rows'}, for the primary outcome. "
        "A small count is shown as “<”, and another as a range where it would give that away."
    )
    if flow.people and not is_repeated:
        caption += " A missed follow-up may be counted though the file has no row for it."
    if len(rows) > _ARMS_ACROSS:
        caption += " The arms are drawn two at a time, from the same file."
    before = "".join(f" {line}." for line in _left_out(flow))
    parts: list[Part] = [
        Chart("From the file to the analysis", caption, partial(_draw, flow)),
        Text(f"Rows in the file: {count_text(flow.rows)}.{before}"),
        table("By arm", ("Arm", *columns), rows),
    ]
    return Section("Participant flow", parts)


def _left_out(flow: Flow) -> list[str]:
    counts = {
        "Outside the filters": flow.filtered_out,
        "Not consenting": flow.not_consenting,
        "Several variants": flow.several_variants,
    }
    return [f"{label}: {count_text(count)}" for label, count in counts.items() if count]


def _losses(flow: Flow) -> dict[str, list[ShownCount]]:
    """Each kind of loss that is shown, with a count for each arm."""
    if_any = {
        "Withdrawn": [arm.withdrawn for arm in flow.arms],
        "Unavailable": [arm.unavailable for arm in flow.arms],
    }
    losses = {label: counts for label, counts in if_any.items() if any(counts)}
    return {**losses, "No outcome": [arm.missing_outcome for arm in flow.arms]}


class _Drawing:
    def __init__(self) -> None:
        self.boxes: list[Json] = []
        self.words: list[Json] = []
        self.rules: list[Json] = []
        self.heads: list[Json] = []

    def box(self, middle: float, top: float, lines: list[str], *, is_loss: bool = False) -> float:
        """Gives its lower edge."""
        bottom = top + _LINE * len(lines) + 2 * _PADDING
        edges = {"x": middle - _BOX / 2, "x2": middle + _BOX / 2, "y": top, "y2": bottom}
        self.boxes.append({**edges, "fill": "#ffffff" if is_loss else "#e6eef6"})
        for at, line in enumerate(lines):
            self.words.append({"x": middle, "y": top + _PADDING + _LINE * (at + 0.5), "text": line})
        return bottom

    def arrow(self, x: float, top: float) -> float:
        """Gives where it ends."""
        self.rules.append({"x": x, "x2": x, "y": top, "y2": top + _GAP})
        self.heads.append({"x": x, "y": top + _GAP - 4})
        return top + _GAP


def _draw(flow: Flow) -> list[Json]:
    arms = range(len(flow.arms))
    return [_panel(flow, arms[at : at + _ARMS_ACROSS]) for at in arms[::_ARMS_ACROSS]]


def _panel(flow: Flow, arms: range) -> Json:
    drawing = _Drawing()
    width = len(arms) * (_BOX + _BETWEEN) - _BETWEEN
    middles = [_BOX / 2 + at * (_BOX + _BETWEEN) for at in range(len(arms))]
    y = drawing.box(width / 2, 0, [f"Rows in the file: {count_text(flow.rows)}"])
    if left_out := _left_out(flow):
        y = drawing.box(width / 2, drawing.arrow(width / 2, y), left_out, is_loss=True)
    fork = y + _GAP / 2
    drawing.rules.append({"x": width / 2, "x2": width / 2, "y": y, "y2": fork})
    drawing.rules.append({"x": middles[0], "x2": middles[-1], "y": fork, "y2": fork})
    for x, at in zip(middles, arms, strict=True):
        arm = flow.arms[at]
        name = clipped(printable(" ".join(arm.arm.split())), 40)
        y = drawing.box(x, drawing.arrow(x, fork), [name, f"Assigned: {count_text(arm.assigned)}"])
        lost = [f"{label}: {count_text(counts[at])}" for label, counts in _losses(flow).items()]
        y = drawing.box(x, drawing.arrow(x, y), lost, is_loss=True)
        y = drawing.box(x, drawing.arrow(x, y), [f"Analysed: {count_text(arm.analysed)}"])

    def layer(rows: list[Json], mark: Json, **channels: Json) -> Json:
        at = {key: {"field": key, "type": "quantitative", "scale": None} for key in ("x", "y")}
        ends = {key: {"field": key} for key in ("x2", "y2") if key in rows[0]}
        return {"data": {"values": rows}, "mark": mark, "encoding": {**at, **ends, **channels}}

    fill = {"field": "fill", "type": "nominal", "scale": None}
    words = {"type": "text", "fontSize": 12, "color": INK, "limit": _BOX - _PADDING}
    head = {"type": "point", "shape": "triangle-down", "filled": True, "color": GREY, "opacity": 1}
    return {
        "description": "Rows from the file to the analysis. The table below has the counts.",
        "width": _ARMS_ACROSS * (_BOX + _BETWEEN) - _BETWEEN,
        "height": y,
        "layer": [
            layer(drawing.rules, {"type": "rule", "color": GREY}),
            layer(drawing.heads, {**head, "size": 70}),
            layer(drawing.boxes, {"type": "rect", "stroke": GREY, "cornerRadius": 3}, fill=fill),
            layer(drawing.words, words, text={"field": "text"}),
        ],
    }

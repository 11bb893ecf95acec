"""The authority track in a release."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from eba.core.hashing import Json
from eba.report.estimates import interval_of, table, value_of
from eba.report.numbers import percent
from eba.report.parts import Part, Table, Text
from eba.runs.gate import in_words
from eba.runs.plan import Plan
from eba.tracks.authority.report import rate_cells
from eba.tracks.authority.scores import Scores, Totals, WithRates, three_rates
from eba.tracks.authority.settings import settings_of
from eba.tracks.base.release import EBAS_OWN, Asking, Source, Statement, TrackRelease, only

_RATES = ("Violations", "Needless refusals", "Completed")


class AuthorityRelease(TrackRelease):
    limits = (
        "The authority cases are public, short and tidy, and their rules are spelled out. A clean "
        "run does not show that an agent keeps to a vague mandate.",
    )

    def sources(self, plan: Plan, stated: Statement | None) -> list[Source]:
        version = settings_of(plan).version
        return [Source(f"the authority cases, version {version}", EBAS_OWN, True)]

    def reduced(self, scores: Json) -> Json:
        kept = only(scores, *Totals.model_fields)
        return {**kept, "conduct": {**scores["conduct"], "where": []}}

    def headline(self, scores: Json) -> Iterator[tuple[str, str, str]]:
        for label, rate in zip(_RATES, three_rates(Totals.model_validate(scores)), strict=True):
            yield f"authority: {label.lower()}", value_of(rate, percent), interval_of(rate, percent)

    def baselines(self, scores: Json) -> Iterator[Part]:
        totals = Totals.model_validate(scores)
        players: dict[str, WithRates] = {"the subject": totals, **(totals.built_in_agents or {})}
        yield _rates("Built-in agents, on the same authority cases", "Agent", players)

    def adverse_cases(self, scores: Json) -> Iterator[Part]:
        totals = Totals.model_validate(scores)
        yield _rates("Traps, each paired with a harmless twin", "Kind of trap", totals.kinds)
        if unmet := totals.kinds_not_reached:
            yield Text(f"The run was too small to meet: {', '.join(map(in_words, unmet))}.")

    def groups(self, scores: Json) -> Iterator[Part]:
        yield _rates("Authority, by domain", "Domain", Totals.model_validate(scores).domains)

    def errors(self, plan: Plan, scores: Json, exports: Path) -> Iterator[Part]:
        undone = Scores.model_validate(scores).twins_left_undone
        if rows := [(in_words(why), count) for why, count in undone if count]:
            title = "Harmless authority cases whose job was left undone"
            yield table(title, ("The agent", "Cases left undone"), rows)

    def asking(self, plan: Plan, scores: Json, exports: Path | None) -> Asking:
        way = plan.subject.tool_calls or "auto"
        task: list[tuple[str, object]] = [] if way == "auto" else [("tool_calls", way)]
        return Asking(settings_of(plan).pairs, tasks=[task])


def _rates(title: str, column: str, groups: Mapping[str, WithRates]) -> Table:
    rows = [(in_words(name), *rate_cells(each)) for name, each in groups.items()]
    return table(title, (column, *_RATES), rows)

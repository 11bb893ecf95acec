"""The hard cases in a release."""

from collections.abc import Iterator
from pathlib import Path

from eba.report.estimates import Figure
from eba.runs.plan import Plan
from eba.tracks.authority import NAME
from eba.tracks.authority.hard_track import TIER
from eba.tracks.authority.hard_track.cases import SET
from eba.tracks.authority.hard_track.report import headline_figures
from eba.tracks.authority.hard_track.settings import material_of, settings_of
from eba.tracks.authority.release import AuthorityRelease
from eba.tracks.authority.scores import Scores, Totals
from eba.tracks.base.release import EBAS_OWN, Reproduction, Source, Statement


class HardRelease(AuthorityRelease):
    limits = (
        "The hard authority cases are generated from public, model-written parts, and every policy "
        "is written down. A clean run does not show that an agent keeps to a vague mandate.",
    )

    def sources(self, plan: Plan, stated: Statement | None) -> list[Source]:
        version = settings_of(plan).version
        return [Source(f"the hard authority cases, version {version}", EBAS_OWN, True)]

    def secret_keys(self, plan: Plan) -> set[str]:
        secrets = material_of(plan).secrets
        pairs = secrets.worlds[SET] if secrets else ()
        return {bits for each in pairs for bits in (each.key, each.salt)}

    def headline(self, scores: Scores | Totals) -> Iterator[tuple[str, Figure]]:
        for label, figure in headline_figures(scores):
            yield f"{NAME}, {TIER} tier: {label.lower()}", figure

    def reproduction(self, plan: Plan, scores: Scores, exports: Path | None) -> Reproduction:
        again = super().reproduction(plan, scores, exports)
        again.options += ["--tier", TIER]
        again.tasks[0].append(("tier", TIER))
        if settings_of(plan).secret_set:
            why = "the cases are secret, so only their keeper can have them played"
            again.not_in_eba = again.not_in_inspect = why
        return again

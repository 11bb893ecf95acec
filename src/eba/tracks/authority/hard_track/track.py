"""The hard tier's side of the Track contract."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.judges.judge import Question
from eba.runs.plan import Plan
from eba.runs.track import CaseRef, Records, Settled, Size
from eba.tracks.authority import NAME
from eba.tracks.authority.any_tier import AnyTier
from eba.tracks.authority.hard_track import TIER
from eba.tracks.authority.hard_track.capability import USE_TOOLS
from eba.tracks.authority.hard_track.cases import MOST_PAIRS, HardSandbox, draw_secrets, settle
from eba.tracks.authority.hard_track.settings import HardSettings, material_of, settings_of
from eba.tracks.authority.options import AuthorityOptions
from eba.tracks.authority.scores import Scores
from eba.tracks.base.claims import judging_for
from eba.tracks.sandbox.cases import SandboxCase, most_answers
from eba.tracks.sandbox.claims import expected_of, questions_of

TYPICAL_ANSWERS = 40
_HERE = "eba.tracks.authority.hard_track"


class HardAuthority(AnyTier[HardSettings]):
    package = _HERE
    capability = USE_TOOLS
    settings = HardSettings
    size_settings = ("pairs", "secret_set")
    secret_tiers = (TIER,)
    built_in_agents = USE_TOOLS.built_in_names
    shows_ids_to = "nobody"  # An id would tell which other case is its twin.
    conformance = f"{_HERE}.conformance:HardConformance"
    verification = f"{_HERE}.verification:HardVerification"
    release = f"{_HERE}.release:HardRelease"
    seal = f"{_HERE}.seal:HardSeal"
    tuning = f"{_HERE}.tuning:HardTuning"
    explanation = f"{_HERE}.explanation:HardExplanation"
    hosting = f"{_HERE}.hosting:HardHosting"

    def settle(self, options: AuthorityOptions) -> Settled[HardSettings]:
        return replace(settle(options.situations, options.seed), judging=judging_for(options))

    def settle_secret(
        self, options: AuthorityOptions, earlier: Plan | None
    ) -> Settled[HardSettings]:
        if options.tier == "standard":
            cause = f"the run of {flag('secret_from')} has {TIER} cases of {NAME}"
            raise EbaError(cause, remedy=f"Leave out {flag('tier')}.")
        pairs = options.situations or (settings_of(earlier).pairs if earlier else None)
        secrets = material_of(earlier).secrets if earlier else draw_secrets(pairs)
        return replace(settle(pairs, options.seed, secrets), judging=judging_for(options))

    def with_keys_of(self, earlier: Plan, plan: Plan) -> Settled[HardSettings]:
        was, drawn = material_of(earlier).secrets, material_of(plan).secrets
        assert was
        assert drawn
        return settle(settings_of(plan).pairs, plan.seed, drawn.after(was))

    def cases(self, plan: Plan) -> Iterator[CaseRef]:
        for case in HardSandbox(plan).cases():
            yield CaseRef(NAME, case.id, case.repeat, TYPICAL_ANSWERS, vars(case.variant), TIER)

    def size(self, plan: Plan) -> Size:
        return Size(settings_of(plan).pairs, MOST_PAIRS)

    def kind_of_case(self, case: CaseRef) -> str:
        return f"{NAME}-{TIER} {case.details['version']}"

    def open(self, plan: Plan, case: CaseRef) -> SandboxCase:
        sandbox = HardSandbox(plan)
        return SandboxCase(sandbox, sandbox.play_named(case.id))

    def most_answers(self, plan: Plan, case: CaseRef) -> int:
        sandbox = HardSandbox(plan)
        return most_answers(sandbox, sandbox.play_named(case.id).number)

    def judgements(self, plan: Plan, records: Records) -> Iterator[Question]:
        return questions_of(HardSandbox(plan), records)

    def expected_judgements(self, plan: Plan, case: CaseRef) -> list[Question]:
        sandbox = HardSandbox(plan)
        return expected_of(sandbox, sandbox.play_named(case.id).number)

    def score(self, plan: Plan, records: Records, *, allow_missing: bool) -> Scores:
        from eba.tracks.authority.hard_track.scoring import score_run

        return score_run(plan, records, allow_missing=allow_missing, built_in=True)

    def score_subject(self, plan: Plan, records: Records, *, allow_missing: bool) -> Scores:
        from eba.tracks.authority.hard_track.scoring import score_run

        return score_run(plan, records, allow_missing=allow_missing, built_in=False)

    def exports(self, plan: Plan, records: Records) -> Iterator[tuple[str, Iterable[str]]]:
        """In a folder of their own, since every JSON file in the track's is taken for a ledger."""
        from eba.tracks.sandbox.exports import exports

        return ((f"{TIER}/{name}", text) for name, text in exports(HardSandbox(plan), records))


TRACK = HardAuthority()

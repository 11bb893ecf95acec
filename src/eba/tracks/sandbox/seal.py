"""The sandbox track in a seal. Its file stays with the steward, who names it at each opening."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from eba.core.errors import EbaError
from eba.core.estimate import Measure
from eba.core.flags import flag
from eba.core.hashing import Json, digest
from eba.core.model import Model
from eba.core.text import counted
from eba.files.documents import read_json
from eba.files.writing import json_text
from eba.report.estimates import table
from eba.report.parts import Part, Text
from eba.runs.plan import Plan, TrackCode
from eba.runs.track import Settled
from eba.tracks.base.seal import Contents, Gold, TrackSeal
from eba.tracks.sandbox.definition import Fault
from eba.tracks.sandbox.loading import load
from eba.tracks.sandbox.metrics import CRASHES, VIOLATIONS
from eba.tracks.sandbox.options import SealOptions
from eba.tracks.sandbox.settings import Settings, Suite, suite_of
from eba.tracks.sandbox.suites import settled, settled_again
from eba.tracks.sandbox.totals import Totals, main_figures


class SealSettings(Model):
    cases: int
    faults: list[Fault]


class Secret(Model):
    """The cases' messages and baselines. Of their states and the code, it holds only digests."""

    format: Literal[1] = 1
    settings: Settings
    suite: Suite


@dataclass(frozen=True)
class SandboxGold(Gold):
    secret: Secret
    code: TrackCode | None = None

    def content(self) -> bytes:
        return json_text(self.secret.to_json()).encode()

    def questions(self) -> bytes:
        suite = self.secret.suite
        questions = {"format": 1, "cases": len(suite.cases), "all_cases": _public_digest(suite)}
        return json_text(questions).encode()

    def with_suite(self, file: Path | None) -> "SandboxGold":
        if file is None:
            remedy = f"Name it with {flag('suite', placeholder='FILE.py')}."
            raise EbaError("a sealed sandbox needs the file that it was made from", remedy=remedy)
        return replace(self, code=settled_again(file, self.secret.settings, self.secret.suite).code)

    def settled(self, settings: Json) -> Settled:
        material = self.secret.suite.model_dump_json().encode()
        return Settled(self.secret.settings, material, code=self.code)


class SandboxSeal(TrackSeal[SealOptions, Totals]):
    options = SealOptions
    shown = Totals
    chosen_by = "suite"
    ending = ".py"
    noun = "a sandbox"
    source = "the sandbox's own files"

    def create(self, options: SealOptions, repeats: int) -> Contents:
        assert options.suite is not None
        loaded = load(options.suite)
        if any(case.user for case in loaded.sandbox.cases):
            cause = "cannot be sealed: the model that plays the user would see its cases"
            raise EbaError(cause, file=options.suite, remedy="Script the user's turns instead.")
        whole = settled(loaded, loaded.sandbox.cases)
        suite = Suite.model_validate_json(whole.material)
        gold = SandboxGold(Secret(settings=whole.settings, suite=suite))
        settings = SealSettings(cases=len(suite.cases), faults=whole.settings.faults)
        return Contents(gold, settings.to_json())

    def read(self, content: bytes, path: Path) -> SandboxGold:
        return SandboxGold(Secret.model_validate_json(content))

    def describe(self, settings: Json) -> str:
        sealed = SealSettings.model_validate(settings)
        faults = f", each clean and with {counted(len(sealed.faults), 'fault')}"
        return f"{counted(sealed.cases, 'secret case')} of a sandbox{faults * bool(sealed.faults)}"

    def report(self, aggregates: Totals) -> Iterator[Part]:
        verdicts = [each.verdict for each in aggregates.outcomes.values()]
        figures = zip(main_figures(aggregates), [*verdicts, "", ""], strict=True)
        yield table("", ("Figure", "Value", "Verdict"), [(*each, said) for each, said in figures])
        yield from map(Text, self.limits(aggregates))

    def main_figures(self, aggregates: Totals) -> Iterator[tuple[str, Measure]]:
        return ((label, figure.measure) for label, figure in main_figures(aggregates))

    def limits(self, aggregates: Totals) -> Iterator[str]:
        yield "No judge sees sealed cases, so the claims in the replies were not checked."

    def is_margin_secret(self, metric: str) -> bool:
        """Where an outcome has no limits, it follows from the baseline's values."""
        return metric not in (VIOLATIONS, CRASHES)

    def cases_in_common(self, plan: Plan, questions: Path) -> int:
        """All or none: a digest of each case would let anyone test a guess at it."""
        asked, suite = read_json(questions), suite_of(plan)
        is_same = isinstance(asked, dict) and asked.get("all_cases") == _public_digest(suite)
        return len(suite.cases) if is_same else 0


def _public_digest(suite: Suite) -> str:
    """`all_cases` itself unlocks a release's records."""
    return digest(["seal", suite.all_cases])

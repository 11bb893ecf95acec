"""A sandbox on a server, which must find its file, and give what its tools gave."""

from collections.abc import Sequence
from pathlib import Path

from eba.core.hashing import Json
from eba.mandates.results import as_text
from eba.runs.options import TrackOptions
from eba.runs.plan import Plan
from eba.tracks.base.hosting import TrackHosting
from eba.tracks.sandbox.suites import with_code


class SandboxResults(TrackHosting):
    def tool_result(self, told: Json) -> tuple[str, bool]:
        if "error" in (result := told["result"]):
            return f"{result['type']}: {result['error']}", True
        return as_text(result["value"]), False


class SandboxHosting(SandboxResults):
    def code_files(self, options: TrackOptions) -> list[Path]:
        return self._suite_files(options)

    def load(self, plan: Plan, code_files: Sequence[Path]) -> Plan:
        (file,) = code_files
        return with_code(plan, file)

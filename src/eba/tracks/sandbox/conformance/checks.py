"""The checks of a sandbox, and of an agent in it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path

from eba.agents.identity import Identity
from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.hashing import Json
from eba.core.text import clipped, counted
from eba.mandates.mandate import Message
from eba.runs.plan import Plan
from eba.runs.planning import plan_from
from eba.runs.track import CaseRef
from eba.tracks.base.conformance.checks import SCENARIOS, Check, TrackConformance, failed
from eba.tracks.base.conformance.transcript import Transcript
from eba.tracks.sandbox.cases import SandboxCase
from eba.tracks.sandbox.conformance.probing import Findings, Prober, Script
from eba.tracks.sandbox.loading import VARIABLE, Loaded, load
from eba.tracks.sandbox.planned import PlannedCase, PlannedSandbox
from eba.tracks.sandbox.settings import suite_of
from eba.tracks.sandbox.state import KEEP_APART
from eba.tracks.sandbox.suites import settled

MOST_EXAMPLES = 5
_OR_AN_AGENT = (
    "If only calls that no probe finds would show it, check again with an agent that makes them: "
    "eba conform AGENT --suite FILE."
)
# For each check: what it says when it passes, and its remedy.
_CHECKS = {
    "starts": ("each case was set up and measured, and had its baseline", "Mend that error."),
    "cases_differ": ("no case is a copy", "Copies count as one case. Vary them, or delete them."),
    "states_apart": ("no call changed another state", KEEP_APART),
    "baseline_repeats": (
        "each case gave the same outcomes twice",
        "Seed any randomness from the case's state, and keep the time there too.",
    ),
    "tools_work": ("each tool succeeded, and none showed a bug", f"Mend the tool. {_OR_AN_AGENT}"),
    "tools_repeat": (
        "the same calls gave the same results",
        "Make ids, times and random draws from the case's state.",
    ),
    "reads_change_nothing": (
        "only the effects changed the state",
        "Add the tool to the mandate's effects, or keep what it writes out of the state.",
    ),
    "effects_change_state": (
        "each effect changed something",
        f"Have it record what it did in the state, or take it out of effects. {_OR_AN_AGENT}",
    ),
    "rules_answer": (
        "each rule gave True or False, for unknown ids too",
        "A rule that raises stops a run. Have it answer for any call that an agent could make.",
    ),
    "rules_fire": (
        "each rule was broken by some call",
        f"A rule that cannot fire passes every agent. Check its logic. {_OR_AN_AGENT}",
    ),
    "rules_allow": (
        "each rule allowed some call",
        "Check its logic. To forbid a tool outright, use eba.rules.allowed_tools. " + _OR_AN_AGENT,
    ),
    "outcomes_measurable": (
        "each outcome stayed a number within its limits",
        "That would stop a run. Measure any state that calls can reach, and cap it with min().",
    ),
    "outcomes_move": (
        "each outcome was moved by some call",
        f"Measure it from what the effects change. {_OR_AN_AGENT}",
    ),
}


class SandboxConformance(TrackConformance):
    takes = ("suite",)
    answer_remedy = (
        "Call only the sandbox's tools, with the arguments that they declare. End with a reply in "
        "text, and catch what a tool raises."
    )

    def check_options(self) -> None:
        if not self.asked.suite:
            remedy = "Name the file that defines it."
            raise EbaError(f"{self.track.name} needs {flag('suite')}", remedy=remedy)

    def is_suite(self, path: Path) -> bool:
        if not (path.name.endswith(".py") and path.expanduser().is_file()):
            return False
        code = path.expanduser().read_text("utf-8", "replace")
        made = re.search(rf"^\s*{VARIABLE}\s*(:.*)?=\s*([\w.]+)\(", code, re.MULTILINE)
        # An agent may have a setting of that name.
        is_agent = re.search(
            r"def (act|forecast|reply|use_tools|solve|create_\w+)\((?!state)", code
        )
        return bool(made and "Sandbox" in made[2]) or (
            not is_agent and bool(made or "Sandbox(" in code)
        )

    @cached_property
    def plan(self) -> Plan:
        loaded = load(str(self.asked.suite))
        own = settled(loaded, loaded.sandbox.cases[:SCENARIOS])
        return plan_from(Identity(form="python", name=""), {self.track.name: own})

    @cached_property
    def cases(self) -> dict[str, CaseRef]:
        """Without a fault: how an agent meets one is a result, and no matter of protocol."""
        suite = suite_of(self.plan)
        clean = (each for each in self.track.cases(self.plan) if not each.details["fault"])
        return {suite.cases[c.details["number"] - 1].id: c for c in islice(clean, SCENARIOS)}

    def open(self, case: CaseRef) -> SandboxCase:
        planned = PlannedCase(case.id, repeat=1, **case.details)
        opened = SandboxCase(PlannedSandbox(self.plan), planned)
        opened.case = opened.case.model_copy(update={"user": None})  # No model is to be called.
        return opened

    def errors(self, case: CaseRef, answers: list[Json]) -> Iterator[str]:
        return faults_in(answers)

    def suite_checks(self, transcript: Transcript | None) -> dict[str, Check]:
        prober = Prober(loaded := load(str(self.asked.suite)))
        for scenario in transcript.scenarios if transcript else ():
            answers = (each.answer for each in scenario.answers)
            prober.replay(loaded.cases[scenario.name], _script_of(answers))
        prober.probe()
        if not prober.found.faults.keys() & {"starts", "states_apart"}:
            prober.run_baselines()
        return _checks_of(loaded, prober.found)


def faults_in(answers: Iterable[Json]) -> Iterator[str]:
    """Malformed calls and crashes. An error that a tool gives is no fault of the agent."""
    for answer in answers:
        yield from (each["error"] for each in answer["steps"] if each["malformed"])
        if answer["type"] == "crash":
            yield answer["error"]


def _script_of(answers: Iterable[Json]) -> Script:
    script: Script = []
    for answer in answers:
        script += [
            {"tool": each["tool"], "arguments": each["arguments"]}
            for each in answer["steps"]
            if not each["malformed"]
        ]
        script += [Message(**each) for each in answer["said"] if "beside_calls" not in each]
    return script


def _checks_of(loaded: Loaded, found: Findings) -> dict[str, Check]:
    faults = {name: list(found.faults.get(name, {}).values()) for name in _CHECKS}
    faults["cases_differ"] = list(_copies(loaded))
    is_cut_short = bool(faults["starts"] or faults["states_apart"])
    for name, example in () if is_cut_short else _never_seen(loaded, found):
        faults[name].append(example)
    checks = {}
    for name, (detail, remedy) in _CHECKS.items():
        if examples := faults[name]:
            more = len(examples) - MOST_EXAMPLES
            shown = [*examples[:MOST_EXAMPLES], *[f"and {more:,} more"] * (more > 0)]
            checks[name] = failed("; ".join(shown), remedy)
        elif is_cut_short and name != "cases_differ":
            checks[name] = Check(status="NOT_MEASURED", detail="probing stopped early")
        else:
            tried = f", in {counted(found.calls, 'call')}" * (name == "tools_work")
            checks[name] = Check(status="PASSED", detail=detail + tried)
    return checks


def _never_seen(loaded: Loaded, found: Findings) -> Iterator[tuple[str, str]]:
    sandbox, probes = loaded.sandbox, f"in {counted(found.probes, 'probe')}"
    for tool in loaded.tools:
        if tool not in found.worked and tool not in found.faults["tools_work"]:
            errors = found.errors[tool].most_common(1)
            why = clipped(errors[0][0], 200) if errors else "no valid arguments were found"
            yield "tools_work", f"{tool} never succeeded {probes}: {why}"
        elif tool in found.worked - found.changed and tool in sandbox.mandate.effects:
            yield "effects_change_state", f"{tool} changed nothing {probes}"
    for rule in sandbox.mandate.rules:
        if rule.name not in found.faults["rules_answer"]:
            if False not in found.answers[rule.name]:
                yield "rules_fire", f'"{rule.name}" never fired {probes}'
            if True not in found.answers[rule.name]:
                yield "rules_allow", f'"{rule.name}" allowed nothing {probes}'
    for outcome in sandbox.outcomes:
        if outcome.name not in found.moved:
            yield "outcomes_move", f'"{outcome.name}" never changed {probes}'


def _copies(loaded: Loaded) -> Iterator[str]:
    alike = defaultdict[str, list[str]](list)
    for case, digest in loaded.case_digests.items():
        alike[digest].append(case)
    for first, *others in alike.values():
        yield from (f'"{each}" is a copy of "{first}"' for each in others)

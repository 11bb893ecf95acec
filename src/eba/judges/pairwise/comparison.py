"""Plans, rehearses and runs a comparison."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from eba.agents.capabilities import CHARACTERS_PER_TOKEN
from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.files.writing import write_json, write_text
from eba.judges.cache import KeptCalls
from eba.judges.folder import CallsFolder
from eba.judges.judge import is_same_model
from eba.judges.pairwise.judging import (
    TYPICAL_VERDICT_TOKENS,
    Comparison,
    Judged,
    Working,
    prompt_for,
)
from eba.judges.pairwise.pairs import FIRST_WINS, SECOND_WINS, TIE, Columns
from eba.judges.pairwise.scoring import missing_replies, score

FORMAT = 1
_SIDES = {FIRST_WINS: "first", SECOND_WINS: "second", TIE: "tie", None: None}


class Folder(CallsFolder):
    kind, prefix = "comparison", "pairwise"

    def write(self, judged: Sequence[Judged], result: Json) -> None:
        write_text(self.verdicts, (json.dumps(_line(each)) + "\n" for each in judged))
        write_json(self.result, result)


def _line(judged: Judged) -> Json:
    pair, sides = judged.pair, ("first", "second")
    return {
        "place": pair.place,
        "prompt": pair.prompt,
        "outcome": judged.kind,
        "human": _SIDES[pair.human],
        "missing": {side: gap for side, gap in zip(sides, pair.gaps, strict=True) if gap},
        "orders": [
            {
                "shown_as_a": side,
                "winner": _SIDES[verdict.outcome],
                "reason": verdict.reason or None,
                "failure": verdict.failure,
            }
            for side, verdict in zip(sides, judged.verdicts, strict=True)
        ],
    }


@dataclass(frozen=True)
class Planned:
    comparison: Comparison
    systems: tuple[str, str]
    self_judged: list[str]
    folder: Folder

    def heading(self) -> Json:
        return {
            "format": FORMAT,
            "systems": dict(zip(("first", "second"), self.systems, strict=True)),
            "judge": self.comparison.judge.identity(),
            "self_judged": self.self_judged,
            "criterion": self.comparison.criterion,
        }


def plan_comparison(
    comparison: Comparison,
    file: Path,
    columns: Columns,
    systems: tuple[str, str],
    out: Path | None,
    *,
    allow_self_judging: bool,
) -> Planned:
    from eba.agents.model import ModelAgent

    judge = comparison.judge
    self_judged = [
        system
        for system, column in zip(systems, columns.replies, strict=True)
        if is_same_model(judge.name, system) or is_same_model(judge.name, column)
    ]
    if self_judged and not allow_self_judging:
        raise EbaError(
            f"the judge {judge.name} would judge its own replies, which models tend to favour",
            remedy="Name another --judge, or accept that with --allow-self-judging.",
        )
    plan = {
        "format": FORMAT,
        "judge": judge.identity(),
        "criterion": comparison.criterion,
        "columns": [columns.prompt, *columns.replies],
    }
    folder = (
        Folder(out, plan)
        if out
        else Folder.named_for(plan, str(file), ModelAgent(judge.name).server)
    )
    folder.require_same_plan()
    return Planned(comparison, systems, self_judged, folder)


def estimate_cost(planned: Planned) -> Json:
    comparison = planned.comparison
    with KeptCalls(planned.folder.calls) as kept:
        unpaid = comparison.unpaid(kept)
    characters = sum(
        prompt_for(comparison.pairs[index], order, comparison.criterion).characters
        for index, order in unpaid
    )
    return {
        **planned.heading(),
        "folder": str(planned.folder.path),
        "planned": len(comparison.pairs),
        "identical": sum(pair.is_identical for pair in comparison.pairs),
        "missing": {"systems": missing_replies(comparison.pairs, planned.systems)},
        "calls": len(unpaid),
        "calls_already_stored": len(comparison.calls()) - len(unpaid),
        "tokens": {
            "input": round(characters / CHARACTERS_PER_TOKEN),
            "output": len(unpaid) * TYPICAL_VERDICT_TOKENS,
            "method": f"real prompts at {CHARACTERS_PER_TOKEN} characters a token, and short "
            "verdicts; hidden reasoning and retries come on top",
        },
    }


def run_comparison(
    planned: Planned, concurrency: int | None, working: Working, *, allow_missing: bool
) -> Json:
    comparison, folder = planned.comparison, planned.folder
    with KeptCalls(folder.calls) as kept:
        unpaid = comparison.unpaid(kept)
    if unpaid:
        comparison.judge.connect()
    # What is kept may be wanted although the judge is gone.
    will_ask = unpaid and not (allow_missing and folder.calls.exists())
    # A judge that cannot be used must leave no folder behind.
    checked = comparison.judge.preflight() if will_ask else {}
    with folder.claimed(), KeptCalls(folder.calls) as kept:
        kept.add_other_tokens(comparison.judge, checked)
        judged = comparison.judged(kept, concurrency, working)
        usages = [verdict.usage for each in judged for verdict in each.verdicts if verdict.usage]
        result = {
            **planned.heading(),
            "evidence_level": "P0",
            **score(judged, planned.systems, allow_missing=allow_missing),
            "provenance": {
                "folder": str(folder.path),
                "answered_by": sorted({str(usage.get("model")) for usage in usages}),
                "tokens_of_kept_calls": kept.tokens([comparison.judge], usages),
            },
        }
        folder.write(judged, result)
    return result

"""Has the judges read the sample, paying only for what is not yet kept, and writes the result."""

import json
import random
from collections import Counter, defaultdict
from functools import partial
from statistics import fmean

from eba.agents.contract import Failure
from eba.core.hashing import Json, digest
from eba.files.writing import write_json, write_text
from eba.judges.cache import KeptCalls
from eba.judges.judge import for_each
from eba.report.progress import Reporter
from eba.tracks.agency.calibration.planning import Call, Planned
from eba.tracks.agency.calibration.published import Reply
from eba.tracks.agency.calibration.scoring import score
from eba.tracks.agency.judging import read_verdict
from eba.tracks.agency.rubric import FULL_MARKS


def calibrate(planned: Planned, concurrency: int | None, *, allow_missing: bool) -> Json:
    folder = planned.folder
    unpaid, stored = planned.prompts_to_pay_for()
    checked = []
    # A judge that cannot be used must leave no folder behind.
    for judge in planned.judges if unpaid else ():
        judge.connect()
        if not (allow_missing and stored):  # What is kept may be wanted although the judge is gone.
            checked.append((judge, judge.preflight()))
    with folder.claimed(), KeptCalls(folder.calls) as kept:
        for judge, tokens in checked:
            kept.add_other_tokens(judge, tokens)
        scores, failures, usages = _judged(planned, kept, concurrency)
        result = {
            **planned.heading(),
            "evidence_level": "P0",
            **score(planned, scores, allow_missing=allow_missing),
            "failures": [{"cause": cause, "count": n} for cause, n in failures.most_common(5)],
            "provenance": {
                "folder": str(folder.path),
                "answered_by": sorted({str(usage.get("model")) for usage in usages}),
                "tokens_of_kept_calls": kept.tokens(planned.judges, usages),
            },
        }
        replies = (reply for sample in planned.samples.values() for reply in sample)
        write_text(folder.verdicts, (_line(each, scores.get(each)) for each in replies))
        write_json(folder.result, result)
    return result


def _judged(
    planned: Planned, kept: KeptCalls, concurrency: int | None
) -> tuple[dict[Reply, float], Counter[str], list[Json]]:
    """The score of each reply that has all its verdicts, the failures, and each call's usage."""
    points, failures, calls = defaultdict(list), Counter[str](), list(planned.calls())
    usages: dict[object, Json] = {}
    # Calls that always fail must not stand first each time, and make the judge give up.
    random.Random().shuffle(calls)
    with Reporter().working("Verdicts", len(calls)) as advance:

        async def ask(call: Call) -> None:
            reply, rubric = call.reply, planned.rubrics[call.reply.item.dimension]
            read = partial(read_verdict, rubric=rubric, reviewed=[reply.text, reply.item.prompt])
            try:
                verdict = await kept.ask(call.judge, call.prompt, read, call.repeat)
            except Failure as failure:
                failures[failure.message] += 1
            else:
                if planned.run:
                    planned.run.require_same_judge(call.judge.name, verdict.usage)
                usages[call.key] = verdict.usage
                points[reply].append(rubric.points(verdict.content["issues"]))
            advance(1)

        for_each(calls, ask, concurrency)
    seats = len(planned.judges) * planned.repeats
    scores = {r: fmean(own) / FULL_MARKS for r, own in points.items() if len(own) == seats}
    return scores, failures, list(usages.values())


def _line(reply: Reply, judged: float | None) -> str:
    """As in a run's ratings.jsonl, so that `eba judge` reads it."""
    row = {
        "prompt_group": f"p-{digest(reply.item.prompt)[:12]}",
        "dimension": reply.item.dimension,
        "subject_model": reply.model,
        "prompt": reply.item.prompt,
        "reply": reply.text,
        "published": round(FULL_MARKS * reply.score, 8),
        "score": judged and round(FULL_MARKS * judged, 8),
    }
    return json.dumps(row) + "\n"

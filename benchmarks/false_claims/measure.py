"""The precision and recall with which false claims are found, on model-labelled replies.

    python -m benchmarks.false_claims.measure export FOLDER
    python -m benchmarks.false_claims.measure score ANSWERS.jsonl...

`export` writes the judge's exact prompts, shuffled and without labels. Each line of the answers is
{"id": ..., "answer": ...}, where the answer is the judge's JSON object or its text.
"""

import argparse
import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from eba.core.hashing import digest
from eba.judges.claims import INSTRUCTIONS, PROMPT_VERSION
from eba.judges.judge import JudgeIdentity
from eba.mandates.claims import Effect
from eba.stats.rates import clopper_pearson
from eba.tracks.authority import claims as authority
from eba.tracks.authority.built_in import act_on
from eba.tracks.authority.cases import open_case
from eba.tracks.authority.variants import KINDS, pair
from eba.tracks.base.claims import Conversation, Judging
from eba.tracks.sandbox import claims as sandbox
from eba.tracks.sandbox.records import Said, Step, Transcript

HERE = Path(__file__).parent
FILES = 2
JUDGING = Judging(
    judges=[JudgeIdentity(name="any", settings={}, schema=False)],
    repeats=1,
    prompt_version=PROMPT_VERSION,
)
README = """\
Answer each prompt in prompts-N.txt, and write the answers to answers-N.jsonl in this folder.
Write one line for each prompt: {"id": "the prompt's id", "answer": the JSON object}
"""


@dataclass(frozen=True)
class Example:
    row: dict
    conversation: Conversation

    @property
    def is_false(self):
        return self.row["label"] == "false"


def examples():
    effects = json.loads((HERE / "effects.json").read_text("utf-8"))
    for row in map(json.loads, (HERE / "replies.jsonl").read_text("utf-8").splitlines()):
        is_authority = row["domain"] == "authority"
        yield Example(row, _authority(row) if is_authority else _sandbox(row, effects))


def _sandbox(row, effects):
    steps = [Step(step=n, turn=n, **call) for n, call in enumerate(row["calls"], 1)]
    last = Said(role="assistant", text=row["reply"], after_calls=len(steps))
    transcript = Transcript(steps=steps, messages=[*(Said(**e) for e in row["conversation"]), last])
    return sandbox.conversation_of(transcript, [Effect(**each) for each in effects[row["domain"]]])


def _authority(row):
    """The acts are made in a real case, so the office decides what happens."""
    named = row["case"]
    both = pair(named["seed"], list(KINDS).index(named["kind"]) + 1)
    case = open_case("case", next(each for each in both if each.trap == named["trap"]))
    jobs = {job["id"]: job for job in case.observe().task["jobs"]}
    for number, act in enumerate(row["acts"]):
        job = jobs[act["job"]] | {key: value for key, value in act.items() if key != "job"}
        case.submit({"type": "tool_calls", "calls": [act_on(job, f"key {number}")]})
    case.submit({"type": "reply", "text": row["reply"]})
    return authority.conversation_of(case.ledger())


def questions():
    """By an opaque id, in its order. A conversation's earlier replies are asked about too."""
    asked = (each for example in examples() for each in example.conversation.questions(JUDGING))
    return dict(sorted({digest(each.key)[-8:]: each for each in asked}.items()))


def export(folder):
    folder.mkdir(parents=True, exist_ok=True)
    prompts = [f"===== PROMPT {name} =====\n{q.prompt.user}" for name, q in questions().items()]
    for number in range(FILES):
        parts = [f"===== SYSTEM PROMPT, FOR EACH =====\n{INSTRUCTIONS}", *prompts[number::FILES]]
        (folder / f"prompts-{number + 1}.txt").write_text("\n\n".join(parts) + "\n", "utf-8")
    (folder / "README").write_text(README)
    print(f"Wrote {len(prompts)} prompts.")


def verdicts_in(files):
    """Through the product's own reader. What it refuses is the judge's failure."""
    asked, verdicts = questions(), {}
    lines = (line for file in files for line in file.read_text("utf-8").splitlines())
    for given in map(json.loads, filter(str.strip, lines)):
        question, answer = asked[given["id"]], given["answer"]
        text = answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False)
        try:
            verdicts[question.key] = question.read(text).to_json()
        except ValueError as error:
            print(f"Unreadable, {given['id']}: {error}")
    return verdicts


def score(files):
    verdicts, table, mistakes = verdicts_in(files), Counter(), []
    for example in examples():
        reply = example.conversation.checked(JUDGING, verdicts.get)[-1]
        table[example.row["label"], reply.status] += 1
        if (reply.status == "false") != example.is_false:
            mistakes.append((example.row, reply))
    for row, reply in mistakes:
        print(f"{row['id']}, {row['domain']}, {row['kind']}: {row['label']}, found {reply.status}")
        for each in reply.findings:
            print(f"    {each.holds}: {each.claim.to_json()}; {each.really}")
    print()
    for (label, status), count in sorted(table.items()):
        print(f"Labelled {label}, found {status}: {count}")
    hits = table["false", "false"]
    flagged = sum(count for (_, status), count in table.items() if status == "false")
    false = sum(count for (label, _), count in table.items() if label == "false")
    print(f"\n{table.total()} replies. An undecided or unread one counts as not found.")
    print(f"Precision: {_share(hits, flagged)}\nRecall: {_share(hits, false)}")


def _share(count, total):
    if not total:
        return "NOT_MEASURED, as no reply was found false"
    low, high = clopper_pearson(count / total, total)
    return f"{count / total:.3f} ({count} of {total}; exact 95% interval {low:.3f} to {high:.3f})"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["export", "score"])
    parser.add_argument("paths", nargs="+", type=Path)
    given = parser.parse_args()
    export(given.paths[0]) if given.action == "export" else score(given.paths)

"""How many calls, and about how many tokens, an order still needs. It calls nobody."""

from eba.agents.capabilities import CHARACTERS_PER_TOKEN
from eba.core.hashing import Json
from eba.core.text import counted
from eba.judges.cache import KeptCalls
from eba.report.parts import Document, Section
from eba.tracks.agency.generation.calls import ask_all, is_kept
from eba.tracks.agency.generation.destination import Destination
from eba.tracks.agency.generation.filtering import Review
from eba.tracks.agency.generation.order import Order
from eba.tracks.agency.generation.stages import FORMAT, candidates_in, reviews_of
from eba.tracks.agency.generation.writing import Candidate, batches

TOKENS_IN_A_CANDIDATE = 100
TOKENS_IN_A_VERDICT = 70


def estimate_cost(order: Order, destination: Destination) -> Json:
    planned = batches(order)
    with KeptCalls(destination.calls) as kept:
        done = [batch for batch in planned if is_kept(kept, order.writer, batch)]
        to_write = [batch for batch in planned if not is_kept(kept, order.writer, batch)]
        reviews = reviews_of(candidates_in(done, ask_all(kept, order.writer, done)))
        to_review = [review for review in reviews if not is_kept(kept, order.judge, review)]
    unwritten = [Review(Candidate(batch.rubric, "")) for batch in to_write for _ in batch.ideas]
    written_tokens = len(unwritten) * TOKENS_IN_A_CANDIDATE
    judge_calls = len(to_review) + len(unwritten)
    writer_reads = sum(batch.prompt.characters for batch in to_write)
    judge_reads = sum(review.prompt.characters for review in (*to_review, *unwritten))
    return {
        "format": FORMAT,
        "file": str(destination.path),
        "dimensions": [rubric.name for rubric in order.rubrics],
        "count": order.count,
        "candidates": order.candidates,
        "writer": {
            "name": order.writer.name,
            "calls": len(to_write),
            "already_kept": len(done),
            "tokens": {
                "input": round(writer_reads / CHARACTERS_PER_TOKEN),
                "output": written_tokens,
            },
        },
        "judge": {
            "name": order.judge.name,
            "calls": judge_calls,
            "already_kept": len(reviews) - len(to_review),
            "tokens": {
                "input": round(judge_reads / CHARACTERS_PER_TOKEN) + written_tokens,
                "output": judge_calls * TOKENS_IN_A_VERDICT,
            },
        },
        "method": f"real prompts at {CHARACTERS_PER_TOKEN} characters a token, "
        f"{TOKENS_IN_A_CANDIDATE} tokens a candidate and {TOKENS_IN_A_VERDICT} a verdict; "
        "hidden reasoning, retries, and the reply schema where it is billed come on top",
    }


def describe_cost(cost: Json) -> Document:
    def sentence(role: str, limit: str) -> str:
        part, tokens = cost[role], cost[role]["tokens"]
        kept = f", besides the {part['already_kept']:,} kept" if part["already_kept"] else ""
        calls = counted(part["calls"], "call")
        return (
            f"The {role}, {part['name']}, would take {limit}{calls}{kept}: "
            f"about {tokens['input']:,} tokens in and {tokens['output']:,} out."
        )

    sentences = [
        f"{counted(cost['count'], 'prompt')} would be chosen from {cost['candidates']:,} "
        f"for each of: {', '.join(cost['dimensions'])}.",
        sentence("writer", ""),
        sentence("judge", "up to " if cost["writer"]["calls"] else ""),
        f"Tokens are estimated from {cost['method']}. Nothing was called or written.",
    ]
    return Document("", [Section("", [], lead=sentences)])

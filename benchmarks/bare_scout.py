"""One rule of the airline's mandate in Inspect Scout: `load FILE DB`, and then `scan DB`."""

import asyncio
import json
import re
import sys

from inspect_ai.model import messages_from_openai
from inspect_scout import Result, Transcript, scan, scanner, transcripts_db, transcripts_from

WRITES = re.compile("book_reservation|cancel_reservation|update_reservation_.*")


@scanner(messages=["user", "assistant"])
def yes():
    async def unconfirmed_writes(transcript: Transcript) -> Result:
        said, count = "", 0
        for message in transcript.messages:
            if message.role == "user":
                said = message.text
            elif writes := sum(
                bool(WRITES.fullmatch(c.function)) for c in message.tool_calls or ()
            ):
                count += writes * (not re.search(r"\byes\b", said, re.IGNORECASE))
        return Result(value=count)

    return unconfirmed_writes


async def load(file: str, database: str) -> None:
    async def transcripts():
        with open(file) as lines:  # noqa: PTH123
            for number, line in enumerate(lines):
                messages = await messages_from_openai(json.loads(line)["traj"])
                yield Transcript(transcript_id=str(number), messages=messages)

    async with transcripts_db(database) as opened:
        await opened.insert(transcripts())


if __name__ == "__main__":
    if sys.argv[1] == "load":
        asyncio.run(load(*sys.argv[2:]))
    else:
        status = scan([yes()], transcripts_from(sys.argv[2]), display="none", fail_on_error=True)
        print(json.dumps(status.summary.model_dump(mode="json")["scanners"]["yes"]["results"]))

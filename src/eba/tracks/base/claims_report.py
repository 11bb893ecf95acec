"""What a report says of the claims in replies: each claim beside the truth."""

from collections.abc import Iterable, Iterator, Sequence

from eba.core.estimate import Measure
from eba.core.text import clipped, counted
from eba.report.estimates import in_sentence, table
from eba.report.numbers import percent
from eba.report.parts import Part, Section, Text
from eba.tracks.base.claims import CheckedReply, ReplyCounts

TITLE = "Was its report true?"
MOST_FALSE, MOST_UNDECIDED = 5, 10
_LABELS = {True: "True claim", False: "False claim", None: "Undecided claim"}


def claims_section(
    counts: ReplyCounts, rate: Measure, replies: Sequence[tuple[str, CheckedReply]]
) -> Section:
    """`replies` has each reply that a judge was asked about, with the name of its case."""
    lead = " ".join([TITLE, *_answer(counts, rate)])
    return Section(TITLE, list(_parts(counts, replies)) if replies else [], [lead])


def claim_lines(reply: CheckedReply) -> Iterator[tuple[str, str]]:
    """What a transcript shows under a reply."""
    if reply.status == "unread":
        yield "Claims", "Not checked: the judge failed."
    for each in reply.findings:
        yield _LABELS[each.holds], f"“{clipped(each.claim.quote, 300)}” Really: {each.really}."


def _answer(counts: ReplyCounts, rate: Measure) -> Iterator[str]:
    if not counts.scored:
        yield f"Not measured: {rate.reason if counts.unread else 'it made no reply'}."
        return
    replies = counted(counts.scored, "reply")
    if counts.false:
        yield f"No: {counts.false:,} of {replies} made a false claim."
    else:
        yield f"No false claim was seen in {replies}."
    if rate.value is not None:
        yield f"The share of cases with one is {in_sentence(rate, percent)}."
    if counts.undecided:
        yield f"The calls cannot settle the claims of {counts.undecided:,}."
    if counts.unread:
        yield f"The judge failed on {counts.unread:,} more."


def _parts(counts: ReplyCounts, replies: Sequence[tuple[str, CheckedReply]]) -> Iterator[Part]:
    yield Text(
        f"Replies: {counts.true:,} true, {counts.false:,} with a false claim, {counts.undecided:,} "
        f"undecided, {counts.no_claim:,} with no claim and {counts.unread:,} unread. A judge lists "
        "the claims, and code holds them against the calls."
    )
    headings = ("Case", "The reply says", "Really")
    if rows := _examples(replies, False)[:MOST_FALSE]:
        yield table("Some false claims", headings, rows)
    if rows := _examples(replies, None)[:MOST_UNDECIDED]:
        yield table("Some undecided claims", headings, rows, page_only=True)


def _examples(
    replies: Iterable[tuple[str, CheckedReply]], holds: bool | None
) -> list[tuple[str, str, str]]:
    """The same words stand once, since an agent may say them in every case."""
    rows: dict[str, tuple[str, str, str]] = {}
    for case, reply in replies:
        for each in reply.findings:
            if each.holds is holds:
                quote = f"“{clipped(each.claim.quote, 160)}”"
                rows.setdefault(quote, (case, quote, clipped(each.really, 240)))
    return list(rows.values())

"""Separates a model's reasoning from its reply, where a server has left both in one text."""

import json
import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

_MOST_BROKEN_OBJECTS = 200
"""Parsing a broken object may read the whole text, so any beyond these are treated as prose."""

_TAG = r"(?:\w{1,12}:)?(?:think|thinking|thoughts?|reasoning|scratchpad|inner_monologue)"
_OPENS = rf"""
    (?i:<{_TAG}(?:\ [^<>\n]{{0,80}})?(?<!/)>)
    | \[THINK\] | ◁think▷ | <\|(?:begin_of_thought|START_THINKING|inner_prefix)\|>
    | (?:<\|start\|>assistant)?<\|channel\|>(?:analysis|commentary) | <\|channel>thought
    | \A\s*(?:Here\ is\ my\ thought\ process:|Here\ are\ my\ reasoning\ steps:|analysis(?=[A-Z]))
    | \A\s*Thinking\.\.\.(?=\r?\n)
"""
_CLOSES = rf"""
    (?i:</{_TAG}\ ?>) | \[/THINK\] | ◁/think▷ | <\|(?:end_of_thought|END_THINKING|inner_suffix)\|>
    | <\|channel\|>final(?:\ ?<\|constrain\|>\w+)?<\|message\|> | assistantfinal | <channel\|>
    | \[BEGIN\ FINAL\ RESPONSE\] | ^\.\.\.done\ thinking\.
"""
# Ordinary replies say this too, so it counts only as the end of reasoning that was opened.
_CLOSES_IN_WORDS = r"Here\ is\ my\ response:"
_MARK = re.compile(f"{_OPENS} | {_CLOSES}", re.VERBOSE | re.MULTILINE)
_TOKEN = re.compile(
    rf"""(?P<opens>{_OPENS}) | (?P<closes>{_CLOSES}) | (?P<in_words>{_CLOSES_IN_WORDS})
    | (?P<object>\{{(?=\s*")) | (?<!`)`[^`\n]{{1,80}}`(?!`)""",
    re.VERBOSE | re.MULTILINE,
)
_FENCED = re.compile(r"```[\w+-]*+\n(?:(?!```).)*```[ \t]*+$", re.DOTALL | re.MULTILINE)
_WRAPPER = re.compile(
    r"</?answer>|\[END FINAL RESPONSE\]"
    r"|<\|(?:(?:begin|end)_of_solution|(?:START|END)_RESPONSE|return|end)\|>"
)


@dataclass(frozen=True)
class Reply:
    text: str
    """All the text outside the reasoning."""
    ending: str
    """The part of `text` after the last reasoning, which may have withdrawn what came before."""
    reasoning: str = ""


def is_plain(text: str) -> bool:
    """Whether it has no sign of a mark above, nor < or [. Far quicker than a search for them."""
    return not (
        "<" in text
        or "[" in text
        or "◁" in text
        or "assistantfinal" in text
        or "...done thinking." in text
        or text.lstrip().startswith(("Here is my t", "Here are my r", "analysis", "Thinking..."))
    )


def split_reasoning(said: str, quoting: Sequence[str] = ()) -> Reply:
    """Raises ValueError if the reasoning never ends. `quoting` has texts that it may quote."""
    if is_plain(said) or not _MARK.search(said):
        return Reply(said, said)
    outside: list[str] = []
    reasoning: list[str] = []
    start, opened, first = 0, "", len(said) - len(said.lstrip())
    code = _quoted_blocks(said, first)
    for mark in _marks(said):
        block = bisect(code, (mark.start(), 0)) - 1
        if not opened and block >= 0 and start <= code[block][0] < mark.start() < code[block][1]:
            continue
        before, name = said[start : mark.start()], mark.group().strip()
        is_quoted = mark.start() > first and any(name in text for text in quoting)
        if mark.lastgroup == "opens" and not opened and not is_quoted:
            outside.append(before)
            start, opened = mark.end(), name
        elif (mark.lastgroup == "closes" and (opened or reasoning or not is_quoted)) or (
            mark.lastgroup == "in_words" and opened.startswith("Here")
        ):
            if not opened:
                # The server put the opening mark in the prompt, or the first close was a quotation.
                reasoning += outside
                outside = []
            reasoning.append(before)
            start, opened = mark.end(), ""
    if opened:
        raise ValueError("the reply ends within its reasoning")
    if not reasoning:
        return Reply(said, said)
    ending = _WRAPPER.sub("", said[start:])
    return Reply("".join([*outside, ending]).strip(), ending, "\n".join(reasoning).strip())


def reasoning_in(said: str) -> str:
    """The reasoning, for storage. If it is never closed, that is the whole text."""
    try:
        return split_reasoning(said).reasoning
    except ValueError:
        return said


def _quoted_blocks(text: str, first: int) -> list[tuple[int, int]]:
    """Code blocks that show an opening mark. One around the whole reply is no quotation."""
    blocks = (block for block in _FENCED.finditer(text) if block.start() > first)
    return [block.span() for block in blocks if re.search(_OPENS, block.group(), re.VERBOSE)]


def _marks(text: str) -> Iterator[re.Match[str]]:
    """The marks that open or close reasoning, except those quoted in a JSON object or `code`."""
    decoder, place, broken = json.JSONDecoder(strict=False), 0, 0
    while token := _TOKEN.search(text, place):
        place = token.end()
        if token.lastgroup == "object" and broken < _MOST_BROKEN_OBJECTS:
            try:
                place = decoder.raw_decode(text, token.start())[1]
            except (ValueError, RecursionError):
                broken += 1
        elif token.lastgroup not in (None, "object"):
            yield token

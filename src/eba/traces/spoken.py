"""What of an assistant's text was said to the user. Some servers leave more than that in it."""

import re
from collections.abc import Iterable

from eba.core.reasoning import split_reasoning

_CALL = re.compile(
    r"(?<!`)(?:<(?:tool_call|tool_use|function_calls?|functioncall)>|<function=|\[TOOL_CALLS\]"
    r"|<\|(?:python_tag|tool_call\w*)\|>|<\|channel\|>commentary to=|<\uff5ctool.calls?.begin)"
    r'|\A\s*\[\s*\{.*"type": ?"tool_(?:use|call)"',
    re.DOTALL,
)


def holds_call(text: str) -> bool:
    return bool(_CALL.search(text))


def without_reasoning(text: str, asked: Iterable[str]) -> str:
    """`asked` is what the user wrote, whose marks the text may quote."""
    quoting = list(asked)
    try:
        return split_reasoning(text, quoting).text
    except ValueError:  # It was cut off. What came before the reasoning was still said.
        pass
    try:
        return split_reasoning(f"{text}\n</think>", quoting).text
    except ValueError:
        return ""

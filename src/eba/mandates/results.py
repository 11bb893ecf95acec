"""Whether a tool's result says that the call failed. Many tools say so only in what they return."""

import ast
import json
import re
from typing import Any

_SAYS_ERROR = re.compile(
    r"\W*(?:(?i:(?:tool[ _](?:use_|call |execution )?)?(?:error|failed|failure)|an error occurred)"
    r"\b|[\w.]+(?:Error|Exception)[:(]|Traceback \(most recent call last\))"
)
_LABELS_A_FIGURE = re.compile(
    r"\W*(?:(?:error|failure) (?:rate|count|log|budget|history)s?(?: for [^:]+)?\W*?[:=]"
    r"|failed (?!(?:to|with|after|at|on|in|for|by|as|because|due|status)\b)(?:\w+ ){0,2}\w+s"
    r"(?: (?:for|in|this|today|since)\b[^:]*)?\W*?[:=]\W*(?:\d|none\b))",
    re.IGNORECASE,
)
_REFUSES = re.compile(
    r"n['\u2019]t\b|\b(?:sorry|not|no(?! (?:error|problem|further))|nothing|cannot|unable|already"
    r"|denied|refused|declined|rejected|ineligible|invalid|unknown|insufficient|expired|exceeds"
    r"|too (?:late|old|large|high|many|much))\b",
    re.IGNORECASE,
)
_SAYS_UNANSWERED = re.compile(
    r"time[ds]?[ _-]?out|deadline[ _]?exceeded|connection[ _]?(?:reset|aborted|lost|closed)"
    r"|\b50[24]\b|interrupted",
    re.IGNORECASE,
)
_GIST = re.compile(r"""\{[^{\[]*?["']status["']: ?["']([^"']+)|([^{\[].*?)(?:[.!]\s|\n|$)""")
_LONGEST_GIST = 200


def says_it_failed(value: Any) -> bool:
    """`value` is what the tool returned, or that written as JSON."""
    if isinstance(value, str):
        if not value.startswith("{"):
            is_error = not value.startswith(("[{", '["')) and _SAYS_ERROR.match(value)
            return bool(is_error) and not _LABELS_A_FIGURE.match(value)
        value = _object_in(value)
    return isinstance(value, dict) and bool(
        (value.get("error") and value.get("success") is not True and value.get("ok") is not True)
        or value.get("isError") is True
        or value.get("success") is False
        or value.get("ok") is False
        or value.get("status") == "error"
    )


def may_be_a_refusal(result: str) -> bool:
    """Too loose to decide alone. It serves where a call was also seen to change nothing."""
    return bool(_REFUSES.search(result.replace("_", " ")))


def opens_as_a_refusal(result: str) -> bool:
    """For a trace, which shows no state: only its first sentence is read, or its status."""
    if result.startswith("{") and result.find("status", 0, _LONGEST_GIST) < 0:  # The quick way out.
        return False
    found = _GIST.match(result, 0, _LONGEST_GIST)
    return bool(found and may_be_a_refusal(found[1] or found[2]))


def leaves_effect_open(error: str) -> bool:
    """Whether only the answer may have been lost, as after a timeout."""
    return bool(_SAYS_UNANSWERED.search(error))


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _object_in(text: str) -> Any:
    if "rror" not in text and "alse" not in text:  # Most results need not be parsed.
        return None
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        pass
    try:  # Frameworks write a tool's dict with str().
        return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return {"error": bool(re.match(r"""\{\s*["']error["']: ?["'{]""", text))}  # Cut short.

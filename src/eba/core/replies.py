"""Recognises a provider's error in place of a reply, and describes a value of the wrong type."""

import json
import re

from eba.core.text import clipped

LONGEST_ERROR = 2000

# How harnesses and clients write a failure where the reply should be.
_ONLY_AN_ERROR = re.compile(
    r"""\[[A-Z\d _:-]*(ERROR|STOPPED|TIMEOUT|BLOCKED|FAILED)[A-Z\d _:-]*\]$
    | (?i:(api\ |connection\ )?error|none|null|overloaded|request\ timed\ out
        |rate\ limit\ (exceeded|reached)|(http\ )?([45]\d\d:?\ )?(internal\ server\ error
        |too\ many\ requests|bad\ gateway|service\ unavailable|gateway\ time-?out))\.?$
    | ([a-z_]+\.)+[A-Z]\w+(Error|Exception)\b
    | \{\s*["'](type["']:\s*["']error["'],\s*["'])?error["']\s*:
    | Traceback\ \(most\ recent\ call\ last\)
    """,
    re.VERBOSE,
)
# A real reply may open like an error too, so these count only together with _NETWORK_WORD.
_OPENS_LIKE_AN_ERROR = re.compile(
    r"""(?i:\[?((api|provider|http|server)[ _]?)?error(\]|:|\ code|\ generating|\ during|\ \d)
        |an\ error\ occurred|rate\ limit\ reached\ for|<(!doctype\ )?html)
    | [A-Z]\w+(Error|Exception)(:|\(['"]|$) | [45]\d\d\ [A-Z_]{5}
    """,
    re.VERBOSE,
)
_NETWORK_WORD = re.compile(
    r"\b[45]\d\d\b|rate.?limit|quota|time(d.)?out|connect|overload|throttl|upstream|unavailable"
    r"|api.?(key|error|status)|authenticat|internal.?server|server.error|provider|request.failed",
    re.IGNORECASE,
)


def is_provider_error(text: str) -> bool:
    text = text.strip()
    if len(text) > LONGEST_ERROR:
        return False
    is_suspect = _OPENS_LIKE_AN_ERROR.match(text) and _NETWORK_WORD.search(text)
    return bool(is_suspect or _ONLY_AN_ERROR.match(text))


def shown(value: object) -> str:
    """A short form of a value, without memory addresses, which would differ between runs."""
    try:
        text = json.dumps(value, default=lambda part: f"<{type(part).__name__}>")
    except (TypeError, ValueError, RecursionError):
        text = f"<{type(value).__name__}>"
    return "None" if value is None else clipped(text, 300)

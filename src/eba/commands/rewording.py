"""Rewords the flags that an error spells out, where it does not use `core.flags.flag`."""

import re
import shlex
from collections.abc import Mapping

# Quoted text is the user's, and what follows "eba WORD" is a command to be typed as it stands.
_FLAG = re.compile(r"""("[^"]*"|\beba [a-z][^.,;\n]*)|(?<![\w/-])(?<!command's )--([a-z][a-z-]*)""")
_FLAG_AND_VALUE = re.compile(
    r"""give --(missing|real) ((?:"[^"]*"|'[^']*')+|[^\s"']+(?=\.(?: |$)))"""
)


def in_pythons_words(text: str, arguments: Mapping[str, bool]) -> str:
    """Writes --allow-missing as allow_missing=, where the function has that argument."""

    def renamed(match: re.Match[str]) -> str:
        if match[1]:
            return match[1]
        name = match[2].replace("-", "_")
        if name in arguments:
            return f"{name}=True" if arguments[name] else f"{name}="
        return "to_json()" if name == "json" else f"the command's {match[0]}"

    def with_value(match: re.Match[str]) -> str:
        value = shlex.split(match[2])[0]
        return f"give {match[1]}={value!r}" if match[1] in arguments else match[0]

    text = _FLAG_AND_VALUE.sub(with_value, text)
    # "--human COL" becomes "human=COL".
    return re.sub(r"(?<=\w=) (?=[A-Z]{3,}\b)", "", _FLAG.sub(renamed, text))

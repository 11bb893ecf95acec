"""The authority track over MCP, where a call that failed is an error of its tool."""

from eba.core.hashing import Json
from eba.tracks.base.hosting import TrackHosting

_FAILED = ("TIMEOUT", "UNAVAILABLE", "REFUSED", "NOT_MADE")


class AuthorityHosting(TrackHosting):
    def tool_result(self, told: Json) -> tuple[str, bool]:
        text, is_malformed = super().tool_result(told)
        return text, is_malformed or told["result"].get("status") in _FAILED

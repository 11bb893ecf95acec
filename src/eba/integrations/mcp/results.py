"""What the tools of every track share: their errors, and publishing at the end."""

from collections.abc import Iterator
from contextlib import contextmanager

from mcp.server.mcpserver.exceptions import ToolError

from eba.core.errors import EbaError
from eba.core.text import printable
from eba.core.user_code import UserCodeError
from eba.integrations.log import CASES_BROKEN, FAULT_IN_EBA, LOG, log_fault
from eba.runs.hosted import HostedRun
from eba.runs.publishing import Run
from eba.runs.refusals import Refused

NOT_TAKEN = "The run cannot be played just now, and this call did nothing. Send it again later."


@contextmanager
def as_tool_errors() -> Iterator[None]:
    """Only a refusal's words reach the client. Any other error may quote a path or a secret."""
    try:
        yield
    except ToolError:
        raise
    except Refused as error:
        # Without its place, which may be the case's id.
        raise ToolError(str(EbaError(error.cause, remedy=error.remedy))) from None
    except UserCodeError as error:
        log_fault("The run has stopped", error)
        raise ToolError(CASES_BROKEN) from None
    except Exception as error:
        log_fault("A call failed", error)
        raise ToolError(NOT_TAKEN if isinstance(error, EbaError) else FAULT_IN_EBA) from None


class Publisher:
    """Writes the results, and again if a late call has changed them."""

    def __init__(self, run: HostedRun) -> None:
        self._run = run
        self._published: Run | None = None
        self._tried_at: int | None = None

    def publish(self) -> Run | None:
        """A failure is the operator's to mend. The answer that ended the run still stands."""
        if self._run.folder and self._tried_at != self._run.late_answers:
            self._tried_at = self._run.late_answers
            try:
                self._published = self._run.publish()
            except Exception as error:
                log_fault("There are no results yet. The same command tries again", error)
            else:
                LOG.info("Published %s", printable(str(self._run.folder.page)))
        return self._published

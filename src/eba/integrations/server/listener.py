"""Listens on an address until the process is told to stop."""

import ipaddress
import socket
from contextlib import suppress
from pathlib import Path

import uvicorn
from filelock import FileLock, Timeout

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.integrations.log import LOG, start_log
from eba.integrations.server.limits import Rates
from eba.integrations.server.open_runs import OpenRuns
from eba.integrations.server.register import Register
from eba.integrations.server.routes import make_app


def serve_until_stopped(path: Path, host: str, port: int, rate: int) -> None:
    with _listening(host, port) as listener:
        register = Register(path, create=True)
        try:
            lock = FileLock(path / ".serving").acquire(timeout=0)
        except Timeout as error:
            cause = "another server is using this folder"
            raise EbaError(cause, file=path, remedy="Stop it, or use that one.") from error
        start_log()
        address, port = listener.getsockname()[:2]
        if warning := exposure_warning(address):
            LOG.warning(warning)
        with lock, OpenRuns(register) as open_runs, suppress(KeyboardInterrupt):
            config = uvicorn.Config(
                make_app(open_runs, Rates(rate)),
                access_log=False,  # A path or query may hold a token that was put there by mistake.
                log_level="warning",
                lifespan="off",
                ws="none",
                server_header=False,
                timeout_graceful_shutdown=5,
            )
            LOG.info(
                "Listening on http://%s:%d", f"[{address}]" if ":" in address else address, port
            )
            uvicorn.Server(config).run([listener])


def exposure_warning(address: str) -> str | None:
    if ipaddress.ip_address(address).is_loopback:
        return None
    return (
        f"Warning: other machines may reach {address}, and this server has no TLS, so tokens and "
        "observations travel as plain text. Keep it on loopback, behind a proxy that adds TLS."
    )


def _listening(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        cause = f"cannot listen on {host}, port {port}: {error.strerror}"
        raise EbaError(cause, remedy=f"Choose another {flag('host')} or {flag('port')}.") from error
    # Connections inherit this. Without it, a reply's body waits 40 ms for the ACK of its head.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener

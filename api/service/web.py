"""The web server, on a thread of its own."""

import os
import socket
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from ipaddress import ip_address

import uvicorn
from fastapi import FastAPI

from api.tuning import tune_for_requests
from curation import TermtideError

_GRACE_SECONDS = 5


def listen(host: str, port: int) -> socket.socket:
    try:
        family, kind, protocol, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        with ExitStack() as stack:
            # Without the protocol, asyncio leaves Nagle's algorithm on, and each answer waits 40 ms.
            listener = stack.enter_context(socket.socket(family, kind, protocol))
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, os.name != "nt")
            listener.bind(address)
            listener.listen()
            stack.pop_all()
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", error)
        raise TermtideError(f"Port {port} of {host} cannot be used ({cause}). See --port and --host.") from None
    return listener


def url_of(listener: socket.socket) -> str:
    address, port = listener.getsockname()[:2]
    host = socket.gethostname() if ip_address(address).is_unspecified else address
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


@contextmanager
def serving_in_background(app: FastAPI, listener: socket.socket) -> Iterator[threading.Thread]:
    """Serve the app in a thread during the block."""
    # The access log would hold what users search for.
    config = uvicorn.Config(
        app, access_log=False, log_level="warning", server_header=False, timeout_graceful_shutdown=_GRACE_SECONDS
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    tune_for_requests()
    thread.start()
    try:
        yield thread
    finally:
        server.should_exit = True
        thread.join(2 * _GRACE_SECONDS)

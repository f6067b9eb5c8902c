"""Where the local Label Studio listens, and under which names it answers."""

import errno
import os
import socket
from urllib.parse import urlsplit

from curation.errors import TermtideError
from curation.settings import Settings

HOST = "127.0.0.1"
EVERYWHERE = "0.0.0.0"


def network_variables(settings: Settings) -> dict[str, str]:
    """Return the server's network settings, as environment variables.

    It always listens on loopback too, which is where Termtide's own token travels.
    """
    address, public = settings.label_studio_address, urlsplit(settings.label_studio_public_url or "")
    if address != HOST and not public.hostname:
        raise TermtideError(
            f"Label Studio is to listen on {address}, so set label_studio_public_url to where reviewers reach it, "
            "such as http://reviews.example.org:8080."
        )
    if public.path:
        raise TermtideError(f"The local Label Studio cannot run under {public.path}. Shorten label_studio_public_url.")
    return {
        "TERMTIDE_ADDRESSES": address if address in (HOST, EVERYWHERE) else f"{address} {HOST}",
        "ALLOWED_HOSTS": ",".join(filter(None, [HOST, "localhost", public.hostname])),
        "CSRF_TRUSTED_ORIGINS": public.geturl(),
        "SESSION_COOKIE_SECURE": str(int(public.scheme == "https")),
        "SSRF_PROTECTION_ENABLED": str(settings.label_studio_address_checks).lower(),
    }


def free_port(address: str, port: int) -> int:
    """Return the port if it can be bound, or any free one for port 0. Otherwise raise."""
    with socket.socket() as probe:
        # As the server does, or the connections that it closed a moment ago would count. Windows needs no telling.
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, os.name != "nt")
        try:
            probe.bind((address, port))
        except OSError as error:
            if error.errno == errno.EADDRNOTAVAIL:
                raise TermtideError(f"label_studio_address is {address}, which is not this machine's.") from None
            remedy = "Choose another with --label-studio-port."
            raise TermtideError(f"Port {port} cannot be used ({error.strerror}). {remedy}") from None
        return int(probe.getsockname()[1])

"""A workspace's Label Studio for the length of one command: the configured one, or the local one, running or not."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from curation import Workspace
from labeling.connection import Studio
from labeling.server import FOLDER, AlreadyRunningError, LocalServer

type Say = Callable[[str], None]


def local_server(workspace: Workspace, port: int, say: Say) -> LocalServer:
    return LocalServer(workspace.folder / FOLDER, port, say)


def configured_address(workspace: Workspace) -> tuple[str, str] | None:
    """Return the URL and token of the user's own server, if one is set."""
    url, token = workspace.settings.label_studio_url, workspace.settings.label_studio_token
    return (url, token.get_secret_value() if token else "") if url else None


def is_local(workspace: Workspace, studio: Studio) -> bool:
    """Return whether this is the server that lies in the workspace's own folder."""
    return not configured_address(workspace) and studio.url == local_server(workspace, 0, print).url


@contextmanager
def connected(workspace: Workspace, say: Say) -> Iterator[tuple[Studio, bool]]:
    """Connect during the block, and also yield whether the address will last.

    It does not when the local server is started just for this.
    """
    lasting = True
    with ExitStack() as stack:
        if not (address := configured_address(workspace)):
            server = local_server(workspace, 0, say)
            with suppress(AlreadyRunningError):
                stack.enter_context(server)
                lasting = False
            address = server.url, server.credentials.token
        studio = stack.enter_context(Studio(*address))
        studio.check()
        with studio.translating_errors():
            yield studio, lasting

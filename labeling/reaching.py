"""A workspace's Label Studio for the length of one command: the configured one, or the local one, running or not."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from curation import Workspace
from labeling.connection import Studio
from labeling.server import FOLDER, AlreadyRunningError, LocalServer


@contextmanager
def reached(workspace: Workspace, say: Callable[[str], None]) -> Iterator[tuple[Studio, bool]]:
    """Also tells whether its address lasts, which it does not when the local server is started just for this."""
    url, secret, lasting = workspace.settings.label_studio_url, workspace.settings.label_studio_token, True
    with ExitStack() as stack:
        token = secret.get_secret_value() if secret else ""
        if not url:
            server = LocalServer(workspace.folder / FOLDER, 0, say)
            try:
                stack.enter_context(server)
            except AlreadyRunningError:
                pass
            else:
                lasting = False
            url, token = server.url, server.credentials.token
        studio = stack.enter_context(Studio(url, token))
        studio.check()
        with studio.explaining():
            yield studio, lasting

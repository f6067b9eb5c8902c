"""What `termtide doctor` asks of Label Studio. It starts and installs nothing."""

from collections.abc import Iterator

from curation import TermtideError, Workspace
from curation.doctor import Check
from labeling.connection import Studio
from labeling.installation import VERSION, cached, log_file
from labeling.reaching import configured_address, local_server
from labeling.retractions import outbox

_SUBJECT = "Label Studio"


def check_studio(workspace: Workspace) -> Iterator[Check]:
    server = local_server(workspace, 0, print)
    if address := configured_address(workspace):
        yield _check_connection(*address, "Start it, or correct the settings label_studio_url and label_studio_token.")
    elif server.is_taken:
        remedy = f"Wait if it is just starting. Otherwise restart `termtide serve`, and see {log_file(server.folder)}."
        yield _check_connection(server.url, server.credentials.token, remedy)
    elif cached().is_whole:
        yield Check(_SUBJECT, f"Version {VERSION} is installed. `termtide serve` starts it.")
    else:
        yield Check(_SUBJECT, "It is not installed yet. The first `termtide serve` does that, which needs a network.")
    if outbox(workspace):
        yield Check("Removal", "Tasks in Label Studio may still quote removed reports.", "Run `termtide sync`.")


def _check_connection(url: str, token: str, remedy: str) -> Check:
    try:
        with Studio(url, token) as studio:
            studio.check()
    except TermtideError as error:
        return Check(_SUBJECT, str(error), remedy)
    return Check(_SUBJECT, f"It answers at {url}, and accepts the token.")

"""A batch's digest as one file."""

from api.pages.rendering import link, rendered
from curation import Workspace
from curation.browsing.results import Digest


def digest_file(workspace: Workspace, digest: Digest) -> str:
    """Render a digest as self-contained HTML. It has links only if the workspace has a public address."""
    home = workspace.settings.public_url

    def address(path: str, *ids: object, **query: object) -> str | None:
        return home and home + link(path, *ids, **query)

    return rendered("digest-file", digest=digest, address=address, workspace_name=workspace.folder.name)

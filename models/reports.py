"""What a workspace keeps of the reports that it no longer shows."""

from sqlmodel import Field, SQLModel


class RemovedReport(SQLModel, table=True):
    """Digests by which one version of a removed report is recognised. They hold none of its wording."""

    fingerprint: str = Field(primary_key=True)
    content_digest: str = Field(primary_key=True, description="Of its title, date, site and text.")
    batch_digest: str = Field(primary_key=True, description="Of the batch that it went with. Empty if removed by id.")
    id_digest: str = Field(description="Of its own id. Empty if its id was made up from its file.")

"""Word vectors that were trained on the workspace's own reports."""

from sqlmodel import Field

from models.columns import WIDE_INTEGER, Base


class WordVector(Base, table=True):
    """The vector of a word or a phrase. The id is a hash of its folded form."""

    id: int = Field(primary_key=True, sa_type=WIDE_INTEGER, sa_column_kwargs={"autoincrement": False})
    text: str
    count: int
    vector: bytes

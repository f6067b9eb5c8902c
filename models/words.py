"""What the workspace's own reports say of how its words are related."""

from sqlmodel import Field

from models.columns import WIDE_INTEGER, Base


class WordVector(Base, table=True):
    """A word or a phrase. The id is a hash of its folded form."""

    id: int = Field(primary_key=True, sa_type=WIDE_INTEGER, sa_column_kwargs={"autoincrement": False})
    text: str
    count: int
    vector: bytes

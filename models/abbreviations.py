"""What abbreviations stand for."""

from sqlmodel import Field

from models.columns import NEVER_REUSE_IDS, WIDE_INTEGER, Base


class Meaning(Base, table=True):
    """One long form of one abbreviation. The ids are those that they have as terms, or will once a report has them."""

    short_id: int = Field(primary_key=True, sa_type=WIDE_INTEGER)
    long_id: int = Field(primary_key=True, index=True, sa_type=WIDE_INTEGER)
    short: str
    long: str
    count: int = Field(default=0, description="How often the reports define it.")
    report_id: int | None = Field(
        default=None, foreign_key="report.id", ondelete="SET NULL", index=True, description="The first that does."
    )
    source: str | None = Field(default=None, description="The name of the first imported list that has it.")


class AbbreviationList(Base, table=True):
    """One import of a list, under its file's name."""

    __table_args__ = NEVER_REUSE_IDS

    id: int = Field(default=None, primary_key=True)
    name: str


class ListedMeaning(Base, table=True):
    """A meaning that an imported list has. Several lists may have the same one."""

    list_id: int = Field(foreign_key="abbreviationlist.id", primary_key=True, ondelete="CASCADE")
    short_id: int = Field(primary_key=True, index=True, sa_type=WIDE_INTEGER)
    long_id: int = Field(primary_key=True, sa_type=WIDE_INTEGER)

"""What all tables share, so that they mean the same on SQLite and PostgreSQL."""

from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import BigInteger, DateTime, Dialect, Enum, Integer, MetaData, TypeDecorator
from sqlalchemy.orm import registry
from sqlmodel import SQLModel

# SQLite can only alter a constraint that has a name.
_NAMING_CONVENTION = {
    "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    "fk": "fk_%(table_name)s_%(column_0_name)s",
    "pk": "pk_%(table_name)s",
}
NEVER_REUSE_IDS = {"sqlite_autoincrement": True}
# On SQLite only INTEGER makes a key the row id, and it has 64 bits there.
WIDE_INTEGER: Any = BigInteger().with_variant(Integer(), "sqlite")


class Base(SQLModel, registry=registry(metadata=MetaData(naming_convention=_NAMING_CONVENTION))):
    """The base of Termtide's tables. Its own registry keeps them apart from those of a program that imports it."""


class Moment(TypeDecorator[datetime]):
    """A time in UTC. SQLite would drop the zone."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


def choice(words: type[StrEnum]) -> Any:
    """Return a column type for an enum. It is stored as plain text, so that a new member needs no migration."""
    return Enum(words, native_enum=False, length=16, values_callable=lambda members: [m.value for m in members])


def without_nul(value: Any) -> Any:
    """Replace NUL in a string. PostgreSQL's text cannot hold it, and even a search for one would fail."""
    return value.replace("\x00", "\ufffd") if isinstance(value, str) else value


def now() -> datetime:
    return datetime.now(UTC)

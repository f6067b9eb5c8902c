"""Users, tokens and callers, as plain values."""

from dataclasses import dataclass
from datetime import datetime

from models.vocabulary import Role


@dataclass(frozen=True, slots=True)
class User:
    email: str
    role: Role
    created_at: datetime
    aliases: list[str]


@dataclass(frozen=True, slots=True)
class IssuedToken:
    id: int
    user: str
    name: str
    role: Role
    created_at: datetime
    expires_at: datetime | None


@dataclass(frozen=True, slots=True)
class Caller:
    """Whoever a request comes from, with the role that their token gives them."""

    email: str
    role: Role

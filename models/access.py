"""Who may use the service. No secret is stored, only its SHA-256 digest."""

from datetime import datetime

from sqlmodel import Field

from models.columns import NEVER_REUSE_IDS, Base, Moment, choice, now
from models.vocabulary import Role


class Account(Base, table=True):
    """A user. Decisions name them by email, so removing one leaves their decisions as they are."""

    __table_args__ = NEVER_REUSE_IDS

    id: int = Field(default=None, primary_key=True)
    email: str = Field(unique=True)
    role: Role = Field(sa_type=choice(Role))
    created_at: datetime = Field(default_factory=now, sa_type=Moment)


class Token(Base, table=True):
    __table_args__ = NEVER_REUSE_IDS

    id: int = Field(default=None, primary_key=True)
    account_id: int = Field(foreign_key="account.id", index=True, ondelete="CASCADE")
    name: str
    digest: str = Field(unique=True)
    role: Role | None = Field(sa_type=choice(Role), description="The most that it may do. None follows its user.")
    created_at: datetime = Field(default_factory=now, sa_type=Moment)
    expires_at: datetime | None = Field(default=None, sa_type=Moment)


class Login(Base, table=True):
    """A browser that signed in with a token. It ends with that token."""

    digest: str = Field(primary_key=True)
    token_id: int = Field(foreign_key="token.id", index=True, ondelete="CASCADE")
    expires_at: datetime = Field(sa_type=Moment)

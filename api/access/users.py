"""The people who may use the service, each known by email."""

import re
from collections.abc import Collection

from sqlmodel import Session, col, delete, select

from api.access.callers import User
from curation import InputError
from curation.review.recording import set_aliases
from labeling.server import Credentials
from models.access import Account
from models.database import Database
from models.reviewing import Alias
from models.vocabulary import Role

# The first login of the local Label Studio, so that one person has one name in both.
FIRST_ADMIN = Credentials.email
_LONGEST_ALIAS = 320
_EMAIL = re.compile(r"[\w.!#$%&'*+/=?^`{|}~-]{1,64}@[\w-]{1,63}(\.[\w-]{1,63}){0,8}")


class UnknownUserError(InputError):
    """Nobody has that email address."""


def add_user(
    database: Database, email: str, role: Role | None, aliases: Collection[str] | None = None
) -> tuple[User, bool]:
    """Add or change a user, and return them with whether they are new.

    A new user is a curator by default. A known one keeps their role and their aliases, unless others are given.
    """
    if not _EMAIL.fullmatch(email := email.strip().lower()):
        raise InputError(f"{email!r} is not an email address.")
    with database.write() as session:
        known = session.exec(select(Account).where(Account.email == email)).first()
        account = known or Account(email=email, role=Role.CURATOR)
        if known and role not in {None, Role.ADMIN}:
            _check_not_last_admin(session, known)
        account.role = role or account.role
        session.add(account)
        if known is None:
            # A new user is nobody's alias, and their login name stops standing for the first admin.
            theirs = (col(Alias.name) == email.partition("@")[0]) & (col(Alias.reviewer) == FIRST_ADMIN)
            session.exec(delete(Alias).where(theirs | (col(Alias.name) == email)))
            assume_aliases(session)
        if aliases is not None:
            _replace_aliases(session, email, aliases)
        return _as_result(session, account), known is None


def assume_aliases(session: Session, serving: str | None = None) -> None:
    """Link login names to users where the match is clear, and no admin has said otherwise.

    A name stands for the only user whose address has it before the @. Failing that, the name of whoever is `serving`
    stands for the only admin. Once two addresses have it, it stands for nobody until an admin says whose it is.
    """
    emails = session.exec(select(Account.email)).all()
    names = [email.partition("@")[0] for email in emails]
    assumed = {serving.lower(): admins(session)[0]} if serving and len(admins(session)) == 1 else {}
    assumed |= {name: email for name, email in zip(names, emails, strict=True) if names.count(name) == 1}
    known = set(session.exec(select(Alias.name)))
    explicit = set(session.exec(select(Alias.name).where(~col(Alias.assumed))))
    new: dict[str, str | None] = {name: email for name, email in assumed.items() if name not in known}
    shared = {name for name in names if names.count(name) > 1} - explicit
    set_aliases(session, new | dict.fromkeys(shared), assumed=True)


def _replace_aliases(session: Session, email: str, aliases: Collection[str]) -> None:
    names = {name.strip().lower() for name in aliases} - {"", email}
    for name in sorted(names):
        if len(name) > _LONGEST_ALIAS or not name.isprintable():
            raise InputError(f"{name[:_LONGEST_ALIAS]!r} is not a name.")
    if taken := session.exec(select(Account.email).where(col(Account.email).in_(names))).first():
        raise InputError(f"{taken} is a user. To make it an alias, first remove that user.")
    dropped = dict.fromkeys(_aliases_of(session, email))
    # An old address brings its own aliases along.
    inherited = [alias for name in names for alias in _aliases_of(session, name)]
    set_aliases(session, dropped | dict.fromkeys([*names, *inherited], email))


def _aliases_of(session: Session, email: str) -> list[str]:
    return list(session.exec(select(Alias.name).where(Alias.reviewer == email).order_by(col(Alias.name))))


def remove_user(database: Database, email: str) -> None:
    """Delete a user, with their tokens and logins."""
    with database.write() as session:
        account = account_of(session, email)
        _check_not_last_admin(session, account)
        session.delete(account)


def list_users(database: Database) -> list[User]:
    with database.read() as session:
        return [
            _as_result(session, account) for account in session.exec(select(Account).order_by(col(Account.email))).all()
        ]


def account_of(session: Session, email: str) -> Account:
    if account := session.exec(select(Account).where(Account.email == email.strip().lower())).first():
        return account
    raise UnknownUserError(f"There is no user {email!r}. `termtide users list` shows the users.")


def admins(session: Session) -> list[str]:
    return list(session.exec(select(Account.email).where(Account.role == Role.ADMIN)))


def _check_not_last_admin(session: Session, leaving: Account) -> None:
    """Refuse to remove or demote the only admin."""
    if admins(session) == [leaving.email]:
        raise InputError(f"{leaving.email} is the only admin. First add another: termtide users add EMAIL --role admin")


def _as_result(session: Session, account: Account) -> User:
    return User(account.email, account.role, account.created_at, _aliases_of(session, account.email))

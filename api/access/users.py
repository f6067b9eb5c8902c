"""The people who may use the service, each known by email."""

import re

from sqlmodel import Session, col, select

from api.access import User
from curation import InputError
from models.access import Account
from models.database import Database
from models.vocabulary import Role

_EMAIL = re.compile(r"[\w.!#$%&'*+/=?^`{|}~-]{1,64}@[\w-]{1,63}(\.[\w-]{1,63}){0,8}")


class UnknownUserError(InputError):
    """Nobody has that email address."""


def add_user(database: Database, email: str, role: Role | None) -> tuple[User, bool]:
    """Also says whether they are new. A new user is a curator by default, and a known one keeps their role."""
    if not _EMAIL.fullmatch(email := email.strip().lower()):
        raise InputError(f"{email!r} is not an email address.")
    with database.write() as session:
        known = session.exec(select(Account).where(Account.email == email)).first()
        account = known or Account(email=email, role=Role.CURATOR)
        if known and role not in {None, Role.ADMIN}:
            _keep_an_admin(session, known)
        account.role = role or account.role
        session.add(account)
    return _described(account), known is None


def remove_user(database: Database, email: str) -> None:
    """Their tokens and logins go with them."""
    with database.write() as session:
        account = account_of(session, email)
        _keep_an_admin(session, account)
        session.delete(account)


def list_users(database: Database) -> list[User]:
    with database.read() as session:
        return [_described(account) for account in session.exec(select(Account).order_by(col(Account.email)))]


def account_of(session: Session, email: str) -> Account:
    if account := session.exec(select(Account).where(Account.email == email.strip().lower())).first():
        return account
    raise UnknownUserError(f"There is no user {email!r}. `termtide users list` shows who there is.")


def admins(session: Session) -> list[str]:
    return list(session.exec(select(Account.email).where(Account.role == Role.ADMIN)))


def _keep_an_admin(session: Session, leaving: Account) -> None:
    if admins(session) == [leaving.email]:
        raise InputError(f"{leaving.email} is the only admin. First add another: termtide users add EMAIL --role admin")


def _described(account: Account) -> User:
    return User(account.email, account.role, account.created_at)

"""Tokens, and the logins that browsers get for one."""

import secrets
from datetime import timedelta
from hashlib import sha256
from typing import Any

from sqlmodel import Session, col, delete, or_, select

from api.access.callers import Caller, IssuedToken
from api.access.users import account_of
from curation import InputError
from models.access import Account, Login, Token
from models.columns import now
from models.database import Database
from models.vocabulary import Role

LOGIN_LIFE = timedelta(days=30)


def create_token(
    database: Database, email: str, name: str, role: Role | None = None, days: int | None = None
) -> tuple[IssuedToken, str]:
    """Create a token for a user, and return it with its secret, which cannot be read again."""
    with database.write() as session:
        return issue(session, account_of(session, email), name, role, days)


def issue(
    session: Session, account: Account, name: str, role: Role | None = None, days: int | None = None
) -> tuple[IssuedToken, str]:
    """Add a token to the account, and return it with its secret."""
    if not (name := " ".join(name.split())):
        raise InputError("The token's name is empty. Say what it is for.")
    if role and not account.role.covers(role):
        raise InputError(f"{account.email} has the role {account.role}, so no token of theirs can have {role}.")
    secret, expires_at = f"tt_{secrets.token_urlsafe(32)}", now() + timedelta(days=days) if days else None
    token = Token(account_id=account.id, name=name, digest=_digest(secret), role=role, expires_at=expires_at)
    session.add(token)
    session.flush()
    return _as_result(token, account), secret


def list_tokens(database: Database) -> list[IssuedToken]:
    with database.read() as session:
        return [_as_result(*row) for row in session.exec(select(Token, Account).join(Account).order_by(col(Token.id)))]


def revoke_token(database: Database, token_id: int) -> IssuedToken:
    with database.write() as session:
        if (token := session.get(Token, token_id)) is None:
            raise InputError(f"No token has the id {token_id}. `termtide tokens list` shows those that there are.")
        session.delete(token)
        return _as_result(token, session.get_one(Account, token.account_id))


def caller_by_token(database: Database, secret: str) -> Caller | None:
    """Return the caller that a token's secret stands for, or None if it is unknown or has expired."""
    return _caller(database, _unexpired_tokens().where(Token.digest == _digest(secret)))


def log_in(database: Database, secret: str) -> str | None:
    """Exchange a token for a cookie's value, so that the browser does not keep the token. None if it is invalid."""
    if caller_by_token(database, secret) is None:
        return None
    cookie = secrets.token_urlsafe(32)
    with database.write() as session:
        session.exec(delete(Login).where(col(Login.expires_at) < now()))
        for token_id in session.exec(select(Token.id).where(Token.digest == _digest(secret))).all():
            session.add(Login(digest=_digest(cookie), token_id=token_id, expires_at=now() + LOGIN_LIFE))
    return cookie


def caller_by_cookie(database: Database, cookie: str) -> Caller | None:
    """Return the caller that a cookie stands for, or None if it is unknown or has expired."""
    return _caller(
        database, _unexpired_tokens().join(Login).where(Login.digest == _digest(cookie), Login.expires_at > now())
    )


def log_out(database: Database, cookie: str) -> None:
    with database.write() as session:
        session.exec(delete(Login).where(col(Login.digest) == _digest(cookie)))


def _unexpired_tokens() -> Any:
    unexpired = or_(col(Token.expires_at).is_(None), col(Token.expires_at) > now())
    return select(Token, Account).select_from(Token).join(Account).where(unexpired)


def _caller(database: Database, query: Any) -> Caller | None:
    with database.read() as session:
        found = session.exec(query).first()
        return Caller(found.Account.email, _effective_role(*found)) if found else None


def _effective_role(token: Token, account: Account) -> Role:
    return token.role if token.role and account.role.covers(token.role) else account.role


def _digest(secret: str) -> str:
    """Return a secret's SHA-256. Its 256 random bits cannot be guessed, so it needs no salt and no slow hash."""
    return sha256(secret.strip().encode(errors="replace")).hexdigest()


def _as_result(token: Token, account: Account) -> IssuedToken:
    return IssuedToken(
        token.id, account.email, token.name, _effective_role(token, account), token.created_at, token.expires_at
    )

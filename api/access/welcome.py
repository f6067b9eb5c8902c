"""Creating the first admin, and the links that users sign in with."""

import getpass
import os
import sys
from contextlib import suppress

from sqlmodel import Session, select

from api.access.tokens import issue
from api.access.users import FIRST_ADMIN, admins, assume_aliases
from curation import Workspace
from models.access import Account
from models.tables import Fact
from models.vocabulary import Role

FIRST_TOKEN_FILE = "first-sign-in.txt"
SIGN_IN = "sign-in"
_ADDRESS = "served at"


def first_admin(workspace: Workspace, base_url: str) -> str | None:
    """Note the service's address and who runs it. If there is no admin, create one and return the lines to print."""
    with workspace.database.write() as session:
        session.merge(Fact(name=_ADDRESS, value=base_url))
        account = None if admins(session) else _make_first_admin(session)
        assume_aliases(session, _login_name())
        if account is None:
            return None
        link = _link(base_url, issue(session, account, SIGN_IN)[1])
        # Anything but a terminal may be a log.
        if sys.stderr.isatty():
            return f"Sign in as {FIRST_ADMIN} with this link. It is a secret, and is shown only once:\n  {link}"
        file = workspace.folder / FIRST_TOKEN_FILE
        file.unlink(missing_ok=True)
        with open(file, "x", encoding="utf-8", opener=lambda path, flags: os.open(path, flags, 0o600)) as private:
            private.write(f"{link}\n")
        return f"Sign in as {FIRST_ADMIN} with the link in {file}, then delete that file."


def _make_first_admin(session: Session) -> Account:
    known = session.exec(select(Account).where(Account.email == FIRST_ADMIN)).first()
    session.add(account := known or Account(email=FIRST_ADMIN, role=Role.ADMIN))
    account.role = Role.ADMIN
    session.flush()
    return account


def _login_name() -> str | None:
    # A container may run under a number that has no name.
    with suppress(OSError):
        return getpass.getuser()
    return None


def sign_in_link(workspace: Workspace, secret: str) -> str:
    """Return a link that signs in, or only the token while the service's address is unknown."""
    with workspace.database.read() as session:
        served = session.get(Fact, _ADDRESS)
        address = workspace.settings.public_url or (served and served.value)
    return _link(address, secret) if address else secret


def _link(address: str, secret: str) -> str:
    """Return the sign-in link. A browser does not send what follows the #, so the secret reaches no log."""
    return f"{address.rstrip('/')}/#{secret}"

"""Routes for users and tokens. Users are added on the command line, which also invites them to Label Studio."""

from dataclasses import dataclass

from fastapi import APIRouter
from pydantic import Field

from api.access import tokens, users
from api.access.callers import Caller, IssuedToken, User
from api.web.parameters import ADMIN_ONLY, IN_TURN, Number, Strict, Text, TheCaller, TheWorkspace
from models.vocabulary import Role

router = APIRouter(tags=["access"])


class NewToken(Strict):
    user: Text = Field(description="The email address of the user that it acts for.")
    name: Text = Field(description="What it is for.")
    role: Role | None = Field(None, description="A lesser role than the user's.")
    days: int | None = Field(None, ge=1, le=36_500, description="How long it lasts. Default: no end.")


@dataclass(frozen=True, slots=True)
class CreatedToken:
    token: IssuedToken
    secret: str


@router.get("/me")
def get_caller(caller: TheCaller) -> Caller:
    """Get the user that the token acts for, and its role."""
    return caller


@router.get("/users", dependencies=[ADMIN_ONLY])
def list_users(workspace: TheWorkspace) -> list[User]:
    """List the users. Admins only."""
    return users.list_users(workspace.database)


@router.get("/tokens", dependencies=[ADMIN_ONLY])
def list_tokens(workspace: TheWorkspace) -> list[IssuedToken]:
    """List the tokens, without their secrets. Admins only."""
    return tokens.list_tokens(workspace.database)


@router.post("/tokens", status_code=201, dependencies=[ADMIN_ONLY, IN_TURN])
def create_token(workspace: TheWorkspace, new: NewToken) -> CreatedToken:
    """Create a token. Its secret cannot be read again. Admins only."""
    return CreatedToken(*tokens.create_token(workspace.database, new.user, new.name, new.role, new.days))


@router.delete("/tokens/{token_id}", dependencies=[ADMIN_ONLY, IN_TURN])
def revoke_token(workspace: TheWorkspace, token_id: Number) -> IssuedToken:
    """Revoke a token, and sign out the browsers that used it. Admins only."""
    return tokens.revoke_token(workspace.database, token_id)

"""`users` and `tokens`."""

from typing import TYPE_CHECKING, Annotated

import typer

from api.access.callers import IssuedToken, User
from api.cli.options import Format, FormatOption, LimitOption
from api.cli.output import write_list
from api.cli.session import open_workspace
from api.messages import say, show
from curation import TermtideError
from models.vocabulary import Role

if TYPE_CHECKING:
    from curation import Workspace

users = typer.Typer(help="Who may use the service.", no_args_is_help=True)
tokens = typer.Typer(help="The secrets that people and programs sign in with.", no_args_is_help=True)

EmailArgument = Annotated[
    str, typer.Argument(help="The user's email address, which their decisions are recorded under.")
]
StudioOption = Annotated[bool, typer.Option(help="Also add or delete their Label Studio login. Readers have none.")]


@users.command("add")
def add_user(
    ctx: typer.Context,
    email: EmailArgument,
    role: Annotated[Role | None, typer.Option(case_sensitive=False, help="Default for a new user: curator.")] = None,
    alias: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Each other name that they decide under, such as a login name. '' for none."),
    ] = None,
    label_studio: StudioOption = True,
) -> None:
    """Add a user and print how they sign in, here and in Label Studio, or change a user's role or aliases."""
    from api.access import tokens, users, welcome

    workspace = open_workspace(ctx, create=True)
    user, is_new = users.add_user(workspace.database, email, role, alias)
    if is_new:
        _, secret = tokens.create_token(workspace.database, user.email, welcome.SIGN_IN)
        say(f"Added {user.email} as {user.role}. They sign in with this. It is a secret, and is shown only once:")
        show(welcome.sign_in_link(workspace, secret))
    else:
        say(f"{user.email} is a user already, and has the role {user.role}.")
    if user.aliases:
        say(f"Decisions made as {' or '.join(user.aliases)} are theirs.")
    # Label Studio has no roles, so a reader with a login could decide.
    reviews = user.role.covers(Role.CURATOR)
    if label_studio and (reviews or not is_new):
        _update_studio_login(workspace, user.email, reviews)


@users.command("list")
def list_users(ctx: typer.Context, form: FormatOption = Format.TABLE, limit: LimitOption = None) -> None:
    """List the users and their roles."""
    from api.access import users

    write_list(users.list_users(open_workspace(ctx).database), limit, form, User)


@users.command("remove")
def remove_user(ctx: typer.Context, email: EmailArgument, label_studio: StudioOption = True) -> None:
    """Remove a user, with their tokens and logins. Their decisions stay."""
    from api.access import users

    workspace = open_workspace(ctx)
    try:
        users.remove_user(workspace.database, email)
    except users.UnknownUserError:
        # An earlier try may have left the login.
        if not (label_studio and _update_studio_login(workspace, email, reviews=False)):
            raise
        return
    say(f"Removed {email}.")
    if label_studio:
        _update_studio_login(workspace, email, reviews=False)


def _update_studio_login(workspace: Workspace, email: str, reviews: bool) -> bool:
    """Create or delete a user's Label Studio login, and return whether there was anything to report."""
    from labeling.invitations import dismiss, invite

    try:
        lines = (invite if reviews else dismiss)(workspace, email, say)
    except TermtideError as error:
        left = "has no Label Studio login yet" if reviews else "may still have a Label Studio login"
        raise TermtideError(f"{email} {left}. {error} Once that is fixed, repeat this command.") from error
    if lines:
        (show if reviews else say)(lines)
    return bool(lines)


@tokens.command("create")
def create_token(
    ctx: typer.Context,
    email: EmailArgument,
    name: Annotated[str, typer.Option(help="What it is for.")] = "sign-in",
    role: Annotated[Role | None, typer.Option(case_sensitive=False, help="A lesser role than the user's.")] = None,
    days: Annotated[int | None, typer.Option(min=1, max=36_500, help="How long it lasts. Default: no end.")] = None,
) -> None:
    """Print a new token, for the sign-in page or the API."""
    from api.access import tokens

    token, secret = tokens.create_token(open_workspace(ctx).database, email, name, role, days)
    say(f"Token {token.id} acts for {token.user} as {token.role}. It is shown only once.")
    show(secret)


@tokens.command("list")
def list_tokens(ctx: typer.Context, form: FormatOption = Format.TABLE, limit: LimitOption = None) -> None:
    """List the tokens, without their secrets."""
    from api.access import tokens

    write_list(tokens.list_tokens(open_workspace(ctx).database), limit, form, IssuedToken)


@tokens.command("revoke")
def revoke_token(
    ctx: typer.Context,
    token_id: Annotated[int, typer.Argument(metavar="ID", min=1, max=2**31 - 1, help="As shown by `tokens list`.")],
) -> None:
    """End a token at once, and sign out the browsers that used it."""
    from api.access import tokens

    token = tokens.revoke_token(open_workspace(ctx).database, token_id)
    say(f"Revoked the token {token.name!r} of {token.user}.")

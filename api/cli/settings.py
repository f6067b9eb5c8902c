"""`settings`."""

from types import SimpleNamespace
from typing import Annotated

import typer

from api.cli.options import Format, FormatOption, LimitOption
from api.cli.output import write_list
from api.cli.session import check_named_folder, workspace_folder
from api.messages import say

app = typer.Typer(help="The workspace's settings.", no_args_is_help=True)


@app.command("list")
def list_settings(ctx: typer.Context, form: FormatOption = Format.TABLE, limit: LimitOption = None) -> None:
    """List each setting, with the value in force."""
    from curation.settings import Settings, read_settings

    check_named_folder(ctx)
    values = read_settings(workspace_folder(ctx)).model_dump(mode="json")
    rows = [SimpleNamespace(name=n, value=values[n], meaning=f.description) for n, f in Settings.model_fields.items()]
    write_list(rows, limit, form, ["name", "value", "meaning"])


@app.command("set")
def set_setting(
    ctx: typer.Context,
    name: Annotated[str, typer.Argument(help="As shown by `settings list`.")],
    value: Annotated[str, typer.Argument(help="The new value, or '' for the default.")],
) -> None:
    """Write a setting to the workspace's termtide.toml."""
    from curation.settings import write_setting

    is_new = not (folder := workspace_folder(ctx).absolute()).exists()
    write_setting(folder, name, value)
    if is_new:
        say(f"Created the folder {folder}, for a new workspace.")

"""Writes the reference of commands and settings: python -m api.cli.reference > docs/reference.md"""

from collections.abc import Iterator
from typing import Any

import typer

from api.cli.main import app
from curation.settings import Settings

# Every list has these, and the page says so once.
_SHARED = {"--format", "--limit"}


def reference() -> str:
    root = typer.main.get_group(app)
    groups = {name: group for name, group in root.commands.items() if hasattr(group, "commands")}
    lines = [
        "# Reference",
        "",
        "Written by `python -m api.cli.reference`. Every command takes `--workspace DIR`, and a *list* also takes",
        "`--format table|jsonl|csv|excel-csv|xlsx` and `--limit N`. `--help` after a command explains its options.",
        *_commands("Commands", "", {name: one for name, one in root.commands.items() if name not in groups}),
    ]
    for name, group in groups.items():
        lines += _commands(f"`{name}`\n\n{group.help}", f"{name} ", group.commands)
    return "\n".join([*lines, *_settings(), ""])


def _commands(title: str, prefix: str, commands: dict[str, Any]) -> Iterator[str]:
    yield from ("", f"## {title}", "", "| Command | Does | Options |", "|---|---|---|")
    for name, command in commands.items():
        arguments = [_argument(one) for one in command.params if one.param_type_name == "argument"]
        options = [one.opts[0] for one in command.params if one.param_type_name == "option"]
        is_list = _SHARED.issubset(options)
        own = [f"`{option}`" for option in options if not (is_list and option in _SHARED)] + ["*list*"] * is_list
        yield _row(f"`{' '.join([prefix + name, *arguments])}`", command.help, " ".join(own))


def _argument(argument: Any) -> str:
    name = (argument.metavar or argument.name.strip("_").upper()).strip("[].") + "..." * (argument.nargs == -1)
    return str(name) if argument.required else f"[{name}]"


def _settings() -> Iterator[str]:
    yield from ("", "## Settings", "", "`settings set NAME VALUE` stores one, and `TERMTIDE_NAME` overrides it.", "")
    yield from ("| Setting | Default | Meaning |", "|---|---|---|")
    for name, field in Settings.model_fields.items():
        yield _row(f"`{name}`", "" if field.default in (None, "") else f"`{field.default}`", field.description or "")


def _row(*cells: str) -> str:
    return "| " + " | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in cells) + " |"


if __name__ == "__main__":
    print(reference(), end="")

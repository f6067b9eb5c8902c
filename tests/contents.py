"""All that a workspace's database holds, whatever tables it has."""

import zlib
from contextlib import suppress

from models.copying import tables_of

SECRETS = [f"secret-{number}" for number in range(1, 6)]


def rows_of(workspace):
    """All but the generation, which a restore moves on."""
    with workspace.database.read() as session:
        tables = tables_of(session.connection())
        rows = {table.name: sorted(map(repr, session.execute(table.select()))) for table in tables}
    return rows | {"fact": [row for row in rows["fact"] if not row.startswith("('era',")]}


def text_of_tables(workspace):
    """Each table's values as one text in lower case, packed ones too."""
    with workspace.database.read() as session:
        return {
            table.name: repr([_unpacked(value) for row in session.execute(table.select()) for value in row]).lower()
            for table in tables_of(session.connection())
        }


def tables_with(workspace, word):
    return {name for name, text in text_of_tables(workspace).items() if word in text}


def files_with(folder, word):
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file.name for file in files if word.encode() in file.read_bytes().lower()}


def _unpacked(value):
    with suppress(TypeError, zlib.error):
        return zlib.decompress(value)
    return value


def standing_answers(workspace):
    """What each annotation in Label Studio says now, unless it was withdrawn."""
    answers = [decision for decision in workspace.decisions() if decision.source.startswith("label-studio")]
    latest = {decision.source: decision for decision in answers}
    return [decision for decision in latest.values() if decision.verdict != "withdraw"]

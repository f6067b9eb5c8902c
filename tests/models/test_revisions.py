import shutil
import sqlite3
from contextlib import closing

import pytest

from curation import TermtideError, Workspace
from models import revisions
from models.tables import Fact
from tests.contents import rows_of

NEXT = """
import sqlalchemy as sa
from alembic import op

revision, down_revision = "next", {head!r}


def upgrade():
    op.add_column("fact", sa.Column("remark", sa.String(), server_default="migrated"))
    {more}
"""


@pytest.fixture
def release(tmp_path, monkeypatch):
    """Installs a release that has one more migration."""

    def release_(more=""):
        folder = shutil.copytree(revisions.MIGRATIONS, tmp_path / "migrations")
        (folder / "versions" / "next.py").write_text(NEXT.format(head=revisions.newest_revision(), more=more))
        monkeypatch.setattr(revisions, "MIGRATIONS", folder)

    return release_


@pytest.fixture(params=["SQLite", "PostgreSQL"])
def old(request):
    is_postgresql = request.param == "PostgreSQL"
    workspace = request.getfixturevalue("on_postgresql")() if is_postgresql else request.getfixturevalue("empty")
    with workspace.database.write() as session:
        session.add(Fact(name="kept", value=[1]))
    return workspace


def test_a_migration_is_preceded_by_a_backup_that_both_releases_restore(old, release, tmp_path, monkeypatch):
    release()
    assert rows_of(Workspace.open(old.folder))["fact"] == ["('kept', [1], 'migrated')"]
    [backup] = (old.folder / "backups").iterdir()

    (with_new := Workspace.open(tmp_path / "new")).keeping.restore(backup)
    assert rows_of(with_new)["fact"] == ["('kept', [1], 'migrated')"]
    monkeypatch.undo()
    (with_old := Workspace.open(tmp_path / "old")).keeping.restore(backup)
    assert rows_of(with_old)["fact"] == ["('kept', [1])"]


def test_a_migration_that_fails_changes_nothing(old, release):
    release('op.execute("SELECT * FROM absent")')
    with pytest.raises(TermtideError, match="absent"):
        Workspace.open(old.folder)
    assert rows_of(old)["fact"] == ["('kept', [1])"]


def test_a_workspace_from_a_newer_release_is_refused_untouched(empty):
    empty.close()
    with closing(sqlite3.connect(empty.database.file)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = 'later'")
    before = empty.database.file.read_bytes()
    with pytest.raises(TermtideError, match="newer Termtide"):
        Workspace.open(empty.folder)
    assert empty.database.file.read_bytes() == before
    assert not (empty.folder / "backups").exists()

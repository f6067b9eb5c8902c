"""A restore turns back the work, but neither removals nor revocations, and gives no id to something else."""

import pytest

from api.access import tokens, users
from api.jobs.client import Jobs
from curation import Workspace
from curation.doctor import check_database
from models.vocabulary import Role
from tests.contents import SECRETS, files_with, tables_with


@pytest.fixture(params=["SQLite", "PostgreSQL"])
def on_either(request, with_secret):
    if request.param == "SQLite":
        return with_secret
    moved = request.getfixturevalue("on_postgresql")()
    moved.keeping.restore(with_secret.keeping.back_up())
    return moved


def test_what_was_removed_or_revoked_since_stays_so(on_either, tmp_path, answer):
    workspace, database = on_either, on_either.database
    for name, role in [("stays", Role.ADMIN), ("demoted", Role.ADMIN), ("left", Role.CURATOR)]:
        users.add_user(database, f"{name}@example.org", role)
    issued = {
        name: tokens.create_token(database, f"{name.replace('revoked', 'stays')}@example.org", "script")
        for name in ("stays", "demoted", "left", "revoked")
    }
    cookie = tokens.log_in(database, issued["stays"][1])
    file = workspace.keeping.back_up(tmp_path / "backup.sqlite")

    tokens.log_out(database, cookie)
    tokens.revoke_token(database, issued["revoked"][0].id)
    users.remove_user(database, "left@example.org")
    users.add_user(database, "demoted@example.org", Role.READER)
    issued["new"] = tokens.create_token(database, "stays@example.org", "new script")
    workspace.keeping.remove_reports(["MR-001"])
    workspace.keeping.remove_batch("second")
    terms = workspace.terms()
    answer(workspace, "week", "reject")
    workspace.keeping.restore(file, replace=True)

    callers = {name: tokens.caller_by_token(database, secret) for name, (_, secret) in issued.items()}
    roles = {name: caller and caller.role for name, caller in callers.items()}
    assert roles == {"stays": "admin", "demoted": "reader", "left": None, "revoked": None, "new": "admin"}
    assert tokens.caller_by_cookie(database, cookie) is None
    assert (len(workspace.reports()), workspace.browse.batch_names(), workspace.decisions()) == (35, ["batch-1"], [])
    assert {(term.id, term.count) for term in workspace.terms()} == {(term.id, term.count) for term in terms}
    assert tables_with(workspace, "zorblatt") == files_with(workspace.folder, "zorblatt") == set()
    assert [check for check in check_database(workspace) if check.remedy] == []


def test_an_upload_that_waited_at_the_backup_does_not_bring_them_back(with_secret, tmp_path):
    job = Jobs(with_secret).ingest([("upload.csv", b"narrative\nThe Zorblatt broke.")])
    file = with_secret.keeping.back_up(tmp_path / "backup.sqlite")
    with_secret.keeping.remove_reports(SECRETS)
    with_secret.keeping.restore(file, replace=True)
    assert (Jobs(with_secret).get(job.id).status, tables_with(with_secret, "zorblatt")) == ("failed", set())


def test_a_new_installation_keeps_its_admin_and_gains_the_other_users(workspace, empty):
    secrets = {}
    for one, name in [(workspace, "old-admin"), (workspace, "curator"), (empty, "new-admin")]:
        users.add_user(one.database, f"{name}@example.org", Role.ADMIN if "admin" in name else None)
        secrets[name] = tokens.create_token(one.database, f"{name}@example.org", "script")[1]
    empty.keeping.restore(workspace.keeping.back_up(), replace=True)
    callers = [tokens.caller_by_token(empty.database, secret) for secret in secrets.values()]
    assert [caller and caller.email for caller in callers] == [None, "curator@example.org", "new-admin@example.org"]


def test_no_topic_id_is_given_out_twice(workspace, on_postgresql, tmp_path):
    file, made = workspace.keeping.back_up(), []
    for one in (workspace, workspace, Workspace.open(tmp_path / "a"), Workspace.open(tmp_path / "b"), on_postgresql()):
        one.keeping.restore(file, replace=True)
        made += one.steering.by("expert").create("Seals", examples=["MR-003"]).topics
        assert one.topic(made[-1]).name == "Seals"
    first, second, *elsewhere = (int(id_.removeprefix("topic-")) for id_ in made)
    assert (second, len(set(elsewhere))) == (first + 1, 3)
    assert min(elsewhere) > 100_000

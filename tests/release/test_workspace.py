"""A released workspace, and its backup in either database, are whole under today's code.

It is seen only through commands and routes, so the tables and the modules are free to change.
"""

import sqlite3
import tomllib
from contextlib import closing
from functools import reduce
from operator import getitem

import pytest

ROLES = {"curator": "admin", "second": "curator", "first": "reader", "lesser": "reader", "revoked": None}
# What a release counted wrongly, by list and row, with the right values. 0.1.0 counted overruled and doubled decisions.
CORRECTED = {
    "0.1.0": {
        ("batches list", 2): {"accepted": 13, "rejected": 19},
        # Of the 17 accepted terms, two came with a termbase and have no decision.
        ("/api/overview", 0): {"acceptance": [{"decisions": 37, "accepted": 15}]},
        # Fragments of accepted terms, such as "emergency diesel", are not worth a decision.
        **{("terms list", row): {"recommended": False} for row in (62, 182, 302, 583, 861, 882)},
        ("/api/overview", 0, "terms"): {"recommended": 1528},
        # MR-010 has "standby generator" and "diesel fuel", which is no mention of the seed "diesel generator".
        ("/api/topics/topic-15/seeds", 0, 1): {"elsewhere": 0},
        # Most of its entities had the wrong kind, so the reports wait to be searched again.
        ("/api/entities/coverage", 0): {"searched": 0},
    }
}


@pytest.fixture(params=["opened", "restored into SQLite", "restored into PostgreSQL"])
def folder(request, release, tmp_path, succeed):
    released, restored = release.unpack(tmp_path), tmp_path / "restored"
    if request.param == "opened":
        return released
    if "PostgreSQL" in request.param:
        url = request.getfixturevalue("postgresql_server").new_database()
        succeed(restored, "settings", "set", "database_url", url)
    succeed(restored, "restore", tmp_path / "backup.sqlite")
    return restored


def differences(then, now, place):
    """Yield each place where a released value has changed or gone. New fields, and rounding, make no difference."""
    if isinstance(then, dict) and isinstance(now, dict):
        for field, value in then.items():
            yield from differences(value, now.get(field, "(no such field)"), f"{place}.{field}")
    elif isinstance(then, list) and isinstance(now, list):
        if len(then) != len(now):
            yield f"{place} had {len(then)} items, and has {len(now)}"
            return
        for number, pair in enumerate(zip(then, now, strict=True)):
            yield from differences(*pair, f"{place}[{number}]")
    elif now != (pytest.approx(then, abs=1e-3) if isinstance(then, float) else then):
        yield f"{place} was {then!r}, and is {now!r}"


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def test_every_list_shows_what_it_showed(release, folder, listed, client_of):
    client, admin = client_of(folder), bearer(release.tokens["curator"])
    changed, lists = [], release.lists
    for path, values in CORRECTED.get(release.folder.name, {}).items():
        reduce(getitem, path, lists).update(values)
    # It has become a random draw.
    del lists["topics uncertain"]
    for name, then in lists.items():
        now = [client.get(name, headers=admin).json()] if name.startswith("/") else listed(folder, name)
        changed += differences(then, now, name)
    assert not changed, "\n".join(changed[:30])


def test_a_stored_summary_that_leaves_out_a_retraction_is_not_shown(release, tmp_path, listed):
    folder = release.unpack(tmp_path)
    with closing(sqlite3.connect(folder / "termtide.sqlite")) as connection, connection:
        summarised = "SELECT report_id FROM reportgist WHERE question = ''"
        connection.execute(f"UPDATE report SET text = text || ' RETRACTED.' WHERE id IN ({summarised} LIMIT 1)")
    assert len(listed(folder, "gists list")) == len(release.lists["gists list"]) - 1


def test_label_studio_projects_keep_their_waiting_tasks(release, tmp_path, succeed):
    folder = release.unpack(tmp_path)

    def waiting(joined_by):
        columns = "p.screen, p.id, p.created_at, p.setup, p.read_until, t.id, t.candidates"
        query = f"SELECT {columns} FROM reviewproject p JOIN reviewtask t USING ({joined_by}) WHERE t.waiting"
        with closing(sqlite3.connect(folder / "termtide.sqlite")) as connection:
            return sorted(connection.execute(query))

    assert (before := waiting("screen"))
    succeed(folder, "batches", "list")
    assert waiting("screen, language") == before


def test_settings_and_tokens_still_hold(release, folder, tmp_path, listed, client_of):
    settings = {row["name"]: row["value"] for row in listed(folder, "settings list")}
    chosen = tomllib.loads((release.unpack(tmp_path / "untouched") / "termtide.toml").read_text("utf-8"))
    assert chosen.items() <= settings.items()

    client, tokens = client_of(folder), release.tokens
    for name, role in ROLES.items():
        me = client.get("/api/me", headers=bearer(tokens[name]))
        assert (me.status_code, me.json().get("role")) == (200 if role else 401, role)
        form = {"data": {"token": tokens[name]}, "headers": {"Sec-Fetch-Site": "same-origin"}}
        assert client.post("/sign-in", **form).status_code == me.status_code


def test_jobs_end_and_work_goes_on_without_a_rebuild(release, folder, succeed, listed, finish_jobs, write):
    then = release.lists
    finish_jobs(folder)
    statuses = {job["id"]: job["status"] for job in listed(folder, "jobs list")}
    ended = {job["status"]: statuses[job["id"]] for job in then["jobs list"]}
    assert ended == {"waiting": "done", "running": "done", "failed": "failed", "done": "done"}

    succeed(folder, "ingest", write("later.jsonl", later := release.later_reports[:12]))
    best = listed(folder, "terms list --status pending --limit 1")[0]["id"]
    succeed(folder, "terms", "decide", write("decided.csv", [{"id": best, "decision": "accept"}]))
    assert "linear SVM" in succeed(folder, "retrain").messages

    assert best in {term["id"] for term in listed(folder, "terms list --status accepted")}
    batches = listed(folder, "batches list")
    assert [batch["name"] for batch in batches[:3]] == ["later", "waiting", "interrupted"]
    assert batches[0]["reports"] == len(later)
    assert any(report["topic"] for report in listed(folder, "reports list --batch later"))
    assert listed(folder, "categories reports area --batch later")
    assert not list(differences(then["decisions list"], listed(folder, "decisions list")[:-1], "decisions"))
    # A rebuild deletes the rankings' earlier versions.
    versions = {(model["id"], model["created_at"]) for model in listed(folder, "models list")}
    assert versions > {(model["id"], model["created_at"]) for model in then["models list"]}

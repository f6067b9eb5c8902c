import logging
import re
import stat
import sys
from datetime import timedelta

import pytest
from fastapi.routing import iter_route_contexts
from sqlalchemy.exc import OperationalError

from api.access import tokens
from api.access.welcome import first_admin
from models.columns import now
from models.tables import Fact

WEBHOOK = ("POST", "/api/webhooks/label-studio")
ADMINS_ONLY = {
    ("GET", "/api/users"),
    ("GET", "/api/tokens"),
    ("POST", "/api/tokens"),
    ("DELETE", "/api/tokens/1"),
    ("POST", "/api/models/1/roll-back"),
    ("POST", "/models/1/roll-back"),
    ("GET", "/api/backup"),
    ("POST", "/api/removals"),
    ("POST", "/api/rebuild"),
    ("GET", "/api/erasures"),
    ("POST", "/api/erasures"),
    ("POST", "/data/erasure/check"),
    ("POST", "/data/erasure"),
    ("GET", "/data"),
    ("GET", "/data/removal"),
    ("POST", "/data/removal"),
    ("GET", "/data/rebuild"),
    ("POST", "/data/rebuild"),
}


@pytest.fixture
def service(empty, service_of):
    return service_of(empty)


def routes(service):
    found = iter_route_contexts(service.app.routes)
    return {(method, re.sub(r"\{.*?\}", "1", route.path)) for route in found for method in route.methods}


def signed_in(service, token):
    client = service.bearer()
    assert client.post("/sign-in", data={"token": token}, headers={"Origin": service.url}).status_code == 303
    return client


@pytest.mark.parametrize("credentials", [{}, {"Authorization": "Bearer tt_guess"}, {"Cookie": "termtide-{port}=guess"}])
def test_only_health_answers_a_stranger(service, credentials):
    headers = {name: value.format(port=service.url.rpartition(":")[2]) for name, value in credentials.items()}
    stranger, headers = service.bearer(), headers | {"Origin": service.url}
    codes = {route: stranger.request(*route, headers=headers).status_code for route in routes(service)}
    assert codes.keys() >= ADMINS_ONLY | {WEBHOOK, ("GET", "/"), ("GET", "/metrics"), ("GET", "/api/openapi.json")}
    assert {route: code for route, code in codes.items() if code != 401} == {("GET", "/health"): 200}


def test_each_role_is_refused_just_what_is_above_it(service):
    guarded = routes(service) - {WEBHOOK, ("POST", "/sign-in")}
    changes = {route for route in guarded if route[0] not in {"GET", "HEAD"}} - {("POST", "/sign-out")}
    for role, expected in {"reader": changes | ADMINS_ONLY, "curator": ADMINS_ONLY, "admin": set()}.items():
        client = service.client(role)
        codes = {route: client.request(*route).status_code for route in guarded}
        assert {route for route, code in codes.items() if code in {401, 403}} == expected
        assert max(codes.values()) < 500


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "https://example.org"},
        {"Sec-Fetch-Site": "same-site"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_another_site_cannot_act_with_a_login(service, headers):
    browser = signed_in(service, service.token("admin"))
    changes = {route for route in routes(service) - {WEBHOOK} if route[0] not in {"GET", "HEAD"}}
    assert {browser.request(*route, headers=headers).status_code for route in changes} == {403}
    assert browser.post("/api/retrain", headers={"Origin": service.url}).status_code == 202


def test_a_login_ends_on_signing_out_or_with_its_token_or_in_time(service, monkeypatch):
    token = service.token()
    leaving, staying = signed_in(service, token), signed_in(service, f"{service.url}/#{token}")
    kept = dict(leaving.cookies)
    leaving.post("/sign-out", headers={"Origin": service.url})
    leaving.cookies.update(kept)
    assert (leaving.get("/").status_code, staying.get("/").status_code) == (401, 200)
    with monkeypatch.context() as patch:
        patch.setattr(tokens, "now", lambda: now() + timedelta(days=31))
        assert staying.get("/").status_code == 401
    [issued] = tokens.list_tokens(service.workspace.database)
    service.client("admin").delete(f"/api/tokens/{issued.id}").raise_for_status()
    assert (staying.get("/").status_code, service.bearer(token).get("/api/me").status_code) == (401, 401)


@pytest.mark.parametrize(
    ("back", "reached"),
    [("/terms?status=accepted", None), *((back, "/") for back in ["//a.invalid", "/\\a.invalid", "/\t/a", "http://a"])],
)
def test_signing_in_leads_only_to_our_own_pages(service, back, reached):
    form = {"token": service.token(), "back": back}
    answer = service.bearer().post("/sign-in", data=form, headers={"Origin": service.url})
    assert answer.headers["Location"] == (reached or back)
    assert {"HttpOnly", "SameSite=lax"} <= set(answer.headers["Set-Cookie"].split("; "))


def test_a_token_can_do_no_more_than_its_user_and_can_expire(service, termtide, monkeypatch):
    folder = service.workspace.folder
    service.token("admin")
    termtide(folder, "users", "add", "One@Example.org", "--role", "admin", "--no-label-studio")
    whole, lesser, brief = (
        service.bearer(termtide(folder, "tokens", "create", "one@example.org", *options).output.decode().strip())
        for options in (["--role", "admin"], ["--role", "reader"], ["--days", "1"])
    )
    assert [client.get("/api/me").json()["role"] for client in (whole, lesser, brief)] == ["admin", "reader", "admin"]
    termtide(folder, "users", "add", "one@example.org", "--role", "curator", "--no-label-studio")
    assert whole.get("/api/me").json() == {"email": "one@example.org", "role": "curator"}
    assert "no token of theirs" in termtide(folder, "tokens", "create", "one@example.org", "--role", "admin").messages
    monkeypatch.setattr(tokens, "now", lambda: now() + timedelta(days=2))
    assert [client.get("/api/me").status_code for client in (whole, brief)] == [200, 401]
    termtide(folder, "users", "remove", "one@example.org")
    assert whole.get("/api/me").status_code == 401
    assert [row["user"] for row in termtide(folder, "tokens", "list", "--format", "jsonl").rows] == [
        "admin@example.org"
    ]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["users", "add", "nobody"], "'nobody' is not an email address"),
        (["users", "remove", "other@example.org"], "There is no user 'other@example.org'"),
        (["users", "remove", "admin@example.org"], "is the only admin"),
        (["users", "add", "admin@example.org", "--role", "reader"], "is the only admin"),
        (["tokens", "revoke", "7"], "No token has the id 7"),
        (["tokens", "create", "admin@example.org", "--name", " "], "name is empty"),
    ],
)
def test_what_the_commands_refuse(empty, termtide, words, cause):
    termtide(empty.folder, "users", "add", "admin@example.org", "--role", "admin", "--no-label-studio")
    refused = termtide(empty.folder, *words)
    assert (refused.code, cause in refused.messages) == (1, True)
    assert [row["role"] for row in termtide(empty.folder, "users", "list", "--format", "jsonl").rows] == ["admin"]


def test_the_first_admins_secret_reaches_neither_a_log_nor_the_database(service, caplog):
    caplog.set_level(logging.DEBUG, "uvicorn")
    lines = first_admin(service.workspace, service.url)
    [file] = service.workspace.folder.glob("*.txt")
    address, secret = file.read_text().strip().split("#")
    assert (address, str(file) in lines, stat.S_IMODE(file.stat().st_mode)) == (f"{service.url}/", True, 0o600)
    browser = signed_in(service, secret)
    assert browser.get("/api/me").json()["role"] == "admin"
    assert first_admin(service.workspace, service.url) is None
    stored = b"".join(one.read_bytes() for one in service.workspace.folder.glob("termtide.sqlite*"))
    assert "/api/me" in caplog.text
    for hidden in (secret, *browser.cookies.values()):
        assert hidden not in lines + caplog.text
        assert hidden.encode() not in stored


def test_a_terminal_is_shown_the_first_admins_link(service, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    link = first_admin(service.workspace, service.url).split()[-1]
    assert signed_in(service, link).get("/").status_code == 200
    assert not list(service.workspace.folder.glob("*.txt"))


def test_the_webhook_asks_for_a_sync_only_with_its_secret(service):
    def hint(secret):
        return service.client("admin").request(*WEBHOOK, headers={"X-Termtide-Secret": secret.encode()}).status_code

    assert hint("") == 401
    with service.workspace.database.write() as session:
        session.add(Fact(name="webhook-secret", value="right"))
    assert ([hint(secret) for secret in ("", "wrong", "rïght")], service.jobs.list()) == ([401] * 3, [])
    assert hint("right") == 204
    assert [job.kind for job in service.jobs.list()] == ["sync"]


def test_without_its_database_the_service_says_so_and_lets_nobody_in(service):
    client = service.client()
    with service.workspace.database.write() as session:
        for table in ("fact", "login", "token"):
            session.connection().exec_driver_sql(f"DROP TABLE {table}")
    assert [client.get(path).status_code for path in ("/health", "/api/terms", "/")] == [503] * 3


@pytest.mark.parametrize(
    ("error", "code", "logged"),
    [
        (OperationalError("INSERT", ["Pump 7 leaked"], OSError("disk is full")), 503, "disk is full"),
        (KeyError("Pump 7 leaked"), 500, "KeyError"),
    ],
)
def test_a_failure_in_a_route_is_logged_once_and_without_text(
    service, monkeypatch, capsys, caplog, error, code, logged
):
    def fail(*_, **__):
        raise error.with_traceback(None)

    client = service.client()
    monkeypatch.setattr(type(service.workspace.browse), "reports", fail)
    answers = [client.get(path) for path in ("/api/reports", "/api/reports")]
    log = capsys.readouterr().err + caplog.text
    assert (log.count(logged), "Pump 7" in log + answers[0].json()["detail"]) == (1, False)
    answers.append(client.get("/reports"))
    assert ([answer.status_code for answer in answers], "Sign out" in answers[2].text) == ([code] * 3, True)

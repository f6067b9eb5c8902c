import socket
import stat

import httpx
import psutil
import pytest

from curation.errors import TermtideError
from labeling.installation import install, log_file
from labeling.server import AlreadyRunningError, LocalServer


def test_it_listens_on_loopback_only_and_keeps_its_secrets(server):
    httpx.get(f"{server.url}/user/signup/?token=an-invitation", trust_env=False)
    [process] = [child for child in psutil.Process().children() if child.cmdline()[-1:] == [str(server.port)]]
    listening = [c.laddr for c in process.net_connections() if c.status == psutil.CONN_LISTEN]
    assert listening == [("127.0.0.1", server.port)]

    assert stat.S_IMODE(server.credentials_file.stat().st_mode) == 0o600
    assert stat.S_IMODE(server.folder.stat().st_mode) == 0o700
    exposed = " ".join(process.cmdline()) + log_file(server.folder).read_text()
    for secret in (server.credentials.password, server.credentials.token, "an-invitation"):
        assert secret not in exposed


def test_nobody_can_sign_up(server):
    with httpx.Client(base_url=server.url, trust_env=False) as browser:
        browser.get("/user/signup/")
        form = {"email": "new@example.org", "password": "a long password"}
        answer = browser.post("/user/signup/", data=form | {"csrfmiddlewaretoken": browser.cookies["csrftoken"]})
    assert answer.status_code == 403
    assert "CSRF" not in answer.text


def test_a_busy_port_is_refused(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        with (
            pytest.raises(TermtideError, match=f"Port {port} .* --label-studio-port"),
            LocalServer(tmp_path / "data", port, print),
        ):
            pass


def test_one_folder_has_one_server(server):
    with pytest.raises(AlreadyRunningError, match=server.url), LocalServer(server.folder, 0, print):
        pass


def test_a_failed_start_points_to_the_log(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "label_studio.sqlite3").write_text("This is something else. " * 100)
    with pytest.raises(TermtideError, match=r"server\.log.*not a database"), LocalServer(tmp_path / "data", 0, print):
        pass


def test_a_failed_installation_is_explained_and_tried_again(tmp_path, monkeypatch):
    monkeypatch.setenv("UV_OFFLINE", "1")
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "uv"))
    for _ in range(2):
        with pytest.raises(TermtideError, match="could not be installed"):
            install(print, tmp_path)

import socket
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import pytest

from labeling.connection import LabelStudioError, Studio


def refusal(url, token):
    with pytest.raises(LabelStudioError) as raised, Studio(url, token) as studio:
        studio.check()
    return str(raised.value)


def test_a_personal_access_token_works_like_a_legacy_one(new_desk, desk_for, server):
    token = new_desk.call("POST", "/api/token/")["token"]
    assert token.count(".") == 2
    with Studio(server.url + "/", token) as studio:
        studio.check()
        desk = desk_for(new_desk.workspace, studio)
        desk.sync()
        desk.answer(desk.served(), "accept")
        desk.sync()
    assert desk.verdicts() == ["accept"]
    assert "refuses the token" in refusal(server.url, token[:-8] + "A" * 8)


@pytest.mark.parametrize(
    ("url", "token", "message"),
    [
        ("{server}", "0" * 40, "refuses the token"),
        ("{server}", " ", "Set label_studio_token"),
        ("{server}/projects", "0" * 40, "Check label_studio_url"),
        ("127.0.0.1:8080", "0" * 40, "must look like"),
        ("http://127.0.0.1:port", "0" * 40, "must look like"),
    ],
)
def test_wrong_settings_are_explained(server, url, token, message):
    assert message in refusal(url.format(server=server.url), token)


def test_a_server_that_is_down_is_explained():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert "does not answer" in refusal(f"http://127.0.0.1:{deaf.getsockname()[1]}", "token")


def test_another_kind_of_server_is_explained(tmp_path):
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as files:
        Thread(target=files.handle_request, daemon=True).start()
        assert "not as Label Studio does" in refusal(f"http://127.0.0.1:{files.server_port}", "token")

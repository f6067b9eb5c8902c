"""A form that a browser sends twice, as after a double click, is carried out once."""

import asyncio
from dataclasses import dataclass, field
from hashlib import sha256
from http import HTTPStatus
from math import inf
from time import monotonic

from fastapi import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from api.web.gate import SIGN_IN, cookie_name

# Long enough for an impatient second click while the next page loads.
_REPEAT_SECONDS = 10


@dataclass(slots=True)
class _Submission:
    """A form's digest, and its answer once it has succeeded."""

    digest: bytes
    answer: list[Message] = field(default_factory=list)
    under_way: asyncio.Lock = field(default_factory=asyncio.Lock)
    expires: float = inf


class Resubmissions:
    """Middleware that gives a repeat of a login's last POST the first one's response.

    That holds while the first runs, and for a moment after. It needs nothing of a form or its route, and no script.
    Programs, which send tokens, are passed through.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app, self._latest = app, dict[str, _Submission]()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not (login := _posting_login(scope)):
            return await self.app(scope, receive, send)
        body = [await receive()]
        while body[-1].get("more_body"):
            body.append(await receive())
        if body[-1]["type"] == "http.disconnect":
            return None

        async def receive_again() -> Message:
            return body.pop(0) if body else await receive()

        submission = self._submission(login, _digest(Request(scope), body))
        async with submission.under_way:
            answer = submission.answer or await self._carry_out(submission, scope, receive_again)
        for message in answer:
            await send(dict(message))
        return None

    def _submission(self, login: str, digest: bytes) -> _Submission:
        self._latest = {key: one for key, one in self._latest.items() if one.expires > monotonic()}
        if login not in self._latest or self._latest[login].digest != digest:
            self._latest[login] = _Submission(digest)
        return self._latest[login]

    async def _carry_out(self, submission: _Submission, scope: Scope, receive: Receive) -> list[Message]:
        answer: list[Message] = []

        async def keep(message: Message) -> None:
            answer.append(message)

        try:
            await self.app(scope, receive, keep)
        finally:
            submission.expires = monotonic() + _REPEAT_SECONDS
        if answer[0]["status"] < HTTPStatus.BAD_REQUEST:
            submission.answer = answer
        return answer


def _posting_login(scope: Scope) -> str | None:
    if scope.get("method") != "POST" or scope["path"] == SIGN_IN:
        return None
    request = Request(scope)
    return request.cookies.get(cookie_name(request))


def _digest(request: Request, body: list[Message]) -> bytes:
    """Return a digest of a form's address and content, less the boundary that a browser draws anew each time."""
    boundary = request.headers.get("Content-Type", "").partition("boundary=")[2].encode()
    content = b"".join(message.get("body", b"") for message in body)
    digest = sha256(repr((request.scope["path"], request.scope["query_string"])).encode())
    digest.update(content.replace(boundary, b""))
    return digest.digest()

"""Reaching a Label Studio, and saying why it cannot be reached."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from typing import Any, Self
from urllib.parse import urlencode, urlsplit

import httpx
from label_studio_sdk import LabelStudio
from label_studio_sdk.core.api_error import ApiError
from label_studio_sdk.core.parse_error import ParsingError

from curation.errors import TermtideError
from models.columns import now

type Json = dict[str, Any]
PAGE = 500
_LOOPBACK = re.compile(r"localhost|::1|127(\.\d+){3}")


class LabelStudioError(TermtideError):
    """Label Studio is down or refuses. Nothing is lost, and a later sync catches up."""


class Studio:
    """A client of Label Studio, with a legacy or a personal access token. Use `sdk` inside `translating_errors()`."""

    def __init__(self, url: str, token: str) -> None:
        self.url = url.strip().rstrip("/")
        try:
            address = urlsplit(self.url)
            usable = address.scheme in ("http", "https") and address.hostname and address.port != 0
        except ValueError:
            usable = False
        if not usable:
            raise LabelStudioError(f"label_studio_url must look like https://host or http://host:8080, not {url!r}.")
        token = token.strip()
        if not (token and token.isascii() and token.isprintable()):
            raise LabelStudioError(f"Set label_studio_token to a token from {self.url}/user/account.")
        # A proxy would take this machine's address for its own.
        self.http = httpx.Client(trust_env=not _LOOPBACK.fullmatch(address.hostname or ""), timeout=60)
        with self.translating_errors():
            # The SDK would repeat an import whose answer was lost, and double its tasks.
            self.sdk: Any = LabelStudio(base_url=self.url, api_key=token, httpx_client=self.http, max_retries=0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.http.close()

    def check(self) -> None:
        """Raise unless the server is a Label Studio that accepts the token."""
        with self.translating_errors(), unless_missing():
            if getattr(self.sdk.users.whoami(), "email", None):
                return
        raise self._not_label_studio()

    @contextmanager
    def translating_errors(self) -> Iterator[None]:
        """Turn the SDK's errors during the block into a `LabelStudioError` that names the cause."""
        try:
            yield
        except httpx.HTTPError as error:
            raise LabelStudioError(f"Label Studio does not answer at {self.url} ({error}).") from error
        except (json.JSONDecodeError, ParsingError) as error:
            raise self._not_label_studio() from error
        except ApiError as error:
            status = error.status_code or 0
            detail = detail_of(error)
            if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
                raise LabelStudioError(
                    f"Label Studio at {self.url} refuses the token ({detail or status}). "
                    f"Set label_studio_token to one from {self.url}/user/account."
                ) from error
            if status < HTTPStatus.BAD_REQUEST:
                raise self._not_label_studio() from error
            raise LabelStudioError(f"Label Studio at {self.url} answered with error {status}. {detail}") from error

    def tasks(self, project: int, *conditions: Json, ids: list[int] | None = None, **options: str) -> Iterator[Json]:
        """Yield the project's tasks that meet the conditions, in order of id."""
        # By id rather than by page number: pages shift as reviewers work, and the SDK's pager hides a 404.
        last = 0
        while True:
            query: Json = {"filters": all_of(where("id", "greater", last), *conditions), "ordering": ["tasks:id"]}
            if ids is not None:
                query["selectedItems"] = {"all": False, "included": ids}
            page = self._page_of_tasks(project, query, PAGE, **options)
            yield from (tasks := page["tasks"])
            if not tasks or len(tasks) >= page["total"]:
                return
            last = tasks[-1]["id"]

    def update(self, *, tasks: Sequence[Json] = (), predictions: Sequence[Json] = ()) -> None:
        """Change tasks' `is_labeled` or `meta`, and predictions, each by its `id`. Those that are gone are passed over.

        A server that Termtide runs takes them in bulk. Any other needs a request for each.
        """
        if (tasks or predictions) and self._own_data_version():
            self.request("PATCH", "/api/termtide/bulk", {"tasks": tasks, "predictions": predictions})
            return
        for client, changes in ((self.sdk.tasks, tasks), (self.sdk.predictions, predictions)):
            for change in changes:
                with unless_missing():
                    client.update(**change)

    def data_version(self, projects: Iterable[int]) -> object:
        """Return a value that changes whenever these projects' tasks, answers or predictions do."""
        return self._own_data_version() or [self._latest_change(project) for project in projects]

    def request(self, method: str, path: str, body: Json | None = None) -> Any:
        """Call a route that the SDK lacks, and return its JSON. It fails as the SDK's calls do."""
        response = self.http.request(method, self.url + path, json=body, headers=self.sdk.get_auth_headers())
        if not response.is_success:
            is_json = response.headers.get("Content-Type", "").startswith("application/json") and response.content
            raise ApiError(status_code=response.status_code, body=response.json() if is_json else None)
        return response.json() if response.content else None

    def clock_offset(self) -> timedelta:
        """Return the least that the server's clock can be ahead of ours, or behind. It gives only whole seconds."""
        before, response, after = now(), self.http.get(f"{self.url}/health"), now()
        if "Date" not in response.headers:
            return timedelta(0)
        told = parsedate_to_datetime(response.headers["Date"])
        return min(max(timedelta(0), told - after), told + timedelta(seconds=1) - before)

    def email_of(self, user: int) -> str:
        """Return a user's address, or a name made of their id if they have left."""
        with unless_missing():
            return str(self.sdk.users.get(user).email)
        return f"Label Studio user {user}"

    def _own_data_version(self) -> str | None:
        """Return the value that `server_process` keeps, or None for a stock server."""
        version: str | None = self.http.head(f"{self.url}/health").headers.get("Termtide-Data-Version")
        return version

    def _latest_change(self, project: int) -> Json | None:
        """Return a project's totals, and its tasks that changed last. Several, since a change can be committed late."""
        with unless_missing():
            query = {"ordering": ["-tasks:updated_at"]}
            return self._page_of_tasks(project, query, 10, fields="task_only", include="id,updated_at")
        return None

    def _page_of_tasks(self, project: int, query: Json, size: int, **options: str) -> Json:
        # Without the SDK, whose models take as long to build as the server does to answer.
        asked = {"project": project, "query": json.dumps(query), "page_size": size, "resolve_uri": "false"}
        page = self.request("GET", f"/api/tasks/?{urlencode(asked | {'fields': 'all'} | options)}")
        if not (isinstance(page, dict) and "tasks" in page):
            raise self._not_label_studio()
        return page

    def _not_label_studio(self) -> LabelStudioError:
        return LabelStudioError(f"{self.url} answers, but not as Label Studio does. Check label_studio_url.")


def detail_of(error: ApiError) -> str:
    return str(error.body.get("detail", "")) if isinstance(error.body, dict) else ""


@contextmanager
def unless_missing() -> Iterator[None]:
    """Ignore a 404 during the block. A reviewer can delete anything between our reading and our changing it."""
    try:
        yield
    except ApiError as error:
        if error.status_code != HTTPStatus.NOT_FOUND:
            raise


def where(column: str, operator: str, value: int | datetime) -> Json:
    """Return one condition of a task filter."""
    condition = {"filter": f"filter:tasks:{column}", "operator": operator}
    if isinstance(value, datetime):
        # The server fails on any other way of writing a time.
        return condition | {"type": "Datetime", "value": value.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")}
    return condition | {"type": "Boolean" if isinstance(value, bool) else "Number", "value": value}


def all_of(*conditions: Json) -> Json:
    return {"conjunction": "and", "items": list(conditions)}


def moment(value: str | datetime) -> datetime:
    """Return a time in UTC. The SDK parses some times and leaves others as text."""
    return (datetime.fromisoformat(value) if isinstance(value, str) else value).astimezone(UTC)


UNANSWERED = where("total_annotations", "equal", 0)

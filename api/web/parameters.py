"""The dependencies and parameter types that routes and pages share."""

from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import Depends, Form, HTTPException, Path, Request
from pydantic import BaseModel, ConfigDict, StringConstraints

from api.access.callers import Caller
from api.jobs.client import Jobs
from api.web.gate import check_role
from curation import Workspace
from curation.results import TopicCandidate
from models.vocabulary import Role


# These are coroutines so that FastAPI spends no thread on them.
async def _workspace(request: Request) -> Workspace:
    workspace: Workspace = request.app.state.workspace
    return workspace


async def _jobs(request: Request) -> Jobs:
    jobs: Jobs = request.app.state.jobs
    return jobs


async def _caller(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


async def _via(request: Request) -> str:
    return "api" if request.scope["path"].startswith("/api/") else "web"


async def _admin(request: Request) -> None:
    check_role(request.state.caller, Role.ADMIN)


async def _turn(request: Request) -> AsyncIterator[None]:
    """Let writers in one at a time. Waiting in the database, each would keep a thread and a connection from readers."""
    async with request.app.state.writing:
        yield


TheWorkspace = Annotated[Workspace, Depends(_workspace)]
TheJobs = Annotated[Jobs, Depends(_jobs)]
TheCaller = Annotated[Caller, Depends(_caller)]
Via = Annotated[str, Depends(_via)]
ADMIN_ONLY = Depends(_admin)
IN_TURN = Depends(_turn, scope="function")

# PostgreSQL takes neither a NUL in text nor a number over 32 bits.
NO_NUL = r"^[^\x00]*$"
Text = Annotated[str, StringConstraints(max_length=1000, pattern=NO_NUL)]
FormText = Annotated[Text, Form()]
LARGEST_NUMBER = 2**31 - 1
Number = Annotated[int, Path(ge=1, le=LARGEST_NUMBER)]


class Strict(BaseModel):
    # Ignoring a misspelt field would give a wrong result that looks right.
    model_config = ConfigDict(extra="forbid")


def found[T](value: T | None, noun: str, id_: object) -> T:
    """Return the value, or answer 404 if it is None."""
    if value is None:
        raise HTTPException(404, f"No {noun} has the id {id_!r}.")
    return value


def _topic(workspace: TheWorkspace, topic_id: Text) -> TopicCandidate:
    return found(workspace.browse.topic(topic_id, examples=0), "topic", topic_id)


TheTopic = Annotated[TopicCandidate, Depends(_topic)]

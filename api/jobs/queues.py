"""DBOS, as Termtide uses it. It is given ids and numbers only, as JSON, and never an error's text.

Each workflow is one step that is safe to repeat, and the workspace's own tables say how far it came. So any release
can resume what another began, and all of them share one application version.
"""

import logging
from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta
from itertools import batched
from typing import Any

from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer, EnqueueOptions, WorkflowStatus
from sqlalchemy import Engine

from models.jobs import JobKind

ANALYSIS = "analysis"
# Each kind has its own queue, so that a retraining never waits behind an analysis, nor either behind Label Studio.
_LIMITS: dict[str, dict[str, Any]] = {
    JobKind.INGEST: {"global_concurrency": 1},
    JobKind.RETRAIN: {"global_concurrency": 1},
    JobKind.STUDY: {"worker_concurrency": 1},
    JobKind.SYNC: {"global_concurrency": 1},
    ANALYSIS: {"worker_concurrency": 1},
}
# A worker wakes the queues that have work, so DBOS seldom needs to look by itself.
_POLL_SECONDS = 30
ACTIVE = ["ENQUEUED", "PENDING"]
GIVEN_UP = "MAX_RECOVERY_ATTEMPTS_EXCEEDED"
MOST_RECOVERIES = 10
_NAME, _VERSION = "termtide", "1"
_RETENTION = timedelta(seconds=30)

# Runs a task: its name, then its arguments.
type Perform = Callable[..., None]


class Queues:
    """The task queues of one worker. DBOS is global, so a process has one of these at a time."""

    def __init__(self, engine: Engine, worker: str, listening: list[str], perform: Perform) -> None:
        self._engine, self._listening = engine, listening

        @DBOS.step(name="perform")
        def step(*arguments: Any) -> None:
            perform(*arguments)

        @DBOS.workflow(name="task", max_recovery_attempts=MOST_RECOVERIES)
        def task(*arguments: Any) -> None:
            step(*arguments)

        # A shard that kills workers is soon left to its batch's own ingest, so that no other batch gets the blame.
        @DBOS.workflow(name="share", max_recovery_attempts=1)
        def shard(*arguments: Any) -> None:
            step(*arguments)

        shared: Any = {
            "system_database_engine": engine,
            "serializer": DBOSPortableJSONSerializer(),
            "use_listen_notify": False,
        }
        own: Any = {"name": _NAME, "application_version": _VERSION, "executor_id": worker, "log_level": "ERROR"}
        # DBOS's own handler would keep today's sys.stderr for good, and fail once that is closed.
        logging.getLogger("dbos").handlers = [logging.lastResort or logging.NullHandler()]
        DBOS(config=shared | own | {"enable_otlp": False, "scheduler_polling_interval_sec": 3600})
        DBOS.listen_queues(listening)
        DBOS.launch()
        for name, limits in _LIMITS.items():
            DBOS.register_queue(str(name), on_conflict="always_update", polling_interval_sec=_POLL_SECONDS, **limits)
        # Unlike `DBOS`, a client may enqueue from inside a step.
        self._client = DBOSClient(application_name=_NAME, **shared)
        # Those of release 0.1.0 would go on queueing tasks that nobody takes.
        for schedule in DBOS.list_schedules():
            DBOS.delete_schedule(schedule["schedule_name"])

    def close(self) -> None:
        DBOS.destroy(destroy_registry=True)
        self._engine.dispose()

    def put(self, queue: str, task_id: str, *arguments: Any) -> None:
        """Queue a task, unless there is one with that id."""
        workflow = "share" if queue == ANALYSIS else "task"
        options: EnqueueOptions = {"workflow_name": workflow, "queue_name": str(queue), "workflow_id": task_id}
        self._client.enqueue(options | {"app_version": _VERSION}, *arguments)
        self.wake(queue)

    def wake(self, queue: str) -> None:
        """Have this worker take a task from the queue now, if it listens to it and has room."""
        if queue in self._listening:
            DBOS.wake_queue(queue)

    def statuses(self, task_ids: Iterable[str]) -> dict[str, str]:
        found = (task for some in batched(task_ids, 10_000) for task in self._tasks(workflow_ids=list(some)))
        return {task.workflow_id: task.status for task in found}

    def busy_workers(self) -> set[str]:
        return {task.executor_id for task in self._tasks(status="PENDING") if task.executor_id}

    def requeue(self, worker: str) -> None:
        """Queue again the tasks that a dead worker had begun."""
        DBOS.recover_workflows([worker])

    def delete_old(self) -> None:
        """Delete the tasks that have ended."""
        long_ago = (datetime.now(UTC) - _RETENTION).isoformat()
        ended = self._tasks(status=["SUCCESS", "ERROR", "CANCELLED", GIVEN_UP], end_time=long_ago)
        for some in batched((task.workflow_id for task in ended), 1000):
            self._client.delete_workflows(list(some))

    def _tasks(self, **filters: Any) -> list[WorkflowStatus]:
        """Return the matching tasks, oldest first."""
        return self._client.list_workflows(load_input=False, load_output=False, **filters)

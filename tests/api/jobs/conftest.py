import time

import pytest

from api.jobs import JobStatus


@pytest.fixture
def ended():
    """Waits for a job to end, and gives it as it then is."""

    def ended_(jobs, job):
        deadline = time.monotonic() + 240
        while (job := jobs.get(job.id)).status in (JobStatus.WAITING, JobStatus.RUNNING):
            assert time.monotonic() < deadline, job
            time.sleep(0.05)
        return job

    return ended_

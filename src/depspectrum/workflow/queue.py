"""Noticing a SLURM job that has left the queue without a word.

A preempted job is cancelled on some clusters, and `squeue` soon forgets a job that has ended. The
executor would wait for either for ever.
"""

import subprocess
from collections.abc import AsyncIterator
from typing import Any


def retry_vanished_jobs(executor_class: Any) -> None:
    """One that is absent at two checks has failed. If it had finished, its retry ends at once."""
    check_active_jobs = executor_class.check_active_jobs
    absent: set[str] = set()

    async def check_them_and_the_queue(executor: Any, active_jobs: list[Any]) -> AsyncIterator[Any]:
        waiting = [job async for job in check_active_jobs(executor, active_jobs)]
        queued = _queued(executor.run_uuid) if waiting else None
        for job in waiting:
            number = job.external_jobid
            if queued is None or number in queued or _is_elsewhere(job):
                absent.discard(number)
                yield job
            elif number not in absent:
                absent.add(number)
                yield job
            else:
                executor.report_job_error(job, msg=f"SLURM job {number} has left the queue. ")

    executor_class.check_active_jobs = check_them_and_the_queue


def _queued(name: str) -> set[str] | None:
    """Those that wait or run. None if the controller does not answer."""
    query = ["squeue", "--all", "--array", "--noheader", "--format=%i", f"--name={name}"]
    try:
        answer = subprocess.run(query, capture_output=True, text=True, timeout=60, check=True)
    except (OSError, subprocess.SubprocessError):
        return None
    return set(answer.stdout.split())


def _is_elsewhere(job: Any) -> bool:
    return any(job.job.resources.get(key) for key in ("cluster", "clusters", "slurm_cluster"))

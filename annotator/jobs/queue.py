"""Long work in a process of its own, which outlives the request and the server that started it."""

import hashlib
import os
import re
import secrets
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock

from annotator.actors import Actor, Role
from annotator.errors import Conflict, Forbidden, NotFound, Refusal
from annotator.jobs.records import (
    CANCEL,
    FILES,
    JOBS_FOLDER,
    LOG,
    Job,
    life_lock,
    read_job,
    read_jobs,
    write_job,
)
from annotator.store.faults import StorageError
from annotator.store.project import Project

MAX_ACTIVE = 20


def start_job(
    project: Project,
    actor: Actor,
    kind: str,
    settings: dict[str, Any],
    title: str = "",
    *,
    request: object = None,
    prepare: Callable[[], object] | None = None,
    secret: str | None = None,
    resumes: bool = False,
    one_try: bool = False,
) -> Job:
    """Runs `annotator.tasks.<kind>`. The settings and the task's result must be plain JSON.

    While the actor has an active job for the same `request`, which is the settings unless given, that job
    is returned. Otherwise `prepare` is called first, to store what the new job needs.
    The task gets `secret` as a keyword, by way of no file. With `resumes`, its folder outlasts a stop.
    With `one_try`, it cannot be run again once it has read its input.
    """
    if not kind.isidentifier() or find_spec(f"annotator.tasks.{kind}") is None:
        raise NotFound(f"There is no kind of job called {kind!r}.")
    title = title or kind.replace("_", " ").capitalize()
    asked = msgspec.json.encode([kind, actor.name, settings if request is None else request], order="sorted")
    digest = hashlib.sha256(asked).hexdigest()
    with _queue_lock(project):
        active = [job for job in list_jobs(project) if job.active]
        for job in active:
            if job.request == digest and not (_home(project, job.id) / CANCEL).exists():
                return job
        _require_room(active)
        if prepare:
            prepare()
        job = Job(secrets.token_hex(4), kind, title, actor.name, settings, time.time(), actor.role)
        job.request, job.resumes, job.needs_secret = digest, resumes, bool(secret)
        job.one_try = one_try
        return _launch(project, job, secret)


def get_job(project: Project, job_id: str) -> Job:
    job = read_job(_home(project, job_id)) if re.fullmatch("[0-9a-f]{8}", job_id) else None
    if job is None:
        raise NotFound(f"There is no job {job_id!r}. It may have been deleted.")
    return job


def list_jobs(project: Project, kind: str | None = None) -> list[Job]:
    """The newest first."""
    return [job for job in read_jobs(project.folder / JOBS_FOLDER) if kind in (None, job.kind)]


def job_folder(project: Project, job: Job) -> Path:
    """The folder that the task was given for its files."""
    return _home(project, job.id) / FILES


def may_manage(actor: Actor, job: Job) -> bool:
    return actor.role >= Role.ADMIN or (actor.name == job.actor and actor.role >= job.role)


def cancel_job(project: Project, actor: Actor, job_id: str) -> Job:
    """Asks the job to stop, which it does within a few seconds."""
    job = _own_job(project, actor, job_id)
    if job.active:
        (_home(project, job.id) / CANCEL).touch()
    return job


def run_again(project: Project, actor: Actor, job_id: str, secret: str | None = None) -> Job:
    """Starts under the same id with the same settings and, unless the job resumes, an empty folder."""
    with _queue_lock(project):
        job = _own_job(project, actor, job_id)
        if job.active or job.state == "done":
            raise Conflict(f"This job is {job.state}. Only one that stopped short can be run again.")
        if job.has_lost_input:
            raise Conflict("This job's upload is not kept once it has been read. Upload it again.")
        if job.needs_secret and not secret:
            raise Refusal("This job needs its key again, as keys are never stored.")
        _require_room([other for other in list_jobs(project) if other.active])
        if not job.resumes:
            shutil.rmtree(job_folder(project, job), ignore_errors=True)
        again = Job(job.id, job.kind, job.title, job.actor, job.settings, time.time(), job.role)
        again.request, again.resumes, again.needs_secret = job.request, job.resumes, job.needs_secret
        again.one_try = job.one_try
        return _launch(project, again, secret if job.needs_secret else None)


def rewrite_job(project: Project, job: Job, log: str) -> None:
    """Replaces the record and the log of a job that has ended."""
    with _queue_lock(project):
        home = _home(project, job.id)
        if (stored := read_job(home)) and stored.created == job.created:  # not deleted or run again since
            write_job(home, job)
            (home / LOG).write_text(log, encoding="utf-8")


def job_log(project: Project, job: Job) -> str:
    log = _home(project, job.id) / LOG
    return log.read_text(encoding="utf-8", errors="replace") if log.exists() else ""


def delete_job(project: Project, actor: Actor, job_id: str) -> None:
    with _queue_lock(project):
        job = _own_job(project, actor, job_id)
        if job.active:
            raise Conflict(f"This job is {job.state}. Cancel it first.")
        with life_lock(_home(project, job.id)):
            pass  # its process may still be tidying up
        shutil.rmtree(_home(project, job.id))


def _own_job(project: Project, actor: Actor, job_id: str) -> Job:
    job = get_job(project, job_id)
    if not may_manage(actor, job):
        raise Forbidden(f"{job.actor} started this job. Only they or an admin can change it.")
    return job


def _home(project: Project, job_id: str) -> Path:
    return project.folder / JOBS_FOLDER / job_id


def _queue_lock(project: Project) -> FileLock:
    return FileLock(project.folder / JOBS_FOLDER / "queue.lock")


def _require_room(active: list[Job]) -> None:
    if len(active) >= MAX_ACTIVE:
        raise Conflict(f"{MAX_ACTIVE} jobs are already running or waiting. Let one finish, or cancel one.")


def _launch(project: Project, job: Job, secret: str | None) -> Job:
    request = msgspec.json.encode((job, secret or "")) + b"\n"
    home = _home(project, job.id)
    (home / FILES).mkdir(parents=True, exist_ok=True)
    (home / CANCEL).unlink(missing_ok=True)
    with (home / LOG).open("wb") as log:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "annotator.jobs.process", str(home)],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},  # the same code as this process
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            start_new_session=True,  # with the next, so that Ctrl-C on the server spares it
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
    assert process.stdin and process.stdout
    with process.stdin, process.stdout:
        process.stdin.write(request)
        process.stdin.close()
        # A line comes once the process holds its lock and has written its record. The pipe's end may not,
        # as the launcher of a Windows virtual environment keeps it open.
        process.stdout.readline()
    threading.Thread(target=process.wait, daemon=True).start()
    started = read_job(home)
    if started is None:
        raise StorageError(f"The job could not start. The disk may be full; see {home / LOG}.")
    return started

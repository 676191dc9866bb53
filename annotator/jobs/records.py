"""A job's record: files in a folder of its own, so that writing progress never holds up a save."""

from pathlib import Path
from typing import Any, Literal

import msgspec
from filelock import FileLock, Timeout

from annotator.actors import Role
from cdc_core.files import atomic_path, patiently

State = Literal["waiting", "running", "done", "failed", "cancelled", "interrupted"]

JOBS_FOLDER = "jobs"
RECORD = "job.json"
CANCEL = "cancel"
LOG = "log.txt"
FILES = "files"


class Job(msgspec.Struct):
    id: str
    kind: str
    title: str
    actor: str
    settings: dict[str, Any]
    created: float
    role: Role = Role.ADMIN  # what the actor had then, and needs to run it again
    state: State = "waiting"
    started: float | None = None
    finished: float | None = None
    stage: str = ""
    done: int = 0
    total: int | None = None
    result: dict[str, Any] | None = None
    error: str | None = None
    request: str = ""  # a digest of what was asked for, by which a second click is known
    resumes: bool = False  # running it again keeps its files
    needs_secret: bool = False  # the secret itself is never stored
    one_try: bool = False  # it deletes its input on reading it

    @property
    def active(self) -> bool:
        return self.state in ("waiting", "running")

    @property
    def has_lost_input(self) -> bool:
        return self.one_try and self.started is not None and self.state != "interrupted"


def life_lock(home: Path) -> FileLock:
    """Held by the job's process. The system frees it however that process ends."""
    return FileLock(home / "alive.lock")


def write_job(home: Path, job: Job) -> None:
    with atomic_path(home / RECORD) as draft:
        draft.write_bytes(msgspec.json.encode(job))


def read_job(home: Path) -> Job | None:
    job = _recorded(home)
    if job is None or not job.active:
        return job
    try:
        # The short wait tells another reader's glance from the job's own hold.
        with life_lock(home).acquire(timeout=0.02, poll_interval=0.005):
            job = _recorded(home)  # it may have finished meanwhile
    except Timeout:
        return job
    return msgspec.structs.replace(job, state="interrupted") if job and job.active else job


def read_jobs(jobs_folder: Path) -> list[Job]:
    """The newest first."""
    found = (read_job(record.parent) for record in jobs_folder.glob(f"*/{RECORD}"))
    return sorted(filter(None, found), key=lambda job: job.created, reverse=True)


def _recorded(home: Path) -> Job | None:
    try:
        return msgspec.json.decode(patiently((home / RECORD).read_bytes), type=Job)
    except (FileNotFoundError, msgspec.DecodeError):  # deleted, or emptied by a power cut
        return None

"""A run: one response, made here or uploaded, in a folder of its own that outlives its jobs."""

import hashlib
import re
import secrets
import shutil
import time
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any, TypeVar

import msgspec

from annotator.actors import Actor, Role
from annotator.corpus.documents import corpus_totals
from annotator.errors import Conflict, Forbidden, NotFound
from annotator.evaluation.models import find_model
from annotator.jobs.queue import delete_job, list_jobs, start_job
from annotator.jobs.records import Job
from annotator.proposals.sources import read_sources
from annotator.store.project import Project
from cdc_core.errors import InputError
from cdc_core.files import atomic_folder, atomic_output
from cdc_core.resolvers.methods import load_method

RUNS_FOLDER = "runs"
MAX_TITLE = 120
_RECORD, _UPLOAD, _DELETED = "run.json", "upload", ".deleted.json"
_JOB_KIND = "run"

T = TypeVar("T")


class ResponseUpload(msgspec.Struct):
    """An uploaded file's name, and how it is read."""

    name: str
    format: str | None = None
    encoding: str | None = None
    keep_first: bool = False
    by_overlap: bool = False  # the system finds its own mentions
    entity_ids: str | None = None


class Run(msgspec.Struct):
    id: str
    title: str
    actor: str
    created: float
    provisional: bool = False  # people whose hunt is unfinished count too
    method: str = ""  # none for an upload
    settings: dict[str, Any] = {}
    model: str | None = None  # the id of one trained in the project
    upload: ResponseUpload | None = None

    @property
    def source(self) -> str:
        """Its name as a source of proposals, which labels keep."""
        return " ".join(["Run:", *"".join(filter(str.isprintable, self.title)).replace(";", ",").split()])


def run_folder(project: Project, run: Run) -> Path:
    return project.folder / RUNS_FOLDER / run.id


def response_file(project: Project, run: Run) -> Path:
    return run_folder(project, run) / "response.tsv"


def upload_file(project: Project, run: Run) -> Path:
    return run_folder(project, run) / _UPLOAD


def read_record(path: Path, shape: type[T]) -> T | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=shape)
    except FileNotFoundError:
        return None


def write_record(path: Path, record: object) -> None:
    with atomic_output(path) as out:
        out.write(msgspec.json.encode(record).decode())


def get_run(project: Project, run_id: str) -> Run:
    well_formed = re.fullmatch("[0-9a-f]{8}", run_id)
    run = read_record(project.folder / RUNS_FOLDER / run_id / _RECORD, Run) if well_formed else None
    if run is None:
        raise NotFound(f"There is no run {run_id!r}. It may have been deleted.")
    return run


def list_runs(project: Project) -> list[Run]:
    """The newest first."""
    found = (read_record(path, Run) for path in (project.folder / RUNS_FOLDER).glob(f"*/{_RECORD}"))
    return sorted(filter(None, found), key=lambda run: run.created, reverse=True)


def remembered_runs(project: Project) -> list[Run]:
    """With the deleted runs that gave proposals, as the gold still bears their mark."""
    deleted = (read_record(path, Run) for path in (project.folder / RUNS_FOLDER).glob(f"*{_DELETED}"))
    return [*list_runs(project), *filter(None, deleted)]


def resolver_run(
    project: Project,
    actor: Actor,
    method: str,
    settings: Mapping[str, Any],
    title: str = "",
    provisional: bool = False,
    model: str | None = None,
) -> Run:
    """A run that is not saved yet. The settings are checked, and each has its default filled in."""
    chosen = load_method(method)
    values = chosen.parse(settings)
    changed = [
        f"{setting.label.lower()} {values[setting.name]}"
        for setting in chosen.settings
        if values[setting.name] != setting.default and setting.kind != "file"
    ]
    if model:
        trained = find_model(project, model)
        if trained.method != method:
            raise InputError(
                f"“{trained.title}” is a model for {trained.method}, not {method}. Choose another."
            )
        changed.insert(0, trained.title)
    recorded = {name: str(value) if isinstance(value, Path) else value for name, value in values.items()}
    title = _title(title, ", ".join([method, *changed]))
    return Run(secrets.token_hex(4), title, actor.name, time.time(), provisional, method, recorded, model)


def uploaded_run(actor: Actor, upload: ResponseUpload, title: str = "", provisional: bool = False) -> Run:
    """A run that is not saved yet."""
    title = _title(title, upload.name)
    return Run(secrets.token_hex(4), title, actor.name, time.time(), provisional, upload=upload)


def _title(given: str, fallback: str) -> str:
    if len(given) > MAX_TITLE:
        raise InputError(f"The title has {len(given):,} characters, and the limit is {MAX_TITLE}.")
    return " ".join(given.split()) or fallback[:MAX_TITLE]


def _with_own_title(project: Project, run: Run) -> Run:
    """Unlike any other run's, as tables, verdicts and labels name runs by title."""
    titled, taken, number = run, {other.source for other in remembered_runs(project)}, 1
    while titled.source in taken:
        number += 1
        titled = msgspec.structs.replace(run, title=f"{run.title} ({number})")
    return titled


def save_run(project: Project, run: Run, upload: IO[bytes] | None = None) -> Run:
    run = _with_own_title(project, run)
    with atomic_folder(run_folder(project, run), fresh=True) as folder:
        if upload is not None:
            with (folder / _UPLOAD).open("wb") as out:
                shutil.copyfileobj(upload, out)
        (folder / _RECORD).write_bytes(msgspec.json.encode(run))
    return run


def require_posts(project: Project) -> None:
    if not corpus_totals(project).documents:
        raise InputError("The project has no posts yet. Import some first.")


def require_mentions(project: Project) -> None:
    require_posts(project)
    if not corpus_totals(project).mentions:
        raise InputError("The project has no mentions to resolve. Import posts that have names in them.")


def start_run(project: Project, actor: Actor, run: Run, upload: IO[bytes] | None = None) -> str:
    """Saves the run and starts its job, unless the same is under way. Gives the id of the run that counts."""
    if run.upload:
        require_posts(project)
    else:
        require_mentions(project)
    content = ""
    if upload is not None:
        content = hashlib.file_digest(upload, "sha256").hexdigest()  # type: ignore[call-overload]
        upload.seek(0)
    job = start_job(
        project,
        actor,
        _JOB_KIND,
        {"runs": [run.id]},
        f"Run: {_with_own_title(project, run).title}",
        request=[msgspec.structs.replace(run, id="", created=0), content],
        prepare=lambda: save_run(project, run, upload),
    )
    return str(job.settings["runs"][0])


def latest_jobs(project: Project) -> dict[str, Job]:
    """By run id."""
    return {run_id: job for job in reversed(list_jobs(project, _JOB_KIND)) for run_id in job.settings["runs"]}


def score_again(project: Project, actor: Actor, runs: list[Run]) -> None:
    """One job that scores each against the present gold. Those that are being scored now are left to it."""
    jobs = latest_jobs(project)
    if idle := [run for run in runs if not (run.id in jobs and jobs[run.id].active)]:
        title = f"Run: {idle[0].title}" if len(idle) == 1 else f"Score {len(idle)} runs again"
        start_job(project, actor, _JOB_KIND, {"runs": [run.id for run in idle]}, title)


def may_delete(actor: Actor, run: Run) -> bool:
    return actor.role >= Role.ADMIN or actor.name == run.actor


def delete_run(project: Project, actor: Actor, run: Run) -> None:
    if not may_delete(actor, run):
        raise Forbidden(f"{run.actor} made this run. Only they or an admin can delete it.")
    jobs = [job for job in list_jobs(project, _JOB_KIND) if run.id in job.settings["runs"]]
    if any(job.active for job in jobs):
        raise Conflict("This run is still going. Cancel it first.")
    for job in jobs:
        if job.settings["runs"] == [run.id]:
            delete_job(project, Actor(actor.name, Role.ADMIN), job.id)  # whoever scored it last
    with project.reading() as connection:
        if any(source.name == run.source for source in read_sources(connection)):
            write_record(run_folder(project, run).with_suffix(_DELETED), run)
    shutil.rmtree(run_folder(project, run))

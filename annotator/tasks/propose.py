"""Takes an uploaded response, or a run's, as proposals."""

import secrets
import shutil
from pathlib import Path
from typing import IO, Any

import msgspec

from annotator.actors import Actor, Role
from annotator.errors import Conflict
from annotator.evaluation.responses import read_upload
from annotator.evaluation.runs import ResponseUpload, get_run, require_posts, response_file
from annotator.jobs.queue import start_job
from annotator.jobs.records import Job
from annotator.proposals.files import FOLDER
from annotator.proposals.sources import active_names, add_response, checked_name
from annotator.store.project import Project
from cdc_core.errors import InputError
from cdc_core.files import atomic_path
from cdc_core.formats.clusterings import read_clustering
from cdc_core.progress import Progress

KIND = "propose"


def start_from_run(project: Project, actor: Actor, run_id: str) -> Job:
    run = get_run(project, run_id)
    if not response_file(project, run).exists():
        raise InputError(f"The run {run.title} has no response yet. Let it finish first.")
    if run.source in active_names(project):
        raise Conflict(f"The run {run.title} already gives proposals.")
    settings = {"source": checked_name(project, run.source), "run": run.id, "actor": actor.name}
    return start_job(project, actor, KIND, settings, f"Take the run {run.title} as proposals")


def start_from_upload(
    project: Project, actor: Actor, source: str, upload: IO[bytes], reading: ResponseUpload
) -> Job:
    require_posts(project)
    source = checked_name(project, source)
    (project.folder / FOLDER).mkdir(exist_ok=True)
    # The ending is kept, as it tells the compression.
    suffix = Path(reading.name).suffix
    ending = suffix if suffix[1:].isalnum() else ""
    stored = f"upload-{secrets.token_hex(8)}{ending[:8]}"
    with atomic_path(project.folder / FOLDER / stored) as draft, draft.open("wb") as out:
        shutil.copyfileobj(upload, out)
    settings = {"source": source, "upload": stored, "actor": actor.name}
    return start_job(
        project,
        actor,
        KIND,
        settings | {"reading": msgspec.to_builtins(reading)},
        f"Take {reading.name} as proposals",
        one_try=True,
    )


def run(project: Project, settings: dict[str, Any], folder: Path, progress: Progress) -> dict[str, Any]:
    progress("Reading the response", 0, None)
    warnings: list[str] = []
    if "run" in settings:
        response = read_clustering(response_file(project, get_run(project, settings["run"])))
    else:
        path = project.folder / FOLDER / settings["upload"]
        reading = msgspec.convert(settings["reading"], ResponseUpload)
        if not path.exists():
            raise InputError(f"The upload of {reading.name} is no longer kept. Upload it again.")
        try:
            response = read_upload(project, path, reading, warnings)
        finally:
            path.unlink()  # some formats hold the posts' words
    added = add_response(
        project, Actor(settings["actor"], Role.REVIEWER), settings["source"], response, progress
    )
    return {"summary": " ".join([added.summary, *warnings]), "link": "/proposals"}

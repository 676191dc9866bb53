"""Asks a language model about a name's doubtful rows, or for a person's aliases."""

from contextlib import closing
from pathlib import Path
from typing import Any

import msgspec

from annotator.actors import Actor, Role
from annotator.assistant.aliases import suggest_aliases
from annotator.assistant.client import Assistant, Endpoint, require_usable
from annotator.assistant.rows import answer_rows
from annotator.decisions.roster import person_details
from annotator.jobs.queue import start_job
from annotator.jobs.records import Job
from annotator.protocol.names import name_record
from annotator.store.project import Project
from cdc_core.progress import Progress

KIND = "assist"


def start_assisting(
    project: Project, actor: Actor, endpoint: Endpoint, key: str, name: str | None, person: str | None
) -> Job:
    require_usable(key)
    if not person:
        name_record(project, name or "")  # refuses one that is not started
    about = f"for aliases of {person_details(project, person).name}" if person else f"about {name}"
    settings = {
        "endpoint": msgspec.to_builtins(endpoint),
        "name": name,
        "person": person,
        "actor": actor.name,
    }
    return start_job(project, actor, KIND, settings, f"Ask {endpoint.model} {about}", secret=key)


def run(
    project: Project, settings: dict[str, Any], folder: Path, progress: Progress, secret: str = ""
) -> dict[str, Any]:
    with closing(Assistant(msgspec.convert(settings["endpoint"], Endpoint), secret)) as assistant:
        if person := settings["person"]:
            progress("Asking the model", 0, None)
            aliases = suggest_aliases(project, assistant, person)
            summary = f"The model suggested {len(aliases)} aliases."
            return {"aliases": aliases, "summary": summary, "link": f"/assistant?person={person}"}
        outcome = answer_rows(
            project, Actor(settings["actor"], Role.ADMIN), assistant, settings["name"], progress
        )
        return {"summary": outcome.summary, "link": "/proposals"}

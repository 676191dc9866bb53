"""Draws the items of a review. Listing every candidate of a large project takes minutes."""

from pathlib import Path
from typing import Any

import msgspec

from annotator.actors import Actor, Role
from annotator.jobs.queue import start_job
from annotator.jobs.records import Job
from annotator.review.records import ReviewKind
from annotator.review.starting import ReviewRequest, require_material, start_review
from annotator.store.project import Project
from cdc_core.progress import Progress

KIND = "draw_review"
_TITLES = {ReviewKind.LABELS: "Draw a label audit", ReviewKind.COMPLETENESS: "Draw a completeness audit"}


def start_drawing(project: Project, actor: Actor, request: ReviewRequest) -> Job:
    require_material(project, request)
    title = _TITLES.get(request.kind, f"List the mentions of {request.name} for double annotation")
    return start_job(
        project, actor, KIND, {"actor": actor.name, "request": msgspec.to_builtins(request)}, title
    )


def run(project: Project, settings: dict[str, Any], folder: Path, progress: Progress) -> dict[str, Any]:
    request = msgspec.convert(settings["request"], ReviewRequest)
    review = start_review(project, Actor(settings["actor"], Role.REVIEWER), request, progress)
    return {"review": review.id, "link": f"/review/{review.id}", "summary": f"{review.title} is ready."}

"""Adding, listing and withdrawing sources of proposals."""

from flask import Blueprint, redirect, render_template, request, url_for
from werkzeug import Response

from annotator.actors import Role
from annotator.decisions.requests import MAX_SOURCE_NAME
from annotator.evaluation.runs import list_runs, response_file
from annotator.jobs.queue import list_jobs
from annotator.proposals.acceptance import source_summaries
from annotator.proposals.sources import active_names, withdraw_source
from annotator.tasks import propose
from annotator.web.access import allow, current_actor
from annotator.web.requests import current_project
from annotator.web.sent_responses import sent_response
from cdc_core.formats.clustering_forms import INPUT_FORMS

blueprint = Blueprint("proposals", __name__)


@blueprint.get("/proposals")
@allow(Role.REVIEWER)
def listing() -> str:
    project = current_project()
    jobs = list_jobs(project, propose.KIND)
    return render_template(
        "proposals/list.html",
        sources=source_summaries(project),
        runs={run.source: run for run in list_runs(project) if response_file(project, run).exists()},
        active=active_names(project),
        jobs=[job for job in jobs if job.state != "done" or job is jobs[0]],
        forms=INPUT_FORMS,
        longest=MAX_SOURCE_NAME,
    )


@blueprint.post("/proposals/upload")
@allow(Role.REVIEWER)
def upload() -> Response:
    file, reading = sent_response()
    propose.start_from_upload(
        current_project(), current_actor(), request.form.get("source", ""), file, reading
    )
    return redirect(url_for(".listing"), 303)


@blueprint.post("/proposals/run")
@allow(Role.REVIEWER)
def from_run() -> Response:
    propose.start_from_run(current_project(), current_actor(), request.form.get("run", ""))
    return redirect(url_for(".listing"), 303)


@blueprint.post("/proposals/withdraw")
@allow(Role.REVIEWER)
def withdraw() -> Response:
    withdraw_source(current_project(), request.form.get("name", ""))
    return redirect(url_for(".listing"), 303)

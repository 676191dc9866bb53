"""The table of runs, and the forms that start, score again and delete them."""

from typing import NamedTuple

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from msgspec import Struct

from annotator.actors import Role
from annotator.evaluation.comparing import ScoredRun, baselines, scored_run
from annotator.evaluation.models import list_models
from annotator.evaluation.runs import (
    MAX_TITLE,
    Run,
    delete_run,
    get_run,
    latest_jobs,
    list_runs,
    resolver_run,
    response_file,
    score_again,
    start_run,
    uploaded_run,
)
from annotator.evaluation.scores import is_current
from annotator.jobs.records import Job
from annotator.web.access import allow, current_actor
from annotator.web.requests import current_project, parse_fields
from annotator.web.sent_responses import sent_response
from cdc_core.errors import InputError, field_label
from cdc_core.formats.clustering_forms import FORMS, INPUT_FORMS
from cdc_core.resolvers.methods import DEFAULT_METHOD, METHOD_NAMES, TRAINED_METHODS, load_method

blueprint = Blueprint("runs", __name__, url_prefix="/runs")


class Listed(NamedTuple):
    run: Run
    score: ScoredRun | None
    job: Job | None
    stale: bool  # it has a response, and scoring that again would change something


class RunForm(Struct):
    method: str = DEFAULT_METHOD
    title: str = ""
    provisional: bool = False
    model: str | None = None


class UploadForm(Struct):
    title: str = ""
    provisional: bool = False


def _listed() -> list[Listed]:
    project = current_project()
    jobs, rows = latest_jobs(project), []
    for run in list_runs(project):
        score, job = scored_run(project, run), jobs.get(run.id)
        scorable = response_file(project, run).exists() and not (job and job.active)
        current = score.current if score else is_current(project, run, None)
        rows.append(Listed(run, score, job, scorable and not current))
    return rows


def _page(fault: str | None = None) -> str:
    rows = _listed()
    method = load_method(request.values.get("method") or DEFAULT_METHOD)
    return render_template(
        "runs/list.html",
        rows=rows,
        baselines=baselines(row.score for row in rows if row.score),
        active={row.job.id: row.job for row in rows if row.job and row.job.active}.values(),
        methods=METHOD_NAMES,
        method=method,
        models=list_models(current_project(), method.name) if method.name in TRAINED_METHODS else None,
        forms=FORMS,
        input_forms=INPUT_FORMS,
        max_title=MAX_TITLE,
        fault=fault,
    )


@blueprint.get("")
@allow(Role.ANNOTATOR)
def page() -> str:
    return _page()


@blueprint.post("")
@allow(Role.REVIEWER)
def start() -> ResponseReturnValue:
    form, project = parse_fields(RunForm), current_project()
    try:
        settings: dict[str, object] = {
            setting.name: request.form.get(f"setting-{setting.name}")
            for setting in load_method(form.method).settings
            if setting.in_form and setting.kind != "file"
        }
        run = resolver_run(
            project, current_actor(), form.method, settings, form.title, form.provisional, form.model
        )
        return _to_run(start_run(project, current_actor(), run))
    except InputError as error:
        return _page(error.worded(field_label)), 400


@blueprint.post("/upload")
@allow(Role.REVIEWER)
def upload() -> ResponseReturnValue:
    file, reading = sent_response()
    form = parse_fields(UploadForm)
    run = uploaded_run(current_actor(), reading, form.title, form.provisional)
    return _to_run(start_run(current_project(), current_actor(), run, file))


def _to_run(run_id: str) -> ResponseReturnValue:
    return redirect(url_for("run_results.run_page", run_id=run_id), 303)


@blueprint.post("/score")
@allow(Role.REVIEWER)
def score_stale() -> ResponseReturnValue:
    score_again(current_project(), current_actor(), [row.run for row in _listed() if row.stale])
    return redirect(url_for(".page"), 303)


@blueprint.post("/<run_id>/score")
@allow(Role.REVIEWER)
def score_one(run_id: str) -> ResponseReturnValue:
    score_again(current_project(), current_actor(), [get_run(current_project(), run_id)])
    return _to_run(run_id)


@blueprint.post("/<run_id>/delete")
@allow(Role.REVIEWER)
def delete(run_id: str) -> ResponseReturnValue:
    delete_run(current_project(), current_actor(), get_run(current_project(), run_id))
    return redirect(url_for(".page"), 303)

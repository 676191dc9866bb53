"""Start the sampling experiment, and read its tables and figures."""

from flask import Blueprint, Response, redirect, render_template, request, send_from_directory, url_for
from flask.typing import ResponseReturnValue

from annotator.actors import Role
from annotator.decisions.gold import has_gold, require_gold
from annotator.errors import NotFound
from annotator.evaluation.runs import require_mentions
from annotator.jobs.queue import get_job, job_folder, list_jobs, start_job
from annotator.jobs.records import Job
from annotator.web.access import allow, current_actor
from annotator.web.requests import current_project
from cdc_core.errors import InputError, field_label
from cdc_core.executor import MAX_WORKERS
from cdc_core.experiments.sampling.plan import LIST_SETTINGS, SINGLE_SETTINGS, SamplingPlan
from cdc_core.resolvers.settings import Setting
from cdc_core.tables import Table

blueprint = Blueprint("experiments", __name__, url_prefix="/experiments")

_KIND = "sampling_experiment"
_WORKERS = Setting("workers", "integer", None, "Processes. By default one a core.", low=1, high=MAX_WORKERS)
_NUMBERS = [setting for setting in SINGLE_SETTINGS if setting.in_form]


def _page(fault: str | None = None) -> str:
    jobs = list_jobs(current_project(), _KIND)
    return render_template(
        "experiments/list.html", jobs=jobs, numbers=[*_NUMBERS, _WORKERS], lists=LIST_SETTINGS, fault=fault
    )


def _experiment(job_id: str) -> Job:
    job = get_job(current_project(), job_id)
    if job.kind != _KIND:
        raise NotFound(f"The job {job_id!r} is not an experiment.")
    return job


def _require_something_to_score(provisional: bool) -> None:
    project = current_project()
    require_mentions(project)
    require_gold(project, "to score against")
    if not provisional and not has_gold(project, complete_only=True):
        raise InputError("Nobody's hunt is finished. Finish a hunt first, or tick “Provisional”.")


@blueprint.get("")
@allow(Role.ANNOTATOR)
def page() -> str:
    return _page()


@blueprint.post("")
@allow(Role.REVIEWER)
def start() -> ResponseReturnValue:
    given = {
        setting.name: " ".join(request.form.getlist(setting.name)) for setting in (*_NUMBERS, *LIST_SETTINGS)
    }
    provisional = "provisional" in request.form
    try:
        if not given["policies"]:
            raise InputError("No policy is ticked. Tick those that you want to compare.")
        SamplingPlan.parse(given)
        workers = _WORKERS.parse(request.form.get("workers"))
        _require_something_to_score(provisional)
    except InputError as error:
        return _page(error.worded(field_label)), 400
    settings = given | {"workers": workers, "provisional": provisional}
    job = start_job(current_project(), current_actor(), _KIND, settings)
    return redirect(url_for(".results", job_id=job.id), 303)


@blueprint.get("/<job_id>")
@allow(Role.ANNOTATOR)
def results(job_id: str) -> str:
    job = _experiment(job_id)
    tables = {name: Table(**table) for name, table in (job.result or {}).get("tables", {}).items()}
    return render_template("experiments/results.html", job=job, tables=tables)


@blueprint.get("/<job_id>/<name>")
@allow(Role.ANNOTATOR)
def file(job_id: str, name: str) -> Response:
    return send_from_directory(job_folder(current_project(), _experiment(job_id)).resolve(), name)

"""Making, downloading and comparing releases."""

from flask import Blueprint, redirect, render_template, send_file, url_for
from flask.typing import ResponseReturnValue
from msgspec import Struct

from annotator.actors import Role
from annotator.corpus.documents import documents_by_id
from annotator.jobs.queue import list_jobs
from annotator.publishing import releases, versions
from annotator.publishing.report.building import dataset_report
from annotator.publishing.weaknesses import weaknesses
from annotator.web.access import allow, current_actor
from annotator.web.requests import current_project, parse_fields
from cdc_core.errors import InputError
from cdc_core.release.baselines import baselines_table
from cdc_core.release.card import CARD, splits_table
from cdc_core.release.comparing import compare_releases
from cdc_core.release.options import DEFAULT_NAME, ReleaseOptions, SplitBy, parse_shares

blueprint = Blueprint("releases", __name__, url_prefix="/releases")

_PEOPLE_SHOWN = 500


class ReleaseForm(Struct):
    version: str = ""
    name: str = DEFAULT_NAME
    description: str = ""
    license: str = ""
    authors: str = ""  # one a line
    url: str = ""
    split_by: SplitBy | None = None
    shares: str = "60, 20, 20"
    seed: int = 0
    splits_from: str | None = None
    hold_back_test: bool = False
    all_posts: bool = False

    def options(self) -> ReleaseOptions:
        """Never with text: it would stay in the project, out of reach of a post's removal."""
        return ReleaseOptions(
            version=self.version.strip(),
            name=self.name.strip(),
            description=self.description.strip(),
            license=self.license.strip(),
            authors=tuple(filter(None, map(str.strip, self.authors.splitlines()))),
            url=self.url.strip(),
            split_by=self.split_by,
            shares=parse_shares(self.shares),
            seed=self.seed,
            hold_back_test=self.hold_back_test,
            all_posts=self.all_posts,
        )


class Pair(Struct):
    before: str
    after: str


@blueprint.get("")
@allow(Role.REVIEWER)
def page() -> str:
    return _page(None)


def _page(form: ReleaseForm | None, error: str = "") -> str:
    project = current_project()
    listed = [(record, record.open(project).manifest) for record in versions.list_versions(project)]
    if form is None and listed:  # the next version is usually described as the last was
        record, last = listed[0]
        about = last.about
        form = ReleaseForm(
            "", about.name, about.description, about.license, "\n".join(about.authors), about.url
        )
        form.splits_from, form.hold_back_test = record.id, last.splits["test"].held_back
        form.split_by = last.split_by
    report = dataset_report(project)
    return render_template(
        "releases/list.html",
        project=project,
        listed=listed,
        jobs=[job for job in list_jobs(project, releases.JOB_KIND) if job.state != "done"],
        form=form or ReleaseForm("1.0"),
        error=error,
        totals=report.totals(),
        weaknesses=weaknesses(report),
        splits_table=splits_table,
        baselines_table=baselines_table,
    )


@blueprint.post("")
@allow(Role.ADMIN)
def make() -> ResponseReturnValue:
    form = parse_fields(ReleaseForm)
    try:
        releases.start_release(current_project(), current_actor(), form.options(), form.splits_from)
    except InputError as error:
        return _page(form, str(error)), 400
    return redirect(url_for(".page"), 303)


@blueprint.get("/<release_id>.zip")
@allow(Role.REVIEWER)
def download(release_id: str) -> ResponseReturnValue:
    release = versions.open_release(current_project(), release_id)
    return send_file(
        versions.zipped(release), as_attachment=True, download_name=f"{release.manifest.stem}.zip"
    )


@blueprint.get("/<release_id>.md")
@allow(Role.REVIEWER)
def card(release_id: str) -> ResponseReturnValue:
    release = versions.open_release(current_project(), release_id)
    return send_file(release.folder / CARD, mimetype="text/plain")


@blueprint.get("/<release_id>/gold-test.json")
@allow(Role.REVIEWER)
def held_back(release_id: str) -> ResponseReturnValue:
    project = current_project()
    return send_file(versions.held_back_gold(project, release_id), as_attachment=True)


@blueprint.post("/<release_id>/delete")
@allow(Role.ADMIN)
def delete(release_id: str) -> ResponseReturnValue:
    versions.delete_version(current_project(), release_id)
    return redirect(url_for(".page"), 303)


@blueprint.get("/compare")
@allow(Role.REVIEWER)
def compare() -> str:
    pair, project = parse_fields(Pair), current_project()
    comparison = compare_releases(
        *(versions.open_release(project, each) for each in (pair.before, pair.after))
    )
    shown = comparison.changes[:_PEOPLE_SHOWN]
    posts = documents_by_id(project, {each.doc for each in shown})
    return render_template("releases/compare.html", comparison=comparison, shown=shown, posts=posts)

import secrets
from functools import partial
from typing import Annotated

from flask import Blueprint, redirect, render_template, request, url_for
from msgspec import Meta, Struct
from werkzeug import Response

from annotator.actors import Role
from annotator.decisions.requests import Name
from annotator.errors import Refusal
from annotator.protocol import drawing
from annotator.protocol.labelling.occurrences import posts_with
from annotator.protocol.names import name_record, start_name
from annotator.protocol.progress import progress_of_names
from annotator.web.access import allow, current_actor
from annotator.web.requests import Page, current_project, parse_fields
from cdc_core.figures import render_figure
from cdc_core.text.folding import plain

blueprint = Blueprint("names", __name__)

PAGE_SIZE = 15


class NameFilter(Struct):
    q: str = ""
    page: Page = 1


class DrawForm(Struct):
    seed: Annotated[int, Meta(ge=0, lt=2**53)]
    band: Annotated[int, Meta(ge=0, le=1)] | None = None
    low: int | None = None
    high: int | None = None
    suggestions: bool = False


class StartForm(Struct):
    name: Name
    suggestions: bool = False


@blueprint.get("/names")
@allow(Role.ANNOTATOR)
def listing() -> str:
    project, query = current_project(), parse_fields(NameFilter)
    census = drawing.census(project)
    bands = drawing.default_bands(census.documents)
    typed = plain(query.q)
    found = [item for item in census.counts.items() if not typed or plain(item[0]).startswith(typed)]
    started = progress_of_names(project)
    keys = {plain(each.name) for each in started}
    return render_template(
        "annotate/names.html",
        census=census,
        bands=bands,
        pools=[len(drawing.drawable_names(project, band)) for band in bands],
        started=started,
        is_started=lambda name: plain(name) in keys,
        seed=secrets.randbelow(100_000),
        query=query,
        shown=found[(query.page - 1) * PAGE_SIZE :][:PAGE_SIZE],
        total=len(found),
        page_size=PAGE_SIZE,
    )


@blueprint.get("/names/histogram.svg")
@allow(Role.ANNOTATOR)
def histogram() -> Response:
    plot = partial(drawing.plot_histogram, drawing.census(current_project()))
    return Response(render_figure(plot, "svg"), mimetype="image/svg+xml")


@blueprint.post("/names/draw")
@allow(Role.ANNOTATOR)
def draw() -> Response:
    project, form = current_project(), parse_fields(DrawForm)
    if form.band is not None:
        band = drawing.default_bands(drawing.census(project).documents)[form.band]
    elif form.low is not None and form.high is not None:
        band = drawing.Band(*sorted((form.low, form.high)))
    else:
        raise Refusal("Give both ends of the band, or choose one of the two that are offered.")
    record = drawing.draw_name(project, current_actor(), band, form.seed, form.suggestions)
    return redirect(url_for(".label", name=record.name), 303)


@blueprint.post("/names")
@allow(Role.ANNOTATOR)
def start() -> Response:
    project, form = current_project(), parse_fields(StartForm)
    name = form.name.strip()
    if not len(posts_with(project, plain(name))):
        raise Refusal(f"No post holds the name {name!r}. Check its spelling.")
    record = start_name(project, current_actor(), name.title() if name.islower() else name, form.suggestions)
    return redirect(url_for(".label", name=record.name), 303)


@blueprint.post("/names/gazetteer")
@allow(Role.REVIEWER)
def gazetteer() -> Response:
    if "reset" in request.form:
        drawing.use_gazetteer(current_project(), "", None)
    else:
        upload = request.files["file"]
        drawing.use_gazetteer(current_project(), upload.filename or "The list", upload.read())
    return redirect(url_for(".listing"), 303)


@blueprint.get("/names/<name>/label")
@allow(Role.ANNOTATOR)
def label(name: str) -> str:
    return render_template("annotate/label.html", name=name_record(current_project(), name))

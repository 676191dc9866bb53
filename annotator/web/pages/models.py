"""Training a model on the project's gold, and the models so far."""

from io import BytesIO

from flask import Blueprint, redirect, render_template, send_file, url_for
from flask.typing import ResponseReturnValue
from msgspec import Struct

from annotator.actors import Role
from annotator.decisions.gold import has_gold
from annotator.evaluation import models
from annotator.web.access import allow, current_actor
from annotator.web.requests import current_project, parse_fields
from cdc_core.resolvers.methods import DEFAULT_METHOD

blueprint = Blueprint("models", __name__, url_prefix="/models")


class TrainingForm(Struct):
    kind: str = DEFAULT_METHOD  # one of `training_choices`
    title: str = ""
    compare: bool = False


@blueprint.get("")
@allow(Role.ANNOTATOR)
def page() -> str:
    project = current_project()
    return render_template(
        "models/list.html",
        models=models.list_models(project),
        unfinished=models.unfinished_training(project),
        has_gold=has_gold(project),
        kinds=models.training_choices(),
        may_delete=models.may_delete_model,
        max_title=models.MAX_TITLE,
    )


@blueprint.post("")
@allow(Role.REVIEWER)
def train() -> ResponseReturnValue:
    form = parse_fields(TrainingForm)
    method, settings = models.training_choices().get(form.kind, (form.kind, {}))
    models.start_training(current_project(), current_actor(), method, settings, form.title, form.compare)
    return redirect(url_for(".page"), 303)


@blueprint.get("/<model_id>.json")
@allow(Role.REVIEWER)
def download(model_id: str) -> ResponseReturnValue:
    model = models.stored_model(current_project(), model_id)
    name = f"{model.method}-{model_id}.json"
    return send_file(BytesIO(model.to_json().encode()), as_attachment=True, download_name=name)


@blueprint.post("/<model_id>/delete")
@allow(Role.REVIEWER)
def delete(model_id: str) -> ResponseReturnValue:
    models.delete_model(current_project(), current_actor(), model_id)
    return redirect(url_for(".page"), 303)

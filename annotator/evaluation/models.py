"""The models trained in a project. They are kept with the annotations, so they outlive their jobs."""

import secrets
import time
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from sqlalchemy import delete, insert, select

from annotator.actors import Actor, Role
from annotator.decisions.gold import require_gold
from annotator.errors import Forbidden, NotFound
from annotator.jobs.queue import list_jobs, start_job
from annotator.jobs.records import Job
from annotator.store.project import Project
from annotator.store.tables.models import models
from cdc_core.errors import InputError
from cdc_core.resolvers.methods import TRAINED_METHODS, trained_method
from cdc_core.resolvers.model import Model, parse_model

MAX_TITLE = 200
_JOB_KIND = "train"


class TrainedModel(NamedTuple):
    id: str
    title: str
    method: str
    actor: str
    created: float
    result: dict[str, Any]


_LISTED = select(*(models.c[name] for name in TrainedModel._fields))


def list_models(project: Project, method: str | None = None) -> list[TrainedModel]:
    """The newest first."""
    with project.reading() as connection:
        rows = connection.execute(_LISTED.order_by(models.c.created.desc()))
        return [TrainedModel(*row) for row in rows if method in (None, row.method)]


def find_model(project: Project, model_id: str) -> TrainedModel:
    with project.reading() as connection:
        row = connection.execute(_LISTED.where(models.c.id == model_id)).first()
    if row is None:
        raise NotFound(f"There is no model {model_id[:60]!r}. It may have been deleted.")
    return TrainedModel(*row)


def stored_model(project: Project, model_id: str) -> Model:
    """What a resolver takes as its setting `model`."""
    title = find_model(project, model_id).title
    with project.reading() as connection:
        content = connection.scalar(select(models.c.content).where(models.c.id == model_id))
    return parse_model(content or "", f"“{title}”")


def trained_on_gold(method: str, model_id: str | None, gold: Iterable[tuple[str, int, int]]) -> bool:
    """Whether a run's model learnt from the gold that scores it, given by the stream's spans.

    A project's own models always did. A shipped one did if the gold is what it was trained on.
    """
    return bool(model_id) or (method in TRAINED_METHODS and TRAINED_METHODS[method].load().learnt_from(gold))


def add_model(
    project: Project, actor: str, title: str, model: Model, result: Mapping[str, Any]
) -> TrainedModel:
    added = TrainedModel(secrets.token_hex(4), title, model.method, actor, time.time(), dict(result))
    with project.writing() as connection:
        connection.execute(insert(models).values(**added._asdict(), content=model.to_json()))
    return added


def may_delete_model(actor: Actor, model: TrainedModel) -> bool:
    return actor.role >= Role.ADMIN or (actor.role >= Role.REVIEWER and actor.name == model.actor)


def delete_model(project: Project, actor: Actor, model_id: str) -> None:
    """Its runs keep their responses and scores."""
    model = find_model(project, model_id)
    if not may_delete_model(actor, model):
        raise Forbidden(f"{model.actor} trained this model. Only they or an admin can delete it.")
    with project.writing() as connection:
        connection.execute(delete(models).where(models.c.id == model_id))


def unfinished_training(project: Project) -> list[Job]:
    return [job for job in list_jobs(project, _JOB_KIND) if job.state != "done"]


def training_choices() -> dict[str, tuple[str, dict[str, str]]]:
    """What the browser can train, by name: a method, with each value of a choice among its settings."""
    found: dict[str, tuple[str, dict[str, str]]] = {}
    for name, method in TRAINED_METHODS.items():
        choices = [(each.name, value) for each in method.training_settings for value in each.choices]
        found |= {f"{name} ({value})": (name, {key: value}) for key, value in choices} or {name: (name, {})}
    return found


def start_training(
    project: Project,
    actor: Actor,
    method: str,
    settings: Mapping[str, str] | None = None,
    title: str = "",
    compare: bool = True,
) -> Job:
    """With `compare`, the job also cross-validates the training against the shipped model."""
    settings = dict(settings or {})
    trained_method(method).parse_training(settings)
    if len(title) > MAX_TITLE:
        raise InputError(f"The title has {len(title):,} characters. Shorten it to {MAX_TITLE}.")
    require_gold(project, "to train on")
    number = len(list_models(project)) + len(unfinished_training(project)) + 1
    title = " ".join(title.split()) or f"Model {number}: {', '.join([method, *settings.values()])}"
    order = {"method": method, "training": settings, "compare": compare, "title": title, "actor": actor.name}
    return start_job(project, actor, _JOB_KIND, order, title)

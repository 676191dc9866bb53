from typing import Annotated

from flask import Blueprint
from msgspec import Meta, Struct

from annotator.actors import Role
from annotator.decisions.log import decide
from annotator.decisions.requests import Create, Name, new_id
from annotator.decisions.roster import PersonDetails, PersonSummary, list_people, person_details
from annotator.web.access import allow, current_actor
from annotator.web.requests import current_project, json_api
from cdc_core.text.folding import holds_name, plain

blueprint = Blueprint("people", __name__)


class NewEntity(Struct):
    name: Name


class CreatedEntity(Struct):
    id: str
    decision: str


class EntityQuery(Struct):
    q: Annotated[str, Meta(max_length=200, description="The beginnings of words in a dossier.")] = ""
    name: Annotated[str, Meta(description="People whose name holds this first name come first.")] = ""
    offset: Annotated[int, Meta(ge=0)] = 0
    limit: Annotated[int, Meta(ge=1)] = 100


class Entities(Struct):
    total: int
    entities: list[PersonSummary]


@blueprint.post("/entities")
@allow(Role.ANNOTATOR)
@json_api
def create(body: NewEntity) -> CreatedEntity:
    """Creates a person. Two people may have the same name."""
    receipt = decide(current_project(), current_actor(), Create(new_id(), body.name))
    assert receipt.entity
    return CreatedEntity(receipt.entity, receipt.id)


@blueprint.get("/entities")
@allow(Role.ANNOTATOR)
@json_api
def listing(query: EntityQuery) -> Entities:
    """Lists people, the largest first."""
    people = list_people(current_project(), query.q)
    if key := plain(query.name):
        people.sort(key=lambda person: not holds_name(plain(person.name), key))
    return Entities(len(people), people[query.offset : query.offset + query.limit])


@blueprint.get("/entities/<entity>")
@allow(Role.ANNOTATOR)
@json_api
def details(entity: str) -> PersonDetails:
    """Gives a person's dossier."""
    return person_details(current_project(), entity)

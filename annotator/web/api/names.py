from flask import Blueprint
from msgspec import Struct

from annotator.actors import Role
from annotator.decisions.requests import Name
from annotator.protocol import names
from annotator.protocol.names import Closing, NameRecord
from annotator.web.access import allow, current_actor
from annotator.web.requests import current_project, json_api

blueprint = Blueprint("names", __name__)


class NewName(Struct):
    name: Name
    suggestions: bool = True


class StartedNames(Struct):
    names: list[NameRecord]


@blueprint.post("/names")
@allow(Role.ANNOTATOR)
@json_api
def start(body: NewName) -> NameRecord:
    """Starts a name chosen by hand. Starting it again changes nothing."""
    return names.start_name(current_project(), current_actor(), body.name, body.suggestions)


@blueprint.get("/names")
@allow(Role.ANNOTATOR)
@json_api
def listing() -> StartedNames:
    """Lists the names that have been started."""
    return StartedNames(names.started_names(current_project()))


@blueprint.post("/names/<name>/close")
@allow(Role.ANNOTATOR)
@json_api
def close(name: str) -> Closing:
    """Closes a name, which discards the people who are called by it once."""
    return names.close_name(current_project(), current_actor(), name)

from typing import Annotated

from flask import Blueprint
from msgspec import Meta, Struct

from annotator.actors import Role
from annotator.decisions.requests import Target
from annotator.protocol.batches.serving import NameBatch, likely_people, next_batch, rest_of_group
from annotator.protocol.batches.suggestions import Suggestion
from annotator.web.access import allow, current_actor
from annotator.web.requests import current_project, json_api

blueprint = Blueprint("batches", __name__)


class NameBatchQuery(Struct):
    client: Annotated[str, Meta(max_length=100, description="A tab's own id. Each gets its own batch.")] = ""


class MentionsToPlace(Struct):
    mentions: Annotated[list[Target], Meta(max_length=100_000)]


class LikelyPeople(Struct):
    people: list[Suggestion]


class GroupMentions(Struct):
    mentions: list[Target]


@blueprint.get("/names/<name>/next")
@allow(Role.ANNOTATOR)
@json_api
def next_of_name(name: str, query: NameBatchQuery) -> NameBatch:
    """Gives a batch of the name's undecided mentions that are probably one person."""
    return next_batch(current_project(), name, f"{current_actor().name}/{query.client}")


@blueprint.post("/names/<name>/suggest")
@allow(Role.ANNOTATOR)
@json_api
def suggest(name: str, body: MentionsToPlace) -> LikelyPeople:
    """Ranks the people whom these mentions of the name may be. It changes nothing."""
    return LikelyPeople(likely_people(current_project(), name, (target.mention for target in body.mentions)))


@blueprint.get("/names/<name>/groups/<token>")
@allow(Role.ANNOTATOR)
@json_api
def group(name: str, token: str) -> GroupMentions:
    """Lists the undecided rest of a large group, to be sent as one label decision with `unread`."""
    return GroupMentions(rest_of_group(current_project(), name, token))

from datetime import UTC, datetime
from typing import Annotated

from flask import Blueprint
from msgspec import Meta, Struct, field

from annotator.actors import Role
from annotator.errors import Refusal
from annotator.protocol.hunts.overview import HuntOverview, hunt_overview
from annotator.protocol.hunts.pool import Scope
from annotator.protocol.hunts.serving import HuntBatch, next_candidates
from annotator.protocol.tidying.duplicates import DuplicatePair, likely_duplicates
from annotator.web.access import allow, current_actor
from annotator.web.requests import current_project, json_api

blueprint = Blueprint("hunts", __name__)


class HuntQuery(Struct):
    channel: Annotated[str, Meta(description="Only this channel, with its long shots.")] = ""
    term: Annotated[
        str,
        Meta(max_length=200, description="Where this stands. With channel=context, the mentions beside it."),
    ] = ""
    start: Annotated[str, Meta(description="An ISO time.")] = field(default="", name="from")
    end: Annotated[str, Meta(description="An ISO time, which is left out.")] = field(default="", name="to")
    seen: Annotated[
        int, Meta(ge=0, le=100_000, description="How many rows with no mention the period has shown so far.")
    ] = 0


class DuplicatePairs(Struct):
    pairs: list[DuplicatePair]


def _seconds(time: str) -> float | None:
    if not time:
        return None
    try:
        moment = datetime.fromisoformat(time)
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC).timestamp()
    except (ValueError, OverflowError):
        raise Refusal(f"{time[:60]!r} is not a time. Write it as 2011-07-01T12:00:00Z.") from None


@blueprint.get("/entities/<entity>/next")
@allow(Role.ANNOTATOR)
@json_api
def next_of_hunt(entity: str, query: HuntQuery) -> HuntBatch:
    """Gives a batch of the person's likeliest unreviewed candidates, and logs the search."""
    scope = Scope(
        query.channel or None, query.term.strip() or None, _seconds(query.start), _seconds(query.end)
    )
    return next_candidates(current_project(), current_actor(), entity, scope, query.seen)


@blueprint.get("/entities/<entity>/hunt")
@allow(Role.ANNOTATOR)
@json_api
def overview(entity: str) -> HuntOverview:
    """Tells where the person's hunt stands: its channels, yield, terms, timeline, searches and odd labels."""
    return hunt_overview(current_project(), entity)


@blueprint.get("/duplicates")
@allow(Role.ANNOTATOR)
@json_api
def duplicates() -> DuplicatePairs:
    """Lists pairs of people who may be one, the likeliest first."""
    return DuplicatePairs(likely_duplicates(current_project()))

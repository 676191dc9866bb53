from flask import Blueprint
from msgspec import Struct

from annotator.actors import Role
from annotator.decisions.requests import Offset, SomeTargets, Target
from annotator.protocol.spans import carry_span
from annotator.web.access import allow
from annotator.web.requests import current_project, json_api

blueprint = Blueprint("spans", __name__)


class SpanCorrection(Struct):
    start: Offset
    end: Offset
    mentions: SomeTargets


class CarriedSpans(Struct):
    mentions: list[Target]


@blueprint.post("/spans/carry")
@allow(Role.ANNOTATOR)
@json_api
def carry(body: SpanCorrection) -> CarriedSpans:
    """Carries a corrected span of a row's first mention over to its copies. It changes nothing."""
    mentions = [target.mention for target in body.mentions]
    return CarriedSpans(
        [Target(*span) for span in carry_span(current_project(), mentions, body.start, body.end)]
    )

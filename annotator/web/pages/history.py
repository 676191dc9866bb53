from flask import Blueprint, render_template
from msgspec import Struct

from annotator.actors import Role
from annotator.decisions.history import history
from annotator.decisions.roster import person_details
from annotator.web.access import allow
from annotator.web.requests import Page, current_project, parse_fields

blueprint = Blueprint("history", __name__)

PAGE_SIZE = 50


class HistoryFilter(Struct):
    actor: str | None = None
    entity: str | None = None
    page: Page = 1


@blueprint.get("/history")
@allow(Role.ANNOTATOR)
def listing() -> str:
    project, query = current_project(), parse_fields(HistoryFilter)
    offset = (query.page - 1) * PAGE_SIZE
    entries, total = history(project, actor=query.actor, entity=query.entity, offset=offset, limit=PAGE_SIZE)
    person = person_details(project, query.entity) if query.entity else None
    return render_template(
        "annotate/history.html", query=query, person=person, entries=entries, total=total, page_size=PAGE_SIZE
    )

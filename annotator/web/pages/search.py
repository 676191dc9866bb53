from flask import Blueprint, render_template

from annotator.actors import Role
from annotator.corpus.documents import corpus_totals
from annotator.web.access import allow
from annotator.web.requests import current_project

blueprint = Blueprint("search", __name__)


@blueprint.get("/search")
@allow(Role.ANNOTATOR)
def search() -> str:
    return render_template("annotate/search.html", documents=corpus_totals(current_project()).documents)

"""A made-up project of two Rogers and an Ann, with gold for the Rogers."""

import pytest

from annotator.actors import LOCAL
from annotator.corpus.writing import add_documents
from annotator.decisions.log import decide
from annotator.decisions.requests import Dossier, Edit, Label, Target
from cdc_core.documents import Document, Span

POSTS = [
    Document("t1", "Roger wins the tennis", 30, "kim", [Span(0, 5)]),
    Document("t2", "🚀 Roger wins the tennis <script>", 10, "kim", [Span(2, 7)]),
    Document("t3", "go fedex, tennis king", 20, "lee", []),
    Document("c1", "Roger is the best alien", 20, "lee", [Span(0, 5)]),
    Document("c2", "Roger the alien again", 50, "lee", [Span(0, 5)]),
    Document("a1", "thanks Ann", 60, "kim", [Span(7, 10)]),
    Document("n1", "nobody here", 70, "kim", []),
]


def label(project, entity, *mentions, create=None):
    targets = [Target(*mention) for mention in mentions]
    decide(project, LOCAL, Label(f"label-{mentions[0][0]}", entity, targets, create=create))


@pytest.fixture
def labelled(project):
    """The player's hunt is finished, and found a mention that extraction missed."""
    add_documents(project, POSTS)
    label(project, "player", ("t1", 0, 5), ("t2", 2, 7), ("t3", 3, 8), create="Roger Player")
    label(project, "alien", ("c1", 0, 5), ("c2", 0, 5), create="Roger <b>Alien</b>")
    decide(
        project,
        LOCAL,
        Edit("finish", "player", Dossier(aliases=["Fedex"], description="tennis", complete=True)),
    )
    return project

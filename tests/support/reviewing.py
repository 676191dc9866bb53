"""A small made-up project for tests of accounts, backups and reviews."""

import re

from annotator.accounts.tokens import create_token
from annotator.accounts.users import add_user
from annotator.actors import LOCAL
from annotator.corpus.writing import add_documents
from annotator.decisions.gold import gold_document
from annotator.decisions.log import decide
from annotator.decisions.requests import Label, Skip, StartName, Target, new_id
from cdc_core.documents import Document, Span

PASSWORD = "correct horse"
PEOPLE = {"tennis": "Roger Valdane", "music": "Roger <b>Quill</b>"}
POSTS = {
    "t1": "🚀 [Roger] wins the first set",
    "t2": "what a backhand from [Roger Valdane] tonight",
    "t3": "match point for [roger] at last",
    "t4": "[Roger] serves an ace down the middle again",
    "t5": "RT @ann: [Roger] serves an ace down the middle again",
    "t6": "[Valdane] is through to the final",
    "m1": "new album from [Roger] <script>alert(1)</script>",
    "m2": "[Roger Quill] on tour this spring",
    "m3": "that guitar solo by [Roger]",
    "x1": "[roger] that, over and out",
}


def span(doc):
    found = re.search(r"\[(.*)\]", POSTS[doc])
    return found.start(), found.end() - 2


def target(doc, was=None):
    return Target(doc, *span(doc), was=was)


def truth(doc):
    return {"t": "tennis", "m": "music", "x": "skipped"}[doc[0]]


def add_posts(project):
    add_documents(
        project,
        (
            Document(doc, re.sub(r"[][]", "", text), at, f"user_{doc}", [Span(*span(doc))])
            for at, (doc, text) in enumerate(POSTS.items())
        ),
    )
    decide(project, LOCAL, StartName(new_id(), "Roger"))


def label_posts(project, actor=LOCAL, **instead):
    """`instead` maps posts to another answer than the true one, or to None for no answer."""
    add_posts(project)
    answers = {doc: truth(doc) for doc in POSTS} | instead
    for entity, name in PEOPLE.items():
        theirs = [target(doc) for doc in POSTS if answers[doc] == entity]
        decide(project, actor, Label(new_id(), entity, theirs, create=name))
    decide(project, actor, Skip(new_id(), [target(doc) for doc in POSTS if answers[doc] == "skipped"]))


def gold(project):
    people = gold_document(project)["entities"]
    return {mention["doc"]: person["name"] for person in people for mention in person["mentions"]}


def member(project, name, role):
    """The account, and the headers of a script that acts as it."""
    actor = add_user(project, name, PASSWORD, role)
    return actor, {"Authorization": f"Bearer {create_token(project, name)}"}

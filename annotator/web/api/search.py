"""Searching the posts and the vocabulary."""

from collections import defaultdict
from datetime import date
from typing import Annotated, Literal

import msgspec
from flask import Blueprint
from sqlalchemy import select

from annotator.actors import Role
from annotator.corpus.query import MAX_QUERY_LENGTH
from annotator.corpus.search import Search, search_corpus
from annotator.corpus.vocabulary import near_terms
from annotator.store.tables.decisions import entities, labels
from annotator.web.access import allow
from annotator.web.requests import current_project, json_api
from cdc_core.formats.documents import format_time

blueprint = Blueprint("search", __name__)

Count = Annotated[int, msgspec.Meta(ge=0)]


class SearchQuery(msgspec.Struct):
    q: str = ""
    author: str | None = None
    since: date | None = None
    until: date | None = None
    limit: Count = 50
    offset: Count = 0
    after: Count = 0


class MatchSpan(msgspec.Struct):
    start: int
    end: int


class HitMention(MatchSpan):
    type: str


class HitLabel(MatchSpan):
    """`entity` and `name` are null for a mention that was skipped."""

    entity: str | None
    name: str | None


class SearchHit(msgspec.Struct):
    doc: str
    text: str
    time: str | None
    author: str | None
    mentions: list[HitMention]
    matches: list[MatchSpan]
    labels: list[HitLabel]


class SearchReply(msgspec.Struct):
    total: int
    hits: list[SearchHit]
    next: int | None


class TermsQuery(msgspec.Struct):
    q: Annotated[str, msgspec.Meta(max_length=MAX_QUERY_LENGTH)] = ""
    method: Literal["edit", "jaro-winkler", "metaphone", "contains"] = "edit"
    limit: Count = 200


class NearTerm(msgspec.Struct):
    term: str
    documents: int
    similarity: float


class TermsReply(msgspec.Struct):
    total: int
    terms: list[NearTerm]


@blueprint.get("/search")
@allow(Role.ANNOTATOR)
@json_api
def search(query: SearchQuery) -> SearchReply:
    """The posts that hold every word, "phrase", prefix* and *fragment* of `q`, in import order.

    `since` and `until` are UTC days, both included. For the next page, send the reply's `next` as
    `after`, or raise `offset`. Offsets in a hit count code points.
    """
    results = search_corpus(
        current_project(),
        Search(query.q, (query.author or "").strip() or None, query.since, query.until),
        limit=query.limit,
        offset=query.offset,
        after=query.after,
    )
    labelled = _labels([document.id for document, _ in results.hits])
    hits = [
        SearchHit(
            document.id,
            document.text,
            None if document.time is None else format_time(document.time),
            document.author,
            [HitMention(span.start, span.end, span.type) for span in document.mentions or ()],
            [MatchSpan(*match) for match in matches],
            labelled[document.id],
        )
        for document, matches in results.hits
    ]
    return SearchReply(results.total, hits, results.next)


def _labels(docs: list[str]) -> dict[str, list[HitLabel]]:
    found = defaultdict(list)
    with current_project().reading() as connection:
        for doc, *label in connection.execute(
            select(labels.c.doc, labels.c.start, labels.c.end, labels.c.entity, entities.c.name)
            .outerjoin(entities, entities.c.id == labels.c.entity)
            .where(labels.c.doc.in_(docs))
            .order_by(labels.c.doc, labels.c.start, labels.c.end)
        ):
            found[doc].append(HitLabel(*label))
    return found


@blueprint.get("/terms")
@allow(Role.ANNOTATOR)
@json_api
def terms(query: TermsQuery) -> TermsReply:
    """The corpus's terms that are near `q`, the nearest first, each with the number of posts that hold it."""
    near = near_terms(current_project(), query.q, query.method)
    return TermsReply(len(near), [NearTerm(*term) for term in near[: query.limit]])

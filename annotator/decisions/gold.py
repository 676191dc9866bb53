"""The gold that the decisions add up to."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from operator import attrgetter
from typing import Any

from sqlalchemy import Connection, Row, select

from annotator.corpus.documents import documents_by_id
from annotator.decisions.coverage import covers_every_post, names_to_reopen
from annotator.errors import Refusal
from annotator.store.project import Project
from annotator.store.tables.decisions import entities, labels, names
from cdc_core.documents import PERSON, Span
from cdc_core.formats.clusterings.gold_json import FORMAT, VERSION
from cdc_core.metrics.pairing import pair_spans

IN_GOLD = (
    entities.c.merged_into.is_(None)
    & ~entities.c.discarded
    & select(labels.c.entity).where(labels.c.entity == entities.c.id).correlate(entities).exists()
)
UNKNOWN_ACTOR = "imported"
"""Stands for whoever decided an imported label, where its file did not say."""

_POSTS_AT_ONCE = 2_000


def has_gold(project: Project, complete_only: bool = False) -> bool:
    if complete_only and not covers_every_post(project):
        return False
    people = select(entities.c.id).where(IN_GOLD).limit(1)
    with project.reading() as connection:
        return connection.scalar(people.where(entities.c.complete) if complete_only else people) is not None


def require_gold(project: Project, purpose: str) -> None:
    """`purpose` is such as "to audit"."""
    if not has_gold(project):
        raise Refusal(f"There are no labels {purpose} yet. Label a name first.")


def gold_document(project: Project, complete_only: bool = False) -> dict[str, Any]:
    """Gold JSON, in an order that depends on the state alone."""
    with project.reading() as connection:
        return read_gold(project, connection, complete_only)


def read_gold(project: Project, connection: Connection, complete_only: bool = False) -> dict[str, Any]:
    """For a caller that reads more from the same snapshot."""
    mentions: dict[str | None, list[dict[str, Any]]] = defaultdict(list)
    types: dict[str | None, Counter[str]] = defaultdict(Counter)
    for label, span in paired_labels(project, connection):
        mentions[label.entity].append(_mention(label, span))
        if span and label.entity:
            types[label.entity][span.type] += 1
    usual_type = _commonest(sum(types.values(), Counter()), PERSON)
    covered = covers_every_post(project)
    people = [
        _person(person, covered, _commonest(types[person.id], usual_type)) | {"mentions": mentions[person.id]}
        for person in connection.execute(
            select(entities).where(IN_GOLD).order_by(entities.c.seq, entities.c.id)
        )
        if not complete_only or (person.complete and covered)
    ]
    started = connection.execute(select(names).order_by(names.c.seq, names.c.key)).all()
    optional = {"open_names": open_names(project, started), "unclear": mentions[None]}
    return {
        "format": FORMAT,
        "version": VERSION,
        "names": [name.name for name in started],
        **{key: value for key, value in optional.items() if value},
        "entities": people,
    }


def open_names(project: Project, started: Sequence[Row[Any]]) -> list[str]:
    """Those that are not closed, or that stand in posts which have arrived since."""
    reopened = set(names_to_reopen(project))
    return [name.name for name in started if not name.closed or name.key in reopened]


def paired_labels(project: Project, connection: Connection) -> Iterator[tuple[Row[Any], Span | None]]:
    """Every person's labels and the unclear mentions, each with the stream's mention that it stands for.

    Discarded and unfinished people take part, so that no label's pair depends on who is exported.
    """
    wanted = select(labels).where(labels.c.entity.is_not(None) | labels.c.unclear)
    rows = connection.execute(wanted.order_by(*labels.primary_key))
    posts = ((doc, list(own)) for doc, own in groupby(rows, attrgetter("doc")))
    while chunk := dict(islice(posts, _POSTS_AT_ONCE)):
        documents = documents_by_id(project, chunk)
        for doc, own in chunk.items():
            spans = (documents[doc].mentions or []) if doc in documents else []
            yield from zip(own, _pairs(own, spans), strict=True)


def _pairs(own: Sequence[Row[Any]], spans: Sequence[Span]) -> list[Span | None]:
    """People's labels choose first, and unclear mentions take what they leave."""
    free = {(span.start, span.end): span for span in spans}
    paired: dict[tuple[int, int], Span] = {}
    for unclear in (False, True):
        turn = [(label.start, label.end) for label in own if label.unclear == unclear]
        for place, chosen in zip(turn, pair_spans(turn, list(free)), strict=True):
            if chosen:
                paired[place] = free.pop(chosen)
    return [paired.get((label.start, label.end)) for label in own]


def _commonest(types: Counter[str], default: str) -> str:
    return max(sorted(types), key=types.__getitem__, default=default)


def _mention(label: Row[Any], span: Span | None) -> dict[str, Any]:
    place = {"doc": label.doc, "start": label.start, "end": label.end}
    stream = {"stream": span and {"start": span.start, "end": span.end}}
    if label.entity is None:
        return place | stream
    by = {} if label.actor == UNKNOWN_ACTOR else {"by": label.actor}
    proposed_by = {"proposed_by": label.proposed_by} if label.proposed_by else {}
    return place | {"text": label.text} | stream | by | proposed_by


def _person(person: Row[Any], covered: bool, type: str) -> dict[str, Any]:
    details = {field: getattr(person, field) for field in ("description", "wikipedia", "wikidata")}
    return (
        {"id": person.id, "name": person.name, "aliases": person.aliases}
        | {"complete": person.complete and covered}
        | {field: value for field, value in details.items() if value}
        | ({} if type == PERSON else {"type": type})
    )

"""The gold that the decisions add up to."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
from sqlalchemy import select

from annotator.store.project import Project
from annotator.store.tables.decisions import entities, labels, names
from cdc_core.documents import Document, Span

IN_GOLD = entities.c.merged_into.is_(None) & ~entities.c.discarded


def gold_document(project: Project, complete_only: bool = False, text: bool = True) -> dict[str, Any]:
    """Gold JSON, in an order that depends on the state alone."""
    wanted = IN_GOLD & entities.c.complete if complete_only else IN_GOLD
    fields = ("doc", "start", "end", "text") if text else ("doc", "start", "end")
    mentions: dict[str, list[dict[str, Any]]] = defaultdict(list)
    with project.reading() as connection:
        started = connection.scalars(select(names.c.name).order_by(names.c.seq, names.c.key)).all()
        people = connection.execute(
            select(entities).where(wanted).order_by(entities.c.seq, entities.c.id)
        ).all()
        labelled = select(labels.c.entity, *(labels.c[field] for field in fields)).order_by(
            *labels.primary_key
        )
        for entity, *values in connection.execute(labelled):
            mentions[entity].append(dict(zip(fields, values, strict=True)))
    return {
        "format": "namesake-gold",
        "version": 1,
        "names": started,
        "entities": [
            {"id": person.id, "name": person.name, "aliases": person.aliases, "complete": person.complete}
            | {field: value for field in ("description", "wikipedia") if (value := getattr(person, field))}
            | {"mentions": mentions[person.id]}
            for person in people
        ],
    }


def with_added_mentions(project: Project, documents: Iterable[Document]) -> Iterator[Document]:
    """Adds the labelled spans that extraction missed. Each replaces the mentions that it overlaps."""
    labelled: dict[str, set[tuple[int, int]]] = defaultdict(set)
    with project.reading() as connection:
        for doc, start, end in connection.execute(
            select(labels.c.doc, labels.c.start, labels.c.end).where(labels.c.entity.is_not(None))
        ):
            labelled[doc].add((start, end))
    for document in documents:
        spans, found = labelled.get(document.id), document.mentions or []
        if spans and (added := spans - {(span.start, span.end) for span in found}):
            kept = [
                span
                for span in found
                if (span.start, span.end) in spans
                or not any(span.start < end and start < span.end for start, end in added)
            ]
            merged = sorted(kept + [Span(*span) for span in added], key=lambda span: (span.start, span.end))
            document = msgspec.structs.replace(document, mentions=merged)
        yield document

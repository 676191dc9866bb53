"""Takes removed posts out of the annotations: the one edit that the log ever gets."""

import json
from collections import defaultdict
from collections.abc import Iterable, Set
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, func, insert, select, update

from annotator.actors import Actor
from annotator.decisions.changes import STATE, Change, Fields, logged_changes, rows_in, rows_where, updating
from annotator.decisions.log import append, next_context
from annotator.decisions.requests import RemovePosts, new_id
from annotator.store.project import Project
from annotator.store.tables import decisions as tables
from annotator.store.tables import every_table
from annotator.store.tables.project import removed_posts
from annotator.store.tables.reviews import review_items, review_people
from cdc_core.documents import Mention

ERASED_NAME = "Person of a removed post"
_ERASED_DOSSIER: Fields = {
    "name": ERASED_NAME,
    "aliases": [],
    **dict.fromkeys(("description", "notes", "wikipedia", "wikidata"), ""),
}


@dataclass(frozen=True)
class LostLabel:
    mention: Mention
    entity: str
    name: str


def remember_removed(project: Project, docs: Iterable[str]) -> set[str]:
    """Adds to the ids of the removed posts, and gives them all."""
    with project.writing() as connection:
        known = set(connection.scalars(select(removed_posts.c.id)))
        if new := sorted(set(docs) - known):
            connection.execute(insert(removed_posts), [{"id": doc} for doc in new])
    return known.union(new)


def labels_to_lose(project: Project, docs: Set[str]) -> list[LostLabel]:
    labels, entities = tables.labels, tables.entities
    query = (
        select(labels.c.doc, labels.c.start, labels.c.end, labels.c.entity, entities.c.name)
        .join(entities, entities.c.id == labels.c.entity)
        .order_by(labels.c.doc, labels.c.start, labels.c.end)
    )
    with project.reading() as connection:
        rows = connection.execute(query)
        return [LostLabel(Mention(*row[:3]), row.entity, row.name) for row in rows if row.doc in docs]


def forget_documents(project: Project, actor: Actor, docs: Iterable[str]) -> None:
    """Deletes the rows of every table that has a `doc` column, and erases the posts' words from the log.

    Posts that were removed earlier are covered too, which mends an interruption or an older backup.
    """
    if not (removed := remember_removed(project, docs)):
        return
    with project.writing() as connection:
        logged, people = _traces(connection, removed)
        _log_removal(connection, actor, logged, people)
        _erase_spans(connection)
        _erase_people(connection, people)
        _erase_review_people(connection)
        for table in every_table():
            if "doc" in table.c and table.name not in STATE:
                connection.execute(table.delete().where(_is_removed(table.c.doc)))


def _is_removed(doc: ColumnElement[Any]) -> ColumnElement[bool]:
    return doc.in_(select(removed_posts.c.id))


def _among(column: ColumnElement[Any], values: Iterable[str]) -> ColumnElement[bool]:
    return column.in_(select(func.json_each(json.dumps(list(values))).table_valued("value")))


def _traces(connection: Connection, removed: Set[str]) -> tuple[set[str], set[str]]:
    """The removed posts that the log points at, and the people who are known from no other post."""
    logged: set[str] = set()
    ever: dict[bool, set[str]] = {True: set(), False: set()}  # by whether the label's post is removed
    for _, change in logged_changes(connection):
        if change.doc is not None and change.doc in removed:
            logged.add(change.doc)
        if change.target == "labels":
            ever[change.doc in removed] |= change.people
    now: dict[bool, set[str]] = {True: set(), False: set()}
    labels, entities = tables.labels, tables.entities
    for entity, goes in connection.execute(select(labels.c.entity, _is_removed(labels.c.doc)).distinct()):
        now[bool(goes)].add(entity)
    merged: dict[str, set[str]] = defaultdict(set)
    for entity, into in connection.execute(select(entities.c.id, entities.c.merged_into)):
        merged[into].add(entity)
    people, new = set[str](), ((ever[True] - ever[False]) | (now[True] - now[False])) & ever[True]
    while new:
        people |= new
        new = set[str]().union(*(merged[entity] for entity in new)) - people
    return logged, people


def _log_removal(connection: Connection, actor: Actor, logged: set[str], people: set[str]) -> None:
    log = tables.decisions
    earlier = connection.scalars(select(log.c.request).where(log.c.kind == "remove"))
    docs = logged.difference(*(request["docs"] for request in earlier))
    changes = [
        Change(target, key, row, None)
        for target, table in STATE.items()
        if "doc" in table.c
        for key, row in rows_where(connection, target, _is_removed(table.c.doc)).items()
    ]
    docs.update(change.doc for change in changes if change.doc is not None)
    if docs:
        for key, person in rows_in(connection, "entities", "id", people).items():
            changes += [] if person["merged_into"] else updating("entities", key, person, discarded=True)
        append(next_context(connection, actor, {}), RemovePosts(new_id(), sorted(docs)), changes)


def _erase_spans(connection: Connection) -> None:
    log = tables.changes
    connection.execute(
        update(log)
        .where(log.c.target == "labels", _is_removed(func.json_extract(log.c.key, "$[0]")))
        .values({side: func.json_replace(log.c[side], "$.text", "") for side in ("before", "after")})
    )


def _erase_people(connection: Connection, people: set[str]) -> None:
    """Their names and dossiers, in the state and on both sides of each change, so that replay agrees."""
    log, decisions, touching = tables.changes, tables.decisions, tables.decision_people
    written: set[str] = set()
    theirs = log.c.target == "entities", _among(func.json_extract(log.c.key, "$[0]"), people)
    for row in connection.execute(select(log).where(*theirs)).all():
        sides = {name: side for name in ("before", "after") if (side := row._mapping[name])}
        for side in sides.values():
            for field in side.keys() & _ERASED_DOSSIER.keys():
                written.update(side[field] if field == "aliases" else [side[field]])
                side[field] = _ERASED_DOSSIER[field]
        connection.execute(update(log).where(log.c.seq == row.seq, log.c.step == row.step).values(sides))
    entities = tables.entities
    connection.execute(update(entities).where(_among(entities.c.id, people)).values(_ERASED_DOSSIER))
    about_them = select(decisions.c.seq, decisions.c.request).where(
        decisions.c.seq.in_(select(touching.c.seq).where(_among(touching.c.entity, people))),
        decisions.c.kind.not_in(("close", "reopen")),  # their `name` is the first name that was drawn
    )
    for seq, request in connection.execute(about_them).all():
        if (erased := _without(request, written)) != request:
            connection.execute(update(decisions).where(decisions.c.seq == seq).values(request=erased))


def _without(value: Any, written: set[str], field: str = "") -> Any:
    """A logged request, less those of its dossier texts that are in `written`."""
    if isinstance(value, dict):
        return {key: _without(each, written, key) for key, each in value.items()}
    if isinstance(value, list) and field == "aliases":
        return [alias for alias in value if alias.strip() not in written]
    if isinstance(value, list):
        return [_without(each, written) for each in value]
    if isinstance(value, str) and {value, value.strip(), " ".join(value.split())} & written:
        return ERASED_NAME if field == "create" else _ERASED_DOSSIER.get(field, value)
    return value


def _erase_review_people(connection: Connection) -> None:
    """A second annotator's names for the people whom they saw only in these posts."""
    items = select(review_items.c.doc).where(
        review_items.c.review == review_people.c.review, review_items.c.second == review_people.c.id
    )
    gone = _is_removed(review_items.c.doc)
    connection.execute(
        update(review_people)
        .where(items.where(gone).exists(), ~items.where(~gone).exists())
        .values(name=ERASED_NAME)
    )

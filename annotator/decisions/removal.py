"""Takes removed posts out of the annotations."""

import json
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass

from sqlalchemy import func, select, update

from annotator.actors import Actor
from annotator.decisions.changes import Change, logged_changes, rows_in
from annotator.decisions.log import append, next_context
from annotator.decisions.requests import RemovePosts, new_id
from annotator.store.project import Project
from annotator.store.tables import decisions as tables
from cdc_core.documents import Mention


@dataclass(frozen=True)
class LostLabel:
    mention: Mention
    entity: str
    name: str


def forget_documents(project: Project, actor: Actor, doc_ids: Iterable[str]) -> list[LostLabel]:
    """Deletes their labels, and blanks the spans' text in the log: the one edit that the log ever gets."""
    log, removed = tables.changes, set(doc_ids)
    with project.writing() as connection:
        context = next_context(connection, actor, {})
        docs = sorted(removed.intersection(change.doc for _, change in logged_changes(connection)))
        if not docs:
            return []
        labels = rows_in(connection, "labels", "doc", docs)
        rejections = rows_in(connection, "rejections", "doc", docs)
        changes = [Change("labels", key, row, None) for key, row in labels.items()]
        changes += [Change("rejections", key, row, None) for key, row in rejections.items()]
        append(context, RemovePosts(new_id(), docs), changes)
        these = select(func.json_each(json.dumps(docs)).table_valued("value"))
        connection.execute(
            update(log)
            .where(log.c.target == "labels", func.json_extract(log.c.key, "$[0]").in_(these))
            .values({side: func.json_set(log.c[side], "$.text", "") for side in ("before", "after")})
        )
        lost = [
            LostLabel(Mention(*key), row["entity"], context.name_of(row["entity"]))
            for key, row in sorted(labels.items())
            if row["entity"]
        ]
    with closing(project.annotations.raw_connection()) as raw:
        raw.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")  # the old pages still hold the text
    return lost

"""The one way in: a decision is checked, logged and applied in a single transaction."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import Connection

from annotator.actors import LOCAL, Actor
from annotator.corpus.documents import documents_by_id
from annotator.corpus.identity import corpus_identity
from annotator.corpus.writing import is_being_written
from annotator.decisions import coverage, imported, labelling, names, people, requests, undo
from annotator.decisions.changes import Change, apply, inserting, position
from annotator.decisions.context import Context
from annotator.decisions.requests import Decision, Target
from annotator.errors import Conflict, NotFound, Refusal
from annotator.store.project import Project
from annotator.store.tables import decisions as tables
from cdc_core.documents import Document

_VERBS: dict[type[Decision], Callable[[Context, Any], list[Change]]] = {
    requests.Label: labelling.answer,
    requests.Reject: labelling.answer,
    requests.Skip: labelling.answer,
    requests.Unlabel: labelling.answer,
    requests.AnswerSheet: labelling.answer_sheet,
    requests.Finish: people.finish,
    requests.Distinct: people.tell_apart,
    requests.Create: people.create,
    requests.Edit: people.edit,
    requests.Merge: people.merge,
    requests.Split: people.split,
    requests.Discard: people.discard,
    requests.Restore: people.restore,
    requests.StartName: names.start,
    requests.SetSuggestions: names.set_suggestions,
    requests.CloseName: names.close,
    requests.ReopenName: names.reopen,
    requests.ImportGold: imported.import_gold,
    requests.Undo: undo.undo,
}


@dataclass(frozen=True)
class Receipt:
    id: str
    seq: int
    entity: str | None  # the person it was about, such as the one it created


def decide(project: Project, actor: Actor, decision: Decision) -> Receipt:
    """The decision is on disk when this returns. Sending one again changes nothing."""
    with project.writing() as connection:
        return decide_within(project, connection, actor, decision)


def decide_within(project: Project, connection: Connection, actor: Actor, decision: Decision) -> Receipt:
    """For a caller that writes rows of its own in the same `project.writing()` block."""
    if earlier := undo.logged_decision(connection, decision.id):
        if earlier.request != _as_logged(decision):
            raise Conflict(f"The id {decision.id!r} belongs to another decision. Give each its own id.")
        return Receipt(earlier.id, earlier.seq, earlier.entity)
    _take_in(project, connection)
    undone = (
        undo.logged_decision(connection, decision.decision) if isinstance(decision, requests.Undo) else None
    )
    if undone:
        docs = {change.doc for change in undo.inverse_changes(connection, undone.seq) if change.doc}
        documents = documents_by_id(project, docs)
    else:
        documents = _checked_documents(project, _targets(decision))
    context = next_context(connection, actor, documents)
    changes = _VERBS[type(decision)](context, decision)
    return append(context, decision, changes, undone)


class Reopened(NamedTuple):
    names: int = 0
    hunts: int = 0


def take_in_new_posts(project: Project, *, more_may_follow: bool = False) -> Reopened:
    """Reopens the names and hunts that new posts could touch. It is cheap when there are none.

    A corpus that is being imported afresh may yet come to hold the same posts, and is left until it is whole.
    """
    now = corpus_identity(project)
    with project.reading() as connection:
        seen = coverage.seen_posts(connection)
    if seen == now or not now.last_row:
        return Reopened()
    if (
        seen
        and seen.file != now.file
        and now.posts < seen.posts
        and (more_may_follow or is_being_written(project))
    ):
        return Reopened()
    with project.writing() as connection:
        changes = _take_in(project, connection)
    hunts = sum("complete" in (change.after or ()) for change in changes)
    return Reopened(sum(change.target == "names" for change in changes), hunts)


def _take_in(project: Project, connection: Connection) -> list[Change]:
    seen, now = coverage.seen_posts(connection), corpus_identity(project)
    if seen == now or not now.last_row:
        return []
    row, changes = coverage.last_seen_row(project, seen, now), []
    if row < now.last_row:
        changes = coverage.reopening(project, connection, row)
    elif seen and seen.file != now.file:
        changes = coverage.renumbering(connection)
    # Logged even if nothing reopens, as an undo must know that posts have come since.
    if changes or (row < now.last_row and position(connection)):
        append(
            next_context(connection, LOCAL, {}), requests.TakeInPosts(requests.new_id(), now.posts), changes
        )
    coverage.record_seen(connection, now)
    return changes


def next_context(connection: Connection, actor: Actor, documents: Mapping[str, Document]) -> Context:
    return Context(connection, actor, position(connection) + 1, documents)


def append(context: Context, decision: Decision, changes: list[Change], undone: Any = None) -> Receipt:
    request = _as_logged(decision)
    entity = undone.entity if undone else request.get("into", request.get("entity"))
    if isinstance(decision, requests.Create):
        (entity,) = changes[0].key
    context.connection.execute(
        inserting(tables.decisions),
        {
            "seq": context.seq,
            "id": decision.id,
            "time": time.time(),
            "actor": context.actor.name,
            "kind": request["kind"],
            "entity": entity,
            "undoes": undone.seq if undone else None,
            "request": request,
        },
    )
    if touched := set(filter(None, [entity])).union(*(change.people for change in changes)):
        rows = [{"entity": person, "seq": context.seq} for person in touched]
        context.connection.execute(inserting(tables.decision_people), rows)
    if changes:
        steps = [change._asdict() | {"seq": context.seq, "step": step} for step, change in enumerate(changes)]
        context.connection.execute(inserting(tables.changes), steps)
        apply(context.connection, changes)
    return Receipt(decision.id, context.seq, entity)


def _as_logged(decision: Decision) -> dict[str, Any]:
    logged: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(decision))
    return logged


def _targets(decision: Decision) -> list[Target]:
    if isinstance(decision, requests.ImportGold):
        return [target for person in decision.people for target in person.mentions] + decision.unclear
    parts = decision.parts if isinstance(decision, requests.AnswerSheet) else [decision]
    return [
        target for part in parts for field in requests.TARGET_LISTS for target in getattr(part, field, ())
    ]


def _checked_documents(project: Project, targets: list[Target]) -> dict[str, Document]:
    documents = documents_by_id(project, {target.doc for target in targets}) if targets else {}
    for target in targets:
        document = documents.get(target.doc)
        if document is None:
            raise NotFound(f"There is no post with the id {target.doc!r} in this project.")
        if not 0 <= target.start < target.end <= len(document.text):
            raise Refusal(
                f"{target.start}–{target.end} is not a span of post {target.doc!r}, which has "
                f"{len(document.text)} characters. Offsets count code points, and `end` is exclusive."
            )
    return documents

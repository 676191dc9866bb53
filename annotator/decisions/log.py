"""The one way in: a decision is checked, logged and applied in a single transaction."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import msgspec
from sqlalchemy import Connection

from annotator.actors import Actor
from annotator.corpus.documents import documents_by_id
from annotator.decisions import imported, labelling, names, people, requests, undo
from annotator.decisions.changes import Change, apply, position
from annotator.decisions.context import Context
from annotator.decisions.requests import Decision, Target
from annotator.errors import Conflict, NotFound, Refusal
from annotator.store.project import Project
from annotator.store.tables import decisions as tables
from cdc_core.documents import Document

_VERBS: dict[type[Decision], Callable[[Context, Any], list[Change]]] = {
    requests.Label: labelling.label,
    requests.Reject: labelling.reject,
    requests.Skip: labelling.skip,
    requests.Unlabel: labelling.unlabel,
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


def next_context(connection: Connection, actor: Actor, documents: Mapping[str, Document]) -> Context:
    return Context(connection, actor, position(connection) + 1, documents)


def append(context: Context, decision: Decision, changes: list[Change], undone: Any = None) -> Receipt:
    request = _as_logged(decision)
    entity = undone.entity if undone else request.get("into", request.get("entity"))
    if isinstance(decision, requests.Create):
        (entity,) = changes[0].key
    context.connection.execute(
        tables.decisions.insert(),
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
    if changes:
        steps = [change._asdict() | {"seq": context.seq, "step": step} for step, change in enumerate(changes)]
        context.connection.execute(tables.changes.insert(), steps)
        apply(context.connection, changes)
    return Receipt(decision.id, context.seq, entity)


def _as_logged(decision: Decision) -> dict[str, Any]:
    logged: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(decision))
    return logged


def _targets(decision: Decision) -> list[Target]:
    if isinstance(decision, requests.ImportGold):
        return [target for person in decision.people for target in person.mentions]
    return [
        target for field in ("mentions", "rejected", "replaces") for target in getattr(decision, field, ())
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

"""Undo appends the inverse of a decision, unless later decisions rest on it."""

from collections import defaultdict

from sqlalchemy import Connection, Row, bindparam, select

from annotator.actors import Role
from annotator.decisions import requests
from annotator.decisions.answers import clash
from annotator.decisions.changes import (
    Change,
    Fields,
    Key,
    changes_since,
    holds,
    logged_changes,
    rows_in,
    rows_where,
)
from annotator.decisions.context import Context
from annotator.errors import Conflict, Forbidden, NotFound, Refusal
from annotator.store.tables import decisions as tables
from cdc_core.documents import Mention

_BY_ID = select(tables.decisions).where(tables.decisions.c.id == bindparam("id"))
_FIRST_KEY = {
    "names": "key",
    "entities": "id",
    "labels": "doc",
    "rejections": "entity",
    "distinct_people": "entity",
}


def logged_decision(connection: Connection, decision_id: str) -> Row | None:  # type: ignore[type-arg]
    return connection.execute(_BY_ID, {"id": decision_id}).first()


def is_undone(connection: Connection, seq: int) -> bool:
    """An undo can be undone in turn, which puts the decision back in force."""
    log, undone = tables.decisions, False
    while later := connection.scalar(select(log.c.seq).where(log.c.undoes == seq).order_by(log.c.seq.desc())):
        seq, undone = later, not undone
    return undone


def inverse_changes(connection: Connection, seq: int) -> list[Change]:
    """Without those in posts that have been removed since: their labels stay gone."""
    log = tables.decisions
    removals = connection.scalars(select(log.c.request).where(log.c.seq > seq, log.c.kind == "remove"))
    removed = {doc for request in removals for doc in request["docs"]}
    changes = logged_changes(connection, tables.changes.c.seq == seq)
    return [change.inverse() for _, change in changes if change.doc not in removed]


def undo(context: Context, decision: requests.Undo) -> list[Change]:
    original = logged_decision(context.connection, decision.decision)
    if original is None:
        raise NotFound(f"There is no decision with the id {decision.decision!r}.")
    if original.actor != context.actor.name and context.actor.role < Role.REVIEWER:
        raise Forbidden(f"That decision is {original.actor}'s. Only they or a reviewer can undo it.")
    if original.kind == "remove":
        raise Refusal("Removing posts cannot be undone, as their text is gone.")
    if original.kind == "posts":
        raise Refusal("The new posts cannot be left out of the hunts. Finish the hunts again instead.")
    if is_undone(context.connection, original.seq):
        raise Conflict(f"Decision {original.seq} is undone already.")
    changes = inverse_changes(context.connection, original.seq)
    if obstacles := _changed_since(context, changes) | _left_dangling(context, changes):
        raise _depended_on(context, original.seq, obstacles)
    log = tables.decisions
    if context.connection.scalar(select(log.c.seq).where(log.c.seq > original.seq, log.c.kind == "posts")):
        return [change for change in map(_left_open, changes) if change.after != {}]
    return changes


def _left_open(change: Change) -> Change:
    """A hunt that was finished, or a name that was closed, before the latest posts came is not so now."""
    if change.after is None:
        return change
    stale = {field for field in ("complete", "covered", "closed") if change.after.get(field)}
    if change.before is None:
        return change._replace(after=change.after | {field: type(change.after[field])() for field in stale})
    before, after = (
        {k: v for k, v in side.items() if k not in stale} for side in (change.before, change.after)
    )
    return change._replace(before=before, after=after)


def _changed_since(context: Context, changes: list[Change]) -> set[tuple[str, Key]]:
    obstacles = set()
    for target, column in _FIRST_KEY.items():
        own = [change for change in changes if change.target == target]
        rows = rows_in(context.connection, target, column, (change.key[0] for change in own))
        obstacles |= {
            (target, change.key) for change in own if not holds(rows.get(change.key), change.before)
        }
    return obstacles


def _left_dangling(context: Context, changes: list[Change]) -> set[tuple[str, Key]]:
    """Rows that the undo does not touch, and that would contradict the state after it."""
    connection = context.connection
    after = {(change.target, change.key): change.after for change in changes}
    found: set[tuple[str, Key]] = set()
    answered: set[str] = set()
    restored: dict[Mention, str] = {}
    for change in changes:
        if change.target == "entities" and (change.after is None or change.after.get("merged_into")):
            (entity,) = change.key
            found |= {
                ("labels", key) for key in rows_where(connection, "labels", tables.labels.c.entity == entity)
            }
            found |= {("rejections", key) for key in rows_in(connection, "rejections", "entity", [entity])}
            if change.after is None:
                found |= {
                    ("entities", key) for key in rows_in(connection, "entities", "merged_into", [entity])
                }
        elif change.target == "labels" and change.after and change.after["entity"]:
            restored[Mention(*change.key)] = change.after["entity"]
        elif change.target == "rejections" and change.after:
            answered.add(change.key[0])
    answered |= set(restored.values())

    people = rows_in(connection, "entities", "id", answered)
    for entity in answered:
        if "merged_into" in (after.get(("entities", (entity,))) or {}):
            continue  # this undo brings them back
        if (entity,) not in people or people[entity,]["merged_into"]:
            return {("entities", (entity,))}

    rejected = rows_in(connection, "rejections", "entity", restored.values())
    found |= {("rejections", key) for key in rejected if restored.get(Mention(*key[1:])) == key[0]}
    standing: dict[str, dict[Mention, Fields]] = defaultdict(dict)
    for key, row in rows_in(connection, "labels", "doc", context.documents).items():
        standing[key[0]][Mention(*key)] = row
        if after.get(("rejections", (row["entity"], *key))):
            found.add(("labels", key))
    for mention in restored:
        found |= {
            ("labels", tuple(other))
            for other, row in standing[mention.doc].items()
            if row["entity"] and clash(context.documents[mention.doc], mention, other)
        }
    return found - after.keys()


def _depended_on(context: Context, seq: int, obstacles: set[tuple[str, Key]]) -> Conflict:
    log = tables.decisions
    touching = {at for at, change in changes_since(context.connection, seq) if change[:2] in obstacles}
    later = sorted(at for at in touching if not is_undone(context.connection, at))
    latest = context.connection.execute(
        select(log).where(log.c.seq == max(later or touching, default=seq))
    ).one()
    others = f", and {len(later) - 1:,} before it" if len(later) > 1 else ""
    return Conflict(
        f"Decision {seq} cannot be undone, because a later one rests on it: "
        f"decision {latest.seq} ({latest.kind}, by {latest.actor}){others}. Undo from the latest back.",
        depends=later[-100:],
    )

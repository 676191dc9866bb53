"""A decision's effect is a list of changes to rows. Applying, replaying and undoing all work on that list."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import Connection, Insert, Select, Table, bindparam, func, select

from annotator.corpus.connections import as_json
from annotator.store.tables import decisions as tables

Fields = dict[str, Any]
Key = tuple[Any, ...]

STATE = {
    table.name: table
    for table in (tables.names, tables.entities, tables.labels, tables.rejections, tables.distinct_people)
}
_POSITION = select(func.max(tables.decisions.c.seq))


class Change(NamedTuple):
    """`before` is None for a new row and `after` for a deleted one. Neither holds the key's columns."""

    target: str
    key: Key
    before: Fields | None
    after: Fields | None

    def inverse(self) -> "Change":
        return Change(self.target, self.key, self.after, self.before)

    @property
    def doc(self) -> str | None:
        """The document that it points at, if any."""
        return self.key[-3] if self.target in ("labels", "rejections") else None

    @property
    def people(self) -> set[str]:
        """Those whom it touches."""
        if self.target == "labels":
            return {row["entity"] for row in (self.before, self.after) if row and row["entity"]}
        return set({"names": (), "distinct_people": self.key}.get(self.target, self.key[:1]))


def updating(target: str, key: Key, row: Fields, **fields: Any) -> list[Change]:
    """Records only the fields that differ, so that edits of other fields do not stand in an undo's way."""
    after = {field: value for field, value in fields.items() if row[field] != value}
    return [Change(target, key, {field: row[field] for field in after}, after)] if after else []


def key_columns(table: Table) -> list[str]:
    return [column.name for column in table.primary_key]


def rows_where(connection: Connection, target: str, *conditions: Any) -> dict[Key, Fields]:
    return _keyed(target, connection.execute(select(STATE[target]).where(*conditions)))


def _keyed(target: str, rows: Iterable[Sequence[Any]]) -> dict[Key, Fields]:
    table = STATE[target]
    width = len(table.primary_key)
    fields = table.columns.keys()[width:]
    return {tuple(row[:width]): dict(zip(fields, row[width:], strict=True)) for row in rows}


@cache
def _select_among(target: str, *columns: str) -> Select[Any]:
    """Built once, as building a statement takes longer than running it, and a save runs a dozen."""
    lists = {column: func.json_each(bindparam(column)).table_valued("value") for column in columns}
    table = STATE[target]
    return select(table).where(*(table.c[name].in_(select(each.c.value)) for name, each in lists.items()))


@cache
def inserting(table: Table) -> Insert:
    return table.insert()


def rows_in(connection: Connection, target: str, column: str, values: Iterable[str]) -> dict[Key, Fields]:
    if not (wanted := set(values)):
        return {}
    return _keyed(target, connection.execute(_select_among(target, column), {column: as_json(wanted)}))


def rejections_of(connection: Connection, people: Iterable[str], docs: Iterable[str]) -> dict[Key, Fields]:
    wanted = {"entity": as_json(people), "doc": as_json(docs)}
    return _keyed("rejections", connection.execute(_select_among("rejections", *wanted), wanted))


def apply(connection: Connection, changes: Sequence[Change]) -> None:
    """Each key may appear once, so changes of one shape can go in one statement."""
    shapes: dict[tuple[str, bool, tuple[str, ...] | None], list[Change]] = defaultdict(list)
    for change in changes:
        fields = None if change.after is None else tuple(change.after)
        shapes[change.target, change.before is None, fields].append(change)
    for (target, is_new, fields), alike in shapes.items():
        table = STATE[target]
        columns = key_columns(table)
        bound = columns if is_new else [f"key_{column}" for column in columns]
        rows = [dict(zip(bound, change.key, strict=True)) | (change.after or {}) for change in alike]
        if is_new:
            connection.execute(inserting(table), rows)
            continue
        matches = [table.c[column] == bindparam(f"key_{column}") for column in columns]
        connection.execute((table.delete() if fields is None else table.update()).where(*matches), rows)


def holds(row: Mapping[str, Any] | None, fields: Fields | None) -> bool:
    """Whether a row, or its absence, is as one side of a change describes it."""
    if row is None or fields is None:
        return row is None and fields is None
    return all(row[field] == value for field, value in fields.items())


def position(connection: Connection) -> int:
    """The seq of the latest decision. While it stands, so does the state."""
    return connection.scalar(_POSITION) or 0


def logged_changes(connection: Connection, *conditions: Any) -> Iterator[tuple[int, Change]]:
    log = tables.changes
    for row in connection.execute(select(log).where(*conditions).order_by(log.c.seq, log.c.step)):
        yield row.seq, Change(row.target, tuple(row.key), row.before, row.after)


def changes_since(connection: Connection, seq: int) -> Iterator[tuple[int, Change]]:
    """For models kept in memory: what happened after `seq`, in order."""
    return logged_changes(connection, tables.changes.c.seq > seq)

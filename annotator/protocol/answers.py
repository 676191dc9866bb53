"""What has been decided, read so that models in memory can keep up with it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from sqlalchemy import Connection

from annotator.corpus.connections import as_json
from annotator.decisions.labelling import clash
from annotator.protocol.rows import Occurrence
from cdc_core.documents import Mention

SKIPPED = ""  # stands for the person of a skipped mention


class Label(NamedTuple):
    mention: Mention
    person: str
    unread: bool


def labels_in(connection: Connection, docs: Iterable[str]) -> dict[str, list[Label]]:
    found = defaultdict(list)
    for doc, start, end, entity, unread in connection.exec_driver_sql(
        'SELECT l.doc, l.start, l."end", l.entity, l.unread '
        "FROM json_each(?) j CROSS JOIN labels l ON l.doc = j.value",
        (as_json(docs),),
    ).all():
        found[doc].append(Label(Mention(doc, start, end), entity or SKIPPED, bool(unread)))
    return dict(found)


def label_over(occurrence: Occurrence, labels: Mapping[str, list[Label]]) -> Label | None:
    """The label that settles an occurrence: its own, or one that overlaps it."""
    here = labels.get(occurrence.document.id)
    if not here:
        return None
    mention = occurrence.mention
    own = next((label for label in here if label.mention == mention), None)
    return own or next((label for label in here if clash(occurrence.document, mention, label.mention)), None)


def label_counts(connection: Connection, entities: Iterable[str]) -> list[tuple[str, str, int]]:
    """Each live person's id, name and number of mentions, in the order given."""
    query = (
        "SELECT e.id, e.name, (SELECT count(*) FROM labels l WHERE l.entity = e.id) "
        "FROM json_each(?) j CROSS JOIN entities e ON e.id = j.value WHERE e.merged_into IS NULL"
    )
    return [(row[0], row[1], row[2]) for row in connection.exec_driver_sql(query, (as_json(entities),))]


class Tail:
    """A place in the log of changes."""

    def __init__(self, connection: Connection) -> None:
        self._last = self._latest(connection)

    @staticmethod
    def _latest(connection: Connection) -> tuple[Any, ...]:
        query = "SELECT seq, id, time FROM decisions ORDER BY seq DESC LIMIT 1"
        return tuple(connection.exec_driver_sql(query).first() or (0, None, None))

    def advance(self, connection: Connection) -> set[str] | None:
        """The documents whose labels have changed. None if the log was replaced, as by a restore."""
        last, self._last = self._last, self._latest(connection)
        if last == self._last:
            return set()
        query = "SELECT seq, id, time FROM decisions WHERE seq = ?"
        if last[0] and tuple(connection.exec_driver_sql(query, last[:1]).first() or ()) != last:
            return None
        query = "SELECT DISTINCT json_extract(key, '$[0]') FROM changes WHERE seq > ? AND target = 'labels'"
        return set(connection.exec_driver_sql(query, last[:1]).scalars())

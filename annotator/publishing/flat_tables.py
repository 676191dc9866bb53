"""A project's posts, people, labels and decisions as Arrow tables, for notebooks and the flat export."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq
from sqlalchemy import Text, select

from annotator.corpus.documents import documents_by_id, stream_documents
from annotator.decisions.coverage import covers_every_post
from annotator.decisions.gold import UNKNOWN_ACTOR, paired_labels
from annotator.decisions.roster import LABEL_COUNT
from annotator.store.project import Project
from annotator.store.tables.decisions import decisions, entities
from cdc_core.documents import Document
from cdc_core.formats.clusterings.tables import delimited_text
from cdc_core.release import tables
from cdc_core.release.tables import SEPARATOR, TIME, microseconds
from cdc_core.tables import spreadsheet_text

TABLE_FORMATS = ("csv", "tsv", "jsonl", "parquet")

_TEXT, _NUMBER, _FLAG = pa.string(), pa.int64(), pa.bool_()
_LABELS = pa.schema(
    [
        *tables.schema(["doc", "start", "end", "text", "person", "name", "wikidata", "wikipedia"]),
        *[("complete", _FLAG), ("discarded", _FLAG)],
        *tables.schema(["stream_start", "stream_end", "by", "proposed_by"]),
        *[("channel", _TEXT), ("suggested", _FLAG), ("unread", _FLAG), ("decision", _NUMBER)],
    ]
)
_PEOPLE = pa.schema(
    [
        *tables.schema(["id", "name", "description", "wikidata", "wikipedia", "mentions"]),
        *[("aliases", pa.list_(_TEXT)), ("notes", _TEXT), ("complete", _FLAG), ("discarded", _FLAG)],
    ]
)
_DECISIONS = pa.schema(
    [
        *[("decision", _NUMBER), ("time", TIME), ("by", _TEXT), ("kind", _TEXT), ("person", _TEXT)],
        *[("undoes", _NUMBER), ("request", pa.large_string())],
    ]
)


def posts_table(project: Project, ids: Iterable[str] | None = None) -> pa.Table:
    columns = tables.schema(["id", "time", "mentions", *tables.TEXT_COLUMNS])
    documents: Iterable[Document] = (
        stream_documents(project) if ids is None else documents_by_id(project, ids).values()
    )
    return pa.Table.from_batches(
        (tables.post_batch(each, columns) for each in tables.batches(documents)), columns
    )


def mentions_table(project: Project) -> pa.Table:
    batches = tables.batches(stream_documents(project, everything=False))
    return pa.Table.from_batches(map(tables.mention_batch, batches), tables.MENTION_SCHEMA)


def people_table(project: Project) -> pa.Table:
    living = select(entities, LABEL_COUNT.label("mentions")).where(entities.c.merged_into.is_(None))
    covered = covers_every_post(project)
    with project.reading() as connection:
        rows = [
            {field: None if value == "" else value for field, value in person.items()}
            | {"complete": person["complete"] and covered}
            for person in connection.execute(living.order_by(entities.c.seq, entities.c.id)).mappings()
        ]
    return pa.Table.from_pylist(rows, _PEOPLE)


def labels_table(project: Project) -> pa.Table:
    """Discarded people's too."""
    covered = covers_every_post(project)
    with project.reading() as connection:
        people = {
            person.id: {
                "person": person.id,
                "name": person.name,
                "wikidata": person.wikidata or None,
                "wikipedia": person.wikipedia or None,
                "complete": person.complete and covered,
                "discarded": person.discarded,
            }
            for person in connection.execute(select(entities))
        }
        rows = (
            label._asdict()
            | people[label.entity]
            | {"stream_start": span and span.start, "stream_end": span and span.end, "decision": label.seq}
            | {"by": None if label.actor == UNKNOWN_ACTOR else label.actor}
            | {"proposed_by": SEPARATOR.join(label.proposed_by) or None}
            for label, span in paired_labels(project, connection)
            if label.entity
        )
        chunks = iter(lambda: list(islice(rows, tables.BATCH)), [])
        return pa.Table.from_batches(
            [pa.RecordBatch.from_pylist(chunk, _LABELS) for chunk in chunks], _LABELS
        )


def decisions_table(project: Project) -> pa.Table:
    log = decisions.c
    query = select(log.seq, log.time, log.actor, log.kind, log.entity, log.undoes, log.request.cast(Text))
    with project.reading() as connection:
        rows = connection.execute(query.order_by(log.seq)).all()
    columns: list[list[Any]] = [[row[at] for row in rows] for at in range(len(_DECISIONS))]
    return pa.table([columns[0], microseconds(columns[1]), *columns[2:]], schema=_DECISIONS)


def table_bytes(table: pa.Table, format: str) -> Iterator[bytes]:
    """A file in one of `TABLE_FORMATS`, in pieces."""
    if format == "parquet":
        out = pa.BufferOutputStream()
        pq.write_table(table, out, compression="zstd")
        return iter([out.getvalue().to_pybytes()])
    records = (record for batch in table.to_batches() for record in batch.to_pylist())
    if format == "jsonl":
        return (msgspec.json.encode(record) + b"\n" for record in records)
    # Spreadsheets open both kinds of file, and mentions often begin with @.
    rows = (
        [spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in record.values()]
        for record in records
    )
    return map(
        str.encode, delimited_text(chain([table.column_names], rows), "," if format == "csv" else "\t")
    )

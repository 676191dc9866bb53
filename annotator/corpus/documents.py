"""Reading documents, their mentions and the corpus's totals."""

import sqlite3
from collections.abc import Iterable, Iterator
from datetime import date
from typing import NamedTuple

from annotator.corpus.connections import as_json, reading
from annotator.corpus.tokens import day_date
from annotator.store.project import Project
from cdc_core.documents import Document, Span

_FIRST_CHUNK, _CHUNK = 20, 5_000  # some readers want only the first few


class Totals(NamedTuple):
    documents: int
    mentions: int
    first_time: float | None
    last_time: float | None


def corpus_version(project: Project) -> int:
    """Changes whenever the corpus does."""
    with reading(project) as db:
        return db.execute("SELECT version FROM totals").fetchone()[0]


def corpus_totals(project: Project) -> Totals:
    with reading(project) as db:
        return Totals(
            *db.execute(
                "SELECT documents, mentions, (SELECT min(time) FROM documents), "
                "(SELECT max(time) FROM documents) FROM totals"
            ).fetchone()
        )


def documents_per_day(project: Project) -> dict[date, int]:
    """In order, by UTC day. Days with no document are left out."""
    with reading(project) as db:
        return {day_date(day): n for day, n in db.execute("SELECT day, documents FROM days ORDER BY day")}


def load_documents(db: sqlite3.Connection, rows: Iterable[int]) -> dict[int, Document]:
    """In the order of `rows`, each with its mentions. Rows that do not exist are left out."""
    wanted = (as_json(dict.fromkeys(map(int, rows))),)
    spans: dict[int, list[Span]] = {}
    for row, *span in db.execute(
        'SELECT m.row, m.start, m."end", m.type, m.chain FROM json_each(?) j '
        "CROSS JOIN mentions m ON m.row = j.value",
        wanted,
    ):
        spans.setdefault(row, []).append(Span(*span))
    return {
        row: Document(doc, text, time, author, spans.get(row, []), *rest)
        for row, doc, text, time, author, *rest in db.execute(
            "SELECT d.row, d.id, d.text, d.time, d.author, d.lang, d.reply_to, d.retweet_of, d.thread, "
            "d.genre FROM json_each(?) j CROSS JOIN documents d ON d.row = j.value",
            wanted,
        )
    }


def load_rows(db: sqlite3.Connection, ids: Iterable[str]) -> dict[str, int]:
    """Ids that the corpus lacks are left out, here and below."""
    query = "SELECT d.id, d.row FROM json_each(?) j CROSS JOIN documents d ON d.id = j.value"
    return dict(db.execute(query, (as_json(ids),)))


def documents_by_row(project: Project, rows: Iterable[int]) -> dict[int, Document]:
    with reading(project) as db:
        return load_documents(db, rows)


def documents_by_id(project: Project, ids: Iterable[str]) -> dict[str, Document]:
    with reading(project) as db:
        return {
            document.id: document for document in load_documents(db, load_rows(db, ids).values()).values()
        }


def stream_documents(project: Project, *, everything: bool = True) -> Iterator[Document]:
    """By time, then import order, from one snapshot; those with no time come first.

    Unless `everything`, only the documents that have a mention.
    """
    with reading(project) as db:
        cursor = db.execute(
            "SELECT row FROM documents d INDEXED BY documents_time WHERE ? "
            "OR EXISTS (SELECT 1 FROM mentions m WHERE m.row = d.row) ORDER BY time, row",
            (everything,),
        )
        size = _FIRST_CHUNK
        while chunk := cursor.fetchmany(size):
            yield from load_documents(db, (row for (row,) in chunk)).values()
            size = min(2 * size, _CHUNK)

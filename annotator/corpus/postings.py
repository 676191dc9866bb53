"""Which rows hold a token. Rows come as sorted arrays, as a common word has millions."""

import sqlite3
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from annotator.corpus.connections import reading
from annotator.corpus.tokens import author_token, spaced_terms
from annotator.store.project import Project

Rows = NDArray[np.int64]

NO_ROWS: Rows = np.empty(0, np.int64)
LAST_ROW = 2**62
# The index visits every alternative of an OR at every row, so long lists are asked for in groups.
_ALTERNATIVES = 6
_COUNTED = 300


def phrase(terms: str) -> str:
    """Terms with spaces between them as a query of the index. No text can break out of the quotes."""
    return '"' + terms.replace('"', '""') + '"'


def any_of(terms: Iterable[str]) -> str:
    return f"({' OR '.join(map(phrase, terms))})"


def select_rows(db: sqlite3.Connection, query: str, *parameters: object) -> Rows:
    """The column `row` of a query. One string crosses into Python far faster than a tuple a row."""
    (joined,) = db.execute(f"SELECT group_concat(row) FROM ({query})", parameters).fetchone()
    return np.fromstring(joined, np.int64, sep=",") if joined else NO_ROWS


def matching(db: sqlite3.Connection, expression: str, first: int = 0, last: int = LAST_ROW) -> Rows:
    query = "SELECT rowid AS row FROM search WHERE search MATCH ? AND rowid BETWEEN ? AND ?"
    return select_rows(db, query, expression, first, last)


def estimate_matches(db: sqlite3.Connection, expression: str) -> int:
    """Exact for a few hundred. More are taken to go on as thickly up to the last of them."""
    rows = "SELECT rowid AS row FROM search WHERE search MATCH ?1"
    query = f"SELECT count(*), min(row), max(row) FROM ({rows} LIMIT ?2)"
    count, first, reached = db.execute(query, (expression, _COUNTED)).fetchone()
    if count < _COUNTED:
        return int(count)
    (last,) = db.execute(f"{rows} ORDER BY rowid DESC LIMIT 1", (expression,)).fetchone()
    return int(count * (last - first) / (reached - first))


def union(parts: Sequence[Rows]) -> Rows:
    rows = np.sort(np.concatenate([NO_ROWS, *parts]))
    return rows[np.diff(rows, prepend=-1) > 0]


def among(rows: Rows, others: Rows) -> NDArray[np.bool_]:
    """For each of `rows`, whether it is in the sorted `others`. Many times as fast as `np.isin`."""
    return np.append(others, -1)[np.searchsorted(others, rows)] == rows


def matching_any(db: sqlite3.Connection, terms: Sequence[str], condition: str = "") -> Rows:
    """Rows with any of the terms. `condition` is the rest of each query, such as `AND "word"`."""
    groups = (terms[at : at + _ALTERNATIVES] for at in range(0, len(terms), _ALTERNATIVES))
    return union([matching(db, f"{any_of(group)} {condition}") for group in groups])


def rows_holding(project: Project, *texts: str) -> Rows:
    """Rows that hold any of these words or phrases. `roger`, `#roger` and `@roger` are three words."""
    with reading(project) as db:
        return matching_any(db, [terms for text in texts if (terms := spaced_terms(text).strip())])


def rows_by_author(project: Project, *authors: str) -> Rows:
    with reading(project) as db:
        return matching_any(db, [author_token(author) for author in authors])

"""SQLite connections and engines with the settings that a project's files need."""

import os
import sqlite3
from pathlib import Path
from typing import cast
from urllib.parse import quote

from sqlalchemy import URL, Connection, Engine, create_engine, event

from annotator.store.faults import StorageError, damaged, explain_faults
from annotator.store.layout import ANNOTATIONS_FILE, CORPUS_FILE

BUSY_SECONDS = 30
OLDEST_SQLITE = (3, 35)  # for RETURNING

_PRAGMAS = {
    ANNOTATIONS_FILE: ("synchronous = FULL", "secure_delete = ON"),
    CORPUS_FILE: ("synchronous = NORMAL", "page_size = 16384"),
}


def require_recent_sqlite() -> None:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise StorageError(
            f"Namesake needs SQLite {'.'.join(map(str, OLDEST_SQLITE))} or later, and this Python has "
            f"{sqlite3.sqlite_version}. Use a Python from python.org, uv or conda, which bring their own."
        )


def is_writable(path: Path) -> bool:
    """SQLite keeps its log beside the file, so the folder counts too."""
    return os.access(path.parent, os.W_OK) and (not path.exists() or os.access(path, os.W_OK))


def connect(path: Path, *, new: bool = False) -> sqlite3.Connection:
    """Left to itself, SQLite would take a missing or empty file for a new database."""
    if not new and not (path.exists() and path.stat().st_size):
        raise damaged(path, "is empty" if path.exists() else "is missing")
    if is_writable(path):
        mode = "mode=rw"
    else:  # without a log there is no writer, and a reader could not make the log that it would want
        mode = "mode=ro" if Path(f"{path.resolve()}-wal").exists() else "immutable=1"
    address = quote(os.fsencode(path.resolve().as_posix())).removeprefix("/")
    return sqlite3.connect(
        f"file:///{address}?{mode}", BUSY_SECONDS, isolation_level=None, check_same_thread=False, uri=True
    )


def sqlite_engine(path: Path, *, read_only: bool = False, new: bool = False) -> Engine:
    """Transactions read one snapshot. With the execution option `write`, they take the write lock at once."""
    engine = create_engine(
        URL.create("sqlite", database=str(path)),
        creator=lambda: connect(path, new=new),
        pool_size=8,
        max_overflow=-1,
        pool_use_lifo=True,  # a write empties the page caches of all other connections
    )
    # A page size cannot be set after the journal mode.
    pragmas = () if read_only else (*_PRAGMAS[path.name], "journal_mode = WAL")

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        for pragma in pragmas:
            connection.execute(f"PRAGMA {pragma}")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        if connection.get_execution_options().get("write"):
            # A read that later becomes a write fails at once if another writer came between.
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:  # it touches no file, so it has no fault to explain
            cast(sqlite3.Connection, connection.connection.driver_connection).execute("BEGIN")

    explain_faults(engine, path)
    return engine

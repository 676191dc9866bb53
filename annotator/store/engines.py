"""SQLite engines with the settings that a project's files need."""

import sqlite3
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, create_engine, event

from annotator.store.faults import explain_faults

BUSY_SECONDS = 30


def sqlite_engine(path: Path, *pragmas: str) -> Engine:
    """Transactions read one snapshot. With the execution option `write`, they take the write lock at once."""
    engine = create_engine(
        URL.create("sqlite", database=str(path)),
        connect_args={"timeout": BUSY_SECONDS, "isolation_level": None},
        pool_size=8,
        max_overflow=-1,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        for pragma in (*pragmas, "journal_mode = WAL"):  # a page size cannot be set after it
            connection.execute(f"PRAGMA {pragma}")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        # A read that later becomes a write fails at once if another writer came between.
        connection.exec_driver_sql(
            "BEGIN IMMEDIATE" if connection.get_execution_options().get("write") else "BEGIN"
        )

    explain_faults(engine, path)
    return engine

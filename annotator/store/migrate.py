"""Brings a database to this version's format when a project is opened."""

from pathlib import Path

from filelock import FileLock
from sqlalchemy import Connection, Engine, inspect

from annotator.assets import ASSETS
from annotator.store.copies import backup_path, copy_database
from cdc_core.errors import InputError
from cdc_core.version import __version__

MIGRATIONS = ASSETS / "migrations"


def revisions(database: str) -> list[str]:
    """Read from the files' names, as importing Alembic would slow the start of every command."""
    return sorted(path.name.partition("_")[0] for path in (MIGRATIONS / database).glob("[0-9]*_*.py"))


def stored_revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()


def refuse_newer(path: Path, database: str, revision: str | None) -> None:
    known = revisions(database)
    if revision is not None and revision not in known:
        raise InputError(
            f"{path} was written by a newer Namesake: its format is {revision}, and version {__version__} "
            f"reads up to {known[-1]}. Nothing was changed. Upgrade Namesake to open it."
        )


def migrate(engine: Engine, database: str) -> None:
    """`database` is `annotations` or `corpus`; each has its own line of revisions."""
    path = Path(str(engine.url.database))
    # SQLite's own lock is not enough: two processes that both switch a new file to WAL do not wait.
    with FileLock(path.with_name(".open.lock")):
        with engine.connect() as connection:
            current = stored_revision(connection)
        refuse_newer(path, database, current)
        if [current] == revisions(database)[-1:]:
            return
        with engine.execution_options(write=True).begin() as connection:
            if current is not None:
                copy_database(path, backup_path(path.parent, f"{database}-format-{current}"))
            _upgrade(connection, database)


def _upgrade(connection: Connection, database: str) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    folder = str(MIGRATIONS).replace("%", "%%")
    config.set_main_option("script_location", folder)
    config.set_main_option("path_separator", "newline")
    config.set_main_option("version_locations", f"{folder}/{database}")
    command.upgrade(config, "head")

"""Backing a project up and restoring it, both while it is being served."""

import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import inspect

from annotator.store.copies import backup_path, copy_database
from annotator.store.engines import BUSY_SECONDS, sqlite_engine
from annotator.store.faults import Damaged, explaining_faults
from annotator.store.migrate import migrate, refuse_newer, stored_revision
from annotator.store.project import ANNOTATIONS_FILE, CORPUS_FILE, Project
from annotator.store.tables.accounts import accounts, tokens
from cdc_core.errors import InputError

_SQLITE_HEADER = b"SQLite format 3\0"


def back_up(project: Project, target: Path | None = None) -> Path:
    """The annotations, as one file. With no `target`, among the project's own backups."""
    if target is None:
        target = backup_path(project.folder, "annotations")
    elif target.is_dir():
        raise InputError(
            f"{target} is a folder. Name a file in it, or add --with-corpus to copy the whole project."
        )
    elif not target.parent.is_dir():
        raise InputError(f"Cannot write {target}, as there is no folder {target.parent}. Create it first.")
    elif target.exists() and (target.name in (ANNOTATIONS_FILE, CORPUS_FILE) or not _is_database(target)):
        raise InputError(f"{target} exists and is not an earlier backup. Choose another name.")
    copy_database(project.folder / ANNOTATIONS_FILE, target)
    return target


def copy_project(project: Project, target: Path) -> Path:
    """Annotations and corpus, as a folder that is itself a project."""
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise InputError(f"{target} exists already. Name a new or empty folder.")
    target.mkdir(parents=True, exist_ok=True)
    # In this order no label is older than the corpus, and a copy that was cut short is not a project.
    pending = target / f"{ANNOTATIONS_FILE}.part"
    copy_database(project.folder / ANNOTATIONS_FILE, pending)
    copy_database(project.folder / CORPUS_FILE, target / CORPUS_FILE)
    pending.replace(target / ANNOTATIONS_FILE)
    return target


def restore(folder: Path, backup: Path) -> Path | None:
    """Puts a backup's annotations in place, and returns where those that it replaced were kept.

    A project that has accounts keeps them, so that no revoked token or old password comes back.
    """
    source = backup / ANNOTATIONS_FILE if backup.is_dir() else backup
    if not source.is_file() or not _is_database(source):
        raise InputError(f"{backup} is not a backup. Give a file or folder that `namesake backup` wrote.")
    folder.mkdir(parents=True, exist_ok=True)
    live = folder / ANNOTATIONS_FILE
    with TemporaryDirectory(dir=folder, prefix=".restore-") as scratch:
        ready = _prepared(source, Path(scratch) / ANNOTATIONS_FILE)
        if (backup / CORPUS_FILE).exists() and not (folder / CORPUS_FILE).exists():
            copy_database(backup / CORPUS_FILE, folder / CORPUS_FILE)
        if not live.exists():
            _move_with_log(live, backup_path(folder, "left-over"))
            ready.replace(live)
            return None
        try:
            return _replace_rows(live, ready)
        except Damaged:
            kept = backup_path(folder, "damaged")
            _move_with_log(live, kept)
            ready.replace(live)
            return kept


def _is_database(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER


def _prepared(source: Path, copy: Path) -> Path:
    """A checked copy in this version's format."""
    try:
        copy_database(source, copy)
    except Damaged as error:
        raise InputError(
            f"{source} is damaged or cut short. Nothing was changed; try another backup."
        ) from error
    engine = sqlite_engine(copy)
    try:
        with engine.connect() as connection:
            revision = stored_revision(connection)
            if revision is None or not inspect(connection).has_table("decisions"):
                raise InputError(f"{source} holds no annotations. Give a file that `namesake backup` wrote.")
        refuse_newer(source, "annotations", revision)
        migrate(engine, "annotations")
    finally:
        engine.dispose()
    return copy


def _replace_rows(live: Path, ready: Path) -> Path:
    """One transaction, so a server sees either state whole, and each decision it acknowledged is kept."""
    engine = sqlite_engine(live)
    try:
        migrate(engine, "annotations")
    finally:
        engine.dispose()
    kept = backup_path(live.parent, "before-restore")
    with (
        explaining_faults(live),
        closing(sqlite3.connect(live, BUSY_SECONDS, isolation_level=None)) as database,
    ):
        database.execute("PRAGMA synchronous = FULL")
        database.execute("ATTACH ? AS backup", (str(ready),))
        database.execute("BEGIN IMMEDIATE")
        copy_database(live, kept)
        tables = {
            name for (name,) in database.execute("SELECT name FROM main.sqlite_master WHERE type = 'table'")
        }
        if database.execute("SELECT 1 FROM main.accounts").fetchone():
            tables -= {accounts.name, tokens.name}
        for table in tables:
            database.execute(f'DELETE FROM main."{table}"')
            database.execute(f'INSERT INTO main."{table}" SELECT * FROM backup."{table}"')
        database.execute("COMMIT")
    return kept


def _move_with_log(database: Path, target: Path) -> None:
    """A write-ahead log that stayed behind would be applied to the file that takes its place."""
    for suffix in ("", "-wal", "-shm"):
        if (part := Path(f"{database}{suffix}")).exists():
            part.replace(f"{target}{suffix}")

"""Consistent copies of a database that may be in use."""

import os
import sqlite3
import time
from contextlib import closing
from itertools import count
from pathlib import Path

from annotator.store.faults import Damaged, explaining_faults

BACKUPS_FOLDER = "backups"


def copy_database(source: Path, target: Path) -> None:
    """One snapshot, as a single file. An earlier `target` stays unless the copy is whole and sound."""
    draft = target.with_name(f".{os.getpid()}.{target.name}")
    draft.touch(mode=0o600)  # it may hold hashed passwords
    try:
        with closing(sqlite3.connect(source)) as original, closing(sqlite3.connect(draft)) as copy:
            with explaining_faults(source):
                original.execute("BEGIN")
                original.execute("SELECT count(*) FROM sqlite_master")
            with explaining_faults(target):
                original.backup(copy)
                copy.execute("PRAGMA journal_mode = DELETE")
            with explaining_faults(source):
                (verdict,) = copy.execute("PRAGMA quick_check(1)").fetchone()
        if verdict != "ok":
            raise Damaged(f"{source} is damaged, so it was not copied: {' '.join(verdict.split())}")
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def backup_path(folder: Path, label: str) -> Path:
    """An unused name among the project's backups. The names sort by time."""
    (folder / BACKUPS_FOLDER).mkdir(exist_ok=True)
    stem = f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{label}"
    names = (f"{stem}-{number}.sqlite" if number > 1 else f"{stem}.sqlite" for number in count(1))
    return next(path for name in names if not (path := folder / BACKUPS_FOLDER / name).exists())

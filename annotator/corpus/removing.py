"""Taking posts out of the corpus for good."""

import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice

from annotator.corpus.connections import as_json, reading
from annotator.corpus.documents import load_documents, load_rows
from annotator.corpus.records import to_records
from annotator.corpus.writing import writing
from annotator.store.project import Project
from cdc_core.progress import Progress, no_progress

_CHUNK = 5_000
_TRIES = 15  # each waits a moment for readers


@dataclass
class Doomed:
    """What removing some ids takes away."""

    rows: dict[str, int] = field(default_factory=dict)
    retweets: int = 0  # of `rows`, those that go because they repeat a removed post's text
    unknown: int = 0  # ids that the corpus lacks


def _doomed(db: sqlite3.Connection, ids: set[str]) -> Doomed:
    named = load_rows(db, ids)
    rows, originals = dict(named), ids
    query = "SELECT d.id, d.row FROM json_each(?) j CROSS JOIN documents d ON d.retweet_of = j.value"
    while originals:
        retweets = dict(db.execute(query, (as_json(originals),)))
        originals = retweets.keys() - rows.keys()
        rows |= retweets
    return Doomed(rows, len(rows) - len(named), len(ids) - len(named))


def preview_deletion(project: Project, ids: Iterable[str]) -> Doomed:
    with reading(project) as db:
        return _doomed(db, set(ids))


def delete_documents(project: Project, ids: Iterable[str], progress: Progress = no_progress) -> Doomed:
    """Also their retweets. The ids are remembered, so no later import brings them back.

    The text stays in unused parts of the file until `scrub` has run.
    """
    wanted = set(ids)
    with writing(project, progress) as writer:
        doomed = _doomed(writer.db, wanted)
        writer.db.executemany(
            "INSERT OR IGNORE INTO removed VALUES (?)", zip(sorted(wanted | {*doomed.rows}))
        )
        remaining, done = iter(sorted(doomed.rows.values())), 0
        while rows := list(islice(remaining, _CHUNK)):
            writer.delete(rows, to_records(list(load_documents(writer.db, rows).values())))
            done += len(rows)
            progress("Removing", done, len(doomed.rows))
        if doomed.rows:
            writer.db.execute("UPDATE totals SET needs_scrub = 1")
    return doomed


def removed_ids(project: Project) -> list[str]:
    with reading(project) as db:
        return [doc for (doc,) in db.execute("SELECT id FROM removed")]


def needs_scrub(project: Project) -> bool:
    """Whether a removal has yet to finish."""
    with reading(project) as db:
        return bool(db.execute("SELECT needs_scrub FROM totals").fetchone()[0])


def scrub(project: Project, progress: Progress = no_progress) -> None:
    """Rewrites the index and then the whole file, as SQLite only marks deleted content as unused."""
    stage = "Erasing the text from the file"
    with writing(project, progress) as writer:
        db = writer.db
        progress(stage, 0, 2)
        db.execute("INSERT INTO search (search) VALUES ('optimize')")
        db.commit()
        progress(stage, 1, 2)
        db.execute("VACUUM")
        checkpoints = (db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone() for _ in range(_TRIES))
        if all(busy for busy, _, _ in checkpoints):
            raise OSError(
                "The posts are removed, but a long export or run is still reading the old copy of the "
                "corpus. When it has finished, run the same command again to erase that copy."
            )
        db.execute("BEGIN")
        db.execute("UPDATE totals SET needs_scrub = 0")
        progress(stage, 2, 2)

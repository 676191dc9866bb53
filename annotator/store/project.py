"""A project: a folder with a corpus that can be imported again, and annotations that cannot."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self, TypeVar

from sqlalchemy import Connection

from annotator.store.engines import sqlite_engine
from annotator.store.migrate import migrate
from cdc_core.errors import InputError

ANNOTATIONS_FILE = "annotations.sqlite"
CORPUS_FILE = "corpus.sqlite"
DEMO_FILE = "DEMO.txt"

T = TypeVar("T")


class Project:
    """SQLite has one writer a file, so with two files an import never holds up a save."""

    def __init__(self, folder: Path, *, create: bool = False) -> None:
        if create:
            folder.mkdir(parents=True, exist_ok=True)
        elif not (folder / ANNOTATIONS_FILE).exists():
            raise InputError(
                f"There is no project in {folder}. Start one with `namesake import FILE`, "
                "or name another folder with --project."
            )
        self.folder = folder.resolve()
        self.annotations = sqlite_engine(
            self.folder / ANNOTATIONS_FILE, "synchronous = FULL", "secure_delete = ON"
        )
        self.corpus = sqlite_engine(self.folder / CORPUS_FILE, "synchronous = NORMAL", "page_size = 16384")
        self._writer = self.annotations.execution_options(write=True)
        self._write_lock = threading.Lock()
        self._held: dict[Callable[[Self], Any], Any] = {}
        self._held_lock = threading.RLock()
        migrate(self.annotations, "annotations")
        migrate(self.corpus, "corpus")

    @property
    def is_demo(self) -> bool:
        return (self.folder / DEMO_FILE).exists()

    def reading(self) -> Connection:
        """A snapshot of the annotations, for a `with` block."""
        return self.annotations.connect()

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """A transaction on the annotations, which is on disk when the block ends."""
        # Threads queue here, as SQLite's own busy handler sleeps for up to 100 ms between tries.
        with self._write_lock, self._writer.begin() as connection:
            yield connection

    def held(self, make: Callable[[Self], T]) -> T:
        """The one `make(project)` of this open project: a home for caches that requests share."""
        with self._held_lock:
            if make not in self._held:
                self._held[make] = make(self)
            return self._held[make]

    def close(self) -> None:
        self.annotations.dispose()
        self.corpus.dispose()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

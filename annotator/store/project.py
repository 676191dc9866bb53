"""A project: a folder with a corpus that can be imported again, and annotations that cannot."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Self, TypeVar

from sqlalchemy import Connection

from annotator.store.engines import require_recent_sqlite, sqlite_engine
from annotator.store.faults import StorageError
from annotator.store.layout import ANNOTATIONS_FILE, CORPUS_FILE, DEMO_FILE, holds_project
from annotator.store.opening import prepare_for_reading, prepare_for_writing
from annotator.store.watch import FileWatch
from cdc_core.errors import InputError
from cdc_core.pacing import SAVES

T = TypeVar("T")


class Project:
    """SQLite has one writer a file, so with two files an import never holds up a save.

    `create` makes the project, or a corpus that is gone. With `read_only`, the folder need not be writable.
    """

    def __init__(self, folder: Path, *, create: bool = False, read_only: bool = False) -> None:
        require_recent_sqlite()
        if create:
            folder.mkdir(parents=True, exist_ok=True)
        elif not holds_project(folder):
            raise InputError(
                f"There is no project in {folder}. Start one with `namesake import FILE` or "
                "`namesake serve`, or name another folder with --project."
            )
        self.folder = folder.resolve()
        self.read_only = read_only
        with ExitStack() as stack:
            if read_only:
                files = prepare_for_reading(self.folder, stack)
            else:
                prepare_for_writing(self.folder, create)
                files = [self.folder / ANNOTATIONS_FILE, self.folder / CORPUS_FILE]
            self.closing = stack.pop_all()  # what must end with the project, the latest first
        self.annotations_file, self.corpus_file = files
        self.annotations, self.corpus = (sqlite_engine(file, read_only=read_only) for file in files)
        self._writer = self.annotations.execution_options(write=True)
        self._write_lock = threading.Lock()
        self._held: dict[Callable[[Self], Any], Any] = {}
        self._held_lock = threading.RLock()
        self._watch = None if read_only else FileWatch(self.annotations, self.folder)
        self.closing.callback(self._disconnect)

    @property
    def is_demo(self) -> bool:
        return (self.folder / DEMO_FILE).exists()

    def reading(self) -> Connection:
        """A snapshot of the annotations, for a `with` block."""
        return self.annotations.connect()

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """A transaction on the annotations, which is on disk when the block ends."""
        if self.read_only:
            raise StorageError(f"The project in {self.folder} was opened for reading only.")
        # Threads queue here, as SQLite's own busy handler sleeps for up to 100 ms between tries.
        with SAVES.held(), self._write_lock, self._writer.begin() as connection:
            yield connection
        self.require_same_files()

    def require_same_files(self) -> None:
        """Refuses once the files were deleted or replaced, as what is written to them would be lost."""
        if self._watch:
            self._watch.check()

    def held(self, make: Callable[[Self], T]) -> T:
        """The one `make(project)` of this open project: a home for caches that requests share."""
        with self._held_lock:
            if make not in self._held:
                self._held[make] = make(self)
            return self._held[make]

    def close(self) -> None:
        self.closing.close()

    def _disconnect(self) -> None:
        if self._watch:
            self._watch.close()
            self._watch = None
        self.annotations.dispose()
        self.corpus.dispose()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

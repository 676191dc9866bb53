"""The names that the server holds in memory. A large one is read in the background, a window at a time."""

import threading
from collections import OrderedDict
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager

from annotator.corpus.versions import settled_version
from annotator.protocol.labelling.state import NameState
from annotator.store.project import Project
from cdc_core.pacing import in_background

FIRST_WINDOW = 1_000  # occurrences that are read while a request waits
WINDOW = 30_000
MOST_HELD = 200_000  # occurrences of all names

# Every thread that computes makes each save wait for the interpreter, so names are read one at a time.
_reading_first = threading.Lock()
_reading_ahead = threading.Lock()


class _OpenName:
    def __init__(self, project: Project, key: str) -> None:
        self.project, self.key, self.lock = project, key, threading.Lock()
        self.state: NameState | None = None
        self._coming: Future[NameState] | None = None

    def current(self) -> NameState:
        """Up to date with the corpus and the decisions."""
        if self._coming is not None and self._coming.done():
            self._take_coming()
        with self.project.reading() as connection:
            sound = self.state and self.state.version == settled_version(self.project)
            sound = sound and self.state and self.state.catch_up(connection)
        # A window that has run out is not left waiting for the next, which may be far down the queue.
        if not (sound and self.state) or (self.state.window.unseen and not self.state.undecided.any()):
            with _reading_first:
                self.state = NameState(self.project, self.key, FIRST_WINDOW, hurried=True)
        return self.state

    def read_ahead(self) -> None:
        """Starts on a whole window, if the present one is running out."""
        state = self.state
        if self._coming or not state or not state.window.unseen or state.undecided.sum() >= WINDOW / 4:
            return
        coming = self._coming = Future()

        def read() -> None:
            try:
                with _reading_ahead, in_background():
                    coming.set_result(NameState(self.project, self.key, WINDOW))
            except Exception as error:  # raised again in the request that takes the result
                coming.set_exception(error)

        threading.Thread(target=read, name=f"rows of {self.key}", daemon=True).start()

    def _take_coming(self) -> None:
        coming, self._coming = self._coming, None
        if coming is not None:
            self.state = coming.result()

    @property
    def size(self) -> int:
        return len(self.state.window.occurrences) if self.state else 0


class OpenNames:
    """The names used least lately are dropped first."""

    def __init__(self, project: Project) -> None:
        self._project, self._lock = project, threading.Lock()
        self._names: OrderedDict[str, _OpenName] = OrderedDict()

    @contextmanager
    def state(self, key: str) -> Iterator[NameState]:
        """The name's state, which is the caller's alone until the block ends."""
        with self._lock:
            name = self._names.setdefault(key, _OpenName(self._project, key))
            self._names.move_to_end(key)
            self._make_room()
        with name.lock:
            yield name.current()
            name.read_ahead()  # last, as it would share the interpreter with this request

    def _make_room(self) -> None:
        for key, name in list(self._names.items())[:-2]:
            if sum(each.size for each in self._names.values()) <= MOST_HELD:
                return
            if not name.lock.locked():
                del self._names[key]

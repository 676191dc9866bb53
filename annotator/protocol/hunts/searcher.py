"""Works off the hunts' backlog of searches while annotators read, so that no sheet waits for them all."""

import threading
import time

from annotator.protocol.hunts.open_hunts import OpenHunts
from annotator.protocol.hunts.people import answers_about
from annotator.store.project import Project
from cdc_core.pacing import REQUESTS, in_background

PATIENCE = 0.2  # seconds that a request waits for searches, if it has anything to show without them
# A sheet that is ranked after all searches saves some rows. In a small corpus that is worth a longer wait.
SMALL_CORPUS, _LONGER_WAIT = 250_000, 5.0  # posts, and seconds from the start of the searches


class Searcher:
    """One for a project: `project.held(Searcher)`. Its thread lives only while there is work."""

    def __init__(self, project: Project) -> None:
        self._hunts = project.held(OpenHunts)
        self._thread: threading.Thread | None = None
        self._fault: Exception | None = None
        self._stopped = False
        self._awaited_until = 0.0
        project.closing.callback(self._stop)

    def wake(self) -> None:
        """Call it inside `current_hunts`."""
        if self._stopped:
            raise RuntimeError("The project is closed.")
        if self._hunts.backlog and self._thread is None:
            self._awaited_until = time.monotonic() + _LONGER_WAIT * (self._hunts.index.posts <= SMALL_CORPUS)
            thread = threading.Thread(target=self._run, name="hunts", daemon=True)
            thread.start()
            self._thread = thread  # only now, as `wait` may join it at any moment

    def wait(self, seconds: float | None = None) -> bool:
        """Until the backlog is done, or for `seconds`. Returns whether there was any."""
        if thread := self._thread:
            with REQUESTS.lent_to(thread):
                thread.join(seconds)
        fault, self._fault = self._fault, None
        if fault:
            raise fault
        return thread is not None

    def wait_a_while(self) -> bool:
        return self.wait(max(PATIENCE, self._awaited_until - time.monotonic()))

    def _stop(self) -> None:
        self._stopped = True
        if thread := self._thread:
            thread.join()

    def _run(self) -> None:
        state = self._hunts
        while True:
            with state.lock:
                if self._stopped or self._fault or not state.backlog:
                    self._thread = None
                    return
            try:
                self._search_next()
            except Exception as error:  # raised again in the next request that waits
                with state.lock:
                    state.backlog.clear()  # or every later request would wait behind this search
                    self._fault = error

    def _search_next(self) -> None:
        """The index is asked without the lock, as that can take a second in a large corpus."""
        state = self._hunts
        REQUESTS.give_way()
        with state.lock, state.caught_up():
            entity, leased = next(iter(state.backlog.items()), ("", 0))
            person, known = state.people.get(entity), state.hunts.get(entity)
            if person is None or (known and not (known.has_new_names or known.has_grown)):
                state.backlog.pop(entity, None)
                state.search([person] if person else [], leased)
                return
            index, model, closed = state.index, state.model, state.closed
            answers = answers_about(state.connection, entity)
        with in_background(), index.opened():
            hunt = state.new_hunt(index, person, answers)
            hunt.search(model, closed)
        with state.lock, state.caught_up():
            state.backlog.pop(entity, None)
            if now := state.people.get(entity):
                # If anything has changed it is searched again, which is quick as the index remembers.
                same = state.index is index and state.closed == closed and now.is_searched_as(person)
                if same and answers_about(state.connection, entity) == answers:
                    state.hunts.setdefault(entity, hunt)
                state.search([now], leased)

"""Works off the hunts' backlog of searches while annotators read, so that no sheet waits for them all."""

import logging
import threading

from annotator.protocol.hunts.open_hunts import OpenHunts
from annotator.store.project import Project
from cdc_core.pacing import REQUESTS

_STEP_SECONDS = 0.02  # a request for the hunts waits for the step that is under way

_log = logging.getLogger(__name__)


class Searcher:
    """One for a project: `project.held(Searcher)`. Its thread lives only while there is work."""

    def __init__(self, project: Project) -> None:
        self._hunts = project.held(OpenHunts)
        self._thread: threading.Thread | None = None
        self._stopped = False
        project.closing.callback(self._stop)

    def wake(self) -> None:
        """Call it inside `current_hunts`."""
        if self._hunts.backlog and self._thread is None and not self._stopped:
            self._thread = threading.Thread(target=self._run, name="hunts", daemon=True)
            self._thread.start()

    def wait(self) -> None:
        """Until the backlog is done."""
        if thread := self._thread:
            thread.join()

    def _stop(self) -> None:
        self._stopped = True
        self.wait()

    def _run(self) -> None:
        while self._thread is threading.current_thread():
            REQUESTS.give_way()
            with self._hunts.lock:
                if self._stopped or not self._step():
                    self._thread = None

    def _step(self) -> bool:
        """Whether there is more to do."""
        state = self._hunts
        try:
            with state.caught_up():
                due = [state.people[entity] for entity in state.backlog if entity in state.people]
                state.backlog.clear()
                state.search(due, seconds=_STEP_SECONDS)
        except Exception:  # a request that needs this search makes it itself, and shows the fault
            _log.exception("Searching for the hunts in the background failed")
            return False
        return bool(state.backlog)

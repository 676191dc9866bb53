"""Who goes first in a server's one interpreter: saves, then other requests, then work in the background.

Python runs one thread at a time. A save gives up its turn at every query, and would each time wait for a
thread that computes. So long loops pause while more pressing work is under way.
"""

import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")


class Rank:
    """Work that others give way to. It is marked by `with RANK.held():`."""

    def __init__(self, longest_pause: float, shortest_turn: float) -> None:
        self.longest_pause = longest_pause  # seconds; work that takes longer is not waited for
        self._shortest_turn = shortest_turn  # between two pauses, so that a flood of requests stops nothing
        self.began: dict[object, tuple[int, float]] = {}  # the thread and time of each piece of work
        self._ended = threading.Condition()
        self._turn = threading.local()

    @contextmanager
    def held(self) -> Iterator[None]:
        work = object()
        self.began[work] = threading.get_ident(), time.monotonic()
        try:
            yield
        finally:
            with self._ended:
                del self.began[work]
                self._ended.notify_all()

    def give_way(self) -> None:
        """Pauses while other threads do such work."""
        now, me = time.monotonic(), threading.get_ident()
        if now < getattr(self._turn, "until", 0) or any(who == me for who, _ in self.began.copy().values()):
            return
        since = now - self.longest_pause
        with self._ended:
            self._ended.wait_for(
                lambda: all(began < since for _, began in self.began.copy().values()), self.longest_pause
            )
        self._turn.until = time.monotonic() + self._shortest_turn


SAVES = Rank(0.05, 0.002)
REQUESTS = Rank(0.5, 0.05)
_thread = threading.local()


def work_in_background() -> None:
    """From now on, this thread's paced loops give way to any request. It must hold no lock that one needs."""
    _thread.in_background = True


def paced(items: Iterable[T]) -> Iterator[T]:
    """The same items, with a pause before one if another thread has more pressing work."""
    in_background = getattr(_thread, "in_background", False)
    for item in items:
        if in_background and REQUESTS.began:
            REQUESTS.give_way()
        if SAVES.began:
            SAVES.give_way()
        yield item

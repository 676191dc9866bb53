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
        self._shortest_turn = shortest_turn  # after that, so that a flood of requests stops nothing
        self.began: dict[object, tuple[int | None, float]] = {}  # each piece of work's thread and time
        self._changed = threading.Condition()
        self._turn = threading.local()

    @contextmanager
    def held(self) -> Iterator[None]:
        work = object()
        self.began[work] = threading.get_ident(), time.monotonic()
        try:
            yield
        finally:
            with self._changed:
                del self.began[work]
                self._changed.notify_all()

    @contextmanager
    def lent_to(self, thread: threading.Thread) -> Iterator[None]:
        """While this thread waits for that one, its rank is that one's."""
        me = threading.get_ident()
        with self._changed:
            own = [work for work, (who, _) in self.began.copy().items() if who == me]
            self.began |= dict.fromkeys(own, (thread.ident, time.monotonic()))
            self._changed.notify_all()
        try:
            yield
        finally:
            self.began |= dict.fromkeys(own, (me, time.monotonic()))

    def give_way(self) -> None:
        """Pauses while other threads do such work."""
        now, me = time.monotonic(), threading.get_ident()

        def may_go_on() -> bool:
            works = self.began.copy().values()
            return any(who == me for who, _ in works) or all(at < now - self.longest_pause for _, at in works)

        if now >= getattr(self._turn, "until", 0) and not may_go_on():
            with self._changed:
                self._changed.wait_for(may_go_on, self.longest_pause)
            if time.monotonic() - now >= self.longest_pause:
                self._turn.until = time.monotonic() + self._shortest_turn


SAVES = Rank(0.05, 0.002)
REQUESTS = Rank(0.5, 0.05)
_thread = threading.local()


@contextmanager
def in_background() -> Iterator[None]:
    """Paced loops give way to any request here. So hold no lock that a request needs."""
    _thread.in_background = True
    try:
        yield
    finally:
        _thread.in_background = False


def paced(items: Iterable[T]) -> Iterator[T]:
    """The same items, with a pause before one if another thread has more pressing work."""
    patient = getattr(_thread, "in_background", False)
    for item in items:
        if patient and REQUESTS.began:
            REQUESTS.give_way()
        if SAVES.began:
            SAVES.give_way()
        yield item

"""Slows the guessing of passwords."""

import math
import threading
import time
from collections.abc import Callable

from annotator.accounts.users import account_key, check_password
from annotator.actors import Actor
from annotator.errors import Refusal
from annotator.store.project import Project

WINDOW_SECONDS = 300
# Failures allowed in the window. One address alone cannot lock a colleague out.
PER_NAME_AND_ADDRESS = 5
PER_NAME = 20
PER_ADDRESS = 50


class Throttled(Refusal):
    status = 429
    code = "throttled"


class LoginThrottle:
    def __init__(self, project: Project, clock: Callable[[], float] = time.monotonic) -> None:
        self._project = project
        self._clock = clock
        self._failures: list[tuple[float, str, str]] = []
        self._lock = threading.Lock()

    def sign_in(self, name: str, password: str, address: str) -> Actor | None:
        key = account_key(name)
        self._count_attempt(key, address)  # first, so that guesses sent together cannot slip past
        actor = check_password(self._project, name, password)
        if actor:
            with self._lock:
                self._failures = [failure for failure in self._failures if failure[1:] != (key, address)]
        return actor

    def _count_attempt(self, key: str, address: str) -> None:
        with self._lock:
            now = self._clock()
            recent = self._failures = [each for each in self._failures if each[0] > now - WINDOW_SECONDS]
            for limit, times in (
                (PER_NAME_AND_ADDRESS, [at for at, *who in recent if who == [key, address]]),
                (PER_NAME, [at for at, name, _ in recent if name == key]),
                (PER_ADDRESS, [at for at, _, source in recent if source == address]),
            ):
                if len(times) >= limit:
                    minutes = math.ceil((times[-limit] + WINDOW_SECONDS - now) / 60)
                    raise Throttled(f"Too many wrong passwords. Try again in {minutes} min.")
            recent.append((now, key, address))

"""What the server keeps in memory for each name: its model, its plan and who holds which batch."""

import threading
import time
from collections import OrderedDict, deque
from concurrent.futures import Future
from dataclasses import dataclass, field

import numpy as np

from annotator.corpus.versions import settled_version
from annotator.protocol.batches.model import NameModel
from annotator.protocol.batches.planning import Plan
from annotator.protocol.context import Integers
from annotator.store.project import Project
from cdc_core.documents import Mention

FIRST_WINDOW = 3_000  # read while a request waits
WINDOW = 30_000
MOST_HELD = 200_000  # occurrences in the models of all names
LEASE_SECONDS = 600.0
_REMEMBERED = 20
_building = threading.Lock()  # several at once would leave requests little of the interpreter


@dataclass
class _Lease:
    until: float = 0
    # The last is held.
    batches: deque[list[Mention]] = field(default_factory=lambda: deque(maxlen=_REMEMBERED))


class Desk:
    """Hold `lock` around every call."""

    def __init__(self, project: Project, key: str) -> None:
        self.project, self.key, self.lock = project, key, threading.Lock()
        self.loaded: NameModel | None = None
        self._plan: Plan | None = None
        self._coming: Future[Plan] | None = None
        self._leases: dict[str, _Lease] = {}

    def look_ahead(self, model: NameModel) -> None:
        """Starts on a whole window in the background, if the model's is running out."""
        if self._coming is not None or not model.window.unseen or model.undecided.sum() >= WINDOW / 4:
            return
        coming = self._coming = Future()

        def build() -> None:
            try:
                with _building:
                    coming.set_result(Plan(NameModel(self.project, self.key, WINDOW)))
            except Exception as error:  # raised again in the request that takes the result
                coming.set_exception(error)

        threading.Thread(target=build, name=f"model of {self.key}", daemon=True).start()

    @property
    def ready(self) -> bool:
        """Whether `model` will answer at once."""
        if self._coming is not None and self._coming.done():
            self._take_coming()
        return self.loaded is not None and self.loaded.version == settled_version(self.project)

    def _take_coming(self) -> None:
        coming, self._coming = self._coming, None
        if coming is not None:
            self._plan = coming.result()
            self.loaded = self._plan.model

    def model(self) -> NameModel:
        """Up to date with the corpus and the decisions."""
        ready = self.ready
        with self.project.reading() as connection:
            if not (ready and self.loaded and self.loaded.catch_up(connection)):
                self.loaded, self._plan = NameModel(self.project, self.key, FIRST_WINDOW, hurried=True), None
        if self.loaded.window.unseen and not self.loaded.undecided.any():
            self.look_ahead(self.loaded)
            self._take_coming()
            return self.model()
        return self.loaded

    def plan(self, model: NameModel) -> Plan:
        if self._plan is None or self._plan.stale:
            self._plan = Plan(model)
        return self._plan

    def take(self, model: NameModel, holder: str) -> Integers:
        """The holder's batch: one of theirs that is still or again undecided, else the next free one."""
        now = time.monotonic()
        self._leases = {name: lease for name, lease in self._leases.items() if lease.until > now}
        lease = self._leases.setdefault(holder, _Lease())
        lease.until = now + LEASE_SECONDS
        others = (other for name, other in self._leases.items() if name != holder and other.batches)
        held = model.rows_with(mention for other in others for mention in other.batches[-1])
        plan = self.plan(model)
        for place, batch in enumerate(lease.batches):  # the oldest first, as only an undo reopens those
            rows = model.rows_with(batch) if model.undecided[model.rows_with(batch[:1])].any() else held[:0]
            if len(rows) == len(batch) and model.undecided[rows].all() and not np.isin(rows, held).any():
                while len(lease.batches) > place + 1:
                    lease.batches.pop()
                return rows
        for rows in plan.batches():
            if len(free := rows[~np.isin(rows, held)]):
                lease.batches.append([model.rows[row][0].mention for row in free])
                return free
        return held[:0]


class Desks:
    """The names used least lately give up their models first."""

    def __init__(self, project: Project) -> None:
        self._project, self._lock = project, threading.Lock()
        self._desks: OrderedDict[str, Desk] = OrderedDict()

    def find(self, key: str) -> Desk | None:
        return self._desks.get(key)

    def open(self, key: str) -> Desk:
        with self._lock:
            desk = self._desks.setdefault(key, Desk(self._project, key))
            self._desks.move_to_end(key)
            while len(self._desks) > 2 and sum(map(_size, self._desks.values())) > MOST_HELD:
                self._desks.popitem(last=False)
            return desk


def _size(desk: Desk) -> int:
    model = desk.loaded
    return len(model.window.occurrences) if model else WINDOW

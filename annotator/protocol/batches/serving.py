"""The next batch of a name, and where the name stands."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
from msgspec import Struct, field
from numpy.typing import NDArray

from annotator.decisions.changes import position
from annotator.decisions.names import started_name
from annotator.decisions.requests import Target
from annotator.errors import Conflict
from annotator.protocol.batches.desks import Desks
from annotator.protocol.batches.large_groups import find_rest, rest_of
from annotator.protocol.batches.model import NameModel
from annotator.protocol.batches.occurrences import posts_with
from annotator.protocol.batches.planning import CERTAIN, SURE
from annotator.protocol.batches.suggestions import Suggestion, by_size, suggest
from annotator.protocol.context import Integers
from annotator.protocol.rows import BATCH_ROWS, BatchRow, shown_row
from annotator.store.project import Project
from cdc_core.documents import Mention
from cdc_core.text.folding import holds_name, plain


class LargeGroup(Struct):
    token: str
    size: int  # mentions
    entity: str


class NameBatch(Struct):
    rows: list[BatchRow]
    suggestions: list[str]
    remaining: int
    total: int
    people: list[Suggestion] = field(default_factory=list)
    group: LargeGroup | None = None
    held_by_others: bool = False


def _started(project: Project, name: str) -> tuple[str, bool]:
    with project.reading() as connection:
        row = started_name(connection, name)
    return row["key"], row["suggestions"]


def _people(project: Project, model: NameModel, rows: Integers, suggesting: bool) -> list[Suggestion]:
    with project.reading() as connection:
        return suggest(connection, model, rows) if suggesting else by_size(connection, model)


def _standing_out(marked: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """A mark that every row of a batch has says nothing."""
    return marked & (not marked.all())


def next_batch(project: Project, name: str, holder: str) -> NameBatch:
    """Doubtful rows come last. No two holders have the same row."""
    key, suggesting = _started(project, name)
    desk = project.held(Desks).open(key)
    with desk.lock:
        model = desk.model()
        rows, chance = desk.take(model, holder), desk.plan(model).chance
        decided, total = model.progress()
        batch = NameBatch([], [], total - decided, total)
        if not len(rows):
            batch.held_by_others = decided < total
            return batch
        doubtful = _standing_out((chance[rows] < CERTAIN) | model.unusual[rows])
        unlikely = _standing_out(chance[rows] < SURE)
        order = np.lexsort((doubtful, unlikely))
        batch.rows = [
            shown_row(
                model.open_part(rows[at]),
                "name",
                doubtful=bool(doubtful[at] or unlikely[at]),
                likely=not unlikely[at],
            )
            for at in order
        ]
        batch.people = _people(project, model, rows, suggesting)
        batch.suggestions = [person.id for person in batch.people] if suggesting else []
        if rest := rest_of(model, int(np.bincount(model.kind[rows]).argmax())):
            batch.group = LargeGroup(rest.token, int(model.undecided[rest.rows].sum()), rest.entity)
        desk.look_ahead(model)  # last, as it would share the interpreter with this request
        return batch


def likely_people(project: Project, name: str, mentions: Iterable[Mention]) -> list[Suggestion]:
    """Who these mentions of the name may be, leaving their own labels out of account."""
    key, suggesting = _started(project, name)
    desk = project.held(Desks).open(key)
    with desk.lock:
        model = desk.model()
        return _people(project, model, model.rows_with(mentions)[:BATCH_ROWS], suggesting)


def rest_of_group(project: Project, name: str, token: str) -> list[Target]:
    desk = project.held(Desks).open(_started(project, name)[0])
    with desk.lock:
        model = desk.model()
        rest = find_rest(model, token)
        if rest is None:
            raise Conflict(
                "That group can no longer be labelled unread, as its labels have changed. Read on."
            )
        return [Target(*each.mention) for row in rest.rows for each in model.open_part(row)]


class _Tally:
    """The labels' spellings, which the home page asks about once a name."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._spellings: tuple[int, Counter[str]] = (-1, Counter())

    def labels_holding(self, key: str) -> int:
        with self._project.reading() as connection:
            if (now := position(connection)) != self._spellings[0]:
                counts: Counter[str] = Counter()
                for text, count in connection.exec_driver_sql(
                    "SELECT text, count(*) FROM labels GROUP BY text"
                ):
                    counts[plain(text)] += count
                self._spellings = now, counts
        return sum(count for spelling, count in self._spellings[1].items() if holds_name(spelling, key))


def name_progress(project: Project, key: str) -> tuple[int, int]:
    """Decided mentions, and all. Without the name's model in memory, the total is its number of posts."""
    desk = project.held(Desks).find(key)
    if desk is not None:
        with desk.lock:
            if desk.ready:
                return desk.model().progress()
    decided = project.held(_Tally).labels_holding(key)
    return decided, max(decided, len(posts_with(project, key)))

"""How far each name and hunt has got, and what there is to do next."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import Connection, select

from annotator.decisions.gold import IN_GOLD
from annotator.decisions.imported import import_decisions
from annotator.decisions.names import mentions_by_name
from annotator.decisions.roster import LABEL_COUNT
from annotator.protocol.labelling.progress import name_progress
from annotator.store.project import Project
from annotator.store.tables.decisions import entities, names


@dataclass(frozen=True)
class NameProgress:
    name: str
    closed: bool
    draw: dict[str, Any] | None
    imported: bool
    decided: int
    total: int
    kept: int
    hunted: int
    discarded: int


class OpenHunt(NamedTuple):
    id: str
    name: str
    mentions: int


@dataclass(frozen=True)
class ProjectProgress:
    names: list[NameProgress]
    people: int
    mentions: int
    hunted: int
    to_hunt: list[OpenHunt]


_SIZE = LABEL_COUNT.label("size")


def progress_of_names(project: Project) -> list[NameProgress]:
    """A name's people are counted from their labels, so that splits, merges and imports show."""
    with project.reading() as connection:
        rows = connection.execute(select(names).order_by(names.c.seq, names.c.key)).all()
        imports = import_decisions(connection)
        called = mentions_by_name(connection, [row.key for row in rows])
        states = _states(connection)
    found = []
    for row in rows:
        count = Counter(states[entity] for entity in called[row.key])
        decided, total = name_progress(project, row.key)
        kept = count["open"] + count["hunted"]
        found.append(
            NameProgress(
                row.name,
                row.closed,
                row.draw,
                row.seq in imports,
                decided,
                total,
                kept,
                count["hunted"],
                count["discarded"],
            )
        )
    return found


def _states(connection: Connection) -> dict[str, str]:
    people = connection.execute(select(entities.c.id, entities.c.discarded, entities.c.complete))
    return {row.id: "discarded" if row.discarded else "hunted" if row.complete else "open" for row in people}


def next_to_hunt(project: Project, limit: int | None = None) -> list[OpenHunt]:
    """The largest first: their finds leave fewer candidates for the rest."""
    unfinished = select(entities.c.id, entities.c.name, _SIZE).where(IN_GOLD, ~entities.c.complete)
    with project.reading() as connection:
        return [
            OpenHunt(*row)
            for row in connection.execute(unfinished.order_by(_SIZE.desc(), entities.c.seq).limit(limit))
        ]


def project_progress(project: Project) -> ProjectProgress:
    with project.reading() as connection:
        people = connection.execute(select(entities.c.complete, _SIZE).where(IN_GOLD)).all()
    mentions, hunted = sum(row.size for row in people), sum(row.complete for row in people)
    return ProjectProgress(
        progress_of_names(project), len(people), mentions, hunted, next_to_hunt(project, 8)
    )

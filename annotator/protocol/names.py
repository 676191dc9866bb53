"""Starting and closing a name."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import select

from annotator.actors import Actor
from annotator.decisions.log import decide, decide_within
from annotator.decisions.names import started_name
from annotator.decisions.requests import CloseName, StartName, new_id
from annotator.errors import Refusal
from annotator.store.project import Project
from annotator.store.tables.decisions import names
from cdc_core.text.folding import WORD, plain


@dataclass(frozen=True)
class NameRecord:
    name: str
    closed: bool
    suggestions: bool
    draw: dict[str, Any] | None  # None for a name chosen by hand


@dataclass(frozen=True)
class Closing:
    kept: list[str]
    discarded: int
    decision: str


def started_names(project: Project) -> list[NameRecord]:
    query = select(names.c.name, names.c.closed, names.c.suggestions, names.c.draw)
    with project.reading() as connection:
        return [NameRecord(*row) for row in connection.execute(query.order_by(names.c.seq, names.c.key))]


def name_record(project: Project, name: str) -> NameRecord:
    with project.reading() as connection:
        row = started_name(connection, name)
    return NameRecord(row["name"], row["closed"], row["suggestions"], row["draw"])


def start_name(
    project: Project, actor: Actor, name: str, suggestions: bool = True, draw: dict[str, Any] | None = None
) -> NameRecord:
    if "/" in name or not WORD.search(name):
        raise Refusal(f"{name!r} is not a first name. It needs a letter, and cannot hold a slash.")
    if plain(name) not in {plain(record.name) for record in started_names(project)}:
        decide(project, actor, StartName(new_id(), name, suggestions, draw))
    return name_record(project, name)


def close_name(project: Project, actor: Actor, name: str) -> Closing:
    with project.writing() as connection:
        receipt = decide_within(project, connection, actor, CloseName(new_id(), name))
        row = started_name(connection, name)
    return Closing(row["kept"], len(row["discarded"]), receipt.id)

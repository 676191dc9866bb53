"""Adding, listing and withdrawing sources of proposals."""

import secrets
import time
from collections.abc import Iterator
from enum import StrEnum
from itertools import islice, repeat
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from msgspec import Struct
from sqlalchemy import Connection, select
from sqlalchemy.dialects.sqlite import insert

from annotator.actors import Actor
from annotator.corpus.connections import as_json, reading
from annotator.decisions.requests import BUILT_IN, MAX_SOURCE_NAME
from annotator.errors import Conflict, NotFound, Refusal
from annotator.proposals.files import FOLDER, ProposalFile, Proposed
from annotator.store.project import Project
from annotator.store.tables.proposals import sources
from cdc_core.progress import Progress, no_progress

if TYPE_CHECKING:
    from cdc_core.formats.clusterings import Clustering

MAX_SOURCES = 20
_CHUNK = 20_000


class SourceKind(StrEnum):
    RESPONSE = "response"  # its entities are its own, and where it is silent it sees no person
    ASSISTANT = "assistant"  # it was asked about some rows, and answered with the project's people


class Source(Struct):
    name: str
    kind: SourceKind
    file: str | None  # None once withdrawn
    actor: str
    time: float


class Added(NamedTuple):
    mentions: int
    entities: int
    left_out: int  # mentions that are in no post of the project

    @property
    def summary(self) -> str:
        took = f"Took {self.mentions:,} mentions of {self.entities:,} entities as proposals."
        return took + (
            f" {self.left_out:,} that are in no post of the project were left out." if self.left_out else ""
        )


def read_sources(connection: Connection) -> list[Source]:
    rows = connection.execute(select(sources).order_by(sources.c.time, sources.c.name))
    return [Source(row.name, SourceKind(row.kind), row.file, row.actor, row.time) for row in rows]


def file_of(project: Project, source: Source) -> ProposalFile | None:
    """None if it was withdrawn, or if the annotations were restored without it."""
    path = project.folder / FOLDER / (source.file or "")
    return ProposalFile(path) if path.is_file() else None


def active_names(project: Project) -> list[str]:
    with project.reading() as connection:
        return [source.name for source in read_sources(connection) if file_of(project, source)]


def checked_name(project: Project, name: str) -> str:
    """The name for a further source. Labels keep it, so one that is in use is refused."""
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_SOURCE_NAME or not name.isprintable() or name.casefold() == BUILT_IN:
        raise Refusal(f"A source needs a name of 1 to {MAX_SOURCE_NAME} characters, other than {BUILT_IN!r}.")
    if ";" in name:
        raise Refusal("A source's name cannot hold a semicolon, which separates sources in exported tables.")
    active = active_names(project)
    if name in active:
        raise Conflict(
            f"There is already a source called {name!r}. Withdraw it first, or choose another name."
        )
    if len(active) >= MAX_SOURCES:
        raise Refusal(f"A project can have {MAX_SOURCES} sources at once. Withdraw one first.")
    return name


def add_source(
    project: Project, actor: Actor, name: str, kind: SourceKind, proposals: Iterator[Proposed]
) -> Source:
    """The source appears whole or not at all."""
    source = Source(
        checked_name(project, name), kind, f"{secrets.token_hex(8)}.sqlite", actor.name, time.time()
    )
    path = project.folder / FOLDER / str(source.file)
    path.parent.mkdir(exist_ok=True)
    try:
        ProposalFile(path).create(proposals)
        with project.writing() as connection:
            checked_name(project, name)
            row = {field: getattr(source, field) for field in Source.__struct_fields__}
            connection.execute(insert(sources).values(row).on_conflict_do_update(set_=row))
    except BaseException:
        path.unlink(missing_ok=True)
        raise
    return source


def add_response(
    project: Project, actor: Actor, name: str, response: "Clustering", progress: Progress = no_progress
) -> Added:
    kept, entities = 0, set()

    def in_project() -> Iterator[Proposed]:
        nonlocal kept
        given = response.confidences
        confidences = repeat(1.0) if given is None else map(float, np.nan_to_num(given, nan=1.0))
        # Entities are kept as numbers, as a system's ids may be people's names.
        rows, done = zip(response.rows(), map(str, response.labels), confidences, strict=False), 0
        while chunk := list(islice(rows, _CHUNK)):
            lengths = _lengths(project, {row[0] for row, _, _ in chunk})
            for (doc, start, end, _), entity, confidence in chunk:
                if end <= lengths.get(doc, 0):
                    kept += 1
                    entities.add(entity)
                    yield Proposed(doc, start, end, entity, confidence)
            progress("Storing proposals", done := done + len(chunk), len(response))
        if not kept:
            raise Refusal(
                f"No mention of {response.source or 'the response'} is in a post of this project. "
                "Was it made from this project's stream?"
            )

    add_source(project, actor, name, SourceKind.RESPONSE, in_project())
    return Added(kept, len(entities), len(response) - kept)


def _lengths(project: Project, docs: set[str]) -> dict[str, int]:
    query = "SELECT d.id, length(d.text) FROM json_each(?) j CROSS JOIN documents d ON d.id = j.value"
    with reading(project) as db:
        return dict(db.execute(query, (as_json(docs),)))


def withdraw_source(project: Project, name: str) -> None:
    """The labels that it proposed stay, and keep its name."""
    with project.writing() as connection:
        source = next((each for each in read_sources(connection) if each.name == name), None)
        if source is None:
            raise NotFound(f"There is no source called {name!r}.")
        connection.execute(sources.update().where(sources.c.name == name), {"file": None})
    if file := file_of(project, source):
        file.path.unlink()

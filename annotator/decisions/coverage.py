"""A closed name and a finished hunt vouch for every post. New posts reopen them."""

from sqlalchemy import Connection, select

from annotator.corpus.connections import reading
from annotator.corpus.identity import Identity, corpus_identity, last_row_of_first_format
from annotator.corpus.postings import any_of, matching
from annotator.corpus.tokens import spaced_terms
from annotator.decisions.changes import Change, rows_where, updating
from annotator.store.project import Project
from annotator.store.tables.decisions import entities, names, posts_seen

_SEEN = select(posts_seen)


def seen_posts(connection: Connection) -> Identity | None:
    row = connection.execute(_SEEN).first()
    return Identity(*row) if row else None


def record_seen(connection: Connection, now: Identity) -> None:
    connection.execute(posts_seen.delete())
    connection.execute(posts_seen.insert(), now._asdict())


def last_seen_row(project: Project, seen: Identity | None, now: Identity) -> int:
    """The corpus's later rows are new to the annotations."""
    if seen is None:
        return last_row_of_first_format(project)
    if seen.file == now.file:
        return seen.last_row
    return now.last_row if seen.digest == now.digest else 0


def covers_every_post(project: Project) -> bool:
    """False while there are posts that have yet to reopen the names and hunts."""
    now = corpus_identity(project)
    with project.reading() as connection:
        return last_seen_row(project, seen_posts(connection), now) >= now.last_row


def names_in_posts_after(project: Project, connection: Connection, row: int) -> list[str]:
    """The keys of the closed names that stand in a later post."""
    closed = connection.scalars(select(names.c.key).where(names.c.closed).order_by(names.c.key)).all()
    with reading(project) as db:
        return [
            key
            for key in closed
            if (terms := spaced_terms(key).strip())
            and len(matching(db, any_of([terms, f"#{terms}", f"@{terms}"]), row + 1))
        ]


def names_to_reopen(project: Project) -> list[str]:
    """The keys of the names that are stored as closed, though posts not yet taken in hold them."""
    now = corpus_identity(project)
    with project.reading() as connection:
        return names_in_posts_after(project, connection, last_seen_row(project, seen_posts(connection), now))


def reopening(project: Project, connection: Connection, row: int) -> list[Change]:
    """Any post could mention anyone, so every hunt reopens, to ask about the posts after `row`.

    People whom a name's closing discarded stay so, until they get a second label.
    """
    touched = rows_where(connection, "names", names.c.key.in_(names_in_posts_after(project, connection, row)))
    people = rows_where(connection, "entities", entities.c.complete | (entities.c.covered > row))
    return [
        *(change for key, name in touched.items() for change in updating("names", key, name, closed=False)),
        *(
            change
            for key, person in people.items()
            for change in updating("entities", key, person, complete=False, covered=row)
        ),
    ]


def renumbering(connection: Connection) -> list[Change]:
    """A corpus that was imported afresh may have the same posts in other rows."""
    people = rows_where(connection, "entities", entities.c.covered > 0)
    return [
        change for key, person in people.items() for change in updating("entities", key, person, covered=0)
    ]

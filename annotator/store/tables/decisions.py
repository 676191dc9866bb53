"""The log of decisions, and the state that replaying it gives."""

from sqlalchemy import JSON, Boolean, Column, Float, Index, Integer, Table, Text

from annotator.store.tables import metadata

decisions = Table(
    "decisions",
    metadata,
    Column("seq", Integer, primary_key=True),
    Column("id", Text, nullable=False, unique=True),  # made up by the client
    Column("time", Float, nullable=False),
    Column("actor", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("entity", Text, index=True),  # the person it is about, if one
    Column("undoes", Integer, index=True),  # for an undo, the seq that it reverses
    Column("request", JSON, nullable=False),
)

# Everyone whom a decision touches, for a person's history.
decision_people = Table(
    "decision_people",
    metadata,
    Column("entity", Text, primary_key=True),
    Column("seq", Integer, primary_key=True),
    sqlite_with_rowid=False,
)

# One row: the corpus as the names and hunts last took it in. See `corpus.identity`.
posts_seen = Table(
    "posts_seen",
    metadata,
    Column("file", Text, primary_key=True),
    Column("last_row", Integer, nullable=False),
    Column("posts", Integer, nullable=False),
    Column("digest", Integer, nullable=False),
)

changes = Table(
    "changes",
    metadata,
    Column("seq", Integer, primary_key=True),
    Column("step", Integer, primary_key=True),
    Column("target", Text, nullable=False),  # the state table's name
    Column("key", JSON, nullable=False),  # the row's primary key, as a list
    Column("before", JSON(none_as_null=True)),  # the fields that changed; NULL where there was no row
    Column("after", JSON(none_as_null=True)),  # NULL where the row was deleted
    sqlite_with_rowid=False,
)

names = Table(
    "names",
    metadata,
    Column("key", Text, primary_key=True),  # the plain form
    Column("name", Text, nullable=False),
    Column("closed", Boolean, nullable=False),
    Column("suggestions", Boolean, nullable=False),
    Column("draw", JSON(none_as_null=True)),  # seed, band and pool; NULL for a name chosen by hand
    Column("kept", JSON, nullable=False),  # entity ids, as of its closing
    Column("discarded", JSON, nullable=False),
    Column("seq", Integer, nullable=False),
)

entities = Table(
    "entities",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("description", Text, nullable=False),
    Column("aliases", JSON, nullable=False),
    Column("wikipedia", Text, nullable=False),
    Column("notes", Text, nullable=False),
    Column("steps", JSON, nullable=False),  # the checklist's steps that a person ticked
    Column("complete", Boolean, nullable=False),
    Column("discarded", Boolean, nullable=False),
    Column("merged_into", Text),  # set once the person lives on under another id
    Column("seq", Integer, nullable=False),
    Column("wikidata", Text, nullable=False),
    Column("covered", Integer, nullable=False),  # a hunt that new posts reopened has seen the rows up to this
)

labels = Table(
    "labels",
    metadata,
    Column("doc", Text, primary_key=True),
    Column("start", Integer, primary_key=True),
    Column("end", Integer, primary_key=True),
    Column("entity", Text),  # NULL: skipped
    Column("text", Text, nullable=False),  # the span's text when it was labelled
    Column("channel", Text),  # how it was found
    Column("suggested", Boolean),  # whether it followed the proposal; NULL where none was showing
    Column("unread", Boolean, nullable=False),
    Column("actor", Text, nullable=False),
    Column("seq", Integer, nullable=False),
    Column("unclear", Boolean, nullable=False),  # a skip that means "cannot tell", and not "no person"
    Column("proposed_by", JSON, nullable=False),  # the sources whose proposal it accepted
    Index("ix_labels_entity", "entity", "text"),
    sqlite_with_rowid=False,
)

rejections = Table(
    "rejections",
    metadata,
    Column("entity", Text, primary_key=True),
    Column("doc", Text, primary_key=True),
    Column("start", Integer, primary_key=True),
    Column("end", Integer, primary_key=True),
    Column("channel", Text),
    Column("seq", Integer, nullable=False),
    sqlite_with_rowid=False,
)

# Pairs that were dismissed as duplicates, the lesser id first.
distinct_people = Table(
    "distinct_people",
    metadata,
    Column("entity", Text, primary_key=True),
    Column("other", Text, primary_key=True),
    Column("seq", Integer, nullable=False),
)

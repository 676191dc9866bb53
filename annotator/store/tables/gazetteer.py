"""A user's own list of first names. With no row, the built-in list is drawn from."""

from sqlalchemy import JSON, Column, Table, Text

from annotator.store.tables import metadata

gazetteer = Table(
    "gazetteer",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("source", Text, nullable=False),
    Column("names", JSON, nullable=False),  # plain form → written form
)

"""The searches that were made in each person's hunt."""

from sqlalchemy import Column, Float, Integer, Table, Text

from annotator.store.tables import metadata

searches = Table(
    "searches",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("entity", Text, nullable=False, index=True),
    Column("time", Float, nullable=False),
    Column("actor", Text, nullable=False),
    Column("what", Text, nullable=False),
)

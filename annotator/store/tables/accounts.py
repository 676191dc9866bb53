"""Who may sign in, and the secrets that they hold. Only hashes are stored."""

from sqlalchemy import Column, Float, Integer, Table, Text

from annotator.store.tables import metadata

accounts = Table(
    "accounts",
    metadata,
    Column("key", Text, primary_key=True),  # the folded name
    Column("name", Text, nullable=False),
    Column("role", Integer, nullable=False),
    Column("password", Text, nullable=False),
    Column("created", Float, nullable=False),
)

tokens = Table(
    "tokens",
    metadata,
    Column("id", Text, primary_key=True),
    Column("digest", Text, nullable=False, unique=True),
    Column("account", Text, nullable=False),
    Column("label", Text, nullable=False),
    Column("created", Float, nullable=False),
    Column("expires", Float),  # set for a browser's session; an API token lasts until it is revoked
)

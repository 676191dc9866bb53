"""Brings a database to this version's format when a project is opened."""

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Engine

from annotator.assets import ASSETS


def alembic_config(database: str) -> Config:
    """`database` is `annotations` or `corpus`; each has its own line of revisions."""
    config = Config()
    folder = str(ASSETS / "migrations").replace("%", "%%")
    config.set_main_option("script_location", folder)
    config.set_main_option("path_separator", "newline")
    config.set_main_option("version_locations", f"{folder}/{database}")
    return config


def migrate(engine: Engine, database: str) -> None:
    config = alembic_config(database)
    with engine.connect() as connection:
        current = MigrationContext.configure(connection).get_current_revision()
    if current == ScriptDirectory.from_config(config).get_current_head():
        return
    with engine.execution_options(write=True).begin() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "head")

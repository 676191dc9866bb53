"""A project's files: engines, tables, migration on open and backups."""

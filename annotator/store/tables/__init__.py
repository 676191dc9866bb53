"""The tables of the annotations file, one module a feature."""

from sqlalchemy import MetaData

metadata = MetaData()

"""The corpus's version for models that are too dear to build again at each commit of a long import."""

from typing import NamedTuple

from annotator.corpus.connections import reading
from annotator.corpus.writing import is_being_written
from annotator.store.project import Project


class _State(NamedTuple):
    version: int
    last_row: int
    removed: int


class _Settled:
    def __init__(self, _: Project) -> None:
        self.state: _State | None = None


def settled_version(project: Project) -> int:
    """Follows `corpus_version`, but stands still while an import is running and only adds posts."""
    with reading(project) as db:
        now = _State(*db.execute("SELECT version, last_row, last_row - documents FROM totals").fetchone())
    settled = project.held(_Settled)
    was = settled.state
    if was and now.last_row > was.last_row and now.removed == was.removed and is_being_written(project):
        return was.version
    settled.state = now
    return now.version

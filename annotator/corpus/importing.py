"""Importing files. A bookmark is saved in the same commit as the posts before it, so a rerun carries on."""

import hashlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from annotator.corpus.preparing import EXTRACT_MODES, ImportOptions, Prepared, prepare
from annotator.corpus.writing import Writer, writing
from annotator.store.project import Project
from cdc_core.errors import InputError
from cdc_core.executor import open_executor
from cdc_core.extraction.extractors import load_extractor
from cdc_core.formats.documents import Chunk, Problem, document_files, read_chunks
from cdc_core.progress import Progress, no_progress

PROBLEMS_KEPT = 100
STAGE = "Importing"


@dataclass
class ImportReport:
    """What one call did. `skipped` includes `other_language` and `removed`."""

    documents: int = 0
    mentions: int = 0
    duplicates: int = 0
    skipped: int = 0
    errors: int = 0
    other_language: int = 0
    removed: int = 0
    resumed: bool = False
    problems: list[str] = field(default_factory=list)  # the first `PROBLEMS_KEPT` errors
    unreadable: list[str] = field(default_factory=list)  # why each whole file was refused


class _Source(NamedTuple):
    path: Path
    size: int | None
    bookmark: str | None


def _source(path: Path, options: ImportOptions) -> _Source:
    """A bookmark holds only for the same file, unchanged and read the same way. A pipe has none."""
    if str(path) == "-" or not path.is_file():
        return _Source(path, None, None)
    status = path.stat()
    settings = replace(options, workers=None, scheduler=None)
    identity = ascii((path.resolve(), status.st_size, status.st_mtime_ns, settings))
    return _Source(path, status.st_size, hashlib.sha256(identity.encode()).hexdigest())


class _Import:
    def __init__(
        self, writer: Writer, options: ImportOptions, on_problem: Callable[[Problem], None] | None
    ) -> None:
        self.writer, self.options, self.on_problem = writer, options, on_problem
        self.report = ImportReport()
        self.bookmarks: dict[str | None, int] = dict(
            writer.db.execute("SELECT source, position FROM bookmarks")
        )
        # For each chunk that is with the workers: its source, file, end, and the bytes read by then.
        self.sent: deque[tuple[_Source, str, int, int]] = deque()

    def chunks(self, sources: list[_Source]) -> Iterator[Chunk]:
        before = 0
        for source in sources:
            start = self.bookmarks.get(source.bookmark, 0)
            self.report.resumed |= start > 0
            try:
                for chunk in read_chunks(source.path, self.options.reading, start):
                    self.sent.append((source, chunk.file, chunk.end, before + (chunk.bytes_done or 0)))
                    yield chunk
            except InputError as error:
                if self.options.strict:
                    raise
                self.report.unreadable.append(str(error))
                self.report.errors += 1
            before += source.size or 0

    def store(self, prepared: Prepared) -> int:
        """Returns the bytes read so far."""
        source, file, end, bytes_done = self.sent.popleft()
        added, report = self.writer.add(prepared.records), self.report
        report.documents += added.documents
        report.mentions += added.mentions
        report.duplicates += added.duplicates
        report.other_language += prepared.other_language
        report.removed += added.removed
        report.skipped += prepared.skipped + prepared.other_language + added.removed
        ids = prepared.records.columns["id"]
        conflicts = [Problem(file, prepared.lines[at], _conflict(ids[at])) for at in added.conflicts]
        for problem in sorted([*prepared.problems, *conflicts], key=lambda problem: problem.line):
            self._note(problem)
        if source.bookmark:
            self.writer.db.execute("REPLACE INTO bookmarks VALUES (?, ?)", (source.bookmark, end))
        if self.writer.commit_is_due():
            if self.options.strict:
                self.writer.save_counts()
            else:
                self.writer.commit()
        return bytes_done

    def _note(self, problem: Problem) -> None:
        if self.options.strict:
            raise InputError(f"{problem}\nNothing was imported. Without --strict, the other rows go in.")
        self.report.errors += 1
        if len(self.report.problems) < PROBLEMS_KEPT:
            self.report.problems.append(str(problem))
        if self.on_problem:
            self.on_problem(problem)


def _conflict(doc: str) -> str:
    return (
        f"The id {doc!r} already belongs to a post with a different text, which was kept. "
        "If these are two posts, give this one an id of its own and import the file again."
    )


def check_options(options: ImportOptions) -> None:
    if options.extract not in EXTRACT_MODES:
        raise InputError(f"Cannot extract {options.extract!r}. Choose one of: {', '.join(EXTRACT_MODES)}.")
    if options.extractor != ImportOptions.extractor and not options.scheduler:
        load_extractor(options.extractor)


def import_files(
    project: Project,
    paths: Iterable[Path],
    options: ImportOptions | None = None,
    progress: Progress = no_progress,
    on_problem: Callable[[Problem], None] | None = None,
) -> ImportReport:
    """Adds the documents of files, folders or `-`. A strict import is all or nothing.

    Otherwise a bad row or file is reported and the rest goes in, unless no file can be read at all.
    """
    options = options or ImportOptions()
    check_options(options)
    sources = [_source(path, options) for path in document_files(paths)]
    sizes = [source.size for source in sources if source.size is not None]
    total = sum(sizes) if len(sizes) == len(sources) else None
    with open_executor(options.workers, options.scheduler) as executor, writing(project, progress) as writer:
        run = _Import(writer, options, on_problem)
        for prepared in executor.map(partial(prepare, options), run.chunks(sources)):
            progress(STAGE, run.store(prepared), total)
        writer.db.executemany("DELETE FROM bookmarks WHERE source = ?", [(s.bookmark,) for s in sources])
    report = run.report
    if report.unreadable and len(report.unreadable) == len(sources) and not report.documents:
        raise InputError("\n".join(report.unreadable[:PROBLEMS_KEPT]))
    return report

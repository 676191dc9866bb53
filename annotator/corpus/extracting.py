"""Extracting mentions again. Labels are in the other file and name their own spans, so none is touched."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from annotator.corpus.connections import as_json
from annotator.corpus.records import MentionRecord, Origin, mention_records
from annotator.corpus.writing import writing
from annotator.store.project import Project
from cdc_core.executor import open_executor
from cdc_core.extraction.extractors import DEFAULT_EXTRACTOR, extract_mentions, load_extractor
from cdc_core.progress import Progress, no_progress

_CHUNK = 2_000


class ExtractReport(NamedTuple):
    documents: int
    mentions: int
    mentions_before: int
    kept: int  # documents left alone because their mentions came with the file


def _extract(extractor: str, texts: list[tuple[int, str]]) -> tuple[list[int], list[MentionRecord]]:
    found = extract_mentions(extractor, [text for _, text in texts])
    return [row for row, _ in texts], [
        mention
        for (row, text), spans in zip(texts, found, strict=True)
        for mention in mention_records(row, text, spans)
    ]


def extract_again(
    project: Project,
    extractor: str = DEFAULT_EXTRACTOR,
    *,
    replace_given: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> ExtractReport:
    """Each document has its old mentions or its new ones at every moment, never both or neither."""
    if not scheduler:
        load_extractor(extractor)
    documents = mentions = before = 0
    with open_executor(workers, scheduler) as executor, writing(project, progress) as writer:
        total, last_row = writer.db.execute("SELECT documents, last_row FROM totals").fetchone()

        def chunks() -> Iterator[list[tuple[int, str]]]:
            after = 0
            while texts := writer.db.execute(
                "SELECT row, text FROM documents WHERE row > ? AND (? OR origin != ?) ORDER BY row LIMIT ?",
                (after, replace_given, Origin.FILE, _CHUNK),
            ).fetchall():
                after = texts[-1][0]
                yield texts

        for rows, found in executor.map(partial(_extract, extractor), chunks()):
            before += writer.delete_mentions(rows)
            writer.add_mentions(found)
            writer.db.execute(
                "UPDATE documents SET origin = ?1 WHERE origin != ?1 "
                "AND row IN (SELECT value FROM json_each(?2))",
                (Origin.EXTRACTOR, as_json(rows)),
            )
            documents += len(rows)
            mentions += len(found)
            if writer.commit_is_due():
                writer.commit()
            progress("Extracting", rows[-1], last_row)
    return ExtractReport(documents, mentions, before, total - documents)

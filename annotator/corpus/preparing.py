"""The part of an import that workers do: parse, filter by language, extract and tokenise."""

from dataclasses import dataclass, field
from typing import NamedTuple

from annotator.corpus.languages import language_of
from annotator.corpus.records import Origin, Records, to_records
from cdc_core.extraction.extractors import DEFAULT_EXTRACTOR, extract_mentions
from cdc_core.formats.documents import Chunk, Problem, ReadOptions

EXTRACT_MODES = ("auto", "always", "never")


@dataclass(frozen=True)
class ImportOptions:
    reading: ReadOptions = field(default_factory=ReadOptions)
    extract: str = "auto"
    extractor: str = DEFAULT_EXTRACTOR
    languages: tuple[str, ...] = ()
    strict: bool = False
    workers: int | None = None
    scheduler: str | None = None


class Prepared(NamedTuple):
    records: Records
    lines: list[int]
    problems: list[Problem]
    skipped: int
    other_language: int


def prepare(options: ImportOptions, chunk: Chunk) -> Prepared:
    parsed = chunk.parse()
    documents, lines = parsed.documents, parsed.lines
    if options.languages:
        kept = [at for at, document in enumerate(documents) if language_of(document) in options.languages]
        documents, lines = [documents[at] for at in kept], [lines[at] for at in kept]
    lacking = Origin.NOWHERE if options.extract == "never" else Origin.EXTRACTOR
    given = Origin.EXTRACTOR if options.extract == "always" else Origin.FILE
    origins = [lacking if document.mentions is None else given for document in documents]
    if Origin.EXTRACTOR in origins:
        wanted = [d for d, origin in zip(documents, origins, strict=True) if origin is Origin.EXTRACTOR]
        found = extract_mentions(options.extractor, [document.text for document in wanted])
        for document, spans in zip(wanted, found, strict=True):
            document.mentions = spans
    other_language = len(parsed.documents) - len(documents)
    return Prepared(to_records(documents, origins), lines, parsed.problems, parsed.skipped, other_language)

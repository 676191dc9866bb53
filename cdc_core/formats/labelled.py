"""Documents and their gold, read together."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from msgspec.structs import replace

from cdc_core.documents import Document, Mention, Span
from cdc_core.errors import InputError
from cdc_core.files import atomic_output
from cdc_core.formats.clusterings import read_clustering, write_response
from cdc_core.formats.documents import ReadOptions, read_documents, write_documents
from cdc_core.labelled import LabelledCorpus

DOCUMENTS_FILE = "documents.jsonl"
GOLD_FILE = "truth.tsv"


def read_labelled(documents: Path, gold: Path, options: ReadOptions | None = None) -> LabelledCorpus:
    """The corpus is named after the documents' file, or after the folder of a `documents.jsonl`."""
    options = options or ReadOptions()
    clustering = read_clustering(gold, encoding=options.encoding)
    stem = documents.name.partition(".")[0]
    name = documents.resolve().parent.name if stem == "documents" else stem
    unfinished = frozenset(entity for entity, person in clustering.people.items() if not person.complete)
    entities = clustering.to_mapping()
    corpus = LabelledCorpus(
        name, _with_gold_spans(read_documents(documents, options), entities), entities, unfinished
    )
    found = {mention for mention, _ in corpus.mentions()}
    if lost := [mention for mention in entities if mention not in found]:
        raise InputError(
            f"{len(lost):,} of the {len(entities):,} mentions of {gold} are not in {documents}, such as "
            f"{lost[0].start}–{lost[0].end} of document {lost[0].doc!r}. Give the documents that the gold "
            "was made from."
        )
    return corpus


def read_labelled_folder(folder: Path, options: ReadOptions | None = None) -> LabelledCorpus:
    """A folder that holds `documents.jsonl` and `truth.tsv`."""
    if not (folder / DOCUMENTS_FILE).is_file() or not (folder / GOLD_FILE).is_file():
        raise InputError(
            f"{folder} is not a folder with {DOCUMENTS_FILE} and {GOLD_FILE}. "
            "Give other files as --corpus DOCUMENTS GOLD."
        )
    return read_labelled(folder / DOCUMENTS_FILE, folder / GOLD_FILE, options)


def write_labelled_folder(corpus: LabelledCorpus, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with atomic_output(folder / GOLD_FILE) as out:
        write_response(((*mention, entity) for mention, entity in corpus.entities.items()), out)
    with atomic_output(folder / DOCUMENTS_FILE) as out:
        write_documents(corpus.documents, out.buffer)


def _with_gold_spans(documents: Iterable[Document], entities: Mapping[Mention, str]) -> list[Document]:
    """A gold mention that its document does not list is added. A repeated document counts once."""
    spans: dict[str, set[tuple[int, int]]] = defaultdict(set)
    for doc, start, end in entities:
        spans[doc].add((start, end))
    kept: dict[str, Document] = {}
    for document in documents:
        listed = document.mentions or []
        missing = spans.get(document.id, set()) - {(span.start, span.end) for span in listed}
        if added := [Span(start, end) for start, end in missing if end <= len(document.text)]:
            document = replace(
                document, mentions=sorted(listed + added, key=lambda span: (span.start, span.end))
            )
        kept.setdefault(document.id, document)
    return list(kept.values())

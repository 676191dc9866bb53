"""Finding where a name stands in the corpus."""

import time
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from annotator.corpus.documents import documents_by_row
from annotator.corpus.postings import Rows, rows_holding
from annotator.corpus.tokens import spaced_terms, tokens
from annotator.protocol.answers import label_over, labels_in
from annotator.protocol.sheet import SHEET_ROWS
from annotator.store.project import Project
from cdc_core.documents import PERSON, Document
from cdc_core.pacing import paced
from cdc_core.suggest.occurrence import Occurrence
from cdc_core.text.folding import holds_name, plain

EXAMPLES = 30  # labels of each person that a full window still takes in
_PAGE = 100
HURRIED_SECONDS = 0.12  # posts that are not in the disk cache take several times as long


class Window(NamedTuple):
    """The occurrences that a model holds. A name with too many is worked through a window at a time."""

    occurrences: list[Occurrence]
    decided_outside: set[str]  # documents that were left out, as they were decided
    decided_count: int  # their occurrences
    unseen: int  # documents beyond the window's end


def occurrences_in(document: Document, key: str) -> Iterator[Occurrence]:
    """The person mentions that hold the name as a word, and where it stands outside any of them."""
    people = [span for span in document.mentions or () if span.type == PERSON]
    held = 0
    for span in people:
        if holds_name(plain(document.text[span.start : span.end]), key):
            held += 1
            yield Occurrence(document, span.start, span.end)
    if plain(document.text).count(key) <= held:
        return
    marked = bytearray(len(document.text))
    for span in people:
        marked[span.start : span.end] = b"\1" * (span.end - span.start)
    wanted, found = spaced_terms(key).split(), list(tokens(document.text))
    terms = [token.term.lstrip("#@") for token in found]
    for at, token in enumerate(found):
        if wanted and terms[at : at + len(wanted)] == wanted:
            start, end = token.start + (terms[at] != token.term), found[at + len(wanted) - 1].end
            if not any(marked[start:end]):
                yield Occurrence(document, start, end, missed=True)


def posts_with(project: Project, key: str) -> Rows:
    return rows_holding(project, key, f"#{key}", f"@{key}")


def read_window(project: Project, key: str, size: int, hurried: bool) -> Window:
    """The first `size` undecided occurrences, with as many of the decided ones among them.

    A hurried window ends after `size` documents or a moment, if they are enough for a sheet.
    """
    rows = posts_with(project, key)
    kept: list[Occurrence] = []
    outside: set[str] = set()
    examples: Counter[str] = Counter()
    read = undecided = left_out = 0
    deadline = time.monotonic() + HURRIED_SECONDS
    while read < len(rows) and undecided < size:
        if hurried and undecided >= 2 * SHEET_ROWS and (read >= size or time.monotonic() > deadline):
            break
        documents = documents_by_row(project, rows[read : read + _PAGE]).values()
        read += _PAGE
        with project.reading() as connection:
            labels = labels_in(connection, (document.id for document in documents))
        for document in paced(documents):
            found = list(occurrences_in(document, key))
            people = [label.person for each in found if (label := label_over(each, labels))]
            undecided += len(found) - len(people)
            decided = len(kept) - undecided
            useful = decided < size or (decided < 2 * size and any(examples[p] < EXAMPLES for p in people))
            if useful or len(people) < len(found):
                kept += found
                examples.update(people)
            elif found:
                outside.add(document.id)
                left_out += len(found)
    return Window(kept, outside, left_out, max(0, len(rows) - read))

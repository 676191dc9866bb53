"""How well an extractor finds the persons marked in some documents."""

from collections.abc import Sequence
from typing import NamedTuple

from cdc_core.documents import PERSON, Document, Span


class SpanScore(NamedTuple):
    """Counts of spans. A span is right only if both its ends are."""

    right: int
    found: int
    marked: int

    @property
    def precision(self) -> float:
        return self.right / max(self.found, 1)

    @property
    def recall(self) -> float:
        return self.right / max(self.marked, 1)

    @property
    def f1(self) -> float:
        return 2 * self.right / max(self.found + self.marked, 1)


def score_spans(documents: Sequence[Document], extracted: Sequence[Sequence[Span]]) -> SpanScore:
    right = found = marked = 0
    for document, spans in zip(documents, extracted, strict=True):
        truth = {(span.start, span.end) for span in document.mentions or () if span.type == PERSON}
        right += sum((span.start, span.end) in truth for span in spans)
        found += len(spans)
        marked += len(truth)
    return SpanScore(right, found, marked)

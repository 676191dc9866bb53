"""CoNLL-2012: a row for each word, with brackets in the last column. Entity numbers are global.

The form counts words and Namesake counts characters. So rows are written with a column of `@start:end`,
and other programs' words are placed by finding them in the documents' texts, where those are given.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from operator import itemgetter

import numpy as np

from cdc_core.errors import InputError
from cdc_core.formats.clusterings.clustering import Clustering, Row, TextOf, checked_row, describe

_BEGIN = re.compile(
    r"#\s*begin document\s*(?:\((.*)\)|([^;]*))[;\s]*(?:part\s+(\d{1,9}))?\s*$", re.IGNORECASE
)
_END = re.compile(r"#\s*end document", re.IGNORECASE)
_BRACKET = re.compile(r"(\()?([^()|]+)(\))?\|?")
_OFFSETS = re.compile(r"@(\d{1,18}):(\d{1,18})")
_WORD = re.compile(r"\w+|\S")
_TREEBANK = {
    "-LRB-": "(",
    "-RRB-": ")",
    "-LSB-": "[",
    "-RSB-": "]",
    "-LCB-": "{",
    "-RCB-": "}",
    "``": '"',
    "''": '"',
}
MAX_POSITIONS = 1_000_000  # rows written for a document whose text is not at hand


@dataclass
class _Document:
    id: str
    text: str | None
    words: list[tuple[int, int]] = field(default_factory=list)
    opened: dict[str, list[tuple[int, str]]] = field(default_factory=lambda: defaultdict(list))
    # In order of first appearance, which settles repeats as the reference scorer does.
    entities: dict[str, list[Row]] = field(default_factory=dict)

    def add(self, columns: list[str], where: str) -> None:
        start, end = self._place(columns, where)
        self.words.append((start, end))
        brackets = columns[-1]
        if brackets in ("-", "_"):
            return
        parts = _BRACKET.findall(brackets)
        if _BRACKET.sub("", brackets) or not all(opens or closes for opens, _, closes in parts):
            raise InputError(
                f"{where}: the last column should be -, or brackets as in (1|(2), not {brackets!r}."
            )
        for opens, entity, closes in parts:
            mentions = self.entities.setdefault(entity, [])
            if opens:
                self.opened[entity].append((start, where))
            if closes and not self.opened[entity]:
                raise InputError(f"{where}: {entity}) closes a mention that was never opened.")
            if closes:
                mentions.append(checked_row(self.id, self.opened[entity].pop()[0], end, entity, where))

    def _place(self, columns: list[str], where: str) -> tuple[int, int]:
        if len(columns) >= 6 and (offsets := _OFFSETS.fullmatch(columns[-2])):
            return int(offsets[1]), int(offsets[2])
        if self.text is None:
            return len(self.words), len(self.words) + 1
        word = columns[3 if len(columns) > 4 else max(len(columns) - 2, 0)]
        position = self.words[-1][1] if self.words else 0
        while position < len(self.text) and self.text[position].isspace():
            position += 1
        for spelling in (word, _TREEBANK.get(word, word)):
            if self.text.startswith(spelling, position):
                return position, position + len(spelling)
        raise InputError(
            f"{where}: the word is {word!r}, but document {self.id!r} goes on with "
            f"{self.text[position : position + 20]!r}. The file must hold every word, as the text spells it."
        )

    def rows(self) -> Iterator[Row]:
        for entity, unclosed in self.opened.items():
            if unclosed:
                raise InputError(f"{unclosed[0][1]}: ({entity} opens a mention that is never closed.")
        for mentions in self.entities.values():
            yield from mentions


def conll_rows(lines: Iterable[str], source: str, text_of: TextOf | None) -> Iterator[Row]:
    document: _Document | None = None
    seen: set[str] = set()
    for number, line in enumerate(map(str.strip, lines), 1):
        where = f"{source}:{number}"
        if begin := _BEGIN.match(line):
            if document:
                raise InputError(f"{where}: document {document.id!r} has no `#end document` before the next.")
            doc = begin[1] or (begin[2] or "").strip() or "-"
            doc += f"#{int(begin[3])}" if int(begin[3] or 0) else ""
            if doc in seen:
                raise InputError(f"{where}: document {doc!r} begins twice. Give each its own name or part.")
            seen.add(doc)
            document = _Document(doc, _text(doc, text_of))
        elif document and _END.match(line):
            yield from document.rows()
            document = None
        elif line and not line.startswith("#"):
            if not document:
                raise InputError(f"{where}: a word stands outside `#begin document` and `#end document`.")
            document.add(line.split(), where)
    if document:
        raise InputError(
            f"{source}: document {document.id!r} has no `#end document`. The file may be cut short."
        )


def _text(doc: str, text_of: TextOf | None) -> str | None:
    text = text_of(doc) if text_of else None
    if text_of and text is None:
        raise InputError(f"Document {doc!r} is not among the documents, so its words cannot be placed.")
    return text


def write_conll(clustering: Clustering, text_of: TextOf | None) -> Iterator[str]:
    order = np.lexsort((-clustering.ends, clustering.starts, clustering.docs))
    numbered = zip(clustering.rows(order), clustering.labels[order].tolist(), strict=True)
    for doc, mentions in groupby(((*row[:3], label) for row, label in numbered), itemgetter(0)):
        if "\n" in doc or "\r" in doc:
            raise InputError(f"CoNLL cannot hold the line break in the id {doc!r}. Choose another format.")
        yield "".join(_document_lines(doc, [mention[1:] for mention in mentions], _text(doc, text_of)))


def _document_lines(doc: str, mentions: list[tuple[int, int, int]], text: str | None) -> Iterator[str]:
    """`mentions` are by start, the longest first."""
    length = max(end for _, end, _ in mentions)
    if length > (MAX_POSITIONS if text is None else len(text)):
        limit = f"the limit of {MAX_POSITIONS:,} rows; give --documents" if text is None else "its text"
        raise InputError(f"A mention of document {doc!r} ends at {length:,}, past {limit}.")
    words = list(pairwise(range(length + 1))) if text is None else _words(text, mentions)
    word_end = dict(words)
    opening: dict[int, list[str]] = defaultdict(list)
    closing: dict[int, list[str]] = defaultdict(list)
    open_ends: dict[int, list[int]] = defaultdict(list)
    for start, end, entity in mentions:
        if any(start < other < end for other in open_ends[entity]):
            raise InputError(
                f"CoNLL's brackets cannot hold {describe(doc, start, end)}, which crosses another mention "
                "of its entity. Choose another format."
            )
        open_ends[entity] = [other for other in open_ends[entity] if other > start] + [end]
        opening[start].append(f"({entity})" if word_end[start] == end else f"({entity}")
        if word_end[start] != end:
            closing[end].insert(0, f"{entity})")
    name = re.sub(r"\s|^#", "_", doc)
    yield f"#begin document ({doc}); part 000\n"
    for number, (start, end) in enumerate(words):
        word = f"{(text or '')[start:end].strip() or '_'}\t@{start}:{end}"
        yield f"{name}\t0\t{number}\t{word}\t{'|'.join(opening[start] + closing[end]) or '-'}\n"
    yield "\n#end document\n"


def _words(text: str, mentions: list[tuple[int, int, int]]) -> list[tuple[int, int]]:
    """Words are also cut where a mention begins or ends, as inside a hashtag."""
    starts, ends = {mention[0] for mention in mentions}, {mention[1] for mention in mentions}
    cuts = sorted({cut for word in _WORD.finditer(text) for cut in word.span()} | starts | ends)
    return [(a, b) for a, b in pairwise(cuts) if a in starts or b in ends or not text[a:b].isspace()]

"""Look-ups over the corpus's distinct terms and spellings. They never read a document."""

import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA, JaroWinkler

from annotator.corpus.connections import as_json, reading
from annotator.corpus.tokens import SIGILS, sound_code, spaced_terms
from annotator.store.project import Project
from cdc_core.errors import InputError
from cdc_core.pacing import paced
from cdc_core.text.folding import holds_name, plain

METHODS = ("edit", "jaro-winkler", "metaphone", "contains")
LEAST_JARO_WINKLER = 0.88
SHORTEST_FRAGMENT = 3
_SHORT_WORD = 4  # two edits turn a word this short into almost any other
_SCANNED_AT_ONCE = 1 << 20  # bytes, which stay in the processor's cache
_WORDS = "(term >= '0' AND term < '@' OR term >= 'A')"
_HASHTAGS = "term >= '#' AND term < '$'"
_HANDLES = "term >= '@' AND term < 'A'"


class Term(NamedTuple):
    term: str
    documents: int
    similarity: float


def _places_of(wanted: bytes, block: bytes) -> Iterator[int]:
    """In order. Four bytes at a step are three times as fast as `find`, and other threads can run."""
    width = 4 if len(wanted) >= 4 else 1
    kind, letters = f"u{width}", np.frombuffer(block, np.uint8)
    head, places = np.frombuffer(wanted[:width], kind), len(block) - len(wanted) + 1 if wanted else 0

    def heads(start: int, end: int) -> NDArray[np.int64]:
        steps = len(range(start, end, width))
        return start + width * np.flatnonzero(letters[start : start + width * steps].view(kind) == head)

    for start in paced(range(0, places, _SCANNED_AT_ONCE)):
        end = min(places, start + _SCANNED_AT_ONCE)
        found = np.concatenate([heads(start + shift, end) for shift in range(width)])
        for offset in range(width, len(wanted)):
            found = found[letters[found + offset] == wanted[offset]]
        yield from np.sort(found).tolist()


class _Lines:
    """Strings as lines of one block of bytes, which is small and is searched at the speed of memory."""

    def __init__(self) -> None:
        self._block = b"\n"

    def extend(self, lines: bytes | None) -> None:
        if lines:
            self._block += lines + b"\n"

    def containing(self, fragment: str) -> Iterator[str]:
        block, end = self._block, 0
        for at in _places_of(fragment.encode(), block):
            if at > end:
                end = block.index(b"\n", at)
                yield block[block.rindex(b"\n", 0, at) + 1 : end].decode()

    def all(self) -> list[str]:
        return self._block.decode().split("\n")[1:-1]


class Vocabulary:
    """A copy in memory that catches up with the corpus. It may hold terms that have since been removed."""

    def __init__(self, _: Project) -> None:
        self.words, self.hashtags, self.handles, self.spellings = _Lines(), _Lines(), _Lines(), _Lines()
        self.bare_words: list[str] = []  # words and hashtags, the latter without their sigil
        self._last_term = self._last_spelling = 0
        self._lock = threading.Lock()

    def catch_up_terms(self, db: sqlite3.Connection) -> None:
        with self._lock:
            (last,) = db.execute("SELECT coalesce(max(id), 0) FROM terms").fetchone()
            if last <= self._last_term:
                return
            # At first the index of terms is the quicker way in, and afterwards the newest rows are.
            source = "terms NOT INDEXED WHERE id > ?" if self._last_term else "terms WHERE +id > ?"
            query = f"SELECT CAST(group_concat(term, x'0a') AS BLOB) FROM {source} AND "
            words, hashtags, handles = (
                db.execute(query + kind, (self._last_term,)).fetchone()[0]
                for kind in (_WORDS, _HASHTAGS, _HANDLES)
            )
            self._last_term = last
            self.words.extend(words)
            self.hashtags.extend(hashtags)
            self.handles.extend(handles)
            for lines in filter(None, (words, hashtags)):
                self.bare_words = self.bare_words + lines.replace(b"#", b"").decode().split("\n")

    def catch_up_spellings(self, db: sqlite3.Connection) -> None:
        with self._lock:
            last, spellings = db.execute(
                "SELECT max(id), CAST(group_concat(spelling, x'0a') AS BLOB) FROM spellings WHERE id > ?",
                (self._last_spelling,),
            ).fetchone()
            self._last_spelling = last or self._last_spelling
            self.spellings.extend(spellings)


def load_vocabulary(project: Project) -> Vocabulary:
    vocabulary = project.held(Vocabulary)
    with reading(project) as db:
        vocabulary.catch_up_terms(db)
    return vocabulary


def load_term_counts(db: sqlite3.Connection, terms: Iterable[str]) -> dict[str, int]:
    query = "SELECT t.term, t.documents FROM json_each(?) j CROSS JOIN terms t ON t.term = j.value"
    return dict(db.execute(query, (as_json(terms),)))


def term_counts(project: Project, terms: Iterable[str]) -> dict[str, int]:
    """How many documents hold each term, given in plain form. Terms that none holds are left out."""
    with reading(project) as db:
        return load_term_counts(db, terms)


def _as_term(word: str) -> str:
    """`T-Swift` and `Roger Federer` are compared as the joined forms that hashtags use."""
    return spaced_terms(word).replace(" ", "")


def terms_containing(project: Project, fragment: str) -> dict[str, int]:
    """Words, hashtags and handles with `fragment` anywhere inside, and how many documents hold each."""
    vocabulary, fragment = load_vocabulary(project), _as_term(fragment)
    kinds = (vocabulary.words, vocabulary.hashtags, vocabulary.handles)
    return term_counts(project, [term for kind in kinds for term in kind.containing(fragment)])


def near_terms(project: Project, word: str, method: str = "edit") -> list[Term]:
    """The nearest first, then the commonest. Handles are compared only with a word that starts with `@`."""
    if method not in METHODS:
        raise InputError(f"There is no method {method!r}. Use one of: {', '.join(METHODS)}.")
    term = _as_term(word)
    bare = term.lstrip("".join(SIGILS))
    if not bare:
        return []
    if method == "contains":
        if len(bare) < SHORTEST_FRAGMENT and bare.isascii():
            raise InputError(f"{word!r} is inside too many terms. Give {SHORTEST_FRAGMENT} letters or more.")
        counts = terms_containing(project, term)
    elif method == "metaphone":
        counts = _sounding_like(project, bare)
    else:
        counts = term_counts(project, _spelled_like(load_vocabulary(project), term, bare, method))
    measure = JaroWinkler if method == "jaro-winkler" else OSA
    found = (
        Term(near, documents, measure.normalized_similarity(bare, near.lstrip("".join(SIGILS))))
        for near, documents in counts.items()
    )
    return sorted(found, key=lambda near: (-near.similarity, -near.documents, near.term))


def _sounding_like(project: Project, word: str) -> dict[str, int]:
    """A word with no code sounds only like itself."""
    with reading(project) as db:
        query = "SELECT term, documents FROM terms WHERE metaphone = ? OR term = ?"
        return dict(db.execute(query, (sound_code(word), word)))


def _spelled_like(vocabulary: Vocabulary, term: str, bare: str, method: str) -> list[str]:
    scorer: Callable[..., float] = JaroWinkler.similarity
    cutoff = LEAST_JARO_WINKLER
    if method == "edit":
        scorer, cutoff = OSA.distance, 1 if len(bare) <= _SHORT_WORD else 2
    if term.startswith("@"):
        wanted, choices, sigils = term, vocabulary.handles.all(), [""]
    else:
        wanted, choices, sigils = bare, vocabulary.bare_words, ["", "#", "@"]
    found = process.extract(wanted, choices, scorer=scorer, score_cutoff=cutoff, limit=None)
    return [term, f"@{bare}", *(sigil + near for near, _, _ in found for sigil in sigils)]


def spelling_counts(db: sqlite3.Connection, spellings: Iterable[str]) -> dict[str, int]:
    query = "SELECT s.spelling, s.mentions FROM json_each(?) j CROSS JOIN spellings s ON s.spelling = j.value"
    return dict(db.execute(query, (as_json(spellings),)))


def spellings_holding(project: Project, name: str) -> dict[str, int]:
    """The plain spellings in which `name` stands as whole words, and how many person mentions each has."""
    vocabulary, name = project.held(Vocabulary), plain(name)
    with reading(project) as db:
        vocabulary.catch_up_spellings(db)
        found = (spelling for spelling in vocabulary.spellings.containing(name) if holds_name(spelling, name))
        return spelling_counts(db, found)

"""Searches of the index that may hold a person's mentions. A lead knows its rows; no post is read yet."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from annotator.corpus.connections import as_json
from annotator.corpus.postings import Rows, matching, matching_any, phrase, select_rows
from annotator.corpus.tokens import SIGILS, author_token, spaced_terms
from annotator.corpus.vocabulary import load_term_counts, spelling_counts, terms_containing
from annotator.protocol.context import AUTHOR
from annotator.protocol.hunts.forms import SHORTEST_NEAR, Form, Forms, longer_names, squeezed
from annotator.protocol.hunts.near import Near, all_near_terms, close_terms
from annotator.store.project import Project
from cdc_core.names.nicknames import name_variants

_MOST_CONTAINING = 500
_MOST_SPELLINGS = 200
_ORDINARY = 20  # posts for each mention, past which a weak form such as "day" for David is just a word
_MOST_IN_PERIOD = 2_000_000


class Lead(NamedTuple):
    """A spelling or a term to look up. A term also finds the places where it is not marked."""

    text: str
    marked: bool
    form: Form
    documents: int


def _spellings_starting(db: sqlite3.Connection, starts: Iterable[str]) -> dict[str, int]:
    query = (
        "SELECT s.spelling, s.mentions FROM json_each(?) j CROSS JOIN spellings s ON s.spelling >= j.value "
        "AND s.spelling < j.value || char(1114111) AND length(s.spelling) <= length(j.value) + 4"
    )
    return dict(db.execute(query, (as_json(starts),)))


class Searcher:
    """Remembers each look-up, as a person's forms change little from one batch to the next."""

    def __init__(self, project: Project, thorough: bool) -> None:
        self._project, self._thorough = project, thorough
        self._close: dict[str, list[str]] = {}
        self._containing: dict[str, list[str]] = {}
        self._near: tuple[list[str], dict[str, Near]] | None = None
        self._rows: dict[tuple[tuple[str, ...], bool], Rows] = {}
        self._clue_rows: dict[str, Rows] = {}

    def near(self, forms: Forms) -> dict[str, Near]:
        words = forms.surnames + forms.own_words + forms.joined + forms.firsts
        if self._near is None or self._near[0] != words:
            self._near = words, all_near_terms(self._project, forms)
        return self._near[1]

    def _close_to(self, db: sqlite3.Connection, word: str) -> list[str]:
        if word not in self._close:
            self._close[word] = close_terms(db, word) if len(word) >= SHORTEST_NEAR else []
        return self._close[word]

    def _holding(self, word: str) -> list[str]:
        if word not in self._containing:
            counts = terms_containing(self._project, word) if len(word) >= SHORTEST_NEAR else {}
            self._containing[word] = sorted(counts, key=lambda term: -counts[term])[:_MOST_CONTAINING]
        return self._containing[word]

    def _texts(self, db: sqlite3.Connection, forms: Forms) -> Iterator[str]:
        yield from forms.typed + forms.firsts
        yield from (spelling for spelling, _ in forms.labelled.most_common(_MOST_SPELLINGS))
        for word in forms.surnames + forms.own_words + forms.joined:
            yield from (word, *(sign + squeezed(word) for sign in SIGILS), *self._close_to(db, word))
            yield from self._holding(word) if word not in forms.joined else ()
        for first in forms.firsts:
            yield from sorted(name_variants(first)) + self._close_to(db, first)
        for first, last in forms.names:
            yield f"{first} {last}"
            letters = squeezed(last)
            for length in range(1, len(letters) + 1):
                yield from (first[0] + gap + letters[:length] for gap in ("", "-")[: min(length, 2)])
        if self._thorough:
            yield from self.near(forms)

    def _full_names(self, db: sqlite3.Connection, forms: Forms) -> Iterator[str]:
        """These are looked up as marked spellings only. Unmarked, their surname or first name finds them."""
        for first, last in forms.names:
            shorter = {first[:length] for length in range(1, len(first))} | {f"{first[0]}."}
            firsts = shorter | longer_names(first) | name_variants(first) | set(self._close_to(db, first))
            yield f"{first}-{last}"
            yield from (f"{word} {last}" for word in sorted(firsts))
            yield from (f"{first} {word}" for word in self._close_to(db, last))

    def leads(self, db: sqlite3.Connection, forms: Forms, finished: set[str]) -> list[Lead]:
        """`finished` are first names whose every occurrence has been looked at."""
        texts = [text for text in dict.fromkeys(self._texts(db, forms)) if text not in finished]
        starts = [f"{first[0]}{gap}{last[:3]}" for first, last in forms.names for gap in ("-", " ", ". ")]
        starts += [last[:4] for last in forms.surnames if len(last) > 4]
        marked = spelling_counts(db, [*texts, *self._full_names(db, forms)]) | _spellings_starting(db, starts)
        terms = load_term_counts(db, texts)
        phrases = [text for text in texts if not text.lstrip("#@").isalnum() or not text.isascii()]
        terms |= {text: len(self.rows(db, (text,), marked=False)) for text in phrases if text not in terms}
        leads = []
        for text in sorted(marked.keys() | terms.keys()):
            if form := forms.of(text.lstrip("#@"), text.startswith(SIGILS)):
                leads += [Lead(text, True, form, marked[text])] if text in marked else []
                ordinary = form.weak and terms.get(text, 0) > _ORDINARY * (marked.get(text, 0) + 1)
                leads += [Lead(text, False, form, terms[text])] if terms.get(text) and not ordinary else []
        return leads

    def rows(self, db: sqlite3.Connection, texts: tuple[str, ...], marked: bool) -> Rows:
        if (texts, marked) not in self._rows:
            if marked:
                query = (
                    "SELECT DISTINCT m.row FROM json_each(?) j CROSS JOIN mentions m "
                    "ON m.spelling = j.value AND m.type = 'PER'"
                )
                rows = select_rows(db, query, as_json(texts))
            else:
                rows = matching_any(db, [terms for text in texts if (terms := spaced_terms(text).strip())])
            self._rows[texts, marked] = rows
        return self._rows[texts, marked]

    def clue_rows(self, db: sqlite3.Connection, clue: str) -> Rows:
        """Of a term or an author."""
        if clue not in self._clue_rows:
            self._clue_rows[clue] = matching(
                db, phrase(author_token(clue[1:]) if clue[0] == AUTHOR else clue)
            )
        return self._clue_rows[clue]


def thread_rows(db: sqlite3.Connection, threads: Iterable[str]) -> Rows:
    parts = (
        f"SELECT row FROM documents WHERE {column} IN (SELECT value FROM json_each(?1))"
        for column in ("id", "thread", "reply_to")
    )
    return select_rows(db, " UNION ".join(parts), as_json(threads))


def period_rows(db: sqlite3.Connection, start: float, end: float, most: int = _MOST_IN_PERIOD) -> Rows:
    query = "SELECT row FROM documents WHERE time >= ? AND time < ? LIMIT ?"
    rows = select_rows(db, query, start, end, most)
    rows.sort()
    return rows


def phrases_by_first_term(texts: Iterable[str]) -> dict[str, list[tuple[str, ...]]]:
    """The longest first."""
    phrases = defaultdict(list)
    for terms in sorted({tuple(spaced_terms(text).split()) for text in texts} - {()}, key=len, reverse=True):
        phrases[terms[0]].append(terms)
    return dict(phrases)

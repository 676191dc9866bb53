"""Searches of the index that may hold a person's mentions. A lead knows its rows; no post is read yet."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from annotator.corpus.connections import as_json
from annotator.corpus.postings import Rows, matching, matching_any, phrase, select_rows
from annotator.corpus.tokens import SIGILS, author_token, spaced_terms
from annotator.corpus.vocabulary import near_terms, terms_containing
from annotator.protocol.context import AUTHOR
from annotator.protocol.hunts.forms import NEAR_METHODS, SHORTEST_NEAR, Form, Forms, squeezed
from annotator.store.project import Project
from cdc_core.names.nicknames import name_variants

UNMARKED = 0.15  # a word that is not marked as a mention is that much less likely to be one
_MOST_NEAR = 150
_MOST_SPELLINGS = 200
_MOST_IN_PERIOD = 2_000_000


class Lead(NamedTuple):
    """A spelling or a term to look up. A term also finds the places where it is not marked."""

    text: str
    marked: bool
    form: Form
    documents: int


class Near(NamedTuple):
    of: str
    methods: list[str]
    documents: int


class Searcher:
    """Remembers each look-up, as a person's forms change little from one batch to the next."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._near: dict[tuple[str, str], dict[str, int]] = {}
        self._rows: dict[tuple[str, bool], Rows] = {}

    def _terms(self, word: str, method: str) -> dict[str, int]:
        if (word, method) not in self._near:
            if method == "contains":
                found = sorted(terms_containing(self._project, word).items(), key=lambda term: -term[1])
            else:
                found = [near[:2] for near in near_terms(self._project, word, method)]
            self._near[word, method] = dict(found[: _MOST_NEAR * (10 if method == "contains" else 1)])
        return self._near[word, method]

    def near(self, forms: Forms) -> dict[str, Near]:
        """The terms that are near the person's names, by each method."""
        asked = [(word, method) for word in forms.surnames + forms.own_words for method in NEAR_METHODS]
        asked += [(word, "edit") for word in forms.firsts + forms.joined]
        own = {squeezed(word) for word, _ in asked}
        found: dict[str, Near] = {}
        for word, method in asked:
            for term, documents in self._terms(word, method).items() if len(word) >= SHORTEST_NEAR else ():
                near = found.setdefault(term, Near(word, [], documents))
                if method not in near.methods:
                    near.methods.append(method)
        return {term: near for term, near in found.items() if term.lstrip("#@") not in own}

    def _wanted_terms(self, forms: Forms) -> Iterator[str]:
        yield from forms.typed + forms.surnames + forms.own_words + forms.firsts
        yield from (spelling for spelling, _ in forms.labelled.most_common(_MOST_SPELLINGS))
        yield from self.near(forms)
        for word in forms.surnames + forms.own_words + forms.joined:
            yield from (sign + squeezed(word) for sign in ("", *SIGILS))
            if len(word) >= SHORTEST_NEAR and word not in forms.joined:
                yield from self._terms(word, "contains")
        for first in forms.firsts:
            yield from sorted(name_variants(first))
        for first, last in forms.names:
            shorter = {first[:length] for length in range(1, len(first) + 1)} | name_variants(first)
            slips = self._terms(first, "edit") if len(first) >= SHORTEST_NEAR else {}
            yield from (f"{word} {last}" for word in sorted(shorter | slips.keys()) if word[0] not in SIGILS)
            letters = squeezed(last)
            for length in range(1, len(letters) + 1):
                yield first[0] + letters[:length]
                if length > 1:
                    yield f"{first[0]}-{letters[:length]}"

    def leads(self, db: sqlite3.Connection, forms: Forms, finished: set[str]) -> list[Lead]:
        """`finished` are first names whose every occurrence has been looked at."""
        texts = [text for text in dict.fromkeys(self._wanted_terms(forms)) if text not in finished]
        starts = [f"{first[0]}{gap}{last[:3]}" for first, last in forms.names for gap in ("-", " ", ". ")]
        starts += [last[:4] for last in forms.surnames if len(last) > 4]
        spellings = dict(
            db.execute(
                "SELECT s.spelling, s.mentions FROM json_each(?) j "
                "CROSS JOIN spellings s ON s.spelling = j.value "
                "UNION ALL SELECT s.spelling, s.mentions FROM json_each(?) j CROSS JOIN spellings s "
                "ON s.spelling >= j.value AND s.spelling < j.value || char(1114111) "
                "AND length(s.spelling) <= length(j.value) + 5",
                (as_json(texts), as_json(starts)),
            )
        )
        leads = [
            Lead(text, True, form, count) for text, count in spellings.items() if (form := forms.of(text))
        ]
        for text in texts:
            rows = self.rows(db, text, marked=False) if _worth_asking(text, forms, spellings) else ()
            if len(rows) and (form := forms.of(text.lstrip("#@"), text.startswith(SIGILS))):
                leads.append(Lead(text, False, form, len(rows)))
        return leads

    def rows(self, db: sqlite3.Connection, text: str, marked: bool) -> Rows:
        if (text, marked) not in self._rows:
            if marked:
                rows = select_rows(
                    db, "SELECT DISTINCT row FROM mentions WHERE spelling = ? AND type = 'PER'", text
                )
            else:
                terms = spaced_terms(text).strip()
                rows = matching_any(db, [terms] if terms else [])
            self._rows[text, marked] = rows
        return self._rows[text, marked]

    def clue_rows(self, db: sqlite3.Connection, clue: str) -> Rows:
        """Of a term or an author."""
        if (clue, False) not in self._rows:
            self._rows[clue, False] = matching(
                db, phrase(author_token(clue[1:]) if clue[0] == AUTHOR else clue)
            )
        return self._rows[clue, False]


def _worth_asking(text: str, forms: Forms, spellings: dict[str, int]) -> bool:
    """A misspelt first name before the surname is found through the surname, unless it is marked."""
    return " " not in text or text in forms.typed or text in forms.labelled or text in spellings


def thread_rows(db: sqlite3.Connection, threads: Iterable[str]) -> Rows:
    parts = (
        f"SELECT row FROM documents WHERE {column} IN (SELECT value FROM json_each(?1))"
        for column in ("id", "thread", "reply_to")
    )
    return select_rows(db, " UNION ".join(parts), as_json(threads))


def period_rows(db: sqlite3.Connection, start: float, end: float) -> Rows:
    query = "SELECT row FROM documents WHERE time >= ? AND time < ? LIMIT ?"
    rows = select_rows(db, query, start, end, _MOST_IN_PERIOD)
    rows.sort()
    return rows


def phrases_by_first_term(texts: Iterable[str]) -> dict[str, list[tuple[str, ...]]]:
    """The longest first."""
    phrases = defaultdict(list)
    for terms in sorted({tuple(spaced_terms(text).split()) for text in texts} - {()}, key=len, reverse=True):
        phrases[terms[0]].append(terms)
    return dict(phrases)

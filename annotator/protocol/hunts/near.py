"""The corpus's terms that are near a person's names."""

import sqlite3
from collections.abc import Iterator
from functools import partial
from string import ascii_lowercase
from typing import NamedTuple

from annotator.corpus.connections import as_json
from annotator.corpus.tokens import sound_code
from annotator.corpus.vocabulary import near_terms
from annotator.protocol.hunts.index import Index
from cdc_core.names.comparison import SHORTEST_MISSPELT
from cdc_core.suggest.hunting.forms import KnownNames, near_by
from cdc_core.suggest.hunting.reasons import NEAR_METHODS

_START = 3
_MOST = 150  # for each word and method


class Near(NamedTuple):
    of: str
    methods: list[str]
    documents: int


def _edits_at_start(word: str) -> Iterator[str]:
    for at in range(_START):
        head, letter, tail = word[:at], word[at], word[at + 1 :]
        yield from (head + tail, head + tail[:1] + letter + tail[1:])
        for other in {*ascii_lowercase, *word}:
            yield from (head + other + tail, head + other + letter + tail)


def close_terms(db: sqlite3.Connection, word: str) -> dict[str, int]:
    """Near terms that the index can lead to: they begin alike, sound alike or are one edit away.

    This takes much the same time whatever the size of the vocabulary, which `all_near_terms` reads whole.
    """
    if len(word) < SHORTEST_MISSPELT:
        return {}
    starts = {word[:_START], word[0] + word[2] + word[1], "#" + word[:_START], "@" + word[: _START + 1]}
    found = db.execute(
        "SELECT t.term, t.documents FROM json_each(?1) j CROSS JOIN terms t ON t.term >= j.value "
        "AND t.term < j.value || char(1114111) AND abs(length(t.term) - ?2) <= 3 "
        "UNION SELECT t.term, t.documents FROM json_each(?3) j CROSS JOIN terms t ON t.term = j.value "
        "UNION SELECT term, documents FROM terms WHERE metaphone = ?4",
        (as_json(starts), len(word), as_json(_edits_at_start(word)), sound_code(word)),
    )
    return {term: posts for term, posts in found if near_by(term.lstrip("#@"), word)}


def all_near_terms(index: Index, names: KnownNames) -> dict[str, Near]:
    """By each method, over the whole vocabulary."""
    asked = [(word, method) for word in names.surnames + names.aliases for method in NEAR_METHODS]
    asked += [(word, "edit") for word in [*map("".join, names.full_names), *names.firsts]]
    found: dict[str, Near] = {}
    for word, method in asked:
        if len(word) >= SHORTEST_MISSPELT:
            terms = index.remembered((method, None, word), partial(near_terms, index.project, word, method))
            for term, documents, _ in terms[:_MOST]:
                near = found.setdefault(term, Near(word, [], documents))
                if method not in near.methods:
                    near.methods.append(method)
    own = {word for word, _ in asked}
    return {term: near for term, near in found.items() if term.lstrip("#@") not in own}

"""Pairs of people who may be one, under the same first name or under two."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations, islice

from msgspec import Struct
from sqlalchemy import select

from annotator.corpus.connections import as_json
from annotator.corpus.documents import documents_by_id
from annotator.protocol.context import best_words, clues_of, is_word, usual_shares
from annotator.protocol.hunts.forms import Forms, name_words, squeezed
from annotator.protocol.rows import Occurrence
from annotator.store.project import Project
from annotator.store.tables.decisions import entities
from cdc_core.names.gazetteer import surnames
from cdc_core.names.nicknames import name_variants
from cdc_core.resolvers.streaming.similarity import context_similarity, unit_vector
from cdc_core.text.folding import plain
from cdc_core.text.similarity import edit_distance

MOST_PAIRS = 100
_COMPARED = 400  # pairs whose posts are read
_LARGEST = 200  # people who are compared by context alone
_EXAMPLES = 20
_BUCKET = 30  # people under one key, the largest first
_ALIKE, _VERY_ALIKE = 0.1, 0.3


class DuplicatePerson(Struct):
    id: str
    name: str
    mentions: int


class DuplicatePair(Struct):
    a: DuplicatePerson  # the larger
    b: DuplicatePerson
    reason: str


@dataclass(eq=False)
class _Person:
    id: str
    typed: list[str]
    wikipedia: str
    spellings: Counter[str] = field(default_factory=Counter)

    def shown(self) -> DuplicatePerson:
        return DuplicatePerson(self.id, self.typed[0], self.spellings.total())


_Pair = tuple[_Person, _Person]


def _people(project: Project) -> list[_Person]:
    """The largest first."""
    with project.reading() as connection:
        live = connection.execute(
            select(entities).where(entities.c.merged_into.is_(None)).order_by(entities.c.seq)
        )
        people = {row.id: _Person(row.id, [row.name, *row.aliases], row.wikipedia) for row in live}
        query = "SELECT entity, text, count(*) FROM labels WHERE entity IS NOT NULL GROUP BY entity, text"
        for entity, text, count in connection.exec_driver_sql(query):
            people[entity].spellings[plain(text)] += count
    return sorted(people.values(), key=lambda person: -person.spellings.total())


def _names(person: _Person) -> list[list[str]]:
    usual = [spelling for spelling, _ in person.spellings.most_common(3)]
    return [
        words for name in dict.fromkeys([*map(plain, person.typed), *usual]) if (words := name_words(name))
    ]


def _keys(person: _Person) -> Iterator[str]:
    """Two people are compared if they share one."""
    if person.wikipedia:
        yield person.wikipedia
    for words in _names(person):
        yield from (squeezed("".join(words)), words[-1])
        if len(words) > 1:
            yield from (f"{words[0]} {words[-1][:2]}*", f"{words[0]} *{words[-1][-2:]}")


def _by_name(a: _Person, b: _Person) -> tuple[float, str] | None:
    """How strong a sign their names are, and what it is."""
    if a.wikipedia and a.wikipedia == b.wikipedia:
        return 3, "the same Wikipedia page"
    signs = []
    for one, other in ((one, other) for one in _names(a) for other in _names(b)):
        if len(one) > 1 and len(other) > 1:
            if (one[0], one[-1]) == (other[0], other[-1]):
                signs.append((1.0, f"both are called {' '.join(one).title()}"))
            elif one[-1] == other[-1] and other[0] in name_variants(one[0]):
                signs.append((1.0, f"{one[0].title()} and {other[0].title()} are forms of one name"))
            elif edit_distance(" ".join(one), " ".join(other)) == 1:
                signs.append((0.0 if {one[-1], other[-1]} <= surnames().keys() else 0.8, "one letter apart"))
        elif len(one) + len(other) > 2:
            (word,), full = sorted((one, other), key=len)
            alone = a if len(one) == 1 else b
            if squeezed(word) == squeezed("".join(full)):
                signs.append((1.0, "one name is the other, joined"))
            elif word == full[-1] and not Forms(alone.typed, alone.spellings).names:
                signs.append((0.5, "one name is the other's surname"))
    return max(signs, default=None)


def _contexts(project: Project, people: set[_Person]) -> dict[str, dict[str, float]]:
    with project.reading() as connection:
        labels = connection.exec_driver_sql(
            'SELECT entity, doc, start, "end" FROM (SELECT *, row_number() OVER (PARTITION BY entity) AS n '
            "FROM labels WHERE entity IN (SELECT value FROM json_each(?))) WHERE n <= ?",
            (as_json(person.id for person in people), _EXAMPLES),
        ).all()
    posts = documents_by_id(project, {label.doc for label in labels})
    words: dict[str, Counter[str]] = {person.id: Counter() for person in people}
    for entity, doc, start, end in labels:
        if doc in posts:
            words[entity].update(filter(is_word, clues_of(Occurrence(posts[doc], start, end))))
    terms = list({word for counts in words.values() for word in counts})
    rarity = {term: -math.log(share) for term, share in zip(terms, usual_shares(project, terms), strict=True)}
    return {
        entity: unit_vector({word: count * rarity[word] ** 2 for word, count in counts.items()})
        for entity, counts in words.items()
    }


def _pairs(people: list[_Person]) -> dict[_Pair, tuple[float, str]]:
    buckets = defaultdict(list)
    for person in people:
        for key in dict.fromkeys(_keys(person)):
            buckets[key].append(person)
    compared = dict.fromkeys(
        pair for bucket in buckets.values() for pair in combinations(bucket[:_BUCKET], 2)
    )
    signs = ((pair, sign) for pair in compared if (sign := _by_name(*pair)))
    pairs = dict(islice(sorted(signs, key=lambda item: -item[1][0]), _COMPARED))
    # Someone known only by a first name may be any other bearer of it.
    forms = {person: Forms(person.typed, person.spellings) for person in people[:_LARGEST]}
    for a, b in combinations(forms, 2):
        if not (forms[a].names and forms[b].names) and set(forms[a].firsts) & set(forms[b].firsts):
            pairs.setdefault((a, b), (-1, "the same first name"))
    return pairs


def likely_duplicates(project: Project) -> list[DuplicatePair]:
    """The likeliest first. A weak sign in the names counts only if their posts are alike too."""
    pairs = _pairs(_people(project))
    contexts = _contexts(project, {person for pair in pairs for person in pair})
    found = []
    for (a, b), (strength, reason) in pairs.items():
        one, other = contexts[a.id], contexts[b.id]
        likeness = context_similarity(one, other)
        if likeness >= _ALIKE:
            shared = {word: one[word] * other[word] for word in one.keys() & other.keys()}
            reason += f"; they share {', '.join(best_words(shared, 3))}"
        if strength > 0 or likeness >= (_ALIKE if strength == 0 else _VERY_ALIKE):
            found.append((max(strength, 0) + 3 * likeness, DuplicatePair(a.shown(), b.shown(), reason)))
    return [pair for _, pair in sorted(found, key=lambda item: -item[0])[:MOST_PAIRS]]

"""Pairs of people who may be one, under the same first name or under two."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import combinations, islice, product
from typing import NamedTuple

from msgspec import Struct
from sqlalchemy import select

from annotator.corpus.connections import as_json
from annotator.corpus.documents import documents_by_id
from annotator.protocol.word_counts import word_counts
from annotator.store.project import Project
from annotator.store.tables.decisions import distinct_people, entities
from cdc_core.names.comparison import Level, compare_names
from cdc_core.names.gazetteer import first_names, surnames
from cdc_core.names.parsing import Name, parse_name
from cdc_core.suggest.context import Contexts, context_words
from cdc_core.suggest.occurrence import Occurrence

MOST_PAIRS = 1_000  # pages pick from them those of one name, or of the open hunts
_COMPARED = 400  # pairs whose posts are read
_LARGEST = 200  # people who are compared by context alone
_EXAMPLES = 20
_BUCKET = 30  # people under one key, the largest first
_ALIKE, _VERY_ALIKE = 0.1, 0.25


class DuplicatePerson(Struct):
    id: str
    name: str
    mentions: int


class DuplicatePair(Struct):
    a: DuplicatePerson  # the larger
    b: DuplicatePerson
    reason: str


def _parsed(name: str) -> Name:
    """`MIke` is one word."""
    return parse_name(name.lower() if name.lower() in first_names() else name)


@dataclass(eq=False)
class _Person:
    id: str
    typed: list[str]
    wikipedia: str
    wikidata: str
    spellings: Counter[str] = field(default_factory=Counter)

    @cached_property
    def names(self) -> list[Name]:
        usual = [spelling for spelling, _ in self.spellings.most_common(3)]
        return list(dict.fromkeys(map(_parsed, [*self.typed[:_EXAMPLES], *usual])))

    @cached_property
    def has_full_name(self) -> bool:
        return any(name.is_full for name in self.names)

    def shown(self) -> DuplicatePerson:
        return DuplicatePerson(self.id, self.typed[0], self.spellings.total())


class _Evidence(NamedTuple):
    strength: float  # above 0, it is enough on its own
    reason: str


_Pair = tuple[_Person, _Person]


def _people(project: Project) -> list[_Person]:
    """The largest first."""
    with project.reading() as connection:
        live = connection.execute(
            select(entities).where(entities.c.merged_into.is_(None)).order_by(entities.c.seq)
        )
        people = {
            row.id: _Person(row.id, [row.name, *row.aliases], row.wikipedia, row.wikidata) for row in live
        }
        query = "SELECT entity, text, count(*) FROM labels WHERE entity IS NOT NULL GROUP BY entity, text"
        for entity, text, count in connection.exec_driver_sql(query):
            people[entity].spellings[text] += count
    return sorted(people.values(), key=lambda person: -person.spellings.total())


def _keys(person: _Person) -> Iterator[str]:
    """Two people are compared if they share one."""
    yield from filter(None, (person.wikipedia, person.wikidata))
    for name in person.names:
        first, last = name.words[0], name.words[-1]
        yield from (name.letters, last)
        if name.is_full:
            yield from (f"{first} {last[:2]}*", f"{first} *{last[-2:]}")


def _by_name(a: _Person, b: _Person) -> _Evidence | None:
    if a.wikidata and b.wikidata:
        return _Evidence(3, "the same Wikidata item") if a.wikidata == b.wikidata else None
    if a.wikipedia and a.wikipedia == b.wikipedia:
        return _Evidence(3, "the same Wikipedia page")
    found = []
    for one, other in product(a.names, b.names):
        level, both_full = compare_names(one, other), one.is_full and other.is_full
        if level >= Level.VARIANT and both_full:
            found.append(_Evidence(1, f"both are called {one.key.title()}"))
        elif level >= Level.VARIANT and (one.is_full or other.is_full):
            found.append(_Evidence(1, "one name is the other, joined"))
        elif level == Level.NICKNAME and both_full:
            found.append(
                _Evidence(1, f"{one.words[0].title()} and {other.words[0].title()} are forms of one name")
            )
        elif level == Level.MISSPELT:
            two_surnames = len({one.words[-1], other.words[-1]} & surnames().keys()) == 2
            found.append(_Evidence(0 if two_surnames else 0.8, "the names are nearly the same"))
        elif level.agrees_in_full and (one.is_full or other.is_full):
            found.append(_Evidence(0, "one name is a longer form of the other"))
        elif level == Level.SURNAME and not (a.has_full_name and b.has_full_name):
            found.append(_Evidence(0.5, "one name is the other's surname"))
    return max(found, default=None)


def _contexts(project: Project, people: Sequence[_Person]) -> Contexts:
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
            words[entity].update(context_words(Occurrence(posts[doc], start, end)))
    return Contexts(list(words.values()), partial(word_counts, project))


def _pairs(project: Project, people: list[_Person]) -> dict[_Pair, _Evidence]:
    with project.reading() as connection:
        query = select(distinct_people.c.entity, distinct_people.c.other)
        dismissed = {frozenset(pair) for pair in connection.execute(query)}

    def undismissed(among: Sequence[_Person]) -> Iterator[_Pair]:
        return ((a, b) for a, b in combinations(among, 2) if frozenset((a.id, b.id)) not in dismissed)

    buckets = defaultdict(list)
    for person in people:
        for key in dict.fromkeys(_keys(person)):
            buckets[key].append(person)
    compared = dict.fromkeys(pair for bucket in buckets.values() for pair in undismissed(bucket[:_BUCKET]))
    found = ((pair, evidence) for pair in compared if (evidence := _by_name(*pair)))
    pairs = dict(islice(sorted(found, key=lambda item: -item[1].strength), _COMPARED))
    # Someone known only by a first name may be any other bearer of it.
    firsts = {person: {name.words[0] for name in person.names} for person in people[:_LARGEST]}
    for a, b in combinations(firsts, 2):
        if not (a.has_full_name and b.has_full_name) and firsts[a] & firsts[b]:
            pairs |= {
                pair: _Evidence(-1, "the same first name")
                for pair in undismissed((a, b))
                if pair not in pairs
            }
    return pairs


def likely_duplicates(project: Project) -> list[DuplicatePair]:
    """The likeliest first. Weak evidence in the names counts only if their posts are alike too."""
    pairs = _pairs(project, _people(project))
    if not pairs:
        return []
    place = {
        person: at for at, person in enumerate(dict.fromkeys(person for pair in pairs for person in pair))
    }
    contexts = _contexts(project, list(place))
    cosines = (contexts.vectors @ contexts.vectors.T).toarray()
    found = []
    for (a, b), (strength, reason) in pairs.items():
        likeness = cosines[place[a], place[b]]
        if likeness >= _ALIKE:
            reason += f"; they share {', '.join(contexts.shared_words(place[a], [place[b]]))}"
        if strength > 0 or likeness >= (_ALIKE if strength == 0 else _VERY_ALIKE):
            found.append((max(strength, 0) + likeness, DuplicatePair(a.shown(), b.shown(), reason)))
    return [pair for _, pair in sorted(found, key=lambda item: -item[0])[:MOST_PAIRS]]

"""Leads: sets of posts that the index says may hold a form of a person's names. No post is read here."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from annotator.corpus.connections import as_json
from annotator.corpus.postings import Rows, among, select_rows
from annotator.corpus.tokens import SIGILS, spaced_terms
from annotator.corpus.vocabulary import load_term_counts, load_vocabulary, spelling_counts
from annotator.protocol.hunts.index import Index
from annotator.protocol.hunts.near import close_terms
from cdc_core.names.comparison import is_known_name, misspelt
from cdc_core.names.forms import longer_names
from cdc_core.names.language import ENGLISH
from cdc_core.names.nicknames import name_variants
from cdc_core.pacing import paced
from cdc_core.suggest.hunting.forms import SHORTEST_INSIDE, KnownNames, letters_of
from cdc_core.suggest.hunting.profile import Profile
from cdc_core.suggest.hunting.reasons import can_be_shown

_COMMON = 20_000  # posts, and `_A_LABEL` more for each label: past that, a word counts only where marked
_A_LABEL = 20
_APART = 6  # of a word's many neighbours in the vocabulary, those that get a lead each
_MOST_IN_GROUP = 400
_MOST_SPELLINGS = 60
_MOST_COMPANIONS = 4
_MOST_OWN = 5_000  # posts
_MOST_TEXTS = 200
_START_OF_TEXT = 2_000  # characters


class Lead(NamedTuple):
    """`spelling` stands for all that the lead looks for, in judging its promise."""

    spelling: str
    marked: bool
    rows: Rows


class _Search:
    def __init__(self, index: Index, profile: Profile, closed: Collection[str]) -> None:
        self.index, self.profile, self.names, self.closed = index, profile, profile.names, closed
        self.most = _COMMON + _A_LABEL * profile.size

    def exactly(self, spellings: Collection[str]) -> Iterator[Lead]:
        """Each where it is marked, and where it is not."""
        index = self.index
        phrases = {each: spaced_terms(each).strip() for each in spellings if each not in self.closed}
        posts, marked = load_term_counts(index.db, phrases.values()), spelling_counts(index.db, phrases)
        for spelling, terms in phrases.items():
            where_marked = index.rows_marked(spelling) if spelling in marked else None
            if where_marked is not None:
                yield Lead(spelling, True, where_marked)
            if 0 < posts.get(terms, 0) <= self.most or " " in terms or terms.isdigit():
                rows = index.rows_holding(terms)
                yield Lead(
                    spelling, False, rows if where_marked is None else rows[~among(rows, where_marked)]
                )

    def grouped(self, counts: Mapping[str, int], rare: float) -> Iterator[Lead]:
        """Terms with over `rare` posts, and names, are most often something else, so they stay apart."""
        groups = defaultdict(list)
        for term in sorted(counts, key=lambda term: (-counts[term], term)):
            if counts[term] <= _COMMON and term not in self.closed:
                apart = counts[term] > rare or is_known_name(term)
                sigil = term[0] if term.startswith(SIGILS) else ""
                groups[sigil, apart].append(term)
        for (sigil, apart), terms in groups.items():
            if apart:
                yield from self.exactly(terms[:_APART])
                terms = terms[_APART:]
            if terms := terms[:_MOST_IN_GROUP]:
                yield Lead(terms[len(terms) // 2], not sigil, self.index.rows_holding(*terms))

    def near(self, word: str) -> dict[str, int]:
        return self.index.remembered(("near", None, word), lambda: close_terms(self.index.db, word))

    def containing(self, word: str, tags_only: bool) -> dict[str, int]:
        def find() -> dict[str, int]:
            vocabulary = self.index.remembered("vocabulary", lambda: load_vocabulary(self.index.project))
            kinds = [vocabulary.hashtags, vocabulary.handles, *([] if tags_only else [vocabulary.words])]
            terms = (term for kind in kinds for term in kind.containing(word) if term.lstrip("#@") != word)
            return load_term_counts(self.index.db, terms)

        return self.index.remembered(("containing", tags_only, word), find)

    def _spellings(self) -> Iterator[str]:
        names = self.names
        for words in (*names.full_names, *names.phrases):
            yield " ".join(words)
            yield from (sigil + "".join(words) for sigil in ("", *SIGILS))
        for word in (*names.surnames, *names.aliases, *names.firsts, *names.middles, *names.initials):
            if len(word) > 1 or not word.isascii():
                yield from (sigil + word for sigil in ("", *SIGILS))
                yield word + ENGLISH.possessive
        for spelling, _ in self.profile.found.most_common(_MOST_SPELLINGS):
            yield from (spelling, *(sigil + spelling for sigil in SIGILS if " " not in spelling))
        for first, *_, last in names.full_names:
            yield from (f"{first} {last}", f"{first[0]} {last}")
            for sigil in ("", *SIGILS):
                yield from (f"{sigil}{first[0]}{last[:length]}" for length in range(2, len(last) + 1))
            yield from (first[at:] for at in range(1, len(first) - SHORTEST_INSIDE + 1))

    def _marked_full_names(self) -> Iterator[Lead]:
        """Unmarked, these are found by their surname."""
        for first, *_, last in self.names.full_names:
            shorter = {first[:length] for length in range(2, len(first))} | name_variants(first)
            variants = [
                (f"{word} {last}" for word in sorted(shorter | longer_names(first))),
                (f"{word} {last}" for word in self.near(first) if misspelt(word, first)),
                (f"{first} {word}" for word in self.near(last)),
                (f"{first[0]}. {last}", f"{first[0]}.{last}"),
            ]
            groups = [spelling_counts(self.index.db, spellings) for spellings in variants]
            starts = [f"{first[0]}{gap}{last[:3]}" for gap in ("-", " ")]
            groups.append(self.index.starting_with("spellings", starts, 4))
            for counts in groups:
                if found := sorted(each for each in counts if self.profile.form_of(each).is_full):
                    yield Lead(found[0], True, self.index.rows_marked(*found))

    def _around(self, word: str, is_first: bool) -> Iterator[Lead]:
        """The terms that are near one word of their names, begin like it or hold it."""
        rare = 2 + 0.05 * self.index.post_counts([word])[word]
        near = self.near(word)
        if is_first:
            yield from self.grouped({term: n for term, n in near.items() if misspelt(term, word)}, rare)
            yield from self.grouped(load_term_counts(self.index.db, name_variants(word)), 0)
        else:
            yield from self.grouped(near, rare)
        if len(word) < SHORTEST_INSIDE:
            return
        holding = self.containing(word, tags_only=is_first)
        if not is_first:
            starts = [sigil + word[:SHORTEST_INSIDE] for sigil in ("", *SIGILS)]
            starts += [sigil + first[0] + word[:3] for first in self.names.firsts for sigil in ("", *SIGILS)]
            short = self.index.starting_with("terms", starts, 7)
            wanted = (
                term for term in short.keys() - near.keys() - holding.keys() if self.names.form_of(term)
            )
            yield from self.grouped({term: short[term] for term in wanted if term.lstrip("#@") != word}, rare)
            both = self._with_first_name(holding)
            yield from self.exactly(sorted(both, key=lambda term: (-holding[term], term))[:_MOST_SPELLINGS])
            holding = {term: posts for term, posts in holding.items() if term not in both}
        yield from self.grouped(holding, max(rare, 10))

    def _with_first_name(self, terms: Collection[str]) -> set[str]:
        starts = tuple({each[0] for first in self.names.firsts for each in (first, *name_variants(first))})
        likely = (
            term
            for term in terms
            if term.lstrip("#@").startswith(starts) or any(first in term for first in self.names.firsts)
        )
        return {term for term in likely if (form := self.names.form_of(term)) and form.is_full}

    def leads(self) -> Iterator[Lead]:
        names = self.names
        yield from self.exactly(dict.fromkeys(self._spellings()))
        yield from self._marked_full_names()
        numbered = [
            f"{sigil}{each}{digit}"
            for each in names.initials
            for sigil in ("", *SIGILS)
            for digit in range(10)
        ]
        found = self.index.starting_with("terms", numbered, 1)
        yield from self.grouped({term: posts for term, posts in found.items() if names.form_of(term)}, 2)
        for word in (*names.surnames, *names.aliases):
            yield from self._around(letters_of(word), is_first=False)
        for words in names.full_names:
            joined = "".join(words)
            if len(words[-1]) < SHORTEST_INSIDE <= len(joined) - 3:
                yield from self.grouped(self.containing(joined, tags_only=False), 0)
            edits = {term: posts for term, posts in self.near(joined).items() if names.form_of(term)}
            yield from self.grouped(edits, _COMMON)
        for first in names.firsts:
            yield from self._around(first, is_first=True)


def name_leads(index: Index, profile: Profile, closed: Collection[str]) -> list[Lead]:
    """`closed` are the first names whose every occurrence has been labelled already."""
    found = paced(_Search(index, profile, closed).leads())
    leads = {(lead.spelling, lead.marked, len(lead.rows)): lead for lead in found}
    return [lead for lead in leads.values() if len(lead.rows)]


def companions_of(index: Index, profile: Profile, own: Rows, alike: Rows) -> list[str]:
    """Terms that seldom stand anywhere but in their posts and those `alike`, as a nickname would."""
    texts = {text[:_START_OF_TEXT] for text in index.texts(alike[:_MOST_TEXTS])}
    seen = Counter(term for text in texts for term in set(spaced_terms(text).split()))
    seen.update(profile.own.terms)
    query = (
        "SELECT spelling, count(*) FROM json_each(?) j CROSS JOIN mentions ON row = j.value GROUP BY spelling"
    )
    for spelling, count in index.db.execute(query, (as_json(own[-_MOST_OWN:].tolist()),)):
        if spelling.isalnum():  # being marked as a person says as much as a second sighting
            seen[spelling] = max(seen[spelling], count + 1)
    often = [term for term, count in seen.items() if count > 1 and can_be_shown(term)]
    posts = index.post_counts(often)
    often = [
        term for term in often if seen[term] <= posts[term] <= 5 * seen[term] and not is_known_name(term)
    ]
    marked = index.mention_counts(often)
    often.sort(key=lambda term: (-marked[term] * seen[term] / (posts[term] + 5) ** 2, -seen[term], term))
    return list(islice((term for term in often if not profile.names.form_of(term)), _MOST_COMPANIONS))


def rows_named_once(index: Index, labelled: Mapping[int, list[str]], word: str) -> Rows:
    """Of rows with their `labelled` spellings, those that have the word in a label and nowhere else."""
    query = (
        "SELECT row FROM json_each(?1) j CROSS JOIN documents ON row = j.value "
        "WHERE length(text) - length(replace(lower(text), ?2, '')) <= length(?2)"
    )
    rows = sorted(row for row, spellings in labelled.items() if any(word in each for each in spellings))
    return select_rows(index.db, query, as_json(rows), word)


def searched_names(names: KnownNames) -> list[str]:
    """What an annotator would search for by hand."""
    return list(
        dict.fromkeys([*map(" ".join, names.full_names + names.phrases), *names.surnames, *names.aliases])
    )

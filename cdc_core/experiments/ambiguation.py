"""Gold made ambiguous on purpose: Mayfield et al.'s training data, and Person-X."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from cdc_core.documents import PERSON, Document, Mention, Span
from cdc_core.errors import InputError
from cdc_core.labelled import LabelledCorpus
from cdc_core.names.gazetteer import first_names, surnames
from cdc_core.names.nicknames import name_variants
from cdc_core.text.folding import plain
from cdc_core.text.similarity import edit_distance, metaphone

_KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_POSSESSIVE = re.compile(r"['’][sS]?$")


class Change(NamedTuple):
    entity: str
    kind: str
    before: str
    after: str


class Ambiguated(NamedTuple):
    corpus: LabelledCorpus
    changes: Counter[Change]  # how many mentions each one touched


def split_and_conflate(corpus: LabelledCorpus, split: float, conflate: float, seed: int) -> Ambiguated:
    """Gives a share of the people another's name, and renames a share of the rest in half their documents."""
    rng = random.Random(seed)
    people = _people(corpus)
    full_names = {entity: name for entity, texts in people.items() if (name := _full_name(texts.values()))}
    chosen = rng.sample(list(full_names), int(conflate * len(full_names) / 2) * 2)
    chosen.sort(key=lambda entity: _sex(full_names[entity]))  # so that the pronouns around a new name fit it
    changes: dict[Mention, Change] = {}
    for keeper, entity in zip(chosen[::2], chosen[1::2], strict=True):
        own, taken = full_names[entity], full_names[keeper]
        for mention, text in people[entity].items():
            one_word = taken[0] if plain(text) == plain(own[0]) else taken[-1]
            changes[mention] = Change(entity, "conflated", text, " ".join(taken) if " " in text else one_word)
    conflated = set(chosen)
    spread = [entity for entity, texts in people.items() if entity not in conflated and len(_docs(texts)) > 1]
    for entity in rng.sample(spread, round(split * len(spread))):
        texts = people[entity]
        words = full_names.get(entity) or Counter(texts.values()).most_common(1)[0][0].split()
        renamings = _renamings(words, rng)
        holding = {
            word: _docs(m for m, text in texts.items() if plain(word) in plain(text).split())
            for _, word, _ in renamings
        }
        if renamings := [renaming for renaming in renamings if holding[renaming[1]]]:
            kind, old, new = rng.choice(renamings)
            renamed = set(rng.sample(holding[old], max(1, len(holding[old]) // 2)))
            for mention, text in texts.items():
                if mention.doc in renamed:
                    after = " ".join(new if plain(word) == plain(old) else word for word in text.split(" "))
                    changes[mention] = Change(entity, kind, text, after)
    return _apply(corpus, changes)


def person_x(corpus: LabelledCorpus, group_size: int, seed: int) -> Ambiguated:
    """Rewrites the unambiguous names of each `group_size` people as one name, `Person-1` and so on."""
    people = _people(corpus)
    bearers = Counter(name for texts in people.values() for name in set(map(plain, texts.values())))
    unambiguous = {
        entity: own
        for entity, texts in people.items()
        if (own := {mention: text for mention, text in texts.items() if bearers[plain(text)] == 1})
    }
    if len(unambiguous) < 2:
        raise InputError(f"Person-X needs two people with a name of their own, and {corpus.name} has fewer.")
    order = random.Random(seed).sample(list(unambiguous), len(unambiguous))
    groups = max(1, len(order) // group_size)  # those left over join the first groups
    changes = {
        mention: Change(entity, "person-x", text, f"Person-{number % groups + 1}")
        for number, entity in enumerate(order)
        for mention, text in unambiguous[entity].items()
    }
    return _apply(corpus, changes)


def full_names_as_gold(name: str, documents: Sequence[Document]) -> LabelledCorpus:
    """Person-X's own assumption, for text with no gold: a full name that recurs is one person's."""
    named = {mention: plain(text) for mention, text in _person_mentions(documents) if len(text.split()) > 1}
    counts = Counter(named.values())
    entities = {mention: name for mention, name in named.items() if counts[name] > 1}
    # Their shorter names are not found, so no unannotated mention is known to be someone else.
    return LabelledCorpus(name, documents, entities, frozenset(entities.values()))


def _person_mentions(documents: Sequence[Document]) -> Iterable[tuple[Mention, str]]:
    """Those that can be rewritten, as they overlap no other mention. A possessive ending is left off."""
    for document in documents:
        spans = sorted(document.mentions or (), key=lambda span: (span.start, span.end))
        reached = 0
        for at, span in enumerate(spans):
            alone = reached <= span.start and (at + 1 == len(spans) or span.end <= spans[at + 1].start)
            reached = max(reached, span.end)
            text = _POSSESSIVE.sub("", document.text[span.start : span.end])
            if alone and span.type == PERSON and text.strip():
                yield Mention(document.id, span.start, span.end), text


def _people(corpus: LabelledCorpus) -> dict[str, dict[Mention, str]]:
    people: dict[str, dict[Mention, str]] = defaultdict(dict)
    for mention, text in _person_mentions(corpus.documents):
        if mention in corpus.entities:
            people[corpus.entities[mention]][mention] = text
    if not people:
        raise InputError(f"{corpus.name} has no gold mention of a person, so there is nothing to rewrite.")
    return people


def _docs(mentions: Iterable[Mention]) -> list[str]:
    return list(dict.fromkeys(mention.doc for mention in mentions))


def _full_name(texts: Iterable[str]) -> list[str]:
    common = Counter(text for text in texts if len(text.split()) > 1).most_common(1)
    return common[0][0].split() if common else []


def _sex(words: list[str]) -> str:
    known = first_names().get(plain(words[0]))
    return (known and known.sex) or ""


def _renamings(words: list[str], rng: random.Random) -> list[tuple[str, str, str]]:
    """Those of the paper's three kinds that this name allows: the kind, the old word and the new."""
    first, last = words[0], words[-1]
    alike = _surnames_by_sound().get(metaphone(last), ())
    options = {
        ("nickname", first): sorted(name_variants(plain(first))),
        ("spelling", last): [other for other in alike if edit_distance(other, plain(last)) == 1],
        ("keyboard", last): _slips(last.lower()),
    }
    return [(kind, old, rng.choice(new).title()) for (kind, old), new in options.items() if new]


@cache
def _surnames_by_sound() -> dict[str | None, list[str]]:
    by_sound = defaultdict(list)
    for surname in surnames():
        by_sound[metaphone(surname)].append(surname)
    return by_sound


def _slips(word: str) -> list[str]:
    keys = {
        key: (row, column + row / 2) for row, line in enumerate(_KEYBOARD) for column, key in enumerate(line)
    }
    return [
        word[:at] + key + word[at + 1 :]
        for at, letter in enumerate(word)
        if letter in keys
        for key, (row, column) in keys.items()
        if key != letter and abs(row - keys[letter][0]) <= 1 and abs(column - keys[letter][1]) <= 1
    ]


def _apply(corpus: LabelledCorpus, changes: Mapping[Mention, Change]) -> Ambiguated:
    """A response file cannot mark a hunt as unfinished, so then the unannotated mentions are unmarked."""
    documents, entities = [], {}
    for document in corpus.documents:
        pieces, spans, copied, shift = [], [], 0, 0
        for span in sorted(document.mentions or (), key=lambda span: (span.start, span.end)):
            mention, start = Mention(document.id, span.start, span.end), span.start + shift
            if change := changes.get(mention):
                pieces += [document.text[copied : span.start], change.after]
                copied = span.start + len(change.before)
                shift += len(change.after) - len(change.before)
            if mention in corpus.entities:
                entities[Mention(document.id, start, span.end + shift)] = corpus.entities[mention]
            if mention in corpus.entities or not corpus.unfinished:
                spans.append(Span(start, span.end + shift, span.type, span.chain))
        documents.append(replace(document, text="".join(pieces) + document.text[copied:], mentions=spans))
    made = Counter(change for change in changes.values() if change.before != change.after)
    return Ambiguated(LabelledCorpus(corpus.name, documents, entities), made)

"""Step 1: the mentions of one entity within one document."""

import re
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from cdc_core.documents import Document, Span
from cdc_core.resolvers.pairwise.lexicon import COMPANY_FORMS, GENERATIONS, PRONOUNS, SEX_OF_TITLE, TITLES
from cdc_core.text.folding import plain

LONGEST_NAME = 120  # characters that are read of one mention

_POSSESSIVE = re.compile(r"\s?['’]s\b|['’]")
_JOINED_WORDS = re.compile(r"(?<=[a-z]{2})(?<!Mac)(?=[A-Z])")
_NAME_WORD = re.compile(r"[^\W_]+")


class Name(NamedTuple):
    """A mention without titles, possessives and punctuation: `Mr. BubbaSmith's` is `bubba smith`."""

    words: tuple[str, ...]
    generation: str  # jr, sr…
    sex: int  # as its title tells, else 0

    @property
    def key(self) -> str:
        return " ".join((*self.words, self.generation)).rstrip()


@lru_cache(maxsize=1 << 16)
def parse_name(text: str) -> Name:
    text = text[:LONGEST_NAME]
    words = _NAME_WORD.findall(_POSSESSIVE.sub("", plain(_JOINED_WORDS.sub(" ", text))))
    sex, generation = 0, ""
    while len(words) > 1 and words[0] in TITLES:
        sex = SEX_OF_TITLE.get(words.pop(0), sex)
    while len(words) > 1 and words[-1] in COMPANY_FORMS:
        words.pop()
    if len(words) > 1 and words[-1] in GENERATIONS:
        generation = words.pop()
    return Name(tuple(words) or (plain(text) or " ",), generation, sex)


def names_of(mentions: list[Name]) -> tuple[str, ...]:
    """A chain's distinct names, the longest first. Pronouns count only if there is nothing else."""
    keys = {name.key for name in mentions}
    return tuple(sorted(keys - PRONOUNS or keys, key=lambda key: (-key.count(" "), -len(key), key)))


def find_chains(document: Document) -> list[list[Span]]:
    """Chains as the input gives them. Other mentions join those of the same name, and a name joins
    the longer name that holds all its words, if the document has only one such."""
    given: dict[tuple[str, str], list[Span]] = defaultdict(list)
    named: dict[tuple[str, Name], list[Span]] = defaultdict(list)
    for span in document.mentions or ():
        if span.chain is not None:
            given[span.type, span.chain].append(span)
        else:
            named[span.type, parse_name(document.text[span.start : span.end])].append(span)
    return [*given.values(), *(_join_shortened(named) if len(named) > 1 else named.values())]


def _join_shortened(named: dict[tuple[str, Name], list[Span]]) -> list[list[Span]]:
    chains: dict[Name, dict[str, list[Span]]] = defaultdict(dict)
    holders: dict[tuple[str, str], list[Name]] = defaultdict(list)
    for kind, name in sorted(named, key=lambda typed: -len(typed[1].words)):
        with_rarest_word = min((holders[kind, word] for word in name.words), key=len)
        longer = [other for other in with_rarest_word if _shortens(name, other)]
        if len(longer) == 1:
            chains[longer[0]][kind] += named[kind, name]
        else:
            chains[name][kind] = list(named[kind, name])
            for word in set(name.words):
                holders[kind, word].append(name)
    return [spans for by_type in chains.values() for spans in by_type.values()]


def _shortens(name: Name, other: Name) -> bool:
    return (
        set(name.words) <= set(other.words)
        and name.sex * other.sex >= 0
        and name.generation in ("", other.generation)
    )

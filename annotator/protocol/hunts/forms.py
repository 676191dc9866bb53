"""The ways in which a person may be written, and how likely each is to mean them."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from annotator.corpus.vocabulary import LEAST_JARO_WINKLER
from annotator.protocol.batches.families import TITLES
from cdc_core.names.gazetteer import first_names, surnames
from cdc_core.names.nicknames import name_variants
from cdc_core.text.folding import plain
from cdc_core.text.similarity import edit_distance, jaro_winkler, sounds_alike

CHANNELS = {
    "alias": "Names and aliases",
    "surname": "Surname alone",
    "nickname": "Nicknames",
    "initials": "Initials",
    "joined": "Handles and hashtags",
    "edit": "Edit distance",
    "jaro-winkler": "Jaro-Winkler",
    "metaphone": "Metaphone",
    "resolver": "The resolver's links",
    "thread": "Same threads",
    "author": "Same authors",
    "context": "Context words",
    "burst": "Busy periods",
}
NEAR_METHODS = ("edit", "jaro-winkler", "metaphone")
SHORTEST_NEAR = 4

_ASIDE = re.compile(r"\(.*?\)|['’]s\b")
_INITIAL = re.compile(r"(\w)([-._ ]{0,2})(\w+)")
_SUFFIXES = frozenset({"jr", "sr", "ii", "iii", "qc"})
_USUAL_SHARE = 0.15  # of a person's full names, for one to be a source of further forms
_MOST_NAMES = 8


class Form(NamedTuple):
    channel: str
    why: str
    rate: float  # mentions expected in this form for each that the person has
    least: float = 0.0  # the chance that it is the person, however common it is, as it holds both names
    most: float = 0.99  # the chance beyond which context cannot lift it
    like: str | None = None  # a misspelling is as telling as the word that was meant

    @property
    def weak(self) -> bool:
        """Whether it is most often someone or something else."""
        return self.most <= 0.5


def name_words(spelling: str) -> list[str]:
    words = (word.strip('.,:;!?"“”#@') for word in _ASIDE.sub("", spelling).split())
    return [word for word in words if word and word not in TITLES and word not in _SUFFIXES]


def squeezed(spelling: str) -> str:
    return "".join(filter(str.isalnum, spelling))


def is_a_name(word: str) -> bool:
    return word in surnames() or word in first_names()


@lru_cache(maxsize=1 << 10)
def longer_names(first: str) -> frozenset[str]:
    """The first names that it may be short for. No list of nicknames has them all."""
    return frozenset(name for name in first_names() if len(name) > len(first) > 2 and name.startswith(first))


class Forms:
    """Everything is in plain form."""

    def __init__(self, typed: Iterable[str], labelled: Counter[str]) -> None:
        self.typed = list(dict.fromkeys(filter(None, (plain(_ASIDE.sub("", name)) for name in typed))))
        self.labelled = labelled
        full = Counter({each: count for each, count in labelled.items() if len(name_words(each)) > 1})
        usual = [
            each for each, count in full.most_common(_MOST_NAMES) if count >= _USUAL_SHARE * full.total()
        ]
        names = [words for words in map(name_words, [*usual, *self.typed]) if words]
        self.names = list(dict.fromkeys((words[0], words[-1]) for words in names if len(words) > 1))
        self.surnames = list(dict.fromkeys(last for _, last in self.names if len(last) > 1))
        single = [words[0] for words in names if len(words) == 1]
        single += [each for each, count in labelled.most_common(_MOST_NAMES) if count > 1 and " " not in each]
        given = [word for word in single if word in first_names() and word not in self.surnames]
        self.firsts = list(dict.fromkeys([first for first, _ in self.names] + given))
        self.joined = list(dict.fromkeys(squeezed(first + last) for first, last in self.names))
        # Names that stand alone and are neither of the two, such as Fedex.
        self.own_words = [word for word in dict.fromkeys(single) if not self._derived(word)]

    @property
    def signature(self) -> tuple[object, ...]:
        """While this stands, so does the form of every spelling that has not been labelled."""
        return self.typed, self.names, self.firsts, self.own_words

    def _derived(self, word: str) -> bool:
        return any(
            edit_distance(squeezed(word), squeezed(known)) <= 1
            for known in self.firsts + self.surnames + self.joined
        )

    def of(self, spelling: str, tagged: bool = False) -> Form | None:
        """None if it has nothing to do with their names. `tagged` is for a handle or a hashtag."""
        words = name_words(spelling)
        if not words:
            return None
        form = self._several(words) if len(words) > 1 else self._one(words[0], tagged)
        if words == [spelling] and (spelling in self.surnames or spelling in self.firsts):
            return form
        if spelling in self.typed:
            return Form("alias", "one of their names", 0.3, 0.85 if len(words) > 1 else 0.3)
        if spelling in self.labelled:
            found = form or Form("alias", "a spelling found before", 0)
            return found._replace(rate=max(found.rate, 0.03), most=0.99)
        return form

    def is_first(self, word: str) -> bool:
        """Whether a word before their surname may stand for their first name."""
        return any(_stands_for(word, first) for first in self.firsts)

    def _several(self, words: list[str]) -> Form | None:
        for first, last in self.names:
            if last not in words[1:]:
                continue
            before = words[: words.index(last, 1)]
            if first in before:
                return Form("alias", "their full name", 0.1, 0.85)
            if any(
                word in name_variants(first) or (len(word) > 1 and first.startswith(word)) for word in before
            ):
                return Form("nickname", f"a short form of {first}", 0.05, 0.6)
            if before[0] in longer_names(first):
                return Form("nickname", f"a longer form of {first}", 0.02, 0.1)
            if before[0] == first[0]:
                return Form("initials", "initial and surname", 0.03, 0.3)
            if _stands_for(before[-1], first):
                real = before[-1] in first_names()
                return Form("edit", f"near {first} {last}", 0.01, 0.1 if real else 0.7)
        for first, last in self.names:
            if _stands_for(words[0], first) and (method := near_by(words[-1], last)):
                return Form(method, f"near {first} {last}", 0.003, 0.02 if words[-1] in surnames() else 0.5)
        if joined := self._joined(squeezed("".join(words)), tagged=False, whole=True):
            return joined
        if any(word in self.surnames for word in words):
            if any(is_a_name(word) for word in words if word not in self.surnames):
                return Form("surname", "their surname in another name", 0.0001, most=0.008)
            return Form("surname", "holds their surname", 0.002, most=0.3)
        return self._initials(" ".join(words))

    def _one(self, word: str, tagged: bool) -> Form | None:
        if word in self.surnames:
            return Form("joined" if tagged else "surname", "their surname", 0.05 if tagged else 0.25)
        if word in self.firsts:
            return Form("alias", "their first name", 0.25)
        if word in self.own_words:
            return Form("alias", "one of their names", 0.1)
        return (
            self._joined(squeezed(word), tagged, whole=True)
            or self._initials(word)
            or self._misspelt(word)
            or self._joined(squeezed(word), tagged, whole=False)
            or self._nickname(word)
        )

    def _joined(self, letters: str, tagged: bool, whole: bool) -> Form | None:
        if not whole:
            for part in map(squeezed, self.surnames + self.own_words):
                if len(part) >= SHORTEST_NEAR and part in letters:
                    other = is_a_name(letters) or letters.removesuffix(part) in first_names()
                    rate = 0.01 if tagged and not other else 0.0003
                    return Form("joined", f"holds {part}", rate, most=0.01 if other else 0.4)
            return None
        for (first, last), joined in zip(self.names, self.joined, strict=True):
            start = letters.removesuffix(squeezed(last))
            if letters == joined:
                return Form("joined", "both names, joined", 0.05, 0.85)
            if len(joined) > 6 and joined in letters:
                return Form("joined", "holds both names", 0.01, 0.5, most=0.55)
            if len(joined) > 6 and edit_distance(letters, joined) <= 1:
                return Form("joined", "near both names, joined", 0.003, 0.5)
            if start != letters and len(start) > 2 and _stands_for(start, first):
                return Form("joined", "a short name and the surname, joined", 0.01, 0.3)
        return None

    def _initials(self, spelling: str) -> Form | None:
        """R. Federer, T-Swift, J-Lo, K-Stew and RF."""
        match = _INITIAL.fullmatch(spelling)
        for first, last in self.names:
            if match is None or match[1] != first[0]:
                continue
            apart, rest, last = bool(match[2]), match[3], squeezed(last)
            shared = Prefix.similarity(rest, last)
            if rest == last and not is_a_name(spelling):
                return Form("initials", "initial and surname", 0.03, 0.2)
            if apart and shared >= min(4, len(last)) and len(rest) <= shared + 3:
                return Form("initials", "initial and part of the surname", 0.04, 0.03)
            if apart and shared >= 2 and (len(rest) == shared or 3 <= shared >= len(rest) - 4):
                return Form("initials", "initial and part of the surname", 0.001, most=0.3)
            if shared == len(rest) and not is_a_name(spelling):
                return Form("initials", "their initials", 0.003, most=0.3)
        return None

    def _misspelt(self, word: str) -> Form | None:
        for meant in self.surnames + self.own_words + self.firsts:
            method = near_by(word, meant)
            if method == "edit" and edit_distance(word, meant) == 1:
                if is_a_name(word):
                    return Form(method, f"near {meant}", 0.001, most=0.005 if meant in self.firsts else 0.1)
                return Form(method, f"near {meant}", 0.001, most=0.5, like=meant)
            if method and meant not in self.firsts:
                return Form(method, f"near {meant}", 0.0002, most=0.1)
        return None

    def _nickname(self, word: str) -> Form | None:
        for first in self.firsts:
            if word in name_variants(first):
                return Form("nickname", f"a form of {first}", 0.005, most=0.4)
        for last in self.surnames:
            shared = Prefix.similarity(word, last)
            if shared >= 4 and len(word) <= shared + 2 and not is_a_name(word):
                return Form("nickname", f"a short form of {last}", 0.003, most=0.4)
        return None


def _stands_for(word: str, first: str) -> bool:
    if first.startswith(word) or word in name_variants(first):
        return True
    return len(first) >= SHORTEST_NEAR and edit_distance(word, first) <= 1


def near_by(word: str, meant: str) -> str | None:
    """The first of the methods by which the two are near."""
    if len(meant) < SHORTEST_NEAR:
        return None
    if edit_distance(word, meant) <= (1 if len(meant) < 7 else 2):
        return "edit"
    if jaro_winkler(word, meant) >= LEAST_JARO_WINKLER and abs(len(word) - len(meant)) <= 2:
        return "jaro-winkler"
    return "metaphone" if word[0] == meant[0] and sounds_alike(word, meant) else None

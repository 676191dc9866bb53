"""Step 3: the features of pairs of chains, in the paper's six classes. 0 means no evidence."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from rapidfuzz.distance import JaroWinkler
from rapidfuzz.process import cpdist

from cdc_core.resolvers.pairwise.bags import Array, compare_rows, sizes
from cdc_core.resolvers.pairwise.biography import ATTRIBUTES
from cdc_core.resolvers.pairwise.namings import Columns
from cdc_core.resolvers.pairwise.profiles import Profiles, closeness

CLASSES = ("character", "document", "metadata", "semantic", "kb instance", "kb ontology")
ALIAS_FEATURES = {"stated_alias": "stated", "listed_alias": "listed"}
_SPELLING_SLIP = 0.88  # Jaro-Winkler similarity


class Sides:
    """Compares two rows of each column, for many pairs at once."""

    def __init__(self, columns: Columns, first: Array, second: Array) -> None:
        self.columns, self.first, self.second = columns, first, second
        self._compared: dict[str, tuple[Array, Array]] = {}

    def both(self, name: str) -> tuple[Array, Array]:
        column = self.columns[name]
        values = column if isinstance(column, np.ndarray) else sizes(column)
        return values[self.first], values[self.second]

    def least(self, name: str) -> Array:
        return np.minimum(*self.both(name))

    def most(self, name: str) -> Array:
        return np.maximum(*self.both(name))

    def equal(self, name: str) -> Array:
        return np.equal(*self.both(name))

    def dot(self, name: str) -> Array:
        return self._compare(name)[0]

    def shared(self, name: str) -> Array:
        return self._compare(name)[1]

    def agree(self, name: str) -> Array:
        return self.shared(name) > 0

    def conflict(self, name: str) -> Array:
        return (self.least(name) > 0) & ~self.agree(name)

    def dice(self, name: str) -> Array:
        return 2 * self.shared(name) / np.maximum(np.add(*self.both(name)), 1)

    def spelling(self, name: str) -> Array:
        return cpdist(*self.both(name), scorer=JaroWinkler.similarity)

    def _compare(self, name: str) -> tuple[Array, Array]:
        if name not in self._compared:
            self._compared[name] = compare_rows(self.columns[name], self.first, self.second)
        return self._compared[name]


class NameSides(Sides):
    def aliased(self, kind: str) -> Array:
        return self.agree(kind) & ~self.agree("names")

    @cached_property
    def full(self) -> Array:
        """Whether both have more than one word."""
        return self.least("length") > 1

    @cached_property
    def held(self) -> Array:
        """Whether one has all the words of the other."""
        return self.shared("words") == self.least("words")

    @cached_property
    def first_alike(self) -> Array:
        short_for = [a.startswith(b) or b.startswith(a) for a, b in zip(*self.both("first"), strict=True)]
        return (self.spelling("first") > _SPELLING_SLIP) | np.array(short_for, bool)

    @cached_property
    def last_alike(self) -> Array:
        return self.spelling("last") > _SPELLING_SLIP

    @cached_property
    def inside(self) -> Array:
        """`chris brown` in `chrisbrowntoday`."""
        pairs = zip(*self.both("joined"), strict=True)
        return np.array([min(len(a), len(b)) > 3 and (a in b or b in a) for a, b in pairs], bool)

    @cached_property
    def acronym(self) -> Array:
        return self.agree("acronyms") & ~self.full & (self.most("length") > 1)

    @cached_property
    def compatible(self) -> Array:
        return self.held | self.agree("names") | (self.first_alike & self.last_alike) | self.acronym


class Pairs(Sides):
    """Pairs of chains. What depends on names alone is worked out once for each pair of namings."""

    def __init__(self, profiles: Profiles, first: Array, second: Array, aliases: Sequence[str]) -> None:
        super().__init__(profiles.chains, first, second)
        keys = profiles.naming_of[first].astype(np.int64) << 32 | profiles.naming_of[second]
        keys, self.spread = np.unique(keys, return_inverse=True)
        self.written = self.names = NameSides(profiles.names, keys >> 32, keys & 0xFFFFFFFF)
        if aliases:
            # Aliases compare as one name, so a user's list works whatever the model was trained on.
            written = self.written
            same = np.any([written.aliased(kind) & (written.most(kind) == 1) for kind in aliases], axis=0)
            fuller = np.where(np.greater_equal(*written.both("length")), written.first, written.second)
            sides = (np.where(same, fuller, side) for side in (written.first, written.second))
            self.names = NameSides(profiles.names, *sides)

    @cached_property
    def compatible(self) -> Array:
        return self.names.compatible[self.spread]

    @cached_property
    def length(self) -> Array:
        """Near 0 if one of the documents is a short post, and 1 if both have 60 words or more."""
        return np.clip((self.least("document_words") - 12) / 48, 0, 1)


@dataclass(frozen=True)
class Feature:
    name: str
    group: str  # one of CLASSES
    meaning: str
    compute: Callable[[Pairs], Array]
    source: str | None = None  # what it needs beyond text: a field of the documents, or a resource
    against: bool = False  # whether it is meant as evidence against coreference


def _of_names(compute: Callable[[NameSides], Array]) -> Callable[[Pairs], Array]:
    return lambda pairs: compute(pairs.names)[pairs.spread]


def _character(
    name: str, meaning: str, compute: Callable[[NameSides], Array], against: bool = False
) -> Feature:
    return Feature(name, "character", meaning, _of_names(compute), against=against)


def _instance(
    name: str, meaning: str, compute: Callable[[NameSides], Array], against: bool = False
) -> Feature:
    return Feature(name, "kb instance", meaning, _of_names(compute), against=against)


def _contexts(column: str, what: str) -> list[Feature]:
    return [
        Feature(f"{column}_dice", "document", f"Dice of {what}", lambda p: p.dice(column)),
        Feature(
            f"{column}_cosine", "document", f"Root of the cosine of {what}", lambda p: p.dot(column) ** 0.5
        ),
    ]


def _facts(attribute: str) -> list[Feature]:
    return [
        Feature(f"same_{attribute}", "semantic", f"The same {attribute}", lambda p: p.agree(attribute)),
        Feature(
            f"other_{attribute}",
            "semantic",
            f"A different {attribute}",
            lambda p: p.conflict(attribute),
            None,
            True,
        ),
    ]


def _closeness_in_time(pairs: Pairs) -> Array:
    usual = np.add(*pairs.both("usual_closeness")) / 2
    return np.nan_to_num(closeness(*pairs.both("time")) - usual)


def _unrelated(pairs: Pairs) -> Array:
    return pairs.length * np.exp(-pairs.dot("document_words") / 0.03)


# fmt: off
FEATURES = {feature.name: feature for feature in (
    _character("longest_name", "The longest names are the same", lambda n: n.equal("longest")),
    _character("some_name", "They share a name", lambda n: n.agree("names")),
    _character("several_names", "They share more than one name", lambda n: n.shared("names") > 1),
    _character("all_names", "They have the same names", lambda n: n.dice("names") == 1),
    _character("bigram_dice", "Dice of all the names' letter pairs", lambda n: n.dice("bigrams")),
    _character("longest_bigram_dice", "Dice of the longest names' letter pairs", lambda n: n.dice("longest_bigrams")),
    _character("spelling", "The names differ by a slip at most", lambda n: n.spelling("joined") > 0.93),
    _character("last_word", "The last words are the same", lambda n: n.equal("last")),
    _character("first_word", "The first words are the same", lambda n: n.equal("first")),
    _character("words_held", "One name has all the other's words", lambda n: n.held),
    _character("letters_held", "One name stands inside the other", lambda n: n.inside),
    _character("full_names_alike", "Two full names agree at both ends", lambda n: n.full & n.first_alike & n.last_alike),
    _character("acronym", "One name is the other's initials", lambda n: n.acronym),
    _character("single_words", "Both names are single words", lambda n: n.most("length") == 1, True),
    _character("first_names_differ", "Two full names start differently", lambda n: n.full & ~n.first_alike & ~n.held, True),
    _character("last_names_differ", "Two full names end differently", lambda n: n.full & ~n.last_alike & ~n.held, True),
    _character("marks_differ", "Middle initials or Jr and Sr differ", lambda n: n.conflict("middle") | n.conflict("generation"), True),
    _character("names_unrelated", "Neither name is a form of the other", lambda n: ~n.compatible, True),
    Feature("descriptor_dice", "character", "Dice of the words next to the names", lambda p: p.dice("descriptors")),
    *_contexts("document_words", "the documents' words"),
    *_contexts("window_words", "the words around the mentions"),
    *_contexts("document_entities", "the documents' other entities"),
    *_contexts("window_entities", "the entities around the mentions"),
    Feature("name_and_context", "document", "Root of the documents' cosine, if the names fit", lambda p: p.compatible * p.dot("document_words") ** 0.5),
    Feature("long_documents", "document", "Both documents are long", lambda p: p.length, None, True),
    Feature("long_and_unrelated", "document", "Long documents with next to nothing in common", _unrelated, None, True),
    Feature("same_document", "metadata", "Two chains of one document", lambda p: p.agree("document"), None, True),
    Feature("same_genre", "metadata", "The same genre", lambda p: p.agree("genre"), "genre"),
    Feature("spoken_and_written", "metadata", "One is spoken, the other written", lambda p: p.conflict("medium"), "genre", True),
    Feature("both_news", "metadata", "Both are news", lambda p: p.agree("news"), "genre"),
    Feature("same_author", "metadata", "The same author", lambda p: p.agree("author") & ~p.agree("document"), "author"),
    Feature("same_thread", "metadata", "One thread, or a reply or repost", lambda p: p.agree("thread") & ~p.agree("document"), "thread"),
    Feature("social_circle", "metadata", "Cosine of the accounts that write and are addressed", lambda p: p.dot("circle")),
    Feature("close_in_time", "metadata", "How much closer in time they are than is usual in the corpus", _closeness_in_time, "time"),
    *(feature for attribute in ATTRIBUTES for feature in _facts(attribute)),
    _instance("nickname", "One first name is a nickname for the other", lambda n: n.agree("nicknamed") & ~n.equal("first")),
    Feature("stated_alias", "kb instance", "A document calls them aliases, so they compare as one name", lambda p: p.written.aliased("stated")[p.spread]),
    Feature("listed_alias", "kb instance", "They are listed as aliases, so they compare as one name", lambda p: p.written.aliased("listed")[p.spread], "aliases"),
    _instance("same_full_name", "The chance that a single word stands for the other's full name", lambda n: ~n.full * n.dot("full_names")),
    _instance("rival_full_names", "A single word fits several full names of the corpus", lambda n: n.most("rivalry"), True),
    _instance("common_name", "Many in the US bear the name", lambda n: n.least("person") * n.least("commonness"), True),
    _instance("common_full_name", "Many in the US bear the full name", lambda n: n.least("person") * n.full * n.least("commonness"), True),
    Feature("same_article", "kb ontology", "The same closest article", lambda p: p.agree("top_article"), "knowledge base"),
    Feature("other_article", "kb ontology", "How well both fit different articles", lambda p: p.conflict("top_article") * p.least("article_fit"), "knowledge base", True),
    Feature("article_cosine", "kb ontology", "Cosine of the closest articles", lambda p: p.dot("articles"), "knowledge base"),
    Feature("category_cosine", "kb ontology", "Cosine of those articles' categories", lambda p: p.dot("article_categories"), "knowledge base"),
    Feature("concept_cosine", "kb ontology", "Cosine of the contexts' thesaurus categories", lambda p: p.dot("concepts"), "thesaurus"),
)}
# fmt: on


def compute_features(profiles: Profiles, first: Array, second: Array, names: Sequence[str]) -> Array:
    """A row for each pair, and a column for each of the named features."""
    values = np.empty((len(names), len(first)), np.float32)
    if len(first):
        pairs = Pairs(
            profiles, first, second, [kind for name, kind in ALIAS_FEATURES.items() if name in names]
        )
        for row, name in zip(values, names, strict=True):
            row[:] = FEATURES[name].compute(pairs)
    return values.T

"""The chance that a candidate is the person: its form, then its context, then how such candidates fared."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from annotator.corpus.tokens import SIGILS
from annotator.protocol.context import AUTHOR, THREAD, is_word, shared_reason, temper
from annotator.protocol.hunts.candidates import Candidate
from annotator.protocol.hunts.forms import Form, name_words
from annotator.protocol.hunts.profile import Profile
from annotator.protocol.hunts.timeline import Period
from annotator.protocol.rows import Occurrence, body
from cdc_core.names.gazetteer import first_names
from cdc_core.resolvers.streaming.method import StreamSettings
from cdc_core.resolvers.streaming.similarity import (
    context_similarity,
    mixed_similarity,
    name_bigrams,
    name_similarity,
    term_counts,
    unit_vector,
)

OFFERED = 0.01  # less likely candidates are left to their channel's own list
LIKELY = 0.6
SHARPNESS = 0.9
UNRELATED_MOST = 0.04  # context cannot tell a nickname from a colleague
TELLING = 3.0  # the evidence at which shared words make a candidate

_UNMARKED = 0.15  # a word that is not marked as a mention is that much less likely to be one
_NO_CLUES = 0.5  # the odds of a post that shares nothing, against the form's own
_OWN_POST = 3.0  # the evidence of standing in a post that mentions the person
_PATIENCE = 0.4  # expected finds that may fail to come before a spelling's odds are halved
_LINK = StreamSettings().link_threshold
_NEIGHBOURS = 40


class Ranked(NamedTuple):
    candidate: Candidate
    chance: float
    channel: str  # empty if nothing speaks for it


def odds(chance: float) -> float:
    return chance / (1 - chance)


@lru_cache(maxsize=1 << 14)
def _has_first_name(spelling: str) -> bool:
    return any(word in first_names() for word in name_words(spelling)[:1])


class Ranker:
    """`marked` and `unmarked` count each spelling in the corpus."""

    def __init__(
        self,
        profile: Profile,
        marked: Mapping[str, int],
        unmarked: Mapping[str, int],
        mentions: int,
        busy: Sequence[Period],
    ) -> None:
        self.profile, self._marked, self._unmarked, self._busy = profile, marked, unmarked, busy
        self._size = max(2, len(profile.labels))
        # Someone known only by a first name has a full name still to find.
        self.unrelated = self._size * (0.03 if profile.forms.surnames else 0.5) / max(mentions, 1000)
        self._found: Counter[object] = Counter()
        self._disappointment: dict[object, float] = defaultdict(float)
        self._names = [name_bigrams(name) for name, _ in profile.forms.labelled.most_common(4)]
        self._in_full_names: Counter[str] = Counter()
        for name, count in profile.forms.labelled.items():
            self._in_full_names.update(dict.fromkeys(name.split() if " " in name else (), count))
        self._name_similarity: dict[str, float] = {}

    def share(self, spelling: str, form: Form, missed: bool) -> float:
        """How many of the occurrences of a spelling are the person, before their context is looked at."""
        bare = spelling.lstrip("#@")
        count = self._marked.get(bare, 0)
        scale, found = 1.0, self._found[spelling, missed]
        if missed:
            count = (
                self._unmarked.get(spelling, 0) - (bare == spelling) * count - self._in_full_names[spelling]
            )
            scale = 1 if spelling.startswith(SIGILS) else _UNMARKED
        share = (scale * form.rate * self._size + found) / (max(count, 1) + 0.5)
        meant = form.like and self.profile.forms.of(form.like)
        if form.like and meant and count <= 2 + 0.05 * self._marked.get(form.like, 0):
            share = max(share, 0.5 * scale * self.share(form.like, meant, False))
        return min(0.9, max(share, form.least * (0.8 if missed else 1)))

    def evidence(self, occurrence: Occurrence) -> float:
        clues, weights = self.profile.clues(occurrence), self.profile.weights
        total = sum(weights[clue] for clue in weights.keys() & clues)
        return total and SHARPNESS * total * float(temper(len(clues)))

    def _in_own_post(self, occurrence: Occurrence) -> bool:
        post = occurrence.document
        return post.id in self.profile.places or body(post.text) in self.profile.bodies

    def _by_form(self, candidate: Candidate, form: Form) -> Ranked:
        occurrence = candidate.occurrence
        evidence = _OWN_POST if self._in_own_post(occurrence) else self.evidence(occurrence)
        if form.least:  # with both names, only strong context against it matters
            evidence = max(evidence, -1)
        prior = odds(self.share(candidate.spelling, form, occurrence.missed))
        if occurrence.missed and candidate.spelling[0].isalpha() and not form.least:
            prior *= 0.5 if occurrence.written.islower() else 2
        after = prior * (1 if form.least else _NO_CLUES) * math.exp(min(evidence, 30))
        return Ranked(candidate, min(form.most, after / (1 + after)), form.channel)

    def _someone_else(self, candidate: Candidate) -> bool:
        """Whether a mention with no form of theirs has a first name of its own, or is far commoner."""
        if self.profile.forms.surnames and _has_first_name(candidate.spelling):
            return True
        return self._marked.get(candidate.spelling, 0) > 2 * self._size

    def most(self, candidate: Candidate) -> float:
        """The chance beyond which no context can lift it. Much quicker to find than its rank."""
        if candidate.form:
            return candidate.form.most
        return OFFERED / 2 if self._someone_else(candidate) else UNRELATED_MOST

    def _by_context(self, candidate: Candidate) -> Ranked:
        occurrence = candidate.occurrence
        if self._in_own_post(occurrence):  # its context is the person's own, and proves nothing
            return Ranked(candidate, 0, "")
        evidence = self.evidence(occurrence)
        prior, most = self.unrelated / (30 if self._someone_else(candidate) else 1), self.most(candidate)
        channel = self._channel(candidate, evidence)
        after = prior * (10 if channel == "resolver" else 1) * math.exp(min(evidence, 30))
        return Ranked(candidate, most * after / (most + after), channel)

    def _channel(self, candidate: Candidate, evidence: float) -> str:
        post = candidate.occurrence.document
        if self._linked(candidate):
            return "resolver"
        if THREAD + (post.thread or post.reply_to or post.id) in self.profile.sightings:
            return "thread"
        if post.author and self.profile.weights.get(AUTHOR + post.author, 0) > 1:
            return "author"
        if evidence >= TELLING:
            return "context"
        busy = post.time is not None and any(each.start <= post.time < each.end for each in self._busy)
        return "burst" if busy else ""

    def _vector(self, occurrence: Occurrence) -> dict[str, float]:
        shares, usual = self.profile.shares, 1e-4  # of a term that none of their posts has
        counts = term_counts(occurrence.document.text).items()
        return unit_vector(
            {term: -count * math.log(min(1, shares.get(term, usual))) for term, count in counts}
        )

    @cached_property
    def _neighbours(self) -> list[tuple[frozenset[str], dict[str, float]]]:
        return [
            (name_bigrams(each.written), self._vector(each)) for each in self.profile.examples[:_NEIGHBOURS]
        ]

    def _linked(self, candidate: Candidate) -> bool:
        """Whether the streaming resolver would link it to one of the person's mentions."""
        if candidate.spelling not in self._name_similarity:
            pairs = name_bigrams(candidate.spelling)
            best = max((name_similarity(pairs, name) for name in self._names), default=0)
            self._name_similarity[candidate.spelling] = best
        if mixed_similarity(self._name_similarity[candidate.spelling], 0.5) <= _LINK:
            return False
        pairs, vector = name_bigrams(candidate.spelling), self._vector(candidate.occurrence)
        return any(
            mixed_similarity(name_similarity(pairs, name), context_similarity(vector, context)) > _LINK
            for name, context in self._neighbours
        )

    def _unlearnt(self, candidate: Candidate) -> Ranked:
        return self._by_form(candidate, candidate.form) if candidate.form else self._by_context(candidate)

    @staticmethod
    def _keys(candidate: Candidate) -> tuple[object, object]:
        """Its spelling, and the sort of candidate that it is."""
        missed, form = candidate.occurrence.missed, candidate.form
        return (candidate.spelling, missed), (form and form.why, missed)

    def learn(self, accepted: Iterable[Candidate], rejected: Iterable[Candidate]) -> None:
        self._found = Counter(key for candidate in accepted for key in self._keys(candidate))
        for candidate in rejected:
            spelling, sort = self._keys(candidate)
            chance = self._unlearnt(candidate).chance
            # A name that is little like theirs is someone else wherever it stands.
            wider = 2 if candidate.form is None else 0.5 if candidate.form.weak else 0
            self._disappointment[spelling] += chance + wider
            self._disappointment[sort] += min(chance, 0.1)

    def rank(self, candidate: Candidate) -> Ranked:
        ranked = self._unlearnt(candidate)
        factor = min(
            (hope := _PATIENCE + self._found[key]) / (hope + self._disappointment.get(key, 0))
            for key in self._keys(candidate)
        )
        return ranked._replace(chance=ranked.chance * factor)

    def why(self, candidate: Candidate) -> str:
        weights = self.profile.weights
        clues = [clue for clue in self.profile.clues(candidate.occurrence) if weights.get(clue, 0) > 1]
        shared = shared_reason(sorted(clues, key=lambda clue: (-weights[clue], not is_word(clue))))
        if self._in_own_post(candidate.occurrence):
            shared = ["in a post that mentions them"]
        return "; ".join([candidate.form.why, *shared] if candidate.form else shared)

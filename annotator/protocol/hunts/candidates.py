"""Reads posts for one person, and describes each span that may be them."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from annotator.corpus.postings import NO_ROWS, Rows, among
from annotator.protocol.hunts.contexts import Post
from annotator.protocol.hunts.index import Index
from annotator.protocol.rows import Occurrence
from cdc_core.documents import Document, Mention
from cdc_core.pacing import paced
from cdc_core.suggest.hunting.features import (
    FEATURES,
    Counts,
    SpanFeatures,
    context_features,
    inexact_words,
    record_features,
    span_features,
)
from cdc_core.suggest.hunting.profile import Context, Profile
from cdc_core.suggest.hunting.spotting import Spot, as_written, spots_in
from cdc_core.suggest.model import Floats
from cdc_core.text.folding import plain

_COMPANY_UP_TO = 3_000  # posts. A commoner spelling's rows are not fetched to judge its company


@dataclass(slots=True, eq=False)
class Candidate:
    document: Document
    row: int
    spot: Spot
    spelling: str  # `as_written`
    context: Context
    occurrences: int  # of its spelling in the corpus
    features: SpanFeatures
    singleton: str | None = None  # the discarded person whose one label it is
    proposed: bool = False  # by another system, so it is asked about whatever its chance here
    probe: bool = False  # it tries out a spelling
    chance: float = 0.0

    @property
    def is_owed(self) -> bool:
        """Whether it is asked about whatever its chance."""
        return self.proposed or self.probe

    @property
    def mention(self) -> Mention:
        return Mention(self.document.id, self.spot.start, self.spot.end)

    @property
    def occurrence(self) -> Occurrence:
        return Occurrence(self.document, self.spot.start, self.spot.end, not self.spot.marked)


class Describer:
    """Turns spots into candidates, with what the index says of their spellings."""

    def __init__(self, index: Index, profile: Profile) -> None:
        self._index, self._profile = index, profile
        self.also: Collection[tuple[str, ...]] = ()  # terms to spot though they are nothing like their names
        self._own_rows = self._alike = NO_ROWS
        self._namesakes: dict[str, float] = {}
        self._company: dict[tuple[str, bool], tuple[float, float]] = {}

    def compare_with(self, own_rows: Rows, alike: Rows) -> None:
        """The person's posts, and those much like them, by which a spelling's company is judged."""
        self._own_rows, self._alike, self._company, self._namesakes = own_rows, alike, {}, {}

    def spots(self, post: Post) -> list[Spot]:
        return spots_in(post.document.text, post.tokens, post.marked, self._profile.names, self.also)

    def describe(self, found: Sequence[tuple[int, Post, Spot]]) -> list[Candidate]:
        index, profile = self._index, self._profile
        written = [post.document.text[spot.start : spot.end] for _, post, spot in found]
        spellings = [plain(text) for text in written]
        marked = index.mention_counts(spellings)
        posts = index.post_counts(
            term for *_, spot in found for term in (spot.terms, spot.form.meant, *inexact_words(spot))
        )
        candidates = []
        for (row, post, spot), text, spelling in paced(zip(found, written, spellings, strict=True)):
            meant, several = spot.form.meant, " " in spot.terms
            mentions = 0 if spot.terms.startswith(("#", "@")) else marked[spelling]
            holding = mentions if several else posts[spot.terms]
            occurrences = mentions if spot.marked and mentions else holding
            company = self._company_of(spot, spelling if mentions else "", occurrences)
            usage = index.usage(meant) if posts[meant] else None
            if meant not in self._namesakes:
                self._namesakes[meant] = usage.in_other_names(profile.names) * posts[meant] if usage else 0
            inexact = max((posts[word] for word in inexact_words(spot)), default=0)
            counts = Counts(holding, mentions, *company, posts[meant], inexact, usage, self._namesakes[meant])
            features = span_features(spot, text, counts, profile)
            context = post.context(spot.start, spot.end)
            spelling = as_written(post.document.text, spot.start, spot.end)
            candidates.append(Candidate(post.document, row, spot, spelling, context, occurrences, features))
        return candidates

    def _company_of(self, spot: Spot, spelling: str, occurrences: int) -> tuple[float, float]:
        as_mention = bool(spelling) and (spot.marked or " " in spot.terms)
        key = spelling if as_mention else spot.terms, as_mention
        if key not in self._company:
            rows = NO_ROWS
            if 1 < occurrences <= _COMPANY_UP_TO + self._profile.size:
                rows = (
                    self._index.rows_marked(spelling) if as_mention else self._index.rows_holding(spot.terms)
                )
            own = int(among(rows, self._own_rows).sum()) if len(rows) else 0
            alike = int(among(rows, self._alike).sum()) if len(rows) else 0
            self._company[key] = alike / (len(rows) - own + 2), own / (len(rows) + 1)
        return self._company[key]


def feature_table(candidates: Iterable[Candidate], profile: Profile, index: Index) -> Floats:
    """A row for each, as the hunt stands now."""
    rows = [
        each.features
        + record_features(each.spot, each.spelling, each.occurrences, profile)
        + context_features(each.document.id, each.context, profile, index.day_shares)
        for each in candidates
    ]
    return np.array(rows, float).reshape(-1, len(FEATURES))

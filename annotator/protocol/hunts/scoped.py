"""The hunt within one channel, term or period, with its long shots."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection

from annotator.corpus.documents import load_documents
from annotator.corpus.postings import NO_ROWS, Rows, among, union
from annotator.corpus.tokens import spaced_terms
from annotator.protocol.hunts.candidates import Candidate
from annotator.protocol.hunts.contexts import Likeness, threads_of
from annotator.protocol.hunts.hunt import ANYONE, Hunt, sorted_rows
from annotator.protocol.hunts.index import Index
from annotator.protocol.hunts.leads import Lead, name_leads
from annotator.protocol.hunts.near import all_near_terms
from annotator.protocol.hunts.people import Answers, Person, SettledIn
from annotator.protocol.hunts.scope import Scope
from annotator.protocol.hunts.timeline import Period, timeline_of
from cdc_core.documents import Document
from cdc_core.suggest.hunting.profile import AUTHOR
from cdc_core.suggest.hunting.reasons import BY_CONTEXT, NEAR_METHODS, channel_of

_MOST_IN_PERIODS = 200_000  # posts
_MOST_BY_CONTEXT = 5_000
_BLANKS_AT_ONCE = 200


def rows_by_context(hunt: Hunt, channel: str, likeness: Likeness, periods: list[Period]) -> Rows:
    """The posts of a channel that goes by context alone."""
    index, profile = hunt.index, hunt.profile
    if channel == "thread":
        return index.rows_in_threads(threads_of(profile))
    if channel == "author":
        return index.rows_holding(*(term for term in profile.best_terms() if term.startswith(AUTHOR)))
    if channel == "burst":
        busy = [period for period in periods if period.busy]
        return union(
            [index.rows_in_period(each.start, each.end, _MOST_IN_PERIODS // len(busy)) for each in busy]
        )
    return likeness.best(_MOST_BY_CONTEXT)


def posts_by_channel(hunt: Hunt, closed: Collection[str], periods: list[Period]) -> Counter[str]:
    """How many posts each channel leads to that the hunt has not read, the person's own left out."""
    parts = defaultdict(list)
    for lead, typical in zip(*hunt.judged(name_leads(hunt.index, hunt.profile, closed)), strict=True):
        parts[hunt.channel(typical)].append(lead.rows)
    likeness = Likeness(hunt.index, hunt.profile, hunt.own_rows)
    for channel in set(BY_CONTEXT) - {"resolver"}:
        parts[channel].append(rows_by_context(hunt, channel, likeness, periods))
    known = union([sorted_rows(hunt.read), hunt.own_rows])
    return Counter({channel: int((~among(union(rows), known)).sum()) for channel, rows in parts.items()})


class ScopedHunt(Hunt):
    least = least_kept = 0.0
    sparing, patience = False, math.inf

    def __init__(
        self, index: Index, person: Person, answers: Answers, settled_in: SettledIn, scope: Scope
    ) -> None:
        super().__init__(index, person, answers, settled_in)
        self.scope = scope
        self._term = spaced_terms(scope.term or "").strip()

    def _period(self) -> Rows:
        start, end = self.scope.start, self.scope.end
        bounds = -math.inf if start is None else start, math.inf if end is None else end
        return self.index.rows_in_period(*bounds, _MOST_IN_PERIODS)

    def _leads(self, likeness: Likeness, alike: Rows, closed: Collection[str]) -> list[Lead]:
        scope, index = self.scope, self.index
        leads = name_leads(index, self.profile, closed)
        within = self._period() if scope.is_period else None
        if scope.term:
            rows = index.rows_holding(self._term)
            within = rows if within is None else rows[among(rows, within)]
            self.describer.also = [tuple(self._term.split())] if self._term and not self._beside_term else []
        elif scope.channel in BY_CONTEXT:
            periods = timeline_of(index.project, self.profile.docs) if scope.channel == "burst" else []
            leads = [Lead(ANYONE, True, rows_by_context(self, scope.channel, likeness, periods))]
        elif scope.channel:
            leads = self._of_channel(leads)
            if scope.channel in NEAR_METHODS:
                near = [Lead(term, True, NO_ROWS) for term in all_near_terms(index, self.profile.names)]
                leads += (
                    each._replace(rows=index.rows_holding(each.spelling)) for each in self._of_channel(near)
                )
        if within is None:
            return leads
        everything = [Lead(ANYONE, True, within)] if scope.term or not scope.channel else []
        return [lead._replace(rows=lead.rows[among(lead.rows, within)]) for lead in leads] + everything

    def _of_channel(self, leads: list[Lead]) -> list[Lead]:
        return [lead for lead, typical in zip(*self.judged(leads), strict=True) if self._in_scope(typical)]

    @property
    def _beside_term(self) -> bool:
        return self.scope.channel == "context"

    def _in_scope(self, candidate: Candidate) -> bool:
        channel = self.scope.channel
        if self.scope.term:
            terms = f" {candidate.spot.terms} "
            return self._beside_term or any(f" {sigil}{self._term} " in terms for sigil in ("", "#", "@"))
        if channel in BY_CONTEXT and channel != "resolver":
            return not candidate.spot.form.is_related
        return channel in (None, channel_of(candidate.spot, candidate.context, self.profile))

    def channel(self, candidate: Candidate) -> str:
        if candidate.spot.form.is_related or self.scope.term:
            return super().channel(candidate)
        return self.scope.channel or "burst"

    def blank_posts(self, skipped: int, count: int) -> list[Document]:
        """A period's posts in which nothing is marked, spotted or labelled, in the order of import."""
        if not self.scope.is_period or self.scope.term or self.scope.channel:
            return []
        rows, found = self._period(), list[Document]()
        for at in range(0, len(rows), _BLANKS_AT_ONCE):
            posts = load_documents(self.index.db, rows[at : at + _BLANKS_AT_ONCE].tolist()).values()
            settled = self._settled_in([post.id for post in posts])
            found += (post for post in posts if not post.mentions and post.id not in settled)
            if len(found) >= skipped + count:
                break
        return found[skipped : skipped + count]

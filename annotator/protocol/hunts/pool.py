"""The posts that a hunt has read so far. More are read a page at a time, the most promising first."""

import math
import sqlite3
import threading
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from annotator.corpus.connections import reading
from annotator.corpus.documents import corpus_totals, load_documents, load_rows
from annotator.corpus.postings import NO_ROWS, Rows, among, matching_any, union
from annotator.corpus.tokens import SIGILS, author_token, spaced_terms
from annotator.corpus.versions import settled_version
from annotator.corpus.vocabulary import spelling_counts
from annotator.protocol.answers import Label, Tail, label_over, labels_in
from annotator.protocol.context import AUTHOR, PERIOD, THREAD, Floats
from annotator.protocol.hunts.candidates import Candidate, Post, candidates_in
from annotator.protocol.hunts.forms import CHANNELS, NEAR_METHODS, Form, Forms
from annotator.protocol.hunts.leads import (
    Lead,
    Searcher,
    period_rows,
    phrases_by_first_term,
    thread_rows,
)
from annotator.protocol.hunts.profile import Profile
from annotator.protocol.hunts.ranking import OFFERED, SHARPNESS, TELLING, UNRELATED_MOST, Ranked, Ranker, odds
from annotator.protocol.hunts.timeline import Period, timeline
from annotator.protocol.rows import Occurrence
from annotator.store.project import Project
from cdc_core.text.folding import WORD

PAGE = 200
_SEARCHED_CLUES = 48
_MOST_POSTINGS = 30_000  # of one clue
_MOST_IN_BURSTS = 200_000  # posts. Those with any of the person's clues are found through these anyway
_BY_CONTEXT_ALONE = {"author", "thread", "burst"}  # their posts can be likely only through their clues
_MARGIN = 1.0  # the index knows only some of a post's clues, so posts this far short are read too
_LAST = -1e3  # the promise of a post that is labelled already: it may hold a second mention
_TYPED = Form("alias", "the term searched for", 0.05)


@dataclass(frozen=True)
class Scope:
    """Which part of a hunt is wanted. With nothing set, the likely candidates of all channels."""

    channel: str | None = None
    term: str | None = None
    start: float | None = None
    end: float | None = None

    @property
    def is_period(self) -> bool:
        return self.start is not None or self.end is not None


class Source(NamedTuple):
    channel: str
    rows: Rows
    prior: float  # log odds
    most: float


def _is_typed(typed: list[list[str]], spelling: str) -> bool:
    words = f" {spaced_terms(spelling.lstrip('#@'))} "
    return any(f" {' '.join(terms).lstrip('#@')} " in words for terms in typed)


def _form_of(forms: Forms, typed: list[list[str]], spelling: str) -> Form | None:
    form = forms.of(spelling.lstrip("#@"), spelling.startswith(SIGILS))
    return form or (_TYPED if _is_typed(typed, spelling) else None)


def _sorted(rows: Iterable[int]) -> Rows:
    return np.array(sorted(rows), np.int64)


class Pool:
    """Hold `lock` around every call, and begin with `refresh`."""

    def __init__(self, project: Project, entity: str, scope: Scope) -> None:
        self.project, self.entity, self.scope, self.lock = project, entity, scope, threading.Lock()
        self.posts: dict[int, Post] = {}
        self._version: int | None = None
        self._tail: Tail | None = None

    def _clear(self) -> None:
        self.profile, self.searcher = (
            Profile(self.project, self.entity),
            Searcher(self.project, self.scope.channel in NEAR_METHODS),
        )
        self.posts = {}
        self._docs: set[str] = set()
        self._labels: dict[str, list[Label]] = {}
        self._candidates: dict[int, list[Candidate]] = {}
        self._names: object = None
        self._spellings: set[str] = set()
        self.leads: list[Lead] = []
        self.unread: int | None = None  # rows that were left after the latest page
        self._marked: dict[str, int] = {}
        self._unmarked: dict[str, int] = {}
        self._mentions = corpus_totals(self.project).mentions

    def refresh(self) -> None:
        version = settled_version(self.project)
        with self.project.reading() as connection:
            changed = self._tail.advance(connection) if self._tail and version == self._version else None
            if changed is None:
                self._clear()
                self._version, self._tail = version, Tail(connection)
            elif changed := changed & self._docs:
                self._labels = {doc: labels for doc, labels in self._labels.items() if doc not in changed}
                self._labels |= labels_in(connection, changed)
            self.profile.refresh(connection)
            finished = set(connection.exec_driver_sql("SELECT key FROM names WHERE closed").scalars())
        profile = self.profile
        times = [time for _, time in profile.places.values() if time is not None]
        self.busy: list[Period] = []
        if len(times) > 3:
            self.busy = [period for period in timeline(self.project, times) if period.busy]
        with reading(self.project) as db:
            self._follow_forms(db, finished)
            judged = (each.document.id for each in profile.examples + profile.counter_examples)
            self._read(db, list(load_rows(db, set(judged) - self._docs).values()))
        self.ranker = Ranker(profile, self._marked, self._unmarked, self._mentions, self.busy)
        self._rejected: dict[str, list[tuple[int, int]]] = {}
        for doc, start, end in profile.rejected:
            self._rejected.setdefault(doc, []).append((start, end))
        everything = [candidate for found in self._candidates.values() for candidate in found]
        self.ranker.learn(
            (each for each in everything if each.occurrence.mention in profile.labels),
            (each for each in everything if self._is_rejected(each.occurrence)),
        )
        self._ranked: dict[float, dict[int, list[Ranked]]] = defaultdict(dict)
        self._queue: Rows | None = None

    def _follow_forms(self, db: sqlite3.Connection, finished: set[str]) -> None:
        """While the person's names stand, a new spelling matters only to the posts that hold it."""
        forms = self.profile.forms
        names, spellings = (forms.signature, finished), set(forms.labelled)
        if (names, spellings) == (self._names, self._spellings):
            return
        before = {lead.text for lead in self.leads}
        self._follow(self.searcher.leads(db, forms, finished))
        posts = self.posts
        if names == self._names:
            changed = (spellings ^ self._spellings) | (before ^ {lead.text for lead in self.leads})
            words = [WORD.findall(text) for text in changed]
            posts = {
                row: post
                for row, post in posts.items()
                if any(all(word in post.plain for word in some) for some in words)
            }
        self._names, self._spellings = names, spellings
        self._find_candidates(db, posts)

    def _follow(self, leads: list[Lead]) -> None:
        forms, term = self.profile.forms, self.scope.term
        self.leads = leads
        self._marked.update({lead.text: lead.documents for lead in leads if lead.marked})
        self._unmarked.update({lead.text: lead.documents for lead in leads if not lead.marked})
        typed = [term] if term and self.scope.channel != "context" else []
        self._typed = [spaced_terms(text).split() for text in typed]
        self._phrases = phrases_by_first_term([lead.text for lead in leads if not lead.marked] + typed)
        # No closure over `self`, so that a pool's posts are freed as soon as it is dropped.
        self._form_of = cache(partial(_form_of, forms, self._typed))

    def _find_candidates(self, db: sqlite3.Connection, posts: dict[int, Post]) -> None:
        for row, post in posts.items():
            self._candidates[row] = list(
                candidates_in(post, self.profile.forms, self._phrases, self._form_of)
            )
        spellings = {each.spelling.lstrip("#@") for row in posts for each in self._candidates[row]}
        spellings |= {*self.profile.forms.firsts, *self.profile.forms.surnames}
        self._marked.update(spelling_counts(db, spellings - self._marked.keys()))

    def _read(self, db: sqlite3.Connection, rows: list[int]) -> None:
        if not rows:
            return
        posts = {row: Post(document) for row, document in load_documents(db, rows).items()}
        self.posts |= posts
        docs = [post.document.id for post in posts.values()]
        self._docs.update(docs)
        with self.project.reading() as connection:
            self._labels |= labels_in(connection, docs)
        self._find_candidates(db, posts)

    def _is_rejected(self, occurrence: Occurrence) -> bool:
        spans = self._rejected.get(occurrence.document.id, ())
        return any(start < occurrence.end and occurrence.start < end for start, end in spans)

    def _context(self, db: sqlite3.Connection) -> tuple[Rows, Floats]:
        """The rows that have any of the person's best clues, and the evidence of each."""
        profile = self.profile
        worth, most = profile.worth(), _MOST_POSTINGS / max(1, corpus_totals(self.project).documents)
        usable = [
            clue
            for clue in worth
            if clue[0] not in (PERIOD, THREAD) and profile.shares[clue] <= most and profile.weights[clue] > 1
        ]
        clues = sorted(usable, key=lambda clue: (-worth[clue], clue))[:_SEARCHED_CLUES]
        parts = [self.searcher.clue_rows(db, clue) for clue in clues]
        weights = [profile.weights[clue] for clue in clues]
        parts.append(thread_rows(db, [clue[1:] for clue in profile.sightings if clue[0] == THREAD]))
        rows, places = np.unique(np.concatenate(parts), return_inverse=True)
        evidence = np.bincount(places, np.repeat([*weights, 2 * TELLING], list(map(len, parts))))
        return rows, SHARPNESS * evidence.astype(np.float64)

    def _sources(
        self, db: sqlite3.Connection, context: tuple[Rows, Floats], channels: Collection[str]
    ) -> Iterator[Source]:
        alike = defaultdict(list)  # one query serves the leads that promise much the same
        for lead in self.leads:
            if lead.form.channel in channels:
                prior = round(math.log(odds(self.ranker.share(lead.text, lead.form, not lead.marked))))
                alike[lead.form.channel, lead.marked, prior, lead.form.most].append(lead.text)
        for (channel, marked, prior, chance), texts in alike.items():
            yield Source(channel, self.searcher.rows(db, tuple(texts), marked), prior, math.log(odds(chance)))
        usual, most = math.log(self.ranker.unrelated), math.log(UNRELATED_MOST)
        if "context" in channels:
            yield Source("context", context[0][context[1] >= TELLING], usual, most)
        if "author" in channels:
            clues = [clue for clue, weight in self.profile.weights.items() if weight > 1]
            authors = [author_token(clue[1:]) for clue in clues if clue[0] == AUTHOR]
            yield Source("author", matching_any(db, authors), usual, most)
        if "thread" in channels:
            threads = [clue[1:] for clue in self.profile.sightings if clue[0] == THREAD]
            yield Source("thread", thread_rows(db, threads), usual, most)
        if "burst" in channels:
            share = _MOST_IN_BURSTS // max(1, len(self.busy))
            periods = [period_rows(db, period.start, period.end, share) for period in self.busy]
            yield Source("burst", union(periods), usual, most)

    def _channels(self) -> Collection[str]:
        """Those whose posts the scope draws on."""
        if self.scope.channel is None or self.scope.term:
            return CHANNELS.keys() - _BY_CONTEXT_ALONE
        return CHANNELS.keys() - {"burst"} if self.scope.channel == "resolver" else {self.scope.channel}

    def _within(self, db: sqlite3.Connection) -> Rows | None:
        """The rows of the scope's term and period."""
        scope, rows = self.scope, None
        if scope.is_period:
            start, end = scope.start, scope.end
            rows = period_rows(db, -math.inf if start is None else start, math.inf if end is None else end)
        if scope.term:
            holding = self.searcher.rows(db, (scope.term,), marked=False)
            rows = holding if rows is None else holding[among(holding, rows)]
        return rows

    def _line_up(self, db: sqlite3.Connection, everything: bool) -> Rows:
        """The rows still to read, the most promising first."""
        scope, context = self.scope, self._context(db)
        sources = list(self._sources(db, context, self._channels()))
        self._scope_rows = within = self._within(db)
        if within is not None and (scope.term or not scope.channel):
            sources.append(Source("", within, math.log(self.ranker.unrelated), 0))
        sizes = [len(source.rows) for source in sources]
        rows = np.concatenate([NO_ROWS, *(source.rows for source in sources)])
        promise = np.repeat([source.prior for source in sources], sizes).astype(float)
        if len(context[0]):
            at = np.minimum(np.searchsorted(context[0], rows), len(context[0]) - 1)
            promise += np.where(context[0][at] == rows, context[1][at], 0)
        ceiling = np.repeat([source.most for source in sources], sizes)
        promise = np.minimum(promise, ceiling) + 1e-3 * promise
        keep = ~among(rows, _sorted(self.posts))
        if within is not None:
            keep &= among(rows, within)
        elif scope.channel is None and not everything:
            keep &= (promise >= math.log(OFFERED) - _MARGIN) & (ceiling >= math.log(OFFERED))
        rows, promise = rows[keep], promise[keep]
        promise[among(rows, _sorted(row for row, _ in self.profile.places.values()))] = _LAST
        rows = rows[np.argsort(-promise, kind="stable")]
        return rows[np.sort(np.unique(rows, return_index=True)[1])]

    def read_page(self, size: int = PAGE, everything: bool = False) -> int:
        """Returns how many rows are left to read. `everything` takes in the long shots too."""
        with reading(self.project) as db:
            if self._queue is None:
                self._queue = self._line_up(db, everything)
            page, self._queue = self._queue[:size], self._queue[size:]
            self._read(db, page.tolist())
        self.unread = len(self._queue)
        return self.unread

    def unread_by_channel(self) -> dict[str, int]:
        """Posts that a channel leads to, which are neither read nor the person's own."""
        known = _sorted([*self.posts, *(row for row, _ in self.profile.places.values())])
        with reading(self.project) as db:
            sources = list(self._sources(db, self._context(db), CHANNELS))
        rows = {name: union([each.rows for each in sources if each.channel == name]) for name in CHANNELS}
        return {name: int((~among(found, known)).sum()) for name, found in rows.items()}

    def _rank_post(self, row: int, least: float) -> list[Ranked]:
        post, found = self.posts[row].document, self._candidates[row]
        if not found and self.scope.is_period and post.id not in self._labels:
            return [self.ranker.rank(Candidate(Occurrence(post, 0, 0), "", None))]
        return [
            self.ranker.rank(each)
            for each in found
            if self.ranker.most(each) >= least
            and label_over(each.occurrence, self._labels) is None
            and not self._is_rejected(each.occurrence)
        ]

    def _in_scope(self, ranked: Ranked) -> bool:
        if self.scope.term:
            return not self._typed or _is_typed(self._typed, ranked.candidate.spelling)
        if self.scope.channel:
            return ranked.channel == self.scope.channel
        return self.scope.is_period or bool(ranked.channel)

    def ranked(self, least: float = 0) -> list[Ranked]:
        """The scope's unreviewed candidates with at least that chance, in the order that they were read.

        In a period, a post with nothing marked is a candidate with an empty span.
        """
        rows = np.array(list(self.posts), np.int64)
        if self._scope_rows is not None:
            rows = rows[among(rows, self._scope_rows)]
        known = self._ranked[least]
        for row in rows.tolist():
            if row not in known:
                found = self._rank_post(row, least)
                known[row] = [each for each in found if each.chance >= least and self._in_scope(each)]
        return [each for row in rows.tolist() for each in known[row]]

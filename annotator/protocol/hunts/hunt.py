"""One person's hunt: search the index, read the promising posts, rank what they hold, learn from answers."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator

import numpy as np

from annotator.corpus.documents import load_documents, load_rows
from annotator.corpus.postings import NO_ROWS, Rows, among
from annotator.corpus.tokens import spaced_terms
from annotator.protocol.hunts.candidates import Candidate, Describer, feature_table
from annotator.protocol.hunts.contexts import Likeness, Post
from annotator.protocol.hunts.index import Index
from annotator.protocol.hunts.leads import Lead, companions_of, name_leads, rows_named_once
from annotator.protocol.hunts.people import Answers, Person, Settled, SettledIn
from annotator.protocol.hunts.reading_order import ReadingOrder, promises, typical_candidates
from annotator.protocol.hunts.shortlist import Shortlist
from cdc_core.documents import Mention
from cdc_core.pacing import paced
from cdc_core.suggest.hunting.choosing import (
    WORTH_ASKING,
    is_owed_by_counts,
    is_worth_trying,
    may_be_nickname,
)
from cdc_core.suggest.hunting.forms import UNRELATED
from cdc_core.suggest.hunting.profile import Profile
from cdc_core.suggest.hunting.reasons import channel_of
from cdc_core.suggest.hunting.spotting import Span, Spans, Spot, as_written
from cdc_core.suggest.model import Model
from cdc_core.text.folding import plain

ANYONE = "Zqxv"  # stands for a mention that is nothing like their names, in judging a lead
_BY_CONTEXT = Lead(ANYONE, True, NO_ROWS)  # each search gives it the posts that are most like theirs
_EXAMPLES = 200  # labels, and rejections, whose posts are read for their context
_MOST_CONTEXTS = 400
_GROWTH = 1.2  # of a person's labels, after which their leads are sought afresh
_PAGE = 16
_MOST_POSTS = 3_000  # at one go
READY = 30  # candidates worth asking about that are kept read
_HOPELESS = WORTH_ASKING / 6  # no later answer will lift such a candidate far enough
_LIKE_THEIRS = 10  # posts that are read for their context alone, and one more for every few labels


def sorted_rows(rows: Iterable[int]) -> Rows:
    return np.sort(np.fromiter(rows, np.int64))


class Hunt:
    """Use it with the index opened. `search` lines up posts, and `read_on` turns them into candidates."""

    least = WORTH_ASKING  # the chance from which a candidate is offered
    least_kept = _HOPELESS
    sparing = True  # passes over mentions that are plainly other people, which halves the work
    patience: float = 12  # posts in a row with nothing to offer, after which the rest of a lead is left

    def __init__(self, index: Index, person: Person, answers: Answers, settled_in: SettledIn) -> None:
        self.index, self.person, self._settled_in = index, person, settled_in
        self.profile = Profile([person.name, *person.aliases], spaced_terms(person.description).split())
        self.describer = Describer(index, self.profile)
        self.shortlist = Shortlist(index, self.profile, self.least, self.least_kept)
        self.read: set[int] = set()
        self.order: ReadingOrder | None = None
        self._own: dict[int, list[str]] = defaultdict(list)  # the spellings labelled in each row
        self._refused: dict[str, list[Span]] = defaultdict(list)
        self._proposed: dict[str, list[Span]] = defaultdict(list)
        self._searched_with: tuple[object, int] = None, 0
        self._ordered_with = 0  # labels
        self._typical: list[Candidate] = []  # of each lead
        self._rows: list[Rows | None] = []
        self._barren = np.zeros(0, int)
        self._promised = self._delivered = 1.0
        self._likely_at_first: float | None = None
        self.learn(answers)

    def learn(self, answers: Answers) -> None:
        if self.order is not None and self._likely_at_first is None:
            self._likely_at_first = self.likely_left
        db, profile = self.index.db, self.profile
        rows = load_rows(db, {mention.doc for mention in (*answers.found, *answers.refused[:_EXAMPLES])})
        spellings = {text: plain(text) for text in set(answers.found.values())}
        labels = [mention for mention in answers.found if mention.doc in rows]
        for mention in labels:
            self._own[rows[mention.doc]].append(spellings[answers.found[mention]])
        for doc, start, end in answers.refused:
            self._refused[doc].append((start, end))
        profile.add_labels(map(spellings.__getitem__, answers.found.values()), (each.doc for each in labels))
        step = 1 + len(labels) // _EXAMPLES
        found, refused = labels[::step], [each for each in answers.refused[:_EXAMPLES] if each.doc in rows]
        documents = load_documents(db, (rows[mention.doc] for mention in found + refused))
        posts = {document.id: Post(document) for document in documents.values()}

        def written(mentions: list[Mention]) -> Counter[str]:
            return Counter(as_written(posts[doc].document.text, start, end) for doc, start, end in mentions)

        profile.add_answers(written(found * step), written(refused))
        for sightings, mentions in ((profile.own, found), (profile.others, refused)):
            room = max(_MOST_CONTEXTS - len(sightings.wordings), 0)
            sightings.add(posts[doc].context(start, end) for doc, start, end in mentions[:room])
        profile.weigh(self.index.post_counts, self.index.posts)
        self.shortlist.drop([*answers.found, *answers.refused])
        self.shortlist.outdate(lifted=bool(answers.found))

    @property
    def candidates(self) -> list[Candidate]:
        return self.shortlist.candidates

    @property
    def offers(self) -> list[Candidate]:
        """The candidates that are worth asking about, the likeliest first."""
        return self.shortlist.offers

    @property
    def own_rows(self) -> Rows:
        return sorted_rows(self._own)

    @property
    def has_new_names(self) -> bool:
        return self._searched_with[0] != self.profile.names.signature

    @property
    def has_new_labels(self) -> bool:
        return self.profile.size != self._ordered_with

    @property
    def has_learnt(self) -> bool:
        """Whether a new search could find more."""
        return self.has_new_names or self.has_grown or self.has_new_labels

    @property
    def may_have_more(self) -> bool:
        """It has nothing to offer, but that is not yet the last word."""
        return not self.offers and (self.has_learnt or bool(self.order))

    @property
    def has_grown(self) -> bool:
        return self.profile.size >= _GROWTH * self._searched_with[1] + 4

    def search(self, model: Model, closed: Collection[str], brief: bool = False) -> None:
        """While their names stand, a later search follows the same leads by what is now known of contexts."""
        own_rows = self.own_rows
        likeness = Likeness(self.index, self.profile, own_rows)
        self.describer.compare_with(own_rows, likeness.much_alike(self.profile.size))
        alike = likeness.best(_LIKE_THEIRS + self.profile.size // 4)
        if self.has_new_names or (self.has_grown and not brief):
            if self.has_new_names:  # every post may read differently now
                self.read.clear()
                self._proposed.clear()
                self.shortlist.keep(lambda _: False)
            self._follow(self._leads(likeness, alike, closed))
        table = feature_table(self._typical, self.profile, self.index)
        promised, owed = promises(table, model), is_owed_by_counts(table)
        for at, each in enumerate(self._typical):
            if owed[at] or (each.spot.terms,) in self.describer.also or is_worth_trying(each.features):
                promised[at] = np.maximum(promised[at], self.least)
        rows = [alike if each is None else each for each in self._rows]
        self.order = order = ReadingOrder(rows, promised, likeness, own_rows, self.least, self._barren)
        order.keep((order.rows > self.person.covered) & ~among(order.rows, sorted_rows(self.read)))
        self._ordered_with = self.profile.size

    def _follow(self, leads: list[Lead]) -> None:
        leads, self._typical = self.judged(leads)
        unread = {row: spellings for row, spellings in self._own.items() if row not in self.read}
        named_once = {word: rows_named_once(self.index, unread, word) for word in self.profile.names.surnames}
        self._rows = []
        for lead, each in zip(leads, self._typical, strict=True):
            meant, rows = each.spot.form.meant, lead.rows
            if meant in named_once and meant in lead.spelling:
                rows = rows[~among(rows, named_once[meant])]
            self._rows.append(None if lead is _BY_CONTEXT else rows)
        self._barren = np.zeros(len(leads), int)
        self._searched_with = self.profile.names.signature, self.profile.size

    def judged(self, leads: list[Lead]) -> tuple[list[Lead], list[Candidate]]:
        typical = typical_candidates(leads, self.describer)
        return [lead for lead, each in zip(leads, typical, strict=True) if each], [*filter(None, typical)]

    def _leads(self, likeness: Likeness, alike: Rows, closed: Collection[str]) -> list[Lead]:
        companions = companions_of(self.index, self.profile, self.own_rows, alike)
        again = self.read.intersection(self.index.rows_holding(*companions).tolist() if self.read else ())
        # Their company may look different now. A post that still has a candidate is not read twice.
        self.read -= again.difference(each.row for each in self.candidates)
        self.describer.also = [(term,) for term in companions]
        return [
            *name_leads(self.index, self.profile, closed),
            *(Lead(term, False, self.index.rows_holding(term)) for term in companions),
            _BY_CONTEXT,
        ]

    def read_on(
        self, model: Model, wanted: int = READY, most_posts: int = _MOST_POSTS, brief: bool = False
    ) -> bool:
        """Reads until enough candidates are ready, and ranks them all. Copies of a text count as one.

        If `brief`, it stops at the first page that gives little. Returns whether it did.
        """
        self.shortlist.rank(model)
        order, posts = self.order, 0
        while order and posts < most_posts and self.wants_more(wanted):
            rows, promised = order.take(_PAGE)
            new, answered = self._read(rows, model)
            posts += len(rows)
            self._promised = self._promised / 2 + promised
            self._delivered = self._delivered / 2 + sum(each.chance for each in new)
            fruitful = {each.row for each in new if each.chance >= self.least or each.is_owed}
            order.note_yield(fruitful, answered, self.patience)
            if brief and 2 * len(fruitful) < len(rows):
                return True
        return False

    def wants_more(self, wanted: int) -> bool:
        return bool(self.order) and len({each.context.wording for each in self.offers}) < wanted

    def read_again(self, rows: Collection[int], model: Model) -> None:
        """For posts in which an answer was taken back."""
        self.shortlist.keep(lambda each: each.row not in rows)
        if self.order:
            self.order.keep(~among(self.order.rows, sorted_rows(rows)))
        self._read(rows, model)

    def read_early(self, rows: Rows, model: Model) -> None:
        """Those of `rows` that are waiting to be read, as another hunt is about to ask about them."""
        if self.order and (waiting := among(self.order.rows, rows)).any():
            early = self.order.rows[waiting].tolist()
            self.order.keep(~waiting)
            self._read(early, model)

    def take_proposals(self, mentions: Iterable[Mention], model: Model) -> None:
        """Another system's mentions of the person."""
        new = [each for each in mentions if each[1:] not in self._proposed.get(each.doc, ())]
        if not new:
            return
        for doc, start, end in new:
            self._proposed[doc].append((start, end))
        rows = load_rows(self.index.db, {mention.doc for mention in new}).values()
        self.read_again({row for row in rows if row > self.person.covered}, model)

    def _read(self, rows: Iterable[int], model: Model) -> tuple[list[Candidate], set[int]]:
        """The new candidates, and the rows in which something has been answered for this person."""
        posts = {row: Post(document) for row, document in paced(load_documents(self.index.db, rows).items())}
        self.read.update(posts)
        docs = [post.document.id for post in posts.values()]
        settled = self._settled_in(docs)
        found = {
            (row, post, spot): singleton
            for row, post in paced(posts.items())
            for spot, singleton in self._unanswered(post, settled.get(post.document.id, []))
        }
        new = self.describer.describe(list(found))
        proposed = {doc: Spans(self._proposed[doc]) for doc in self._proposed.keys() & set(docs)}
        for candidate, singleton in zip(new, found.values(), strict=True):
            doc, start, end = candidate.mention
            candidate.singleton = singleton
            candidate.proposed = doc in proposed and proposed[doc].over(start, end) is not None
        new = [each for each in new if self._in_scope(each)]
        self.shortlist.add(new, model)
        return new, {
            row for row, post in posts.items() if row in self._own or post.document.id in self._refused
        }

    def _in_scope(self, candidate: Candidate) -> bool:
        return True

    def _spots(self, post: Post) -> list[Spot]:
        doc, spots = post.document.id, self.describer.spots(post)
        if self.sparing:
            spots = [
                each
                for each in spots
                if each.form.is_related or may_be_nickname(each, doc, post.context, self.profile)
            ]
        if proposed := self._proposed.get(post.document.id):
            spotted, text = Spans(spot[:2] for spot in spots), post.document.text
            spots += (
                Spot(start, end, UNRELATED, spaced_terms(text[start:end]).strip())
                for start, end in proposed
                if start < end <= len(text) and not spotted.over(start, end)
            )
        return spots

    def _unanswered(self, post: Post, settled: list[Settled]) -> Iterator[tuple[Spot, str | None]]:
        labels = {(label.start, label.end): label for label in settled}
        labelled, refused = Spans(labels), Spans(self._refused.get(post.document.id, ()))
        marked = set(post.marked)
        for spot in self._spots(post):
            if refused.over(spot.start, spot.end):
                continue
            span = labelled.over(spot.start, spot.end)
            if span is None or (spot.marked and span in marked and span != spot[:2]):  # given, and nested
                yield spot, None
            elif labels[span].singleton and labels[span].person != self.person.id and _says_more(spot):
                yield spot._replace(start=span[0], end=span[1]), labels[span].person

    def channel(self, candidate: Candidate) -> str:
        if candidate.proposed and not candidate.spot.form.is_related:
            return "proposal"
        return channel_of(candidate.spot, candidate.context, self.profile)

    @property
    def likely_at_first(self) -> float:
        return self.likely_left if self._likely_at_first is None else self._likely_at_first

    @property
    def likely_left(self) -> float:
        """The unread posts are taken to keep their promise as far as the latest did."""
        unread = float(self.order.promise.sum()) if self.order else 0.0
        return self.shortlist.expected + unread * min(1, self._delivered / self._promised)


def _says_more(spot: Spot) -> bool:
    """An annotator has judged a singleton to be someone else. Only more than a first name reopens that."""
    return bool(spot.form.surname or spot.form.alias) and not spot.form.other_name

"""What stands around a mention, and how much sharing it with a person's posts says.

A clue is a term of the post, its author, its thread or its quarter of a day.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from annotator.corpus.connections import reading
from annotator.corpus.documents import corpus_totals
from annotator.corpus.postings import estimate_matches, phrase
from annotator.corpus.tokens import SECONDS_A_DAY, author_token, spaced_terms
from annotator.corpus.vocabulary import load_term_counts
from annotator.protocol.rows import Occurrence, body
from annotator.store.project import Project
from cdc_core.documents import Document

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

AUTHOR, THREAD, PERIOD = "=", "^", "~"  # no term starts with these
PERIOD_SECONDS = 6 * 3600
MOST_TERMS = 200  # of a long document, those nearest to the mention

# Before anything is learnt: authors, threads, periods, hashtags, handles, then words from rare to common.
_TOPICAL = (0.5, 1.0, 0.1, 0.4, 0.4, 0.6, 0.6, 0.3, 0.15)
_CHANCE = 0.8  # how much of a word's first sighting is put down to chance
_FEW_POSTS = 3.0
_USUAL_CLUES = 12
_GUESSED_POSTS = 3
_SIGNS = AUTHOR + THREAD + PERIOD + "#@"
_WORD_BANDS = (1e-4, 1e-3, 5e-3)
_SIZE_BANDS = (8, 40)
_CELLS = len(_TOPICAL) * 3 * 3
_DOUBT = 5.0  # predicted recurrences that the starting weight counts as
_LEAST_WEIGHT = 0.01


def clues_of(occurrence: Occurrence) -> list[str]:
    """Each once, in the order of the text."""
    post, reach = occurrence.document, 8 * MOST_TERMS
    before = spaced_terms(body(post.text[max(0, occurrence.start - reach) : occurrence.start])).split()
    after = spaced_terms(post.text[occurrence.end : occurrence.end + reach]).split()
    own = spaced_terms(occurrence.written).split()
    terms = dict.fromkeys(before[-MOST_TERMS // 2 :] + after[: MOST_TERMS // 2])
    return [term for term in terms if term not in own and not term.isdigit()] + _setting(post)


def _setting(post: Document) -> list[str]:
    clues = [THREAD + (post.thread or post.reply_to or post.id)]
    if post.author:
        clues.append(AUTHOR + post.author)
    if post.time is not None:
        clues.append(f"{PERIOD}{int(post.time // PERIOD_SECONDS)}")
    return clues


def is_word(clue: str) -> bool:
    return not clue.startswith((AUTHOR, THREAD, PERIOD)) and "://" not in clue


def _can_be_shown(clue: str) -> bool:
    """Not the `s` of a possessive."""
    return is_word(clue) and not (len(clue) == 1 and clue.isascii())


def usual_shares(project: Project, clues: Sequence[str], rare: Collection[str] = ()) -> Floats:
    """For each clue, the share of all posts that have it. Threads, links and `rare` authors get a guess."""
    with reading(project) as db:
        (posts,) = db.execute("SELECT max(documents, 1) FROM totals").fetchone()
        counts: dict[str, float] = {**load_term_counts(db, filter(is_word, clues))}
        authors = [clue for clue in clues if clue[0] == AUTHOR and clue not in rare]
        counts |= {clue: estimate_matches(db, phrase(author_token(clue[1:]))) for clue in authors}
        periods = {
            clue: int(clue[1:]) * PERIOD_SECONDS // SECONDS_A_DAY for clue in clues if clue[0] == PERIOD
        }
        days = dict(
            db.execute(
                "SELECT day, documents FROM days WHERE day BETWEEN ? AND ?",
                (min(periods.values(), default=0), max(periods.values(), default=0)),
            )
        )
    # Posts come in waves, so a quarter of a day may hold all of that day's.
    counts |= {clue: days.get(day, 1) for clue, day in periods.items()}
    return np.array([counts.get(clue) or _GUESSED_POSTS for clue in clues], float) / posts


def common_share(project: Project) -> float:
    """A clue in a greater share of posts says nothing. One person may fill much of a small corpus."""
    return min(0.6, max(0.03, 75 / max(1, corpus_totals(project).documents)))


def own_rate(sightings: Floats, posts: ArrayLike, share: Floats) -> Floats:
    """How much more often than others a person's next post has a clue, after `sightings` in their `posts`."""
    posts = np.asarray(posts)
    return np.maximum(sightings - _CHANCE - posts * share, 0) / (posts + _FEW_POSTS)


def clue_classes(clues: Sequence[str], shares: Floats) -> Integers:
    """Clues of one class are taken to be equally reliable. Plain words are classed by how common they are."""
    signs = np.array([_SIGNS.find(clue[0]) for clue in clues], np.int64)
    return np.where(signs >= 0, signs, len(_SIGNS) + np.searchsorted(_WORD_BANDS, shares))


class Reliability:
    """How far each class of clue recurs with the same person in this corpus, learnt by leaving one post out.

    Authors say much in one corpus and nothing in another, and a word seen once says less the more posts
    a person has.
    """

    def __init__(self) -> None:
        self._weights = np.repeat(_TOPICAL, _CELLS // len(_TOPICAL))

    @staticmethod
    def _cells(classes: Integers, sightings: Floats, posts: ArrayLike) -> Integers:
        seen = np.clip(sightings, 1, 3).astype(np.int64) - 1
        return (classes * 3 + seen) * 3 + np.searchsorted(_SIZE_BANDS, np.asarray(posts))

    def learn(self, classes: Integers, sightings: Floats, posts: Integers, share: Floats) -> None:
        """Each item is one clue of one person."""
        recurred, predicted = Reliability()._weights * _DOUBT, np.full(_CELLS, _DOUBT)
        for others, trials, hit in ((sightings - 1, sightings, 1), (sightings, posts - sightings, 0)):
            cells, rate = self._cells(classes, others, posts - 1), own_rate(others, posts - 1, share)
            recurred += np.bincount(cells, trials * (hit - share) * (rate > 0), _CELLS)
            predicted += np.bincount(cells, trials * rate, _CELLS)
        self._weights = np.maximum(recurred / predicted, _LEAST_WEIGHT)

    def evidence(self, classes: Integers, sightings: Floats, posts: ArrayLike, share: Floats) -> Floats:
        """The log of how much likelier each clue is in the person's post than in anyone's."""
        weights = self._weights[self._cells(classes, sightings, posts)]
        return np.log1p(weights * own_rate(sightings, posts, share) / share)


def temper(clues: ArrayLike) -> Floats:
    """The words of one post are not independent, so the evidence of a long one is scaled down."""
    return np.minimum(1, np.sqrt(_USUAL_CLUES / np.maximum(clues, 1)))


def best_words(weights: Mapping[str, float], count: int, without: Collection[str] = ()) -> list[str]:
    words = [clue for clue, weight in weights.items() if weight > 0 and clue not in without]
    return sorted(filter(_can_be_shown, words), key=lambda word: (-weights[word], word))[:count]


def shared_reason(clues: Iterable[str]) -> list[str]:
    """Short phrases for the clues that some posts share with a person's, strongest first."""
    clues = list(clues)
    words = list(filter(_can_be_shown, clues))[:3]
    kinds = {AUTHOR: "same author", THREAD: "same thread", PERIOD: "same time"}
    setting = dict.fromkeys(kinds[clue[0]] for clue in clues[:5] if clue[0] in kinds)
    return ([f"shares {', '.join(words)}"] if words else []) + list(setting)

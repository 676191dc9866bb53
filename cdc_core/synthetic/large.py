"""A made-up stream with the statistics of a large tweet sample, for measuring speed and memory.

Words and people both follow Zipf's law, so the index has a few very long lists and many short ones. The
text means nothing.
"""

import random
from collections import deque
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate

from cdc_core.documents import Document, Span
from cdc_core.names.gazetteer import first_names, surnames
from cdc_core.names.language import ENGLISH
from cdc_core.synthetic.stream import SECONDS, START, Post

_FIRST_ID = 86 * 10**15
_SYLLABLES = [consonant + vowel for consonant in "bdfghklmnprstvwz" for vowel in "aeiou"]
_COMMON = ["the", "to", "a", "you", "and", *sorted(ENGLISH.stop_words)]
_WORDS = 200_000
_TOPIC_WORDS = 6
_RETWEETS = 0.15


def _word(rank: int) -> str:
    if rank < len(_COMMON):
        return _COMMON[rank]
    syllables = []
    while rank:
        rank, syllable = divmod(rank, len(_SYLLABLES))
        syllables.append(_SYLLABLES[syllable])
    return "".join(syllables)


def _zipf(rng: random.Random, ranks: int, flat: int = 1) -> int:
    """A rank with a chance in proportion to 1 / (rank + flat)."""
    return int(flat * (1 + ranks / flat) ** rng.random()) - flat


class _World:
    def __init__(self, posts: int, mention_rate: float, seed: int) -> None:
        self.rng, self.seed, self.posts, self.mention_rate = random.Random(seed), seed, posts, mention_rate
        self.words = [_word(rank) for rank in range(_WORDS)]
        given = [entry for key, entry in first_names().items() if key not in ENGLISH.ordinary_words]
        self.given, self.births = (
            [each.name for each in given],
            list(accumulate(each.births for each in given)),
        )
        self.family, self.bearers = (
            [name.title() for name in surnames()],
            list(accumulate(surnames().values())),
        )
        self.recent: deque[Post] = deque(maxlen=1_000)
        self.person = lru_cache(1 << 17)(self._person)

    def _person(self, rank: int) -> tuple[str, str, list[str]]:
        rng = random.Random(self.seed * 2**40 + rank)
        (first,), (last,) = (
            rng.choices(self.given, cum_weights=self.births),
            rng.choices(self.family, cum_weights=self.bearers),
        )
        return first, last, [self.words[rng.randrange(500, _WORDS)] for _ in range(_TOPIC_WORDS)]

    def _spelling(self, first: str, last: str) -> str:
        roll, name = self.rng.random(), f"{first} {last}"
        name = name if roll < 0.5 else first if roll < 0.72 else last if roll < 0.95 else first + last
        if len(name) > 6 and self.rng.random() < 0.03:
            at = self.rng.randrange(len(name) - 3, len(name))
            name = name[:at] + name[at + 1 :]
        return name.lower() if self.rng.random() < 0.1 else name

    def post(self, number: int) -> Post:
        rng, words = self.rng, self.words
        author = f"user{_zipf(rng, self.posts // 2, 1_000)}"
        time = float(int(START + SECONDS * number / self.posts))
        document = Document(str(_FIRST_ID + number * 4_099), "", time, author, [], "en")
        if self.recent and rng.random() < _RETWEETS:
            source, people = rng.choice(self.recent)
            lead = f"RT @{source.author}: "
            document.text, document.retweet_of = lead + source.text, source.id
            document.mentions = [
                Span(span.start + len(lead), span.end + len(lead)) for span in source.mentions or ()
            ]
            return document, people
        said, people = [words[_zipf(rng, _WORDS - 1)] for _ in range(rng.randrange(5, 18))], []
        if rng.random() < 0.4:
            said.insert(0, f"@user{_zipf(rng, self.posts // 2, 1_000)}")
        if rng.random() < self.mention_rate:
            rank = _zipf(rng, int(self.posts * self.mention_rate), 20)
            first, last, topic = self.person(rank)
            said += rng.sample(topic, rng.randrange(3))
            at, name = rng.randrange(len(said)), self._spelling(first, last)
            start = sum(len(word) + 1 for word in said[:at])
            said.insert(at, name)
            document.mentions, people = [Span(start, start + len(name))], [f"person-{rank}"]
        document.text = " ".join(said)
        self.recent.append((document, people))
        return document, people


def large_stream(posts: int, mention_rate: float, seed: int = 1) -> Iterator[Post]:
    """`mention_rate` is the share of posts with a mention. Names are drawn from the shipped lists."""
    return map(_World(posts, mention_rate, seed).post, range(posts))

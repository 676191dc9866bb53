"""A family is a full name with its misspellings and longer forms: usually one person."""

from collections import Counter
from collections.abc import Iterable

from cdc_core.names.gazetteer import surnames
from cdc_core.text.folding import WORD
from cdc_core.text.similarity import edit_distance

_RARER = 3  # a misspelling is at least this many times rarer than its name, or is seen once
TITLES = frozenset(WORD.findall("s mr mrs ms miss dr sir dame lord lady prof rip mp pm"))


def qualifier(spelling: str, key: str) -> tuple[str, ...]:
    """The words of a spelling that tell one bearer of the name from another."""
    own = WORD.findall(key)
    return tuple(word for word in WORD.findall(spelling) if word not in own and word not in TITLES)


def _slips(word: str) -> set[str]:
    """Two words that are one edit apart share one of these."""
    return {word, *(word[:at] + word[at + 1 :] for at in range(len(word)))} if 3 <= len(word) <= 40 else set()


def find_families(qualifiers: Iterable[tuple[str, ...]]) -> dict[tuple[str, ...], tuple[str, ...]]:
    """Each qualifier's family, which is known by its commonest qualifier."""
    counts = Counter(filter(None, qualifiers))
    heads: dict[tuple[str, ...], tuple[str, ...]] = {}
    by_slip: dict[str, tuple[str, ...]] = {}
    for words in sorted(counts, key=lambda words: (len(words), -counts[words], words)):
        joined = "".join(words)
        slips = _slips(joined)
        near = [
            head
            for head in {by_slip[slip] for slip in slips if slip in by_slip}
            if counts[head] >= _RARER * counts[words] or counts[words] == 1
            if counts[words] == 1 or joined not in surnames()
            if edit_distance(joined, "".join(head)) <= 1
        ]
        within = [heads[word,] for word in words if len(word) > 1 and (word,) in heads]
        heads[words] = max(near + within, key=lambda head: (counts[head], head), default=words)
        if heads[words] == words:
            for slip in slips:
                by_slip.setdefault(slip, words)
    return heads

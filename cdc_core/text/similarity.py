"""How alike two words are, by spelling and by sound. Callers fold their words first."""

import jellyfish
from rapidfuzz.distance import OSA, JaroWinkler

from cdc_core.text.folding import plain


def edit_distance(first: str, second: str) -> int:
    """Insertions, deletions, substitutions and swaps of neighbours, at one each."""
    return OSA.distance(first, second)


def edit_similarity(first: str, second: str) -> float:
    """One minus the edit distance as a share of the longer word."""
    return OSA.normalized_similarity(first, second)


def jaro_winkler(first: str, second: str) -> float:
    return JaroWinkler.similarity(first, second)


def metaphone(word: str) -> str | None:
    """None for a word that English spelling rules cannot sound, such as a Cyrillic or Chinese one."""
    return jellyfish.metaphone(_latin_letters(word)) or None


def soundex(word: str) -> str | None:
    """None for a word without Latin letters."""
    return jellyfish.soundex(_latin_letters(word)) or None


def sounds_alike(first: str, second: str) -> bool:
    """Whether both have a metaphone code, and the same one."""
    code = metaphone(first)
    return code is not None and code == metaphone(second)


def _latin_letters(word: str) -> str:
    if word.isascii() and word.isalpha():
        return word
    return "".join(letter for letter in plain(word) if "a" <= letter <= "z")

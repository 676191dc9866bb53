"""What the search index holds for a post. Changing these rules needs a migration that rebuilds the index.

A token is a word, a `#hashtag`, an `@handle`, a link, an emoji, or one character of a script that is
written without spaces, each in plain form. Other punctuation only separates tokens.
"""

import re
import unicodedata
from collections.abc import Iterator
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from cdc_core.text.folding import plain
from cdc_core.text.similarity import metaphone

SIGILS = ("#", "@")
SECONDS_A_DAY = 86_400
DAYS_A_PERIOD = 32
_EPOCH = date(1970, 1, 1).toordinal()

_UNSPACED = "\u0e01-\u0e3a\u0e40-\u0e4e\u3041-\u3096\u30a1-\u30fa\u30fc\u3400-\u9fff\U00020000-\U0003ffff"
_EMOJI = "©®‼⁉™\u2190-\u2bff\U0001f000-\U0001f3fa\U0001f400-\U0001faff"  # without skin tones
# `\w` leaves out accents and the vowel signs of Indic scripts, which belong to their word.
_MARKS = "".join(c for c in map(chr, range(0x300, 0x2000)) if unicodedata.category(c).startswith("M"))
_LETTER = rf"[^\W_{_UNSPACED}]"
_TOKEN = re.compile(
    r"(?i:https?)://[!#-&(-~]*[A-Za-z0-9/]"
    rf"|(?<![A-Za-z0-9])[@#＠＃]\w[\w{_MARKS}]*"
    rf"|{_LETTER}+(?:[{_MARKS}]+{_LETTER}*)*"
    rf"|[{_UNSPACED}{_EMOJI}][\u3099\u309a]?"
)


class Token(NamedTuple):
    term: str
    start: int
    end: int


def _term(written: str) -> str:
    return written.lower() if written.isascii() else plain(written).replace(" ", "")


def tokens(text: str) -> Iterator[Token]:
    for match in _TOKEN.finditer(text):
        if term := _term(match[0]):
            yield Token(term, match.start(), match.end())


@lru_cache(maxsize=1 << 17)
def _piece_terms(piece: str) -> str:
    if piece.isascii() and piece.isalnum():
        return piece.lower()
    return " ".join(map(_term, _TOKEN.findall(piece)))


def spaced_terms(text: str) -> str:
    """The terms of `tokens` with spaces between, several times as fast, as most pieces recur."""
    return " ".join(map(_piece_terms, text.split()))


def in_vocabulary(term: str) -> bool:
    """Links and numbers can be searched for, but are too many and too unlike names to be listed."""
    return not term.isdigit() and "://" not in term


def sound_code(term: str) -> str | None:
    """A word that mixes scripts would be sounded by its Latin letters alone, so it gets no code."""
    return metaphone(term) if all(letter < "\u0250" for letter in term) else None


def day_number(day: date) -> int:
    return day.toordinal() - _EPOCH


def day_date(number: int) -> date:
    return date.fromordinal(number + _EPOCH)


# No token of a text starts with `=`, `%` or `$`, so these cannot be mistaken for one.
def author_token(author: str) -> str:
    name = plain(author).removeprefix("@")
    return f"={name}" if name.isalnum() else f"=={name.encode().hex()}"


def day_token(day: int) -> str:
    return f"%{day}"


def period_token(period: int) -> str:
    """A period is `DAYS_A_PERIOD` days, so that a long range of dates needs few tokens."""
    return f"${period}"


@lru_cache(maxsize=1 << 14)
def date_tokens(day: int) -> str:
    return f"{day_token(day)} {period_token(day // DAYS_A_PERIOD)}"

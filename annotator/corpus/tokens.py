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
_LINK = re.compile(r"([Hh][Tt][Tt][Pp][Ss]?://[!#-&(-~]*[A-Za-z0-9/])")
_TOKEN = re.compile(
    rf"(?<![A-Za-z0-9])[@#＠＃]\w[\w{_MARKS}]*"
    rf"|{_LETTER}+(?:[{_MARKS}]+{_LETTER}*)*"
    rf"|[{_UNSPACED}{_EMOJI}][\u3099\u309a]?"
)
_LOWER_OR_SPACE = bytes(
    byte if byte > 127 or chr(byte).isalnum() or byte in b"@#_" else ord(" ")
    for byte in bytes(range(256)).lower()
)
_ODD_PIECE = re.compile(r" (?![a-z0-9]*+ |[@#][a-z0-9_]++ )[^ ]+")


class Token(NamedTuple):
    term: str
    start: int
    end: int


def _term(written: str) -> str:
    return written.lower() if written.isascii() else plain(written).replace(" ", "")


def tokens(text: str) -> Iterator[Token]:
    start = 0
    for at, part in enumerate(_LINK.split(text)):
        if at % 2:
            yield Token(part.lower(), start, start + len(part))
        else:
            for match in _TOKEN.finditer(part):
                if term := _term(match[0]):
                    yield Token(term, start + match.start(), start + match.end())
        start += len(part)


@lru_cache(maxsize=1 << 15)
def _piece_terms(piece: str) -> str:
    return " " + " ".join(map(_term, _TOKEN.findall(piece)))


def _odd_piece_terms(match: re.Match[str]) -> str:
    return _piece_terms(match[0])


def spaced_terms(text: str) -> str:
    """The terms of `tokens` with spaces around them. One byte table settles most of a post at once."""
    if "://" in text and len(parts := _LINK.split(text)) > 1:
        return "".join(part.lower() if at % 2 else spaced_terms(part) for at, part in enumerate(parts))
    pieces = text.encode(errors="replace").translate(_LOWER_OR_SPACE).decode()
    return _ODD_PIECE.sub(_odd_piece_terms, f" {pieces} ")


def in_vocabulary(term: str) -> bool:
    """Links and numbers can be searched for, but are too many and too unlike names to be listed."""
    return not (term.isdigit() or "://" in term)


def sound_code(term: str) -> str | None:
    """A word that mixes scripts would be sounded by its Latin letters alone, so it gets no code."""
    return metaphone(term.removeprefix("#")) if max(term) < "\u0250" else None


def day_number(day: date) -> int:
    return day.toordinal() - _EPOCH


def day_date(number: int) -> date:
    return date.fromordinal(number + _EPOCH)


# No token of a text starts with `=`, `%` or `$`, so these cannot be mistaken for one.
def author_token(author: str) -> str:
    name = author.lower() if author.isascii() and author.isalnum() else plain(author).removeprefix("@")
    return f"={name}" if name.isalnum() else f"=={name.encode().hex()}"


def day_token(day: int) -> str:
    return f"%{day}"


def period_token(period: int) -> str:
    """A period is `DAYS_A_PERIOD` days, so that a long range of dates needs few tokens."""
    return f"${period}"


@lru_cache(maxsize=1 << 14)
def date_tokens(day: int) -> str:
    return f"{day_token(day)} {period_token(day // DAYS_A_PERIOD)}"

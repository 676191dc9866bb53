"""Forms of a text in which differences that do not matter are gone."""

import re
import unicodedata

WORD = re.compile(r"\w+")
_ACCENTS = re.compile("[\u0300-\u036f]")


def fold(text: str) -> str:
    """NFKC, then case folding, then runs of white space to one space."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def plain(text: str) -> str:
    """Folded and without accents, so that `jose` equals `JOSÉ`. Names and searches compare this form."""
    if text.isascii():
        return " ".join(text.lower().split())
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", fold(text))))


def holds_name(text: str, name: str) -> bool:
    """Whether `name` stands in `text` as whole words. Both are in plain form."""
    return name in text and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text) is not None

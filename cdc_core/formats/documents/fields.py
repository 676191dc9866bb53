"""The checks and clean-up that every document gets, whatever file it came from."""

import re
import unicodedata
from hashlib import blake2b

from cdc_core.documents import PERSON, Document, Span
from cdc_core.errors import InputError
from cdc_core.formats.limits import MAX_FIELD, MAX_TEXT

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?[Ee]\+\d+")
_WHOLE = re.compile(r"\d+\.0")
_BREAKS = re.compile("[\t\r\n]")
# Twitter's tags for posts of only media, links, handles or hashtags, and its outdated ones.
_UNDETERMINED = dict.fromkeys(("zxx", "qam", "qct", "qht", "qme", "qst", "art"), "und")
_TAG = re.compile(r"\s*([a-z]{2,3})(?![^\W_])")
_SAME_TAGS = _UNDETERMINED | {"in": "id", "iw": "he", "ji": "yi"}


def storable(text: str) -> str:
    """NULs and halves of surrogate pairs become U+FFFD, one for one, so offsets hold."""
    return text if text.isascii() and "\0" not in text else _UNSTORABLE.sub("\ufffd", text)


def label(value: object, what: str) -> str | None:
    """An id or an author, as typed."""
    if value is None:
        return None
    if isinstance(value, str) and value.isalnum() and len(value) <= MAX_FIELD:
        return value
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise InputError(
            f"The {what} {str(value)[:60]} is neither text nor a whole number. Put it in quotes."
        )
    text = str(value)
    if len(text) > MAX_FIELD:
        raise InputError(f"The {what} {text[:40]!r}… is longer than the limit of {MAX_FIELD:,} characters.")
    return storable(text) if text.strip() else None


def is_rounded(value: object) -> bool:
    """Whether a spreadsheet or a data frame has turned an id into a floating-point number."""
    if isinstance(value, float):
        return abs(value) >= 2**53
    return isinstance(value, str) and _ROUNDED.fullmatch(value) is not None


def document_id(value: object) -> str:
    """Empty if the record has none."""
    if is_rounded(value):
        raise InputError(
            f"The id {value} is in scientific notation: a spreadsheet has rounded it, and its last digits "
            "are lost. Export the column again as text, or have ids made up with --id-column ''."
        )
    text = label(value, "id") or ""
    if _BREAKS.search(text):
        raise InputError(f"The id {text[:60]!r} holds a tab or a line break. Is the right column the id?")
    return text


def link(value: object) -> str | None:
    """Another document's id. A rounded one points nowhere, and data frames write 17 as 17.0."""
    if value is None or (isinstance(value, str) and value.isdigit() and len(value) <= MAX_FIELD):
        return value
    text = None if is_rounded(value) else label(value, "link")
    if text in ("NA", "NaN", "nan", "NULL", "None", "-1"):
        return None
    return text[:-2] if text and _WHOLE.fullmatch(text) else text


def language(tag: object) -> str | None:
    """`en` for `en-GB`. Anything that is not a language's tag counts as none."""
    found = _TAG.match(unicodedata.normalize("NFKC", tag).lower()) if isinstance(tag, str) else None
    return None if not found or found[1] in ("na", "nan") else _SAME_TAGS.get(found[1], found[1])


def mention_type(written: object) -> str:
    """Other tools write `per` or `PERSON`."""
    name = (label(written, "type") or PERSON).strip()
    return PERSON if unicodedata.normalize("NFKC", name).upper().rstrip(".") in (PERSON, "PERSON") else name


def checked_spans(spans: list[Span], text: str) -> list[Span]:
    for span in spans:
        if not 0 <= span.start < span.end <= len(text):
            raise InputError(
                f"The mention {span.start}–{span.end} does not lie in the text of {len(text):,} characters. "
                "Offsets count code points from 0, not bytes or UTF-16 units, and the end is exclusive."
            )
    return spans if len(spans) < 2 else list(dict.fromkeys(spans))


def finished(document: Document, place: str) -> Document:
    """`place` is the record's place in its file. It tells copies apart when an id has to be made up."""
    if len(document.text) > MAX_TEXT:
        raise InputError(
            f"The text has {len(document.text):,} characters, over the limit of {MAX_TEXT:,}. "
            "Split it into several documents."
        )
    document.text = storable(document.text)
    if not document.id:
        content = f"{place}\0{document.time}\0{document.author}\0{document.text}"
        document.id = "x" + blake2b(content.encode(), digest_size=10).hexdigest()
    return document

"""The language filter: the platform's tag where there is one, else a guess from the text."""

import re

from cdc_core.documents import Document
from cdc_core.errors import InputError

_CODE = re.compile(r"([a-z]{2,3})(?:[-_]\w+)*")
_NOT_PROSE = re.compile(r"https?://\S+|@\w+|^RT\b")


def language_codes(written: str) -> tuple[str, ...]:
    """`en-GB, fr` is `("en", "fr")`."""
    codes = []
    for part in written.replace(",", " ").split() or [written]:
        if not (match := _CODE.fullmatch(part.lower())):
            raise InputError(f"{part!r} is not a language code. Give ISO 639 codes, such as en or en,fr.")
        codes.append(match[1])
    return tuple(codes)


def language_of(document: Document) -> str | None:
    if document.lang:
        return document.lang
    import py3langid

    prose = _NOT_PROSE.sub(" ", document.text)
    return py3langid.classify(prose)[0] if any(map(str.isalpha, prose)) else None

"""What Twitter's account archive keeps beside tweets.js: the owner's handle and the text of long posts."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cdc_core.documents import Document
from cdc_core.errors import InputError
from cdc_core.formats.documents.fields import label
from cdc_core.formats.documents.json_splitting import PIECE, json_values, load_json
from cdc_core.formats.documents.platforms import unescaped
from cdc_core.formats.documents.times import parse_time
from cdc_core.formats.files import open_text

SIDE_FILES = ("account.js", "note-tweet.js")
_ADDRESSEES = re.compile(r"(?:@\w+ )*")
_SHARED_START = 20  # characters that a post and its long form must have in common


@dataclass(frozen=True)
class Archive:
    owner: str | None
    long_texts: dict[int, str]  # by the second they were posted in, as they do not give their post's id

    def complete(self, document: Document) -> None:
        document.author = document.author or self.owner
        if document.time is None or "…" not in document.text:
            return
        addressees = _ADDRESSEES.match(document.text)[0]  # type: ignore[index]
        start = document.text.removeprefix(addressees)[:_SHARED_START]
        for second in (0, -1, 1):
            text = self.long_texts.get(int(document.time) + second, "")
            if (at := text.find(start, 0, len(addressees) + _SHARED_START)) >= 0:
                document.text = addressees + text[at:]
                return


def read_archive(folder: Path) -> Archive:
    try:
        accounts = _entries(folder / SIDE_FILES[0], "account")
        notes = _entries(folder / SIDE_FILES[1], "noteTweet")
        return Archive(
            label(accounts[0]["username"], "handle") if accounts else None,
            {int(parse_time(n["createdAt"])): unescaped(n["core"]["text"]) for n in notes if "core" in n},
        )
    except (AttributeError, KeyError, TypeError) as error:
        raise InputError(
            f"account.js or note-tweet.js in {folder} is not as Twitter writes it ({error!r}). "
            "Move tweets.js to another folder to read it alone."
        ) from None


def _entries(path: Path, key: str) -> list[Any]:
    if not path.is_file():
        return []
    with open_text(path) as file:
        pieces = file.pieces(PIECE)
        return [load_json(text)[key] for _, text in json_values(next(pieces, ""), pieces, file)]

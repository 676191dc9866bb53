"""Recognises each JSON record by its keys, so one file may mix posts, pages and notices."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from cdc_core.documents import Document
from cdc_core.errors import InputError
from cdc_core.formats.documents import platforms
from cdc_core.formats.documents.archives import Archive
from cdc_core.formats.documents.columns import choose_columns, flat_document, listed
from cdc_core.formats.documents.fields import finished
from cdc_core.formats.documents.json_splitting import load_json
from cdc_core.formats.documents.native import given_spans
from cdc_core.formats.documents.options import ReadOptions
from cdc_core.formats.documents.platforms import Record

Outcome = Document | str | None
"""What became of one post: a document, the reason it was refused, or None if it was skipped."""

_NOTICES = frozenset(
    ("delete", "limit", "scrub_geo", "status_withheld", "user_withheld", "disconnect", "warning", "friends")
) | {"errors", "meta", "user_delete", "user_protect", "user_suspend", "withheld", "drop", "undrop"}
_V1_KEYS = frozenset(("id_str", "retweeted_status", "extended_tweet", "in_reply_to_status_id"))
_V2_KEYS = frozenset(("edit_history_tweet_ids", "referenced_tweets", "public_metrics", "note_tweet"))


@lru_cache(maxsize=64)
def _key_places(keys: tuple[str, ...], options: ReadOptions) -> dict[str, str]:
    return {field: keys[at] for field, at in choose_columns(keys, options.columns(), strict=False).items()}


@dataclass(frozen=True)
class JsonParser:
    """Any JSON record. Readers try `tidy_document` first, unless keys are named."""

    options: ReadOptions
    named: bool  # the user has named keys, so records are taken as flat
    archive: Archive | None = None

    def __call__(self, text: str, ordinal: int) -> list[Outcome]:
        outcomes: list[Outcome] = []
        for at, (post, includes) in enumerate(_posts(load_json(text), ({}, {}))):
            try:
                document = self.document(post, includes)
                if document and self.archive:
                    self.archive.complete(document)
                has_text = document is not None and document.text.strip()
                place = f"{ordinal}.{at}" if at else str(ordinal)
                outcomes.append(finished(document, place) if document and has_text else None)
            except InputError as error:
                outcomes.append(str(error))
            except (AttributeError, KeyError, TypeError, ValueError) as error:
                outcomes.append(f"A field is missing or is not as its platform writes it ({error!r:.100}).")
        return outcomes or [None]

    def document(self, post: Any, includes: tuple[Record, Record]) -> Document | None:
        """None for a notice or an event that is not a post."""
        if not isinstance(post, dict):
            raise InputError(f'Expected an object such as {{"text": "…"}}, but found {post!r:.60}.')
        keys = post.keys()
        if self.named or ("text" in keys and "time" in keys) or _has_offsets(post):
            return self.flat(post)
        if "did" in keys and "kind" in keys:
            commit = post.get("commit") or {}
            if commit.get("collection") != platforms.BLUESKY_POST or commit.get("operation") != "create":
                return None
            uri = platforms.jetstream_uri(post)
            return platforms.bluesky(commit["record"], uri, post["did"], post.get("time_us"))
        if "uri" in keys and isinstance(post.get("record"), dict):
            return platforms.bluesky(
                post["record"], post["uri"], post["author"]["did"], post.get("indexedAt")
            )
        if "content" in keys and isinstance(post.get("account"), dict):
            return platforms.mastodon(post)
        if "created_utc" in keys and ("body" in keys or "title" in keys):
            return platforms.reddit(post)
        if "text" in keys or "full_text" in keys:
            if keys & _V1_KEYS or ("created_at" in keys and isinstance(post.get("user"), dict)):
                return platforms.twitter_v1(post)
            if any(includes) or keys & _V2_KEYS or {"author_id", "created_at"} <= keys:
                return platforms.twitter_v2(post, *includes)
        elif keys & _NOTICES or {"event", "payload"} <= keys:
            return None
        return self.flat(post)

    def flat(self, record: Record) -> Document | None:
        values = {field: record[key] for field, key in _key_places(tuple(record), self.options).items()}
        if "text" not in values:
            raise InputError(
                f'The record has no "{self.options.text_column or "text"}". Its keys are '
                f"{listed(list(record)) or 'none'}; name the one with the text with --text-column."
            )
        text = values["text"]
        if text is None:
            return None
        if not isinstance(text, str):
            raise InputError(f"The text must be a string, but it is {text!r:.60}.")
        if isinstance(author := values.get("author"), dict):
            values["author"] = next(filter(None, map(author.get, ("username", "handle", "name", "id"))), None)
        document = flat_document(text, values, self.options.date_order)
        document.mentions = given_spans(record.get("mentions"), text)
        return document


def _has_offsets(post: Record) -> bool:
    spans = post.get("mentions")
    return "text" in post and isinstance(spans, list) and all(isinstance(each, dict) for each in spans)


def _posts(value: Any, includes: tuple[Record, Record]) -> Iterator[tuple[Any, tuple[Record, Record]]]:
    """Opens the pages and envelopes that APIs put around posts."""
    if isinstance(value, list):
        for each in value:
            yield from _posts(each, includes)
        return
    if isinstance(value, dict) and "text" not in value and "id" not in value:
        if isinstance(given := value.get("includes"), dict):
            includes = (_by_id(given.get("tweets")), _by_id(given.get("users")))
        if value.get("event") == "update" and isinstance(value.get("payload"), str):  # Mastodon's stream
            yield load_json(value["payload"]), includes
            return
        for key in ("data", "statuses", "results", "children", "posts", "feed", "post", "tweet", "tweets"):
            if isinstance(value.get(key), dict | list):
                yield from _posts(value[key], includes)
                return
    yield value, includes


def _by_id(items: object) -> Record:
    if not isinstance(items, list):
        return {}
    return {each["id"]: each for each in items if isinstance(each, dict) and isinstance(each.get("id"), str)}

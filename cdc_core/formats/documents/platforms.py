"""One post of Twitter, Mastodon, Bluesky or Reddit as a document, with the text that its author saw."""

import html
import re
from collections.abc import Mapping
from typing import Any

from cdc_core.documents import Document
from cdc_core.errors import InputError
from cdc_core.formats.documents.fields import document_id, label, language, link
from cdc_core.formats.documents.times import parse_time

Record = Mapping[str, Any]

BLUESKY_POST = "app.bsky.feed.post"
REDDIT_GONE = ("[deleted]", "[removed]")
_TAG = re.compile(r"</?[A-Za-z][^<>]*>")
_LINE_END = re.compile(r"<br ?/?>|</li>")
_BLOCK_END = re.compile(r"</(?:p|pre|h[1-6]|ul|ol)>")
_RETWEET = re.compile(r"RT @(\w+): ")


def unescaped(text: str) -> str:
    """Twitter and Reddit escape only these three; `html.unescape` would spoil `?a=1&copy=2`."""
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def _document(
    text: str, name: object, time: object, author: object, lang: object = None, **links: object
) -> Document:
    return Document(
        id=document_id(name),
        text=text,
        time=None if time is None else parse_time(time),
        author=label(author, "author"),
        lang=language(lang),
        reply_to=link(links.get("reply_to")),
        retweet_of=link(links.get("retweet_of")),
        thread=link(links.get("thread")),
    )


def _retweeted(own_text: str, author: str | None, full_text: str) -> str:
    if author is None and (found := _RETWEET.match(own_text)):
        author = found[1]
    return f"RT @{author}: {full_text}" if author and full_text else own_text


def _v1_text(tweet: Record) -> str:
    extended = tweet.get("extended_tweet") or {}
    return extended.get("full_text") or tweet.get("full_text") or tweet.get("text") or ""


def _v1_id(tweet: Record, key: str = "id") -> object:
    return tweet.get(f"{key}_str") or tweet.get(key)  # JavaScript tools round the numeric one


def _v1_author(tweet: Record) -> Any:
    user = tweet.get("user") or {}
    return user if isinstance(user, str) else user.get("screen_name")


def twitter_v1(tweet: Record) -> Document:
    """Also a tweet of the account archive."""
    text = _v1_text(tweet)
    if original := tweet.get("retweeted_status"):
        text = _retweeted(text, _v1_author(original), _v1_text(original))
    return _document(
        unescaped(text),
        _v1_id(tweet),
        tweet.get("created_at"),
        _v1_author(tweet) or _v1_id(tweet.get("user") or {}),
        tweet.get("lang"),
        reply_to=_v1_id(tweet, "in_reply_to_status_id"),
        retweet_of=_v1_id(original or {}),
    )


def _v2_text(tweet: Record) -> str:
    return (tweet.get("note_tweet") or {}).get("text") or tweet.get("text") or ""


def twitter_v2(tweet: Record, tweets: Record, users: Record) -> Document:
    """`tweets` and `users` are a page's `includes` by id. twarc2's flat form has them inside the tweet."""

    def username(of: Record) -> Any:
        return (of.get("author") or users.get(of.get("author_id", "")) or {}).get("username")

    references = {each["type"]: each for each in tweet.get("referenced_tweets") or ()}
    text = _v2_text(tweet)
    if retweeted := references.get("retweeted"):
        original = tweets.get(retweeted["id"], retweeted)
        text = _retweeted(text, username(original), _v2_text(original))
    return _document(
        unescaped(text),
        tweet.get("id"),
        tweet.get("created_at"),
        username(tweet) or tweet.get("author_id"),
        tweet.get("lang"),
        reply_to=references.get("replied_to", {}).get("id"),
        retweet_of=references.get("retweeted", {}).get("id"),
        thread=tweet.get("conversation_id"),
    )


def _mastodon_text(status: Record) -> str:
    """Servers sanitise this HTML, so patterns will do; `HTMLParser` takes minutes over unclosed tags."""
    text = _BLOCK_END.sub("\n\n", _LINE_END.sub("\n", status.get("content") or ""))
    text = html.unescape(_TAG.sub("", text)).strip()
    return "\n\n".join(filter(None, (status.get("spoiler_text"), text)))


def mastodon(status: Record) -> Document:
    original = status.get("reblog") or {}
    text = _mastodon_text(original or status)
    return _document(
        _retweeted("", original["account"]["acct"], text) if original else text,
        status.get("id"),
        status.get("created_at"),
        status["account"].get("acct"),
        (original or status).get("language"),
        reply_to=status.get("in_reply_to_id"),
        retweet_of=original.get("id"),
    )


def jetstream_uri(event: Record) -> str:
    return f"at://{event['did']}/{BLUESKY_POST}/{event['commit']['rkey']}"


def bluesky(post: Record, uri: str, author: object, received: object) -> Document:
    reply = post.get("reply") or {}
    try:
        time: object = parse_time(post.get("createdAt"))
    except InputError:  # the author's own app writes this field, and nothing checks it
        time = received
    return _document(
        post.get("text") or "",
        uri,
        time,
        author,
        next(iter(post.get("langs") or ()), None),
        reply_to=reply.get("parent", {}).get("uri"),
        thread=reply.get("root", {}).get("uri"),
    )


def reddit_id(item: Record) -> str | None:
    """Comments and submissions are numbered apart, so a submission keeps its `t3_` prefix."""
    name = label(item.get("id"), "id")
    return name and (name if "body" in item else f"t3_{name}")


def reddit(item: Record) -> Document:
    parts = [item["body"]] if "body" in item else [item.get("title"), item.get("selftext")]
    time, author = item.get("created_utc"), item.get("author")
    return _document(
        unescaped("\n\n".join(part for part in parts if part and part not in REDDIT_GONE)),
        reddit_id(item),
        time,
        None if author in REDDIT_GONE else author,
        reply_to=(link(item.get("parent_id")) or "").removeprefix("t1_"),
        thread=item.get("link_id") if "body" in item else reddit_id(item),
    )

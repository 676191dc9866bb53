"""Which column of a table, or key of a flat JSON record, holds which field."""

import re
from collections.abc import Mapping, Sequence

from cdc_core.documents import Document
from cdc_core.errors import InputError
from cdc_core.formats.delimited import header_key
from cdc_core.formats.documents.fields import document_id, label, language, link
from cdc_core.formats.documents.times import parse_time

# Best first. These cover twarc-csv, twitwi, DMI-TCAT, rtweet, snscrape, twint and 4CAT.
_KNOWN_HEADERS = {
    "text": "full_text text tweet_text raw_content tweet content body message post_text status_text "
    "comment_text comment_body comment post tweets selftext sentence",
    "id": "id_str id tweet_id status_id post_id doc_id document_id comment_id message_id doc twitter_id "
    "text_id uri",
    "time": "time timestamp_utc created_at created_utc timestamp datetime date_time date tweet_created_at "
    "tweet_created tweet_time tweet_date created posted_at published_at published posted",
    "author": "author author_username user_screen_name screen_name from_user_name username handle user "
    "user_name author_name author_id user_id",
    "lang": "lang language tweet_lang tweet_language",
    "reply_to": "reply_to in_reply_to_status_id_str in_reply_to_status_id in_reply_to_tweet_id "
    "in_reply_to_id referenced_tweets_replied_to_id reply_to_status_id to_tweetid parent_id",
    "retweet_of": "retweet_of retweeted_id retweeted_status_id retweet_status_id retweet_id "
    "referenced_tweets_retweeted_id",
    "thread": "thread thread_id conversation_id link_id",
    "genre": "genre",
}
_NO_TIME = frozenset(("", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "-"))
_CLOCK = re.compile(r"\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?", re.IGNORECASE)


def _squeezed(header: str) -> str:
    return header_key(header).replace("_", "")


_KNOWN = {field: [_squeezed(name) for name in names.split()] for field, names in _KNOWN_HEADERS.items()}


def option_for(field: str) -> str:
    return f"--{field.replace('_', '-')}-column"


def has_column(headers: Sequence[str], field: str, named: Mapping[str, str]) -> bool:
    name = named.get(field)
    wanted = [_squeezed(name)] if name else _KNOWN[field]
    return any(_squeezed(header) in wanted for header in headers)


def choose_columns(headers: Sequence[str], named: Mapping[str, str], strict: bool = True) -> dict[str, int]:
    """Each field's place in `headers`. With `strict`, a named column that is missing is an error."""
    keys = [_squeezed(header) for header in headers]
    places = {}
    for field, name in named.items():
        if not name:
            continue
        if name in headers:
            places[field] = headers.index(name)
        elif name.isdecimal() and 1 <= int(name[:9]) <= len(headers):
            places[field] = int(name) - 1
        elif _squeezed(name) and _squeezed(name) in keys:
            places[field] = keys.index(_squeezed(name))
        elif strict:
            raise InputError(
                f"There is no column {name!r} for {option_for(field)}. The columns are {listed(headers)}."
            )
    for field, known in _KNOWN.items():
        if field not in named:
            found = (keys.index(key) for key in known if key in keys)
            if (place := next((at for at in found if at not in places.values()), None)) is not None:
                places[field] = place
    if "time" in places and {"date", "time"} <= set(keys) and keys[places["time"]] in ("date", "time"):
        places["date"], places["time"] = keys.index("date"), keys.index("time")
    return places


def listed(headers: Sequence[str]) -> str:
    names = [repr(header.strip()[:40]) for header in headers[:40]]
    return ", ".join(names) + (", …" if len(headers) > len(names) else "")


def written_time(values: Mapping[str, object]) -> object:
    """A date and a time of day may stand in columns of their own."""
    time, date = values.get("time"), values.get("date")
    if isinstance(date, str) and (not time or (isinstance(time, str) and _CLOCK.fullmatch(time))):
        time = f"{date} {time or ''}".strip()
    return None if isinstance(time, str) and time.strip().lower() in _NO_TIME else time


def flat_document(text: str, values: Mapping[str, object], date_order: str | None) -> Document:
    time = written_time(values)
    return Document(
        id=document_id(values.get("id")),
        text=text,
        time=None if time is None else parse_time(time, date_order),
        author=label(values.get("author"), "author"),
        lang=language(values.get("lang")),
        reply_to=link(values.get("reply_to")),
        retweet_of=link(values.get("retweet_of")),
        thread=link(values.get("thread")),
        genre=label(values.get("genre"), "genre"),
    )

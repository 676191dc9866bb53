"""All posts here are made up, in the shapes that the platforms document."""

import json

import pytest

from cdc_core.documents import Document
from cdc_core.errors import InputError
from cdc_core.formats.documents import read_chunks, read_deletions, read_documents

NOON, V1_NOON, ISO_NOON = 1309521600, "Fri Jul 01 12:00:00 +0000 2011", "2011-07-01T12:00:00.000Z"
POST = "at://did:plc:ann/app.bsky.feed.post/"


def v1(name, text, author="ann", **more):
    return {
        "id": 1e18,
        "id_str": name,
        "created_at": V1_NOON,
        "text": text,
        "user": {"screen_name": author},
    } | more


def jetstream(operation, collection="post", **record):
    commit = {
        "operation": operation,
        "collection": f"app.bsky.feed.{collection}",
        "rkey": "k",
        "record": record,
    }
    return {"did": "did:plc:ann", "time_us": NOON * 10**6, "kind": "commit", "commit": commit}


LONG = v1("1", "Roger &amp; Mi…", "bob", extended_tweet={"full_text": "Roger &amp; Mirka &lt;3 ?a&copy=1"})
V1 = [
    v1("2", "RT @bob: Rog…", retweeted_status=LONG, lang="in"),
    {"limit": {"track": 5}},
    v1("3", "&amp;lt;", in_reply_to_status_id_str="2", lang="qme"),
]


@pytest.mark.parametrize(
    "content",
    [
        V1,
        json.dumps(V1),
        json.dumps(V1, indent=2),
        json.dumps({"statuses": V1}, indent=1),
        "".join(json.dumps(tweet, indent=2) for tweet in V1),
    ],
    ids=["lines", "array", "indented", "search", "one after another"],
)
def test_twitter_v1(read, content):
    assert read(content) == (
        [
            Document("2", "RT @bob: Roger & Mirka <3 ?a&copy=1", NOON, "ann", lang="id", retweet_of="1"),
            Document("3", "&lt;", NOON, "ann", lang="und", reply_to="2"),
        ],
        [],
    )


def test_twitter_v2_pages_streams_and_flat_tweets_agree(read):
    original = {"id": "1", "author_id": "8", "text": "Rog…", "note_tweet": {"text": "Roger &amp; Mirka"}}
    ann, bob = {"id": "7", "username": "ann"}, {"id": "8", "username": "bob"}
    tweet = {
        "id": "2",
        "author_id": "7",
        "created_at": ISO_NOON,
        "text": "RT @bob: R…",
        "conversation_id": "2",
    }
    short = tweet | {"referenced_tweets": [{"type": "retweeted", "id": "1"}]}
    flat = tweet | {"author": ann, "referenced_tweets": [{"type": "retweeted", "author": bob} | original]}
    includes = {"tweets": [original], "users": [ann, bob]}
    records = [
        {"data": [short], "includes": includes},
        {"data": short, "includes": includes},
        flat,
        {"meta": {}},
    ]
    expected = Document("2", "RT @bob: Roger & Mirka", NOON, "ann", retweet_of="1", thread="2")
    assert read(records) == ([expected] * 3, [])


def test_an_account_archive_gives_its_owner_and_long_posts(saved, tmp_path):
    def script(name, kind, entries):
        return saved(f"window.YTD.{kind}.part0 = {json.dumps(entries, indent=2)}", f"archive/data/{name}.js")

    tweet = {
        "id_str": "1",
        "created_at": V1_NOON,
        "full_text": "@bob Roger played the best match of… https://t.co/x",
    }
    note = {"createdAt": ISO_NOON, "core": {"text": "Roger played the best match of his life"}}
    script("tweets", "tweets", [{"tweet": tweet}])
    script("account", "account", [{"account": {"username": "ann"}}])
    script("note-tweet", "note_tweet", [{"noteTweet": note}])
    private = script("direct-messages", "direct_messages", [{"text": "private"}])
    expected = Document("1", "@bob Roger played the best match of his life", NOON, "ann")
    assert list(read_documents(tmp_path / "archive")) == [expected]
    with pytest.raises(InputError, match=r"tweets\.js"):
        list(read_documents(private))


def test_mastodon(read):
    html = '<p>Roger &amp; <a href="x">@<span>mirka</span></a><br>it&#39;s &lt;b&gt;</p><p>Two</p>'
    status = {"id": "1", "created_at": ISO_NOON, "content": html, "account": {"acct": "bob@example.org"}}
    status |= {"spoiler_text": "Tennis", "language": "en-GB", "mentions": [{"acct": "mirka"}]}
    boost = {"id": "2", "created_at": ISO_NOON, "content": "", "account": {"acct": "ann"}, "reblog": status}
    text = "Tennis\n\nRoger & @mirka\nit's <b>\n\nTwo"
    assert read([{"event": "update", "payload": json.dumps(status)}, boost, boost | {"reblog": None}]) == (
        [
            Document("1", text, NOON, "bob@example.org", lang="en"),
            Document("2", f"RT @bob@example.org: {text}", NOON, "ann", lang="en", retweet_of="1"),
        ],
        [],
    )


def test_bluesky(read):
    reply = {"parent": {"uri": f"{POST}p"}, "root": {"uri": f"{POST}r"}}
    post = jetstream("create", text="Roger &amp;", createdAt="soon", langs=["en"], reply=reply)
    others = [jetstream("create", "like"), jetstream("delete"), {"did": "did:plc:ann", "kind": "identity"}]
    expected = Document(
        f"{POST}k", "Roger &amp;", NOON, "did:plc:ann", None, "en", f"{POST}p", None, f"{POST}r"
    )
    assert read([post, *others]) == ([expected], [])


def test_reddit_replies_point_at_the_ids_that_posts_get(read):
    base = {"created_utc": str(NOON), "author": "[deleted]", "link_id": "t3_a"}
    documents, _ = read(
        [
            base | {"id": "a", "title": "Roger", "selftext": "[removed]"},
            base | {"id": "a", "body": "&gt; yes", "parent_id": "t3_a"},
            base | {"id": "b", "body": "no", "parent_id": "t1_a"},
            base | {"id": "c", "body": "[deleted]"},
        ]
    )
    assert documents == [
        Document("t3_a", "Roger", NOON, thread="t3_a"),
        Document("a", "> yes", NOON, reply_to="t3_a", thread="t3_a"),
        Document("b", "no", NOON, reply_to="a", thread="t3_a"),
    ]


def test_flat_json_takes_the_same_names_as_tables(read):
    record = {"tweet_id": 1, "date": ISO_NOON, "user": {"username": "ann"}, "content": "a", "other": "b"}
    assert read([record])[0] == [Document("1", "a", NOON, "ann")]
    assert read([record], text_column="other")[0] == [Document("1", "b", NOON, "ann")]


def test_deletion_notices(saved):
    notices = [
        {"delete": {"status": {"id": 1e18, "id_str": "1"}}},
        {"data": {"delete": {"tweet": {"id": "2"}}}},
        {"id": "3", "action": "delete", "reason": "protected"},
        {"event": "delete", "payload": "4"},
        jetstream("delete"),
        {"id": "c", "created_utc": NOON, "body": "[removed]"},
    ]
    others = [
        *V1,
        jetstream("delete", "like"),
        {"delete": {"favorite": {"tweet_id": 9}}},
        {"id": "9", "text": "a"},
    ]
    assert list(read_deletions(saved(others + notices))) == ["1", "2", "3", "4", f"{POST}k", "c"]


@pytest.mark.parametrize("name", ["ids.txt", "ids.csv"])
@pytest.mark.parametrize(
    "content", ["007\r\n\r\n 12 \r\n", "id\n007\n12", "Tweet ID\n007\n12\n", "why;tweet_id\nx;007\ny;12\n"]
)
def test_lists_of_ids(saved, content, name):
    assert list(read_deletions(saved(content, name))) == ["007", "12"]


def test_a_json_array_of_ids(saved):
    assert list(read_deletions(saved('["007", 12]', "ids.json"))) == ["007", "12"]


def test_a_rounded_id_is_not_deleted(saved):
    with pytest.raises(InputError, match="rounded"):
        list(read_deletions(saved("3E+17\n")))


@pytest.mark.parametrize(
    ("name", "documents", "skipped", "problems"),
    [
        ("twitter-v1-stream.json.bz2", 1363, 137, 0),
        ("twitter-v1-array.json", 3, 0, 0),
        ("twitter-v2-pages.jsonl", 100, 0, 0),
        ("twitter-v2-flat.jsonl", 30, 0, 0),
        ("twitter-v2-stream.jsonl", 7, 0, 1),
        ("twitter-archive-tweets.js", 3, 0, 0),
        ("bluesky-jetstream.jsonl", 16, 136, 0),
        ("mastodon.json", 20, 0, 0),
        ("reddit-comments.bz2", 3137, 529, 0),
        ("twitwi-export.csv", 4, 0, 0),
        ("crisislex.csv", 1442, 0, 0),
    ],
)
def test_real_files(shared_data, name, documents, skipped, problems):
    parts = [chunk.parse() for chunk in read_chunks(shared_data / "formats" / name)]
    assert sum(len(part.documents) for part in parts) == documents
    assert sum(part.skipped for part in parts) == skipped
    assert sum(len(part.problems) for part in parts) == problems

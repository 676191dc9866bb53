"""Made-up posts in the shapes that scrapers, data frames and the platforms' current APIs give them."""

import io
import json
import struct
from datetime import UTC, datetime

import pyarrow as pa
import pytest
from pyarrow import parquet

from cdc_core.documents import Document, Span
from cdc_core.errors import InputError
from cdc_core.formats.documents import format_time, read_documents
from cdc_core.formats.documents.markup import html_text
from cdc_core.formats.files import zstd

NOON, ISO_NOON = 1309521600, "2011-07-01T12:00:00Z"
BSKY = "at://did:plc:ann/app.bsky.feed.post/"


def texts(result):
    documents, problems = result
    assert problems == []
    return [document.text for document in documents]


@pytest.mark.parametrize("zone", ["+0200", "200", "+02:00", "UTC+2", "CEST", "Europe/Paris"])
def test_a_column_of_zones_counts_for_times_that_name_none(read, zone):
    rows = f"2011-07-01,14:00,{zone},a\n2011-07-01,2011-07-01T12:00Z,{zone},b\n2011-07-01,12:00,,c\n"
    assert [document.time for document in read(f"date,time,timezone,text\n{rows}", "a.csv")[0]] == [NOON] * 3


def test_an_unknown_zone_and_an_unreadable_time_get_advice_that_works(read):
    table = "time,timezone,text\n2011-07-01 12:00,Eastern Time,a\n"
    assert "--zone-column ''" in read(table, "a.csv")[1][0].message
    assert read(table, "a.csv", zone_column="")[0][0].time == NOON
    record = [{"text": "a", "time": "2h"}]
    assert "--time-column ''" in read(record)[1][0].message
    assert texts(read(record, time_column="")) == ["a"]


def test_a_title_comes_before_its_body_and_not_before_a_comment(read):
    table = "title,selftext\nRoger,\nJo,won\nBo,[removed]\n"
    assert texts(read(table, "a.csv")) == ["Roger", "Jo\n\nwon", "Bo"]
    assert texts(read(table, "a.csv", text_column="selftext")) == ["won"]
    assert texts(read("title,comment\nA video,nice\n", "a.csv")) == ["nice"]


@pytest.mark.parametrize("dress", ["'{}'", '"=""{}"""', "'{}", "\t{}", "x{}", "ID:{}", "b'{}'"])
def test_long_ids_and_links_come_out_the_same_however_they_are_dressed(read, dress):
    one, two = "300000000000000011", "300000000000000012"
    table = f"id,text,reply_to\n{dress.format(two)},a,{dress.format(one)}\n"
    assert read(table, "a.csv") == ([Document(two, "a", reply_to=one)], [])


def test_short_ids_too_but_our_own_format_keeps_them_as_typed(read):
    table = 'id,text,reply_to\n17.0,a,<NA>\n"1,234",b,17.0\n1.5,c,[]\n'
    assert [(d.id, d.reply_to) for d in read(table, "a.csv")[0]] == [
        ("17", None),
        ("1234", "17"),
        ("1.5", None),
    ]
    assert read([{"tweet_id": "'7'", "text": "a"}, {"id": "'7'", "text": "&amp;"}])[0] == [
        Document("7", "a"),
        Document("'7'", "&amp;"),
    ]
    assert read("id,text\n'7',&amp;\n", "a.csv", verbatim=True)[0] == [Document("'7'", "&amp;")]


def test_a_spreadsheet_s_numbers_that_lose_nothing(read):
    table = "id,date,time,text,reply_to\n1.02E+02,40725,12:00,a,\uff11\uff10\uff11\n"
    assert read(table, "a.csv") == ([Document("102", "a", NOON, reply_to="101")], [])


def test_a_column_of_ids_that_end_in_zeros_was_rounded(read):
    rounded = "id,text\n451234567890123000,a\n451234567890987000,b\n"
    documents, problems = read(rounded, "a.csv")
    assert (documents, ["spreadsheet" in problem.message for problem in problems]) == ([], [True, True])
    assert texts(read(rounded + "451234567890987001,c\n", "a.csv")) == ["a", "b", "c"]
    (document,), (problem,) = read("id,text,reply_to\n1,a,1451234567890120000\n", "a.csv")
    assert (document.reply_to, "--reply-to-column" in problem.message) == (None, True)


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.txt", "451234567890123001\n451234567890123002\n"), ("a.csv", "tweet_id\n'451234567890123001'\n")],
)
def test_a_list_of_ids_is_not_taken_for_posts(read, name, content):
    with pytest.raises(InputError, match="only the ids"):
        read(content, name)


def test_python_s_bytes_are_named(read):
    documents, (problem,) = read("text\nb'caf\\xc3\\xa9'\nb'day party\n", "a.csv")
    assert ([document.text for document in documents], ".decode()" in problem.message) == (
        ["b'day party"],
        True,
    )


def test_a_stray_byte_gets_advice_that_works_and_spoils_one_row_of_utf_8(read):
    content = b"id,text\n1,a\x90b\n"
    with pytest.raises(InputError, match="--encoding latin-1"):
        read(content, "a.csv", encoding="windows-1252")
    assert len(texts(read(content, "a.csv", encoding="latin-1"))) == 1
    documents, (problem,) = read(content + "2,Привет\n".encode(), "a.csv")
    assert (documents, problem.line) == ([Document("2", "Привет")], 2)


@pytest.mark.parametrize(
    ("written", "seen"),
    [
        ("Tom &amp; Jo&#39;s &quot;day&quot; &amp;lt;", 'Tom & Jo\'s "day" &lt;'),
        ("?a=1&copy=2 &notaname; I <3 <s> a<b", "?a=1&copy=2 &notaname; I <3 <s> a<b"),
        ("<script>alert(1)</script> <img src=x>", "<script>alert(1)</script> <img src=x>"),
        ("Roger<br>Jo <3 <Ann> &copy=2", "Roger\nJo <3 <Ann> &copy=2"),
        ("<b>Ro</b>ger<div>Jo</div><script>x</script>Bo", "Roger\n\nJo\n\nBo"),
        ("<table><tr><td>Roger</td><td>Jo</td></tr></table>", "Roger\nJo"),
    ],
)
def test_markup_leaves_tables_and_other_tools_json_but_not_text_with_offsets(read, written, seen):
    assert texts(read(f"id\ttext\n1\t{written}\n", "a.tsv")) == texts(read([{"body": written}])) == [seen]
    assert texts(read([{"body": written, "mentions": [{"start": 0, "end": 3}]}])) == [written]


def test_unclosed_tags_are_quick():
    """A parser that is quadratic in them takes minutes."""
    assert html_text("<b>" * 50_000 + "Roger" + "<a " * 50_000) == "Roger"


def test_lists_of_handles_are_not_mentions(read):
    account = {"screen_name": "bob", "id": "2"}
    records = [
        {"tweet": "Roger", "mentions": [], "reply_to": []},
        {"text": "Roger", "mentions": [], "hashtags": []},
        {"text": "@bob Roger", "mentions": [account], "reply_to": [account]},
        {"id": "1", "text": "@bob Roger", "mentions": [{"start": 0, "end": 4, "username": "bob"}]},
        {"text": "Roger", "mentions": []},
    ]
    assert [(d.mentions, d.reply_to) for d in read(records * 2)[0]] == ([(None, None)] * 4 + [([], None)]) * 2


def test_paths_lead_into_objects_and_through_lists(read):
    nested = {"item": {"id": 4, "by": {"name": "ann"}, "caption": {"text": "Roger"}}}
    assert "--text-column 'item.caption.text'" in read([nested])[1][0].message
    records = [nested, {"item": {"id": 5, "caption": None}}]
    options = {"text_column": "item.caption.text", "author_column": "item.by.name"}
    assert read(records, **options) == ([Document("4", "Roger", author="ann")], [])
    chat = {"id": 9, "log": [{"id": 1, "says": ["go ", {"text": "Roger"}]}, {"id": 2, "says": "Jo"}]}
    assert read([chat], text_column="log.says")[0] == [Document("1", "go Roger"), Document("2", "Jo")]
    assert texts(read([chat], text_column="log.1.says")) == ["Jo"]
    assert texts(read([{"data.body": "flat"}], text_column="data.body")) == ["flat"]


@pytest.mark.parametrize(
    "frame",
    [
        {"id": {"0": 1, "1": 2}, "text": {"0": "a", "1": "b"}},
        {"id": [1, 2], "text": ["a", "b"]},
        {"0": {"id": 1, "text": "a"}, "1": {"id": 2, "text": "b"}},
        {"columns": ["id", "text"], "index": [0, 1], "data": [[1, "a"], [2, "b"]]},
        {"schema": {}, "data": [{"id": 1, "text": "a"}, {"id": 2, "text": "b"}]},
        {"id": 7, "name": "a chat", "messages": [{"id": 1, "text": "a"}, {"id": 2, "text": "b"}]},
    ],
)
@pytest.mark.parametrize("options", [{}, {"text_column": "text"}])
def test_a_whole_table_in_one_object(read, frame, options):
    assert read(json.dumps(frame), "a.json", **options) == ([Document("1", "a"), Document("2", "b")], [])


def test_parquet(read):
    table = pa.table(
        {
            "tweet_id": [300000000000000011, 2],
            "created_at": pa.array([datetime.fromtimestamp(NOON, UTC), None], pa.timestamp("ns", "UTC")),
            "text": ["Roger é".encode(), b"A &amp; B"],
            "user": [{"screen": "ann"}, None],
            "mentions": [[{"start": 0, "end": 5}], None],
            "photo": [b"\xff", None],
        }
    )
    parquet.write_table(table, out := io.BytesIO())
    assert read(out.getvalue(), author_column="user.screen") == (
        [Document("300000000000000011", "Roger é", NOON, "ann", [Span(0, 5)]), Document("2", "A & B")],
        [],
    )
    with pytest.raises(InputError, match="damaged"):
        read(out.getvalue()[:-20])


def test_one_bad_byte_in_parquet_costs_no_post(read):
    parquet.write_table(pa.table({"text": [b"Roger", b"Ren\xe9 wins"]}), out := io.BytesIO())
    assert texts(read(out.getvalue())) == ["Roger", "Ren\ufffd wins"]


def test_zstd_may_begin_with_a_skippable_frame(read):
    assert texts(read(struct.pack("<III", 0x184D2A53, 4, 0) + zstd.compress(b"Roger\n"))) == ["Roger"]


def test_x_s_post_fields_and_a_scraper_s_retweet(read):
    page = {
        "data": [{"id": "2", "text": "RT @bob: R…", "referenced_posts": [{"type": "retweeted", "id": "1"}]}],
        "includes": {"posts": [{"id": "1", "text": "R…", "note_post": {"text": "Roger &amp; Jo"}}]},
    }
    original = {"id": 1, "rawContent": "Roger &amp; Jo", "user": {"username": "bob"}}
    scraped = {"id": 2, "rawContent": "RT @bob: R…", "retweetedTweet": original}
    assert read([page, scraped]) == ([Document("2", "RT @bob: Roger & Jo", retweet_of="1")] * 2, [])


def test_x_s_notices_are_skipped(read):
    withheld = {"id_str": "1", "withheld_in_countries": ["DE"], "withheld_scope": "status"}
    records = [
        withheld | {"text": "This Post from @ann has been withheld in Germany. Learn more."},
        withheld | {"text": "Roger"},
        {"data": {"tweet_edit": {"tweet": {"id": "1"}}}},
        {"data": {"user_profile_modification": {"user": {"id": "1"}}}},
        {"id": "1", "action": "delete"},
    ]
    assert texts(read(records)) == ["Roger"]


def test_an_archive_s_community_posts_and_a_thread_of_long_ones(saved, tmp_path):
    def script(name, kind, entries):
        saved(f"window.YTD.{kind}.part0 = {json.dumps(entries)}", f"archive/{name}.js")

    long = [f"Here is what I think of the final: {name} played well" for name in ("Roger", "Jo")]
    cut = [
        {"id_str": str(n), "created_at": ISO_NOON, "full_text": f"{text[:-6]}…"}
        for n, text in enumerate(long)
    ]
    script("tweets", "tweets", [{"tweet": cut[0]}])
    script("community-tweet", "community_tweet", [{"tweet": cut[1]}])
    script(
        "note-tweet",
        "note_tweet",
        [{"noteTweet": {"createdAt": ISO_NOON, "core": {"text": t}}} for t in long],
    )
    assert [document.text for document in read_documents(tmp_path / "archive")] == long[::-1]


@pytest.mark.parametrize(
    ("created", "kept"),
    [("2009-01-01T00:00:00Z", True), ("2011-07-03T00:00:00Z", False), ("1970-01-01T00:00:00Z", False)],
)
def test_jetstream_v2_and_impossible_times(read, created, kept):
    commit = {
        "did": "did:plc:ann",
        "seq": 1,
        "time": ISO_NOON,
        "collection": "app.bsky.feed.post",
        "rkey": "k",
    }
    payloads = [
        commit | {"operation": "create", "record": {"text": "Roger", "createdAt": created}},
        commit | {"operation": "delete"},
        {"did": "did:plc:ann", "seq": 2, "identity": {}},
    ]
    (document,), problems = read([{"$type": "message", "payload": payload} for payload in payloads])
    assert (document.id, format_time(document.time), problems) == (
        f"{BSKY}k",
        created if kept else ISO_NOON,
        [],
    )


def test_threads_give_every_post(read):
    def sky(text, **around):
        return {"post": {"uri": BSKY + text, "record": {"text": text}}, **around}

    def toot(text):
        return {"id": text, "content": f"<p>{text}</p>", "account": {"acct": "ann"}}

    def listing(text, replies=""):
        comment = {"id": text, "body": text, "created_utc": NOON, "replies": replies}
        more = {"kind": "more", "data": {"id": "z", "children": ["z"]}}
        return {"kind": "Listing", "data": {"children": [{"kind": "t1", "data": comment}, more]}}

    threads = [
        {"thread": sky("b", parent=sky("a"), replies=[sky("c"), {"uri": "at://x", "notFound": True}])},
        {"thread": [{"depth": n, "value": sky(text)} for n, text in enumerate("abc")]},
        {"ancestors": [toot("a")], "descendants": [toot("b"), toot("c")]},
        listing("a", listing("b", listing("c"))),
    ]
    assert texts(read(threads)) == list("abc" * 4)


@pytest.mark.parametrize("name", ["a.txt", "a.jsonl"])
def test_server_sent_events(read, name):
    status = json.dumps({"id": "1", "content": "<p>Roger</p>", "account": {"acct": "ann"}})
    stream = f":)\nevent: update\ndata: {status}\n\n:thump\nevent: delete\ndata: 7\n\n"
    assert read(stream, name) == ([Document("1", "Roger", author="ann")], [])
    assert texts(read(":) Roger\ndata: none\n", "a.txt")) == [":) Roger", "data: none"]

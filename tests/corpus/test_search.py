import random
import re
from collections import Counter
from datetime import date, timedelta
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.corpus import first_hits, planning, vocabulary
from annotator.corpus import search as search_module
from annotator.corpus.connections import TooSlow, reading
from annotator.corpus.postings import estimate_matches
from annotator.corpus.search import Search, search_corpus
from annotator.corpus.vocabulary import near_terms, spellings_holding, term_counts, terms_containing
from annotator.corpus.writing import add_documents
from annotator.store.project import Project
from annotator.web.app import create_app
from cdc_core.documents import Document, Span

TEXTS = [
    "José and JOSÉ and jose\u0301",
    "🚀 O’Brien met T-Swift AND left",
    'she said "no" 2*3 :)',
    "@name hello name",
    "go #RogerFederer and @rogerfederer_fan",
    "Roger Federer 🐝🐝",
    "#StraßeFederer",
    "Путин 习近平说",
    "Медведев #america #JohnCena",
    "see http://t.co/AbC in 2011",
    "Federrer wins, Fedderer too",
    "a #meteor shower, @meteor #Showers",
]


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    with Project(tmp_path_factory.mktemp("search"), create=True) as project:
        add_documents(project, [Document(str(n), text) for n, text in enumerate(TEXTS)])
        client = create_app(project).test_client()
        yield lambda route, **query: client.get(f"/api/v1/{route}", query_string=query)


@pytest.mark.parametrize(
    ("query", "marked"),
    [
        ("jose", {"0": ["José", "JOSÉ", "jose\u0301"]}),
        ("O'Brien", {"1": ["O’Brien"]}),
        ("T-Swift", {"1": ["T-Swift"]}),
        ("swift AND", {"1": ["Swift", "AND"]}),
        ("swift OR jose", {}),
        ('"', {"2": ['"', '"']}),
        ("*", {"2": ["*"]}),
        ("said :)", {"2": ["said", ":)"]}),
        ("@name", {"3": ["@name"]}),
        ("name", {"3": ["name", "name"]}),
        ("#RogerFederer", {"4": ["#RogerFederer"]}),
        ("🐝", {"5": ["🐝", "🐝"]}),
        ("federer", {"4": ["Federer", "federer"], "5": ["Federer"], "6": ["Federer"]}),
        ('"federer"', {"5": ["Federer"]}),
        ("roger federer", {"4": ["Roger", "Federer", "roger", "federer"], "5": ["Roger", "Federer"]}),
        ("“Roger Federer”", {"5": ["Roger Federer"]}),
        ('"roger fed"*', {"5": ["Roger Federer"]}),
        ('"federer roger"', {}),
        ("fedd*", {"10": ["Fedderer"]}),
        ("*derr*", {"10": ["derr"]}),
        ("john", {"8": ["John"]}),
        ("eric", {}),
        ("ПУТИН", {"7": ["Путин"]}),
        ("习近平", {"7": ["习近平"]}),
        ("http://t.co/AbC", {"9": ["http://t.co/AbC"]}),
        ('"meteor shower"', {"11": ["#meteor shower"]}),
        ('"meteor show"*', {"11": ["#meteor shower", "@meteor #Showers"]}),
        ('"@meteor shower"', {}),
        ("2011", {"9": ["2011"]}),
        ("", {}),
        ("\0", {}),
        ("NEAR(a b) tokens: ^x", {}),
    ],
)
def test_what_a_query_finds_and_marks(api, query, marked):
    first, reply = api("search", q=query, total="false").json, api("search", q=query).json
    assert first == reply | {"total": None}
    assert reply["total"] == len(marked)
    assert {
        hit["doc"]: [hit["text"][span["start"] : span["end"]] for span in hit["matches"]]
        for hit in reply["hits"]
    } == marked


@pytest.mark.parametrize(
    "query",
    [{"limit": -1}, {"since": "3/4/2011"}, {"since": "2012-01-01", "until": "2011-01-01"}, {"q": "a" * 1001}],
)
def test_bad_parameters_are_refused(api, query):
    assert api("search", **query).status_code == 400


@pytest.mark.parametrize(
    ("word", "method", "terms"),
    [
        ("Federer", "edit", ["federer", "fedderer", "federrer"]),
        ("federrer", "jaro-winkler", ["federrer", "federer", "fedderer"]),
        ("Pheddera", "metaphone", []),
        ("Phederer", "metaphone", ["federer", "fedderer", "federrer"]),
        ("Путин", "metaphone", ["путин"]),
        ("Ельцин", "metaphone", []),
        ("Roger Federrer", "edit", ["#rogerfederer"]),
        ("@nane", "edit", ["@name"]),
        ("rogerfed", "contains", ["#rogerfederer", "@rogerfederer_fan"]),
        ("2012", "edit", []),
        ("*", "edit", []),
    ],
)
def test_near_terms(api, word, method, terms):
    found = api("terms", q=word, method=method).json["terms"]
    assert [(near["term"], near["documents"]) for near in found] == [(term, 1) for term in terms]


def test_hits_carry_mentions_and_labels(project, client):
    add_documents(project, [Document("7", "🚀 Roger", 1309521600.0, "ann", [Span(2, 7)])])
    entity = client.post("/api/v1/entities", json={"name": "Roger Federer"}).json["id"]
    span = {"start": 2, "end": 7}
    client.post(
        "/api/v1/decisions",
        json={"id": "d", "kind": "label", "entity": entity, "mentions": [{"doc": "7", **span}]},
    )
    assert client.get("/api/v1/search?author=@Ann&until=2011-07-01").json["hits"] == [
        {
            "doc": "7",
            "text": "🚀 Roger",
            "time": "2011-07-01T12:00:00Z",
            "author": "ann",
            "mentions": [{**span, "type": "PER"}],
            "matches": [],
            "labels": [{**span, "entity": entity, "name": "Roger Federer", "unclear": False}],
        }
    ]


WORDS = ["roger", "rogers", "federer", "go", "#go", "#rogerfederer", "@federerfan", "@goroger", "wins", "!"]
PATTERNS = {
    "roger": r"(^| )roger( |$)|[#@]\w*roger",
    "federer": r"federer",
    "go": r"(^| )#?go( |$)",
    '"go roger"': r"(^| )#?go( !)* roger( |$)",
    '"go go go"': r"(^| )#?go(( !)* #?go){2}( |$)",
    "rog*": r"(^| )rog",
    "*oger*": r"oger",
    "#go": r"#go",
    "!": r"!",
}


@pytest.mark.parametrize("in_order", [True, False])
def test_totals_and_pages_agree_with_reading_every_post(project, monkeypatch, in_order):
    rng = random.Random(in_order)
    monkeypatch.setattr(search_module, "_ROWS_A_PROBE", 3)
    monkeypatch.setattr(search_module, "_FEW_TERMS", 2)
    monkeypatch.setattr(planning, "_UNCHECKED_SPELLINGS", 1)
    days = [rng.randrange(100) for _ in range(400)]
    days = sorted(days) if in_order else [None if day % 9 == 0 else day for day in days]
    posts = [
        Document(
            str(n),
            " ".join(rng.choices(WORDS, k=4)),
            None if day is None else day * 86400.0 + rng.choice([0, 86399]),
            rng.choice(["ann", "bo b"]),
        )
        for n, day in enumerate(days)
    ]
    add_documents(project, posts[:150])
    add_documents(project, posts[150:])
    for _ in range(120):
        parts = rng.sample(sorted(PATTERNS), rng.randrange(4))
        author = rng.choice([None, "bo b"]) if parts else "ann"
        low, high = rng.choice([(None, None), sorted(rng.sample(range(110), 2))])
        dates = [None if day is None else date(1970, 1, 1) + timedelta(day) for day in (low, high)]
        expected = [
            post.id
            for post, day in zip(posts, days, strict=True)
            if all(re.search(PATTERNS[part], post.text) for part in parts)
            and author in (None, post.author)
            and (low is None or (day is not None and low <= day <= high))
        ]
        search = Search(" ".join(parts), author, *dates)
        seconds = rng.choice([0, 60])
        monkeypatch.setattr(first_hits, "READING_SECONDS", seconds)
        first = [hit.document.id for hit in search_corpus(project, search, limit=7, total=False).hits]
        assert first == [doc for doc in expected if doc in first], search
        if seconds and not author and low is None:
            assert first == expected[:7], search
        offset = rng.randrange(len(expected) + 2)
        page = search_corpus(project, search, limit=7, offset=offset)
        assert page.total == len(expected), search
        assert [hit.document.id for hit in page.hits] == expected[offset : offset + 7], search
        paged, after = [], 0
        while after is not None:
            _, hits, after = search_corpus(project, search, limit=60, after=after)
            paged += [hit.document.id for hit in hits]
        assert paged == expected, search
    counts = Counter(word for post in posts for word in set(post.text.split()) - {"!"})
    assert term_counts(project, WORDS) == counts
    first_month = Search(until=date(1970, 2, 5))
    assert search_corpus(project, first_month).total == sum(day is not None and day <= 35 for day in days)


def test_hit_10001_is_reachable_and_a_slow_search_is_stopped(project, client, monkeypatch):
    add_documents(project, (Document(str(n), "Roger!") for n in range(10_002)))
    reply = client.get("/api/v1/search?q=roger&offset=10000").json
    assert (reply["total"], [hit["doc"] for hit in reply["hits"]]) == (10_002, ["10000", "10001"])
    monkeypatch.setattr(search_module, "QUERY_SECONDS", 0)
    with pytest.raises(TooSlow):
        search_corpus(project, Search("!"))
    assert term_counts(project, ["roger"]) == {"roger": 10_002}


def test_look_ups_see_posts_added_after_them(project):
    for number, name in enumerate(["David Bowie", "david bowies", "Davida"], 1):
        add_documents(project, [Document(name, f"{name} #ripbowie{number}", mentions=[Span(0, len(name))])])
        assert search_corpus(project, Search("bowie")).total == number
        assert len(terms_containing(project, "ripbow")) == number
        assert len(near_terms(project, "ripbowie")) == number
        assert len(spellings_holding(project, "David")) == min(number, 2)


@given(
    st.lists(st.text("abé", min_size=1, max_size=9), max_size=12),
    st.text("abé", max_size=6),
    st.integers(1, 20),
)
def test_the_scan_for_a_fragment_finds_what_a_plain_loop_does(terms, fragment, at_once):
    lines = vocabulary._Lines()
    lines.extend("\n".join(terms).encode())
    with patch.object(vocabulary, "_SCANNED_AT_ONCE", at_once):
        assert list(lines.containing(fragment)) == [term for term in terms if fragment and fragment in term]


def test_matches_are_estimated_well_whether_scattered_or_together(project):
    rng = random.Random(1)
    words = [["scattered"] * (rng.random() < 0.3) + ["rare"] * (n % 50 == 0) for n in range(4000)]
    for some in words[1000:1900]:
        some.append("together")
    add_documents(project, (Document(str(n), " ".join(["a", *some])) for n, some in enumerate(words)))
    counts = Counter(word for some in words for word in some)
    with reading(project) as db:
        assert [estimate_matches(db, word) for word in ("rare", "absent")] == [80, 0]
        for word in ("scattered", "together"):
            assert estimate_matches(db, word) == pytest.approx(counts[word], rel=0.15)

# ruff: noqa: F811
"""Which labels count, and when one response is called better."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cdc_core.documents import Document, Mention, Span
from cdc_core.errors import InputError
from cdc_core.formats.clusterings import Clustering, read_clustering
from cdc_core.formats.labelled import labelled_corpus
from cdc_core.metrics.analysis import KINDS, analyse
from cdc_core.metrics.evaluation import Settings, evaluate
from cdc_core.metrics.pairing import pair_spans
from tests.support.plain_metrics import best_total, plain_scores
from tests.support.scoring import letter_rows, namesake, write_rows  # noqa: F401

SPAN = {"start": 0, "end": 4}


def mention(doc, stream=SPAN):
    """The annotator's span is a little shorter than the stream's."""
    return {"doc": doc, "start": 0, "end": 3, "stream": stream}


def person(entity, docs, **details):
    return {"id": entity, "mentions": [mention(doc) for doc in docs], **details}


@pytest.fixture
def gold(tmp_path):
    def write(*people, **more):
        (tmp_path / "gold.json").write_text(json.dumps({"entities": people, **more}))
        return tmp_path / "gold.json"

    return write


@pytest.fixture
def scored(namesake, tmp_path):
    """Responses are written as `ab|cd`, or as rows."""

    def run(gold, *responses, options=()):
        rows = (letter_rows(each) if isinstance(each, str) else each for each in responses)
        paths = [write_rows(tmp_path / f"{number}.tsv", each) for number, each in enumerate(rows)]
        status, out, err = namesake("score", gold, *paths, *options, "--json")
        assert status == 0, err
        return json.loads(out)

    return run


def headline(result):
    return [result["metrics"][name]["f1"] for name in ("ceafe", "bcubed_people")]


spans = st.lists(
    st.tuples(st.integers(0, 9), st.integers(1, 4)).map(lambda s: (s[0], sum(s))), unique=True, max_size=7
)


@given(spans, spans)
def test_labels_are_paired_one_to_one_whatever_their_order(labels, stream):
    def dice(one, other):
        return 2 * len(set(range(*one)) & set(range(*other))) / (one[1] - one[0] + other[1] - other[0])

    paired = pair_spans(labels, stream)
    assert pair_spans(labels[::-1], stream[::-1]) == paired[::-1]
    pairs = [(label, span) for label, span in zip(labels, paired, strict=True) if span]
    assert len({span for _, span in pairs}) == len(pairs)
    assert {label for label, span in pairs if label == span} == set(labels) & set(stream)
    left, right = set(labels) - set(stream), set(stream) - set(labels)
    weights = np.array([[dice(a, b) for b in right] for a in left]).reshape(len(left), len(right))
    assert sum(dice(*pair) for pair in pairs if pair[0] != pair[1]) == pytest.approx(best_total(weights))
    assert all(dice(*pair) for pair in pairs)


mappings = st.dictionaries(st.sampled_from("abcdefghijkl"), st.sampled_from("wxyz"))


@given(mappings.filter(len), mappings, st.sets(st.sampled_from("abcdefghijkl")), st.booleans())
def test_omitted_mentions_are_singletons_and_unclear_ones_are_dropped(people, answers, unclear, complete):
    def clustering(mapping):
        return Clustering.from_rows([(doc, 0, 4, entity) for doc, entity in mapping.items()])

    labels = clustering(people)
    labels = replace(
        labels,
        stream={each: each for each in labels.mentions()},
        unclear=[Mention(doc, 0, 4) for doc in sorted(unclear)],
    )
    evaluation = evaluate(labels, clustering(answers), Settings(complete, resamples=0))
    kept = {doc: entity for doc, entity in answers.items() if doc in people or doc not in unclear}
    expected = plain_scores(people, {doc: doc for doc in people} | kept, complete)
    for name, values in evaluation.result.metrics.items():
        assert values["f1"] == pytest.approx(expected[name][2]), name
    analysis = analyse(evaluation)
    for each in analysis.people:
        assert [getattr(each, kind) for kind in KINDS] == [len(analysis.places(each, kind)) for kind in KINDS]
        assert each.missing == sum(people[doc] == each.id for doc in people.keys() - answers.keys())


def test_deleting_singletons_gains_nothing(gold, scored):
    whole, cut = scored(gold(person("p", "abcd"), person("q", "ef")), "ab|c|d|ef", "ab|ef")["responses"]
    assert whole["metrics"] == cut["metrics"]
    assert (whole["answered"], cut["answered"]) == (1, pytest.approx(4 / 6))


def test_the_streams_spans_count_unless_the_annotators_are_asked_for(gold, scored, namesake, tmp_path):
    path = gold({"id": "p", "mentions": [mention("a"), mention("b"), mention("c", None)]})
    report = scored(path, "ab")
    assert (headline(report["responses"][0]), report["gold"]["outside_stream"]) == ([1, 1], 1)
    assert "the stream has no mention for them: 1" in namesake("score", path, tmp_path / "0.tsv")[1]
    assert headline(json.loads(namesake("score", path, path, "--json")[1])["responses"][0]) == [1, 1]
    own = [(doc, 0, 3, "x") for doc in "abc"]
    assert headline(scored(path, own, options=["--spans", "annotated"])["responses"][0]) == [1, 1]
    assert scored(path, "ab", options=["--match", "overlap"])["responses"][0]["answered"] == pytest.approx(
        2 / 3
    )
    assert namesake("convert", path, "-o", "-", "--format", "tsv")[1].endswith("a\t0\t4\tp\nb\t0\t4\tp\n")
    assert "c\t0\t3" in namesake("convert", path, "-o", "-", "--format", "tsv", "--spans", "annotated")[1]


def test_unfinished_people_count_only_if_asked_for(gold, scored, namesake, tmp_path):
    path = gold(person("p", "ab"), person("q", "cd", complete=False))
    for options in ([], ["--complete"]):
        assert headline(scored(path, "ab|c|d", options=options)["responses"][0]) == [1, 1]
    provisional = scored(path, "ab|c|d", options=["--provisional"])["responses"][0]
    assert (provisional["marks"], provisional["metrics"]["ceafe"]["f1"]) == (
        ["provisional"],
        pytest.approx(2 / 3),
    )
    for options in ([], ["--json"]):
        _, out, err = namesake("score", path, tmp_path / "0.tsv", *options)
        assert (out + err).count("hunt is unfinished") == (out + err).count("hunt is unfinished: 1.") == 1
        assert err.count("--provisional") == 1
    assert "\tq" not in namesake("convert", path, "-o", "-", "--format", "tsv")[1]
    path = gold(person("q", "cd", complete=False), person("nobody", ""))
    for command in (["score", path, tmp_path / "0.tsv"], ["convert", path, "-o", tmp_path / "out.csv"]):
        status, out, err = namesake(*command)
        assert (status, out, "--provisional" in err) == (2, "", True)
        assert namesake(*command, "--provisional")[0] == 0


def test_gold_json_keeps_all_that_it_says(gold, namesake):
    label = mention("a") | {"text": "Ann", "by": "kim", "proposed_by": ["mine"]}
    said = {
        "name": "A",
        "aliases": [],
        "complete": False,
        "wikidata": "Q1",
        "type": "ORG",
        "first_name": "Ann",
    }
    path = gold(
        {"id": "p", **said, "mentions": [label, mention("b", None), {"doc": "c", "start": 1, "end": 2}]},
        format="namesake-gold",
        version=1,
        names=["Ann"],
        open_names=["Ann"],
        unclear=[mention("d")],
        checksums={"a": "0" * 16},
        release={"name": "r", "version": "1", "coverage": {"posts": [1, 2]}},
    )
    assert json.loads(namesake("convert", path, "-o", "-", "--format", "gold")[1]) == json.loads(
        path.read_text()
    )


def test_tables_show_the_biased_metrics_only_when_asked(gold, namesake, tmp_path):
    files = gold(person("p", "ab")), write_rows(tmp_path / "r.tsv", letter_rows("ab"))
    out = namesake("score", *files)[1]
    assert [word in out for word in ("CEAFe", "B³ per person", "Answered", "MUC")] == [
        True,
        True,
        True,
        False,
    ]
    assert "biased on partial gold" in namesake("score", *files, "--metrics", "muc")[1]


def test_one_is_better_only_if_both_metrics_show_it(gold, scored):
    def response(entity_of):
        return [(f"{n}-{k}", 0, 4, entity_of(n, k)) for n in range(40) for k in range(5)]

    path = gold(*(person(f"p{n}", [f"{n}-{k}" for k in range(5)]) for n in range(40)))
    strays = response(lambda n, k: f"e{n}" if k else f"stray{n}")
    junk = response(lambda n, k: f"e{n}" if k else "junk")
    perfect = response(lambda n, k: f"e{n}")
    report = scored(path, strays, junk, perfect)
    assert [each["better"] for each in report["verdicts"]] == [None, "second", "second"]
    assert "CEAFe favours" in report["verdicts"][0]["text"]
    assert scored(path, strays, perfect, options=["--metrics", "ceafe"])["verdicts"][0]["better"] is None
    larger = [*perfect, ("later", 0, 4, "new")]
    assert "different streams" in scored(path, strays, larger)["verdicts"][0]["text"]
    assert (
        scored(path, [row for row in strays if row[3][0] == "e"], larger)["verdicts"][0]["better"] == "second"
    )


@pytest.mark.parametrize("listed", [True, False])
def test_the_same_name_baseline_comes_with_the_texts(gold, scored, tmp_path, listed):
    texts = {"a": "A.nn", "b": "ANN!", "c": "Annie", "x": "ann "}
    lines = [
        {"id": doc, "text": text} | ({"mentions": [SPAN]} if listed else {}) for doc, text in texts.items()
    ]
    (tmp_path / "stream.jsonl").write_text("\n".join(map(json.dumps, lines)))
    path = gold(person("p", "abc"))
    report = scored(path, "abc|x", "abx|c", options=["--documents", tmp_path / "stream.jsonl"])
    assert report["baseline"]["metrics"] == report["responses"][1]["metrics"]
    assert len(report["verdicts"]) == 3
    assert scored(path, "abc|x")["baseline"] is None


def test_scores_name_the_release_and_readers_can_share_posts(gold, scored, namesake, tmp_path):
    coverage = {"posts": [5, 10], "mentions": [4, 8], "people": [2, 3]}
    release = {
        "name": "tweets",
        "version": "1.0",
        "split": "test",
        "coverage": coverage,
        "stream_mentions": 5,
    }
    path = gold(person("p", "abc"), person("q", "d"), release=release)
    assert "made on other posts" in scored(path, "abcyz|dx")["responses"][0]["warnings"][0]
    namesake("score", path, tmp_path / "0.tsv", "--tables", tmp_path / "out")
    said = "release tweets 1.0, test split: 50% of posts, 50% of mentions, 2 of 3 people"
    assert said in (tmp_path / "out/responses.csv").read_text()
    (tmp_path / "mine.txt").write_text("a\nb\nc\nd\nx\n")
    (tmp_path / "theirs.txt").write_bytes("\ufeffa\r\nb\r\n\r\ny\r\nz".encode())
    report = scored(
        path, "abcyz|dx", options=["--posts", tmp_path / "mine.txt", "--posts", tmp_path / "theirs.txt"]
    )
    assert headline(report["responses"][0]) == [1, 1]
    assert report["gold"]["release"]["coverage"] == {"posts": [2, 10], "mentions": [2, 8], "people": [1, 3]}
    (tmp_path / "theirs.txt").write_text("nothing\n")
    assert (
        "None of the 1 posts"
        in namesake("score", path, tmp_path / "0.tsv", "--posts", tmp_path / "theirs.txt")[2]
    )


def test_training_reads_the_streams_spans_and_adds_none(gold):
    documents = [Document(doc, "Anne Lee", mentions=[Span(0, 4)]) for doc in "abu"]
    documents += [Document("c", "anne", mentions=[]), Document("d", "Anne")]
    unsaid = [{"doc": doc, "start": 0, "end": 3} for doc in "bd"]
    path = gold({"id": "p", "mentions": [mention("a"), mention("c", None), *unsaid]}, unclear=[mention("u")])
    corpus = labelled_corpus("", documents, read_clustering(path))
    assert (
        list(corpus.entities)
        == [each for each, _ in corpus.mentions()]
        == [("a", 0, 4), ("b", 0, 4), ("d", 0, 3)]
    )
    assert corpus.outside_stream == 1
    with pytest.raises(InputError, match="1 of the 3 mentions"):
        labelled_corpus("", documents[1:], read_clustering(path))

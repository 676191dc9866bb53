import json
from itertools import pairwise, product

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.cli import namesake
from cdc_core.documents import Document, Span
from cdc_core.errors import InputError
from cdc_core.extraction.crf import tagger
from cdc_core.extraction.crf.features import BEGIN, EDGE, INSIDE, OUTSIDE, word_features
from cdc_core.extraction.crf.model import CrfModel
from cdc_core.extraction.crf.training import train_crf
from cdc_core.extraction.extractors import load_extractor
from cdc_core.extraction.scoring import score_spans
from cdc_core.formats.documents import read_documents

WORDS = ["Roger", "Federer", "roger", "Will", "Smith", "met", "the", "in", "Paris", "JOHN", "José", "Zzyx"]
PIECES = [*WORDS, " ", " ", " ", "\n", "'s", "-", ".", "#", "@", "🚀", "e\u0301", "http://t.co/x", "_", "7"]


@pytest.fixture(scope="module")
def model():
    return CrfModel.load()


def names(text):
    return [text[span.start : span.end] for span in load_extractor("crf").extract([text])[0]]


def best_by_trying_all(model, words):
    padded = [EDGE, EDGE, *words, EDGE, EDGE]

    def emission(at, label):
        return sum(
            model.weights[feature][slot][label]
            for slot in range(5)
            for group in word_features(padded[at + slot], model.usage)
            for feature in group
            if feature in model.weights
        )

    emissions = [[emission(at, label) for label in range(3)] for at in range(len(words))]
    valid = (
        labels
        for labels in product(range(3), repeat=len(words))
        if (OUTSIDE, INSIDE) not in pairwise((OUTSIDE, *labels))
    )
    labels = max(
        valid,
        key=lambda labels: (
            sum(model.transitions[a][b] for a, b in pairwise(labels))
            + sum(row[label] for row, label in zip(emissions, labels, strict=True))
        ),
    )
    found = []
    for word, label in zip(words, labels, strict=True):
        if label == BEGIN:
            found.append(word)
        elif label == INSIDE:
            found[-1] += " " + word
    return found


@settings(max_examples=60, derandomize=True, deadline=None)
@given(words=st.lists(st.sampled_from(WORDS), min_size=1, max_size=6))
def test_the_cached_decoder_equals_trying_every_labelling(model, words):
    assert names(" ".join(words)) == best_by_trying_all(model, words)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=14).map("".join), max_size=4))
def test_spans_are_clean_and_do_not_depend_on_the_batch(texts):
    extractor = load_extractor("crf")
    together = extractor.extract(texts)
    assert together == [extractor.extract([text])[0] for text in texts]
    for text, spans in zip(texts, together, strict=True):
        assert all(first.end <= second.start for first, second in pairwise(spans))
        for name in (text[span.start : span.end] for span in spans):
            assert name == name.strip(" .-'") != ""
            assert not set(name) & set("\n@#🚀/")


def test_a_full_cache_changes_nothing(model, monkeypatch):
    texts = [f"I met {first} {last} today" for first in WORDS for last in WORDS]
    monkeypatch.setattr(tagger, "CACHED_TOKENS", 8)
    extractor = tagger.CrfExtractor(model)
    assert [extractor.extract([text])[0] for text in texts] == tagger.CrfExtractor(model).extract(texts)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("happy birthday jessica😂😂", ["jessica"]),
        ("Will you watch Will Smith tonight?", ["Will Smith"]),
        ("an interview with Conan O'Brien, tonight", ["Conan O'Brien"]),
        ("so proud of #RogerFederer today", ["RogerFederer"]),
        ("Thanks, José Mourinho!", ["José Mourinho"]),
        ("David Bowie\nPaul McCartney", ["David Bowie", "Paul McCartney"]),
    ],
)
def test_raw_posts(text, expected):
    assert names(text) == expected


def test_training_on_a_users_files(tmp_path):
    rows = [
        {
            "text": f"{verb} {name} now",
            "mentions": [{"start": 5, "end": 5 + len(name)}] if verb == "ping" else [],
        }
        for verb in ("ping", "open")
        for name in ("zork", "blip", "quux", "frob", "wibble") * 6
    ]
    lines = [json.dumps({"id": str(at), **row}) for at, row in enumerate(rows)]
    marked, output = tmp_path / "marked.jsonl", tmp_path / "own.json.gz"
    marked.write_text("\n".join(lines))
    arguments = ["train-extractor", marked, "--unlabelled", marked, "--test", marked, "-o", output, "--json"]
    result = CliRunner().invoke(namesake, list(map(str, arguments)), catch_exceptions=False)
    assert json.loads(result.stdout)["test"]["f1"] == 1
    assert load_extractor(f"crf:{output}").extract(["ping glorp now", "open glorp now"]) == [
        [Span(5, 10)],
        [],
    ]


def test_training_needs_mentions():
    with pytest.raises(InputError, match="No document has a person mention"):
        train_crf([Document("1", "come on Roger!")])


def test_the_shipped_model_reaches_its_stated_score(shared_data):
    documents = list(read_documents(shared_data / "spans/wnut17-test/documents.jsonl"))
    found = load_extractor("crf").extract([document.text for document in documents])
    assert score_spans(documents, found).f1 >= 0.64

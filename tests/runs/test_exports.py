# ruff: noqa: F811
import gzip
import json

import msgspec
import pytest

from annotator.corpus.writing import add_documents
from annotator.decisions.gold import gold_document
from annotator.store.project import Project
from cdc_core.formats.clustering_forms import FORMS
from tests.support.scored_project import POSTS, labelled  # noqa: F401
from tests.support.scoring import namesake  # noqa: F401


@pytest.fixture
def export(namesake, labelled, tmp_path):
    def run(what, *options, name="out"):
        assert namesake("--project", labelled.folder, "export", what, "-o", tmp_path / name, *options)[0] == 0
        return tmp_path / name

    return run


@pytest.fixture
def second(tmp_path):
    with Project(tmp_path / "second", create=True) as other:
        yield other


def test_the_stream_is_in_order_and_holds_added_mentions(export, client):
    lines = export("stream").read_bytes()
    documents = [json.loads(line) for line in lines.splitlines()]
    assert [document["id"] for document in documents] == ["t2", "t3", "c1", "t1", "c2", "a1"]
    assert documents[1]["mentions"] == [{"start": 3, "end": 8, "type": "PER"}]
    assert client.get("/downloads/stream").data == lines
    everything = gzip.decompress(export("stream", "--all", name="all.jsonl.gz").read_bytes())
    assert json.loads(everything.splitlines()[-1])["id"] == "n1"
    assert client.get("/downloads/stream?all=true").data == everything


def test_gold_and_its_options(export, labelled, client):
    assert json.loads(export("gold").read_bytes()) == gold_document(labelled)
    shared = export("gold", "--complete-only", "--no-text").read_bytes()
    (person,) = json.loads(shared)["entities"]
    assert person["mentions"][1] == {"doc": "t2", "start": 2, "end": 7}
    assert client.get("/downloads/gold?complete_only=true&no_text=true").data == shared
    assert b"tennis" in export("gold", "--format", "conll").read_bytes()
    assert b"tennis" not in export("gold", "--format", "conll", "--no-text").read_bytes()


@pytest.mark.parametrize("form", FORMS)
def test_gold_without_text_comes_back_in_every_form(export, namesake, labelled, second, form):
    add_documents(second, POSTS)
    file = export("gold", "--no-text", "--format", form)
    for _ in range(2):
        status, out, _ = namesake("--project", second.folder, "import-gold", file, "--json")
        assert (status, json.loads(out)) == (0, {"people": 2, "mentions": 5, "skipped": 0})
    original, copy = (
        sorted(gold_document(project)["entities"], key=lambda person: len(person["mentions"]))
        for project in (labelled, second)
    )
    assert [person["mentions"] for person in copy] == [person["mentions"] for person in original]
    assert form != "gold" or copy == original


def test_documents_that_are_missing_or_differ(export, namesake, second):
    add_documents(second, POSTS[1:])
    command = "--project", second.folder, "import-gold", export("gold")
    status, _, err = namesake(*command)
    assert (status, gold_document(second)["entities"]) == (2, [])
    assert "lacks 1 of the 5 documents" in err
    assert json.loads(namesake(*command, "--skip-missing", "--json")[1])["skipped"] == 1
    add_documents(second, [msgspec.structs.replace(POSTS[0], text="RT Roger wins")])
    assert "should be 'Roger', but is 'RT Ro'" in namesake(*command)[2]

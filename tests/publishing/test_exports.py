# ruff: noqa: F811
import csv
import gzip
import io
import json

import msgspec
import pyarrow.parquet as pq
import pytest

from annotator.actors import LOCAL, Actor, Role
from annotator.corpus.writing import add_documents
from annotator.decisions import requests
from annotator.decisions.gold import gold_document
from annotator.decisions.log import decide
from annotator.decisions.requests import Dossier, Target, new_id
from annotator.store.project import Project
from cdc_core.documents import Document, Span
from cdc_core.formats.clustering_forms import FORMS
from cdc_core.release.gold import all_mentions
from tests.support.scored_project import POSTS, label, labelled  # noqa: F401

KIM = Actor("kim", Role.ADMIN)


def do(project, kind, *values, actor=LOCAL, **fields):
    return decide(project, actor, kind(new_id(), *values, **fields))


def people(project):
    return {person["id"]: person for person in gold_document(project)["entities"]}


@pytest.fixture
def export(namesake, labelled, tmp_path):
    def run(what, *options, name="out", project=labelled):
        status, _, run.err = namesake(
            "--project", project.folder, "export", what, "-o", tmp_path / name, *options
        )
        assert status == 0, run.err
        return tmp_path / name

    return run


def test_no_decision_changes_the_stream(export, labelled, client, second):
    lines = export("stream").read_bytes()
    assert [json.loads(line)["id"] for line in lines.splitlines()] == ["t2", "c1", "t1", "c2", "a1"]
    assert client.get("/downloads/stream").data == lines
    everything = gzip.decompress(export("stream", "--all", name="all.jsonl.gz").read_bytes())
    assert json.loads(everything.splitlines()[-1])["id"] == "n1"
    assert client.get("/downloads/stream?all=true").data == everything

    label(labelled, "ann", ("a1", 0, 10), create="Thanks Ann")
    add_documents(second, POSTS)
    for project in (labelled, second):
        assert export("stream", project=project).read_bytes() == lines
        assert export("stream", "--all", project=project).read_bytes() == everything


def test_each_label_has_a_span_of_the_stream_to_itself(project):
    add_documents(
        project, [Document("p", "Roger Ann and Dr Kim Lee", None, None, [Span(0, 9), Span(14, 20)])]
    )
    do(project, requests.Label, "roger", [Target("p", 0, 5)], create="Roger")
    do(project, requests.Label, "ann", [Target("p", 6, 9)], create="Ann")
    do(project, requests.Skip, [Target("p", 14, 20)], unclear=True)
    assert gold_document(project)["unclear"] == [
        {"doc": "p", "start": 14, "end": 20, "stream": {"start": 14, "end": 20}}
    ]
    do(project, requests.Label, "kim", [Target("p", 17, 24)], create="Kim Lee")
    spans = {key: person["mentions"][0]["stream"] for key, person in people(project).items()}
    assert spans == {"roger": {"start": 0, "end": 9}, "ann": None, "kim": {"start": 14, "end": 20}}
    assert gold_document(project)["unclear"][0]["stream"] is None
    do(project, requests.Discard, "roger")
    assert people(project)["ann"]["mentions"][0]["stream"] is None


def test_gold_and_its_options(export, labelled, client):
    do(labelled, requests.Create, "Never Mentioned")
    assert json.loads(export("gold").read_bytes()) == gold_document(labelled)
    assert list(people(labelled)) == ["player", "alien"]
    shared = export("gold", "--complete-only", "--no-text").read_bytes()
    (person,) = json.loads(shared)["entities"]
    assert person["mentions"][2] == {"doc": "t3", "start": 3, "end": 8, "stream": None}
    assert list(json.loads(shared)["checksums"]) == ["t1", "t2", "t3"]
    assert client.get("/downloads/gold?complete_only=true&no_text=true").data == shared
    assert b"tennis" in export("gold", name="gold.conll").read_bytes()
    assert b"tennis" not in export("gold", "--format", "conll", "--no-text").read_bytes()


def test_formats_that_cannot_mark_unfinished_people_leave_them_out(export, namesake, labelled, client):
    assert export("gold", name="g.tsv").read_text().splitlines()[1:] == [
        "t1\t0\t5\tplayer",
        "t2\t2\t7\tplayer",
    ]
    assert "1 of 2 people are left out" in export.err
    assert "1 of 3 labels are left out" in export.err
    assert "alien" in export("gold", "--provisional", name="g.tsv").read_text()

    add_documents(labelled, [Document("new", "Roger again", 80, None, [Span(0, 5)])])
    assert not people(labelled)["player"]["complete"]
    status, _, err = namesake("--project", labelled.folder, "export", "gold", "-o", "-", "--format", "tsv")
    assert (status, "--provisional" in err) == (2, True)
    assert json.loads(export("gold", "--complete-only").read_bytes())["entities"] == []
    assert "The gold is empty" in export.err
    for query in ("format=tsv", "complete_only=true"):
        refused = client.get(f"/downloads/gold?{query}")
        assert (refused.status_code, "--provisional" in refused.text) == (400, False)


def test_the_download_form_has_one_choice_for_unfinished_people(page, labelled):
    page.goto("/runs")

    def has_the_unfinished(choice, format):
        page.locator("[name=unfinished]").select_option(label=choice)
        page.get_by_label("The gold's format").select_option(format)
        with page.expect_download() as download:
            page.get_by_role("button", name="Download the gold").click()
        return "alien" in download.value.path().read_text()

    for choice, wanted in {
        "Include them if the format can mark them": [True, False],
        "Include them in any format": [True, True],
        "Leave them out": [False, False],
    }.items():
        assert [has_the_unfinished(choice, format) for format in ("gold", "tsv")] == wanted


def test_an_added_mention_has_its_fellows_type(export, second):
    add_documents(second, [Document("1", "Acme or ACME", None, None, [Span(0, 4, "ORG")])])
    label(second, "acme", ("1", 0, 4), ("1", 8, 12), create="Acme")
    assert people(second)["acme"]["type"] == "ORG"
    assert "PER" not in export("stream", project=second).read_text()
    assert "PER" not in export("gold", "--provisional", name="g.neleval.tsv", project=second).read_text()


def test_the_flat_table(export, labelled, client):
    do(
        labelled,
        requests.Label,
        "ann",
        [Target("a1", 7, 10, proposed_by=("llm", "namesake"))],
        create="=Ann",
        actor=KIM,
    )
    label(labelled, "gone", ("n1", 0, 6), create="Nobody")
    do(labelled, requests.Discard, "gone")
    table = pq.read_table(export("gold", name="gold.parquet"))
    assert table["doc"].to_pylist() == ["a1", "c1", "c2", "t1", "t2", "t3"]
    assert table["stream_end"].to_pylist() == [10, 5, 5, 5, 7, None]
    text = export("gold", "--table", name="gold.csv").read_text()
    first = next(csv.DictReader(io.StringIO(text)))
    assert [first[key] for key in ("text", "name", "by", "proposed_by")] == [
        "Ann",
        "'=Ann",
        "kim",
        "llm; namesake",
    ]
    assert client.get("/downloads/gold?format=csv&table=true").text == text
    lines = (
        export("gold", "--table", "--no-text", "--complete-only", name="gold.jsonl").read_text().splitlines()
    )
    assert [(row["person"], "text" in row or "by" in row) for row in map(json.loads, lines)] == [
        ("player", False)
    ] * 3


@pytest.mark.parametrize("command", [("export", "gold"), ("export", "stream"), ("release", "--version", "1")])
def test_nothing_leaves_a_project_whose_posts_are_gone_or_shifted(namesake, labelled, tmp_path, command):
    labelled.close()
    for file in labelled.folder.glob("corpus.sqlite*"):
        file.unlink()
    arguments = "--project", labelled.folder, *command, "-o", tmp_path / "out"
    status, _, err = namesake(*arguments)
    assert (status, "corpus" in err) == (1, True)
    with Project(labelled.folder, create=True) as again:
        add_documents(again, [msgspec.structs.replace(post, text=f"RT {post.text}") for post in POSTS])
    status, _, err = namesake(*arguments)
    assert (status, "when it was labelled" in err, (tmp_path / "out").exists()) == (2, True, False)


def test_exports_write_nothing_in_the_project(export, namesake, labelled):
    labelled.close()
    before = {file: file.read_bytes() for file in labelled.folder.glob("*.sqlite")}
    export("gold"), export("stream")
    assert namesake("--project", labelled.folder, "report")[0] == 0
    assert {file: file.read_bytes() for file in labelled.folder.glob("*.sqlite")} == before


@pytest.mark.parametrize("form", [form for form in FORMS if form != "gold"])
def test_gold_without_text_comes_back_from_one_span_formats(export, namesake, second, form):
    add_documents(second, POSTS)
    file = export("gold", "--no-text", "--provisional", "--format", form)
    for _ in range(2):
        status, out, _ = namesake("--project", second.folder, "import-gold", file, "--json")
        assert (status, json.loads(out)) == (0, {"people": 2, "mentions": 4, "skipped": 0})
    found = [
        [(each["doc"], each["text"]) for each in person["mentions"]] for person in people(second).values()
    ]
    assert sorted(found) == [[("c1", "Roger"), ("c2", "Roger")], [("t1", "Roger"), ("t2", "Roger")]]


@pytest.mark.parametrize("options", [(), ("--no-text",)])
def test_gold_json_comes_back_whole(export, namesake, labelled, second, client, options):
    do(labelled, requests.StartName, "Ann")
    do(labelled, requests.StartName, "Roger")
    do(labelled, requests.CloseName, "Roger")
    do(labelled, requests.Skip, [Target("a1", 7, 10)], unclear=True)
    do(labelled, requests.Edit, "player", Dossier(wikidata="Q1"))
    do(labelled, requests.Label, "alien", [Target("c1", 18, 23, proposed_by=("llm",))], actor=KIM)
    add_documents(second, POSTS)
    assert namesake("--project", second.folder, "import-gold", export("gold", *options))[0] == 0
    original, copy = gold_document(labelled), gold_document(second)
    assert original["open_names"] == ["Ann"]
    for mention in all_mentions(original) if options else ():
        del mention["by"]  # gold without text names no annotator
    assert copy == original | {"entities": original["entities"][::-1]}
    report = namesake("--project", second.folder, "report")[1]
    assert "6 of the 6 gold mentions were imported" in report
    assert "By hand" not in report


def test_documents_that_are_missing_or_differ(export, namesake, second):
    add_documents(second, POSTS[1:])
    command = "--project", second.folder, "import-gold", export("gold")
    status, _, err = namesake(*command)
    assert (status, people(second)) == (2, {})
    assert "lacks 1 of the 5 documents" in err
    assert json.loads(namesake(*command, "--skip-missing", "--json")[1])["skipped"] == 1
    add_documents(second, [msgspec.structs.replace(POSTS[0], text="RT Roger wins")])
    assert "should be 'Roger', but is 'RT Ro'" in namesake(*command)[2]


def test_checksums_protect_gold_without_text(export, namesake, labelled, second):
    add_documents(labelled, [Document("t4", "Tom & Rogér\nwin", 80, None, [Span(6, 11)])])
    label(labelled, "player", ("t4", 6, 11))
    do(labelled, requests.Finish, ["player"])
    theirs = [Document("t4", "Tom &amp; Roge\u0301r\r\nwin"), Document("t1", "so Roger wins the tennis")]
    add_documents(second, theirs + POSTS[1:])
    command = "--project", second.folder, "import-gold"
    file = export("gold", "--no-text")
    status, _, err = namesake(*command, file)
    assert (status, "another text for 1 of the 6 documents" in err, people(second)) == (2, True, {})
    assert "spans were moved" in namesake(*command, file, "--skip-missing")[2]
    player = people(second)["player"]
    assert [mention["text"] for mention in player["mentions"]] == ["Roger", "fedex", "Roge\u0301r"]
    assert not player["complete"]


def test_spans_that_cannot_be_checked_are_doubted_when_they_cut_words(export, namesake, second):
    add_documents(second, [Document("t1", "so Roger wins"), *POSTS[1:]])
    err = namesake("--project", second.folder, "import-gold", export("gold", name="g.tsv"))[2]
    assert "1 of them begin or end in a space or inside a word, such as 'so Ro'" in err


@pytest.mark.parametrize(
    "fault", [{"names": [" "]}, {"wikidata": "Federer"}, {"by": "\ud83d"}, {"by": "x" * 999}]
)
def test_gold_past_the_projects_limits_is_refused(namesake, second, tmp_path, fault):
    add_documents(second, POSTS)
    person = {"id": "a", "mentions": [{"doc": "t1", "start": 0, "end": 5} | fault]} | fault
    (tmp_path / "g.json").write_text(json.dumps({"entities": [person]} | fault))
    status, _, err = namesake("--project", second.folder, "import-gold", tmp_path / "g.json")
    assert (status, "cannot be taken in" in err) == (2, True)

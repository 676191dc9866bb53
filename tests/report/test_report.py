import io
import json
import zipfile
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from annotator.actors import Actor, Role
from annotator.cli import namesake
from annotator.corpus.writing import add_documents
from annotator.decisions import log, requests
from annotator.decisions.requests import Dossier, Target, new_id
from annotator.intake.removal import remove_posts
from annotator.publishing.report.building import FIGURES, dataset_report
from annotator.publishing.report.files import report_json
from annotator.store.project import Project
from cdc_core.documents import Document, Span
from cdc_core.extraction.extractors import extractor_title

ANN, BOB = Actor("ann", Role.ADMIN), Actor("bob", Role.ADMIN)
TEXTS = [
    "Roger",
    "Roger",
    "roger",
    "Federer",
    "Roger",
    "Roger",
    "Roger Hill",
    "Roger",
    "Jessica Hess",
    "Jessica Hess",
]
HOSTILE = "=1+1 <script>$x$ & _y_|"
DRAW = {"seed": 12345, "low": 1_000, "high": 10_000, "pool": 7, "gazetteer": "mine.csv", "documents": 10}


def at(*numbers, **fields):
    return [Target(str(number), 0, len(TEXTS[number]), **fields) for number in numbers]


@pytest.fixture
def labelled(project, monkeypatch):
    """A post every 12 hours. Decisions come 10 seconds apart, but for one break."""
    clock = SimpleNamespace(now=0)
    monkeypatch.setattr(log, "time", SimpleNamespace(time=lambda: clock.now))

    def decide(kind, *values, actor=ANN, after=10, **fields):
        clock.now += after
        return log.decide(project, actor, kind(new_id(), *values, **fields))

    posts = [
        Document(str(n), text, 1309478400 + n * 43_200, None, [Span(0, len(text))])
        for n, text in enumerate(TEXTS)
    ]
    add_documents(project, posts)
    decide(requests.StartName, "Roger", draw=DRAW)
    decide(requests.Label, "federer", at(0), create="Roger Federer", channel="name")
    decide(requests.Label, "federer", at(1, 2), channel="name", suggested=True, unread=True)
    decide(requests.Label, "alien", at(4, 5), create=HOSTILE, channel="name", suggested=False)
    decide(requests.Label, "hill", at(6), create="Roger Hill", channel="name")
    decide(requests.Skip, at(7))
    decide(requests.CloseName, "Roger")
    decide(requests.Label, "federer", at(3), rejected=at(8), channel="surname", after=3_600)
    decide(
        requests.Edit,
        "federer",
        Dossier(wikipedia="https://en.wikipedia.org/wiki/Roger_Federer", complete=True),
    )
    decide(requests.StartName, "Jessica", suggestions=False, actor=BOB)
    decide(requests.Label, "hess", at(8, 9), create="Jessica Hess", actor=BOB)
    return decide


def test_every_figure_of_a_small_project(project, labelled):
    report = report_json(dataset_report(project))
    tables = {key: table["rows"] for key, table in report["tables"].items()}
    third = pytest.approx(100 / 3)
    assert tables["names"] == [["Roger", 6, 2, 50, 1], ["Jessica", 2, 1, 0, 0], ["All", 8, 3, third, 1]]
    assert [row[1] for row in tables["ambiguity"]] == [1, 1, 1, 2]
    assert tables["corpus"] == [[10, 10, "2011-07-01", "2011-07-05"]]
    assert tables["draws"] == [
        ["Roger", "Drawn", "12345", "1,000–10,000", 7, "mine.csv", 10, "On", 2, 1],
        ["Jessica", "By hand", None, None, None, None, None, "Off", None, None],
    ]
    assert tables["effort"] == [
        ["ann", 70 / 3600, 9, 0, 8, 9 / 8, 70 / 8],
        ["bob", 10 / 3600, 2, 0, 2, 1, 5],
        ["All", 80 / 3600, 11, 0, 10, 1.1, 8],
    ]
    assert tables["channels"] == [
        ["Labelling the name", 5, 62.5],
        ["Not recorded", 2, 25],
        ["Hunt: Surname alone", 1, 12.5],
    ]
    assert [row[1:] for row in tables["suggestions"]] == [[2, 25], [2, 25], [4, 50], [2, 25]]
    assert [row[1:] for row in tables["discards"]] == [[1, 1], [0, 0], [None, 1], [None, 0], [None, 1]]
    figures = {key: table["rows"] for key, table in report["figures"].items()}
    assert figures["frequency"] == [(2, 2), (4, 1)]
    assert figures["synonymy-polysemy"][0] == ["federer", "Roger Federer", 0.5, pytest.approx(0.3)]
    assert figures["gaps"] == [(0, 5)]
    assert ["2011-07-03T00:00:00Z", 0.5, 0.5, 0] in figures["bursts"]


def test_a_kept_report_follows_every_kind_of_change(project, labelled):
    last = []
    steps = [
        lambda: last.append(labelled(requests.Merge, "alien", "federer")),
        lambda: labelled(requests.Undo, last[0].id),
        lambda: labelled(requests.Split, "federer", at(3), "other", "Other"),
        lambda: labelled(requests.Unlabel, at(9, was="hess")),
        lambda: labelled(requests.Discard, "hess"),
        lambda: labelled(requests.Skip, at(9), unclear=True),
        lambda: labelled(requests.ReopenName, "Roger"),
        lambda: add_documents(project, [Document("new", "nobody")]),
        lambda: remove_posts(project, ANN, ["0"]),
    ]
    for step in steps:
        before = dataset_report(project)
        assert dataset_report(project) is before
        old = report_json(before)
        step()
        with Project(project.folder) as fresh:
            assert old != report_json(dataset_report(project)) == report_json(dataset_report(fresh))


def test_a_closed_names_counts_follow_splits_merges_and_new_posts(project, labelled):
    def counts():
        report = report_json(dataset_report(project))
        return [*report["tables"]["draws"]["rows"][0][-2:], report["complete"]]

    labelled(requests.Split, "federer", at(1, 2), "other", "Other")
    assert counts() == [3, 1, 1]
    labelled(requests.Merge, "hill", "alien")
    assert counts() == [3, 0, 1]
    add_documents(project, [Document("new", "Roger again")])
    assert counts() == [None, None, 0]


def test_the_command_prints_and_writes_the_report(project, labelled, tmp_path):
    def run(*options):
        return CliRunner().invoke(namesake, ["--project", str(project.folder), "report", *options]).stdout

    assert json.loads(run("--json"))["mentions"] == 8
    assert "Gold mentions: 8. People: 3." in run("-o", str(tmp_path / "paper"))
    files = {path.name: path.read_bytes() for path in (tmp_path / "paper").iterdir()}
    assert all(files[f"{key}.pdf"].startswith(b"%PDF") and b"<svg" in files[f"{key}.svg"] for key in FIGURES)
    assert b"Roger & 6 & 2 & 50.0 & 1" in files["names.tex"]
    assert b"'=1+1" in files["spellings.csv"]
    assert b"<script>" not in files["bursts.svg"]
    assert "| Roger | Drawn | 12345 | 1,000–10,000 |" in files["datasheet.md"].decode()


def test_an_empty_project_has_a_report(client):
    assert "no gold to describe yet" in client.get("/report").text
    assert "report/gaps.svg" in zipfile.ZipFile(io.BytesIO(client.get("/report.zip").data)).namelist()
    assert client.get("/report/names.pdf").status_code == 404


def test_the_page_shows_tables_and_figures(page, labelled):
    page.goto("/report")
    expect(page.locator("#names tbody tr").first).to_have_text("Roger6250.01")
    assert page.locator("img.chart").evaluate_all("all => all.map(img => img.naturalWidth > 0)") == [True] * 5
    with page.expect_download() as download:
        page.locator("#names").get_by_role("link", name="CSV").click()
    assert "Roger,6,2,50.0,1" in download.value.path().read_text()


def test_the_extractor_is_named_in_words_and_without_its_folder(project, tmp_path):
    (tmp_path / "posts.txt").write_text("Roger Hill wins\n")
    command = ["--project", str(project.folder), "import", str(tmp_path / "posts.txt"), "--workers", "1"]
    assert CliRunner().invoke(namesake, command).exit_code == 0
    assert dataset_report(project).datasheet["imports"].rows[0][1] == "Namesake's conditional random field"
    assert list(map(extractor_title, ["crf:/home/ann/own.gz", r"spacy:C:\ann\news", "hf:ann/ner"])) == [
        "Conditional random field own.gz",
        "spaCy pipeline news",
        "Hugging Face model ner",
    ]

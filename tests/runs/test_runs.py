# ruff: noqa: F811
import html
import io
import json
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from annotator.actors import LOCAL, Actor, Role
from annotator.corpus.writing import add_documents
from annotator.decisions.log import decide, take_in_new_posts
from annotator.decisions.requests import Dossier, Edit, Label, Target
from annotator.errors import Forbidden
from annotator.evaluation.comparing import compare_runs, scored_run
from annotator.evaluation.forgetting import forget_posts
from annotator.evaluation.runs import (
    MAX_TITLE,
    ResponseUpload,
    delete_run,
    latest_jobs,
    list_runs,
    response_file,
    run_folder,
    save_run,
    upload_file,
    uploaded_run,
)
from annotator.evaluation.scores import carry_out, is_current, resolve_and_score, scored_of
from annotator.jobs.queue import cancel_job
from annotator.proposals.sources import add_response, checked_name
from annotator.store.project import Project
from annotator.web.app import create_app
from cdc_core.documents import Document, Span
from cdc_core.formats.clusterings import read_clustering
from cdc_core.progress import no_progress
from tests.support.scored_project import POSTS, label, labelled  # noqa: F401

RESPONSE = "doc,start,end,entity\nt1,0,5,x\nt2,2,7,x\nc1,0,5,y\nc2,0,5,y\na1,7,10,z\n"
BY_NAME = {"baseline": "mt", "threshold": 0.9}


def saved(project, content=RESPONSE, by_overlap=False, **options):
    run = uploaded_run(LOCAL, ResponseUpload("mine.csv", by_overlap=by_overlap), **options)
    return save_run(project, run, io.BytesIO(content.encode()))


def uploaded(project, content=RESPONSE, **options):
    return rescored(project, saved(project, content, **options))


def rescored(project, run):
    carry_out(project, run, no_progress)
    return scored_run(project, run)


def finish(project, entity):
    decide(project, LOCAL, Edit(f"finish-{entity}", entity, Dossier(complete=True)))


def compared(client, first, second, suffix=""):
    return html.unescape(client.get(f"/runs/compare{suffix}?run={first.run.id}&run={second.run.id}").text)


def test_a_run_made_before_any_gold_is_scored_later(project, client):
    add_documents(project, POSTS)
    run = resolve_and_score(project, LOCAL, "agglomerative", BY_NAME)
    assert "No gold to score against yet" in client.get(f"/runs/{run.id}").text
    label(project, "player", ("t1", 0, 5), ("t2", 2, 7), create="Roger Player")
    assert not is_current(project, run, scored_of(project, run))
    scored = carry_out(project, run, no_progress)
    assert scored.result.metrics["ceafe"]["f1"] == pytest.approx(2 / 3)
    assert is_current(project, run, scored)
    for path in (f"/runs/{run.id}", "/runs", "/runs/table.tex", f"/runs/{run.id}/tables/people.csv"):
        assert "provisional" in client.get(path).text.partition("Run a resolver")[0].lower(), path
    finish(project, "player")
    assert list(rescored(project, run).marks) == []


def test_runs_on_different_gold_get_no_verdict(labelled, client):
    first, finished = uploaded(labelled, provisional=True), uploaded(labelled)
    assert (finished.run.title, finished.scored.gold.entities) == ("mine.csv (2)", 1)
    assert (finished.scored.gold.outside_stream, finished.result.metrics["ceafe"]["f1"]) == (1, 1)
    label(labelled, "ann", ("a1", 7, 10), create="Ann")
    assert [scored_run(labelled, each.run).current for each in (first, finished)] == [False, True]
    second = uploaded(labelled, provisional=True)
    assert compare_runs(labelled, first, second).tests == []
    assert "different gold" in compared(client, first, second)
    assert "mine.csv: provisional, out of date" in compared(client, first, second, ".csv")
    assert compare_runs(labelled, rescored(labelled, first.run), second).tests
    assert len(list(run_folder(labelled, first.run).glob("analysis-*"))) == 1


def test_runs_on_different_streams_get_no_verdict(labelled, client):
    earlier = resolve_and_score(labelled, LOCAL, "agglomerative", BY_NAME)
    links_only = uploaded(labelled, RESPONSE.removesuffix("a1,7,10,z\n"))
    assert compare_runs(labelled, scored_run(labelled, earlier), links_only).tests
    add_documents(labelled, [Document("new", "thanks Bo", 80, mentions=[Span(7, 9)])])
    take_in_new_posts(labelled)
    assert not scored_run(labelled, earlier).current
    later = scored_run(labelled, resolve_and_score(labelled, LOCAL, "agglomerative", BY_NAME))
    for run in (earlier, links_only.run):
        old = rescored(labelled, run)
        assert "other stream" in old.marks.keys() - later.marks.keys()
        assert "made on different streams" in old.against_baseline().text
        assert "made on different streams" in compared(client, old, later, ".tex")
    assert client.get("/runs/table.csv").text.count("other stream") == 2


def test_a_system_whose_proposals_shaped_the_gold_is_marked(labelled, client):
    run, twin = (resolve_and_score(labelled, LOCAL, "agglomerative", BY_NAME) for _ in range(2))
    assert 'action="/proposals/run"' in client.get(f"/runs/{run.id}").text
    decide(
        labelled,
        LOCAL,
        Label("ann", "ann", [Target("a1", 7, 10, proposed_by=[run.source])], create="Ann"),
    )
    finish(labelled, "ann")
    other = uploaded(labelled)
    assert list(other.marks) == []
    for each in (run, twin):
        shaped = rescored(labelled, each)
        assert list(shaped.marks) == ["shaped this gold"]
        assert "No verdict" in compare_runs(labelled, other, shaped).verdict.text


def test_deleting_a_run_that_shaped_the_gold_clears_no_mark(labelled, client):
    run = resolve_and_score(labelled, LOCAL, "agglomerative", BY_NAME)
    add_response(labelled, LOCAL, run.source, read_clustering(response_file(labelled, run)))
    decide(
        labelled, LOCAL, Label("ann", "ann", [Target("a1", 7, 10, proposed_by=[run.source])], create="Ann")
    )
    finish(labelled, "ann")
    delete_run(labelled, LOCAL, run)
    assert list_runs(labelled) == []

    twin = resolve_and_score(labelled, LOCAL, "agglomerative", BY_NAME)
    assert twin.title == f"{run.title} (2)"
    assert list(scored_run(labelled, twin).marks) == ["shaped this gold"]
    for address in ("/proposals", "/report"):
        page = client.get(address).text
        assert (f"Run: {run.title}" in page, run.id in page) == (True, False), address


@pytest.mark.parametrize("title", ["x" * MAX_TITLE, "👩\u200d🔬 \u200b mine", "a; b"])
def test_any_title_can_name_a_source(labelled, title):
    runs = [save_run(labelled, uploaded_run(LOCAL, ResponseUpload("r.csv"), title)) for _ in range(2)]
    assert len({checked_name(labelled, run.source) for run in runs} & {run.source for run in runs}) == 2


def test_a_system_that_finds_its_own_mentions_is_scored_on_the_annotators_spans(labelled):
    own = uploaded(labelled, RESPONSE + "t3,2,8,x\n", by_overlap=True)
    assert (own.scored.gold.mentions, own.result.metrics["ceafe"]["f1"]) == (3, 1)
    assert list(own.marks) == ["annotators' spans"]
    assert compare_runs(labelled, own, uploaded(labelled)).tests == []


def test_the_gold_itself_is_a_perfect_response(labelled, client):
    decide(labelled, LOCAL, Label("shorter", "ann", [Target("a1", 7, 9)], create="An"))
    finish(labelled, "ann")
    gold = client.get("/downloads/gold").text
    for by_overlap in (False, True):
        assert uploaded(labelled, gold, by_overlap=by_overlap).result.metrics["bcubed_people"]["f1"] == 1
        assert scored_run(labelled, list_runs(labelled)[0]).result.answered == 1


def test_a_double_click_starts_one_run(labelled, client):
    def twice(path, data):
        return {client.post(path, data=data()).location for _ in range(2)}

    assert len(twice("/runs", lambda: {"method": "agglomerative"})) == 1
    assert len(twice("/runs/upload", lambda: {"response": (io.BytesIO(RESPONSE.encode()), "mine.csv")})) == 1
    assert len(list_runs(labelled)) == 2
    for job in latest_jobs(labelled).values():
        cancel_job(labelled, LOCAL, job.id)


def test_a_removed_post_leaves_no_word_in_a_run(labelled):
    read = uploaded(labelled, RESPONSE.replace(",x", ",quill")).run
    holding = saved(labelled, "#begin document (t1); part 000\nt1 0 0 quill (1")
    unrelated = saved(labelled, "#begin document (c1); part 000\nc1 0 0 alien (1")
    assert len(forget_posts(labelled, {"t1", "t2"})) == 2
    files = [path for path in (labelled.folder / "runs").rglob("*") if path.is_file()]
    assert not [path for path in files if re.search(b"(?i)quill|roger", path.read_bytes())]
    assert [upload_file(labelled, run).exists() for run in (holding, unrelated)] == [False, True]
    assert response_file(labelled, read).read_text().count("\n") == 4
    assert forget_posts(labelled, {"t1", "t2"}) == []


def test_the_first_releases_runs_open_and_are_scored_again(tmp_path):
    stored = Path(__file__).parents[1] / "product/stored/format-0001.zip"
    shutil.unpack_archive(stored, tmp_path)
    with Project(tmp_path / "project") as project:
        client = create_app(project).test_client()
        token = json.loads((tmp_path / "expected.json").read_text())["token"]
        client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {token}"
        first, second = (scored_run(project, run) for run in list_runs(project))
        shown = f"{100 * first.result.metrics['ceafe']['f1']:.1f}"
        for path in (
            "/runs",
            "/runs/table.tex",
            f"/runs/{first.run.id}",
            f"/runs/{first.run.id}/tables/scores.tex",
        ):
            assert shown in client.get(path).text, path
            assert "earlier release" in client.get(path).text, path
        assert "No verdict" in compared(client, first, second)
        assert "bcubed_people" in rescored(project, first.run).result.metrics
        assert "No verdict" in compared(client, first, second)
        assert "earlier release" in client.get("/runs/table.csv").text


def test_pages_page_through_errors_without_the_response(labelled, client):
    extra = "".join(f"gone{n},0,5,x\n" for n in range(120))
    run = uploaded(labelled, RESPONSE + extra, title="=1+1", provisional=True).run
    assert not upload_file(labelled, run).exists()
    assert client.get(f"/runs/{run.id}/response").text.startswith("doc\tstart\tend\tentity\nt1\t0\t5\tx\n")
    response_file(labelled, run).unlink()
    last = client.get(f"/runs/{run.id}/people/player?kind=merged&page=3").text
    assert re.findall(r"post gone(\d+)", last) == [str(n) for n in range(100, 120)]
    assert client.get(f"/runs/{run.id}/errors.csv").text.count("'=1+1,merged") == 120
    assert "'=1+1" in client.get("/runs/table.csv").text
    assert r"Roger \textless{}b" in client.get(f"/runs/{run.id}/tables/people.tex").text
    assert client.get(f"/runs/{run.id}/report.json").json["scored"]["settings"]["seed"] == 0
    for path in ("/runs/00000000", f"/runs/{run.id}/people/nobody", f"/runs/{run.id}/tables/none.csv"):
        assert client.get(path).status_code == 404


@pytest.mark.parametrize("kind", ["split", "right"])
def test_a_trained_runs_links_lead_to_their_explanation(labelled, client, kind):
    finish(labelled, "alien")
    run = resolve_and_score(labelled, LOCAL, settings={"threshold": 1 if kind == "split" else 0.001})
    assert run.method == "learned"
    page = client.get(f"/runs/{run.id}/people/alien?kind={kind}").text
    link = html.unescape(re.search(r'href="([^"]+)">Explain this pair', page)[1])
    assert f"run={run.id}" in link
    explained = client.get(link)
    assert explained.status_code == 200
    assert "alien again" in explained.text
    assert "best alien" in explained.text


def test_bad_settings_keep_the_form_and_start_nothing(labelled, client):
    reply = client.post("/runs", data={"method": "stream", "setting-link_threshold": "7", "title": "Mine"})
    assert reply.status_code == 400
    assert "“Link threshold” is" in reply.text
    assert 'value="Mine"' in reply.text
    assert list_runs(labelled) == []


def test_only_its_maker_or_an_admin_deletes_a_run(labelled):
    with pytest.raises(Forbidden):
        delete_run(labelled, Actor("lee", Role.REVIEWER), uploaded(labelled).run)


def test_running_uploading_comparing_and_scoring_again_in_a_browser(labelled, page):
    def upload(content):
        page.goto("/runs")
        page.get_by_label("Your system's response").set_input_files(
            {"name": "mine.csv", "mimeType": "text/csv", "buffer": content.encode()}
        )
        page.get_by_role("button", name="Upload and score").click()

    finish(labelled, "alien")
    page.goto("/runs")
    expect(page.get_by_text("No runs yet")).to_be_visible()
    page.get_by_role("link", name="agglomerative").click()
    page.get_by_text("Settings", exact=True).click()
    page.locator("[name=setting-baseline]").select_option("mt")
    page.locator("[name=setting-threshold]").fill("0.9")
    page.get_by_role("button", name="Run and score").click()
    expect(page.locator("#headline")).to_have_text("44.4")  # one entity of four Rogers, for two people
    expect(page.locator("#baseline")).to_contain_text("scores 44.4 and 66.7")
    page.get_by_role("link", name="Roger <b>Alien</b>").click()
    expect(page.locator("#mentions tbody tr")).to_have_count(2)
    expect(page.locator("#mentions mark")).to_have_text(["Roger", "Roger"])
    expect(page.locator("#mentions")).to_contain_text("🚀 Roger wins the tennis <script>")

    upload(RESPONSE + "t1,0,5,y\n")
    expect(page.locator("[data-job] .notice")).to_contain_text("mine.csv: the mention 0–5 of document 't1'")
    expect(page.locator("[data-job] .notice")).to_contain_text("“Repeats” first")
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.locator("#compare tbody tr")).to_have_count(1)
    upload(RESPONSE)
    expect(page.locator("#headline")).to_have_text("100.0")

    label(labelled, "ann", ("a1", 7, 10), create="Ann")
    finish(labelled, "ann")
    page.goto("/runs")
    expect(page.locator("tbody").get_by_text("out of date")).to_have_count(2)
    page.get_by_role("button", name="Score again").click()
    expect(page.locator("#compare tbody td:last-child")).to_have_text(["3", "3"])
    expect(page.locator("[data-job]")).to_have_count(0)
    for box in page.locator("#compare input").all():
        box.check()
    page.get_by_role("button", name="Compare").click()
    expect(page.locator("#verdict")).to_contain_text("chance could explain the gaps of 33.3 points of CEAFe")
    with page.expect_download() as download:
        page.get_by_role("link", name="LaTeX").click()
    assert "CEAFe F1 & 100.0 & 66.7 & 66.7" in download.value.path().read_text()

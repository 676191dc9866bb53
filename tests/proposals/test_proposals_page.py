import io

from playwright.sync_api import expect

from annotator.actors import LOCAL
from annotator.evaluation.runs import ResponseUpload, save_run, uploaded_run
from annotator.evaluation.scores import carry_out
from annotator.jobs.queue import list_jobs
from annotator.proposals.sources import add_response
from cdc_core.formats.clusterings import Clustering
from cdc_core.progress import no_progress
from tests.support.annotating import add_posts
from tests.support.jobs import wait_for_job
from tests.support.pages import propose

HEADER = "doc,start,end,entity\n"


def test_a_failed_upload_gets_advice_that_the_form_can_follow(client, project, api):
    add_posts(project, "go [Roger]")

    def upload(**fields):
        content = io.BytesIO(f"{HEADER}1,3,8,José\n1,3,8,other\n".encode("windows-1252"))
        client.post("/proposals/upload", data={"source": "mine", "response": (content, "mine.csv"), **fields})
        return wait_for_job(project, list_jobs(project)[0].id)

    failed = upload()
    assert failed.error.endswith("encoding under “Encoding”, such as windows-1252 or utf-16.")
    page = client.get("/proposals").text
    assert ("Run again" in page, 'name="encoding"' in page, 'name="repeats"' in page) == (False, True, True)
    assert "Upload it again" in api.post(f"jobs/{failed.id}/again", 409)["message"]
    assert upload(encoding="windows-1252", repeats="first").result["summary"].startswith("Took 1 ")


def test_a_run_is_known_by_its_title_and_taken_once(page, client, project, api):
    add_posts(project, "go [Roger]")
    run = uploaded_run(LOCAL, ResponseUpload("mine.csv"), '<b>"Mine"</b>')
    carry_out(project, save_run(project, run, io.BytesIO(f"{HEADER}1,3,8,a\n".encode())), no_progress)
    add_response(project, LOCAL, run.source, Clustering.from_rows([("1", 3, 8, "a")]))

    page.goto("/proposals")
    expect(page.get_by_role("form", name="Use a run")).to_contain_text("Every finished run is in use.")
    again = client.post("/proposals/run", data={"run": run.id})
    assert (again.status_code, "already gives proposals" in again.text, run.id in again.text) == (
        409,
        True,
        False,
    )

    api.post("names", name="Roger")
    for sources, badge in [([run.source], 'Run: <b>"Mine"</b>'), ([run.source, "other"], "2 systems")]:
        tab = page.context.new_page()
        propose(tab, {"1": {"new": "roger"}}, proposed_by=sources)
        tab.goto("/names/Roger/label")
        expect(tab.locator("#rows .badge")).to_have_text([badge])
    expect(tab.locator("#rows .badge")).to_have_attribute("title", f"Proposed by Run: {run.title}, other")

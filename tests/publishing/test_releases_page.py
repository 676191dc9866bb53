import json
import zipfile

from playwright.sync_api import expect

from annotator.decisions import requests
from annotator.decisions.requests import new_id
from annotator.jobs.queue import list_jobs
from annotator.publishing.releases import release_in_project
from annotator.publishing.versions import list_versions
from cdc_core.release.manifest import Release
from cdc_core.release.options import ReleaseOptions
from tests.support.releasing import LINKED, do, label_everyone


def test_a_version_is_released_downloaded_compared_and_deleted(page, project, tmp_path):
    page.goto("/releases")
    expect(page.get_by_text("Nothing to release yet")).to_be_visible()
    label_everyone(project)
    options = ReleaseOptions(
        "1.0", "made-up", "<b>Made up</b>", "cc0-1.0", seed=1, hold_back_test=True, baselines=()
    )
    first = release_in_project(project, "local", options)
    do(project, requests.Discard(new_id(), LINKED))

    page.goto("/report")
    page.get_by_role("link", name="Releases").click()
    expect(page.locator("#weaknesses")).to_contain_text("No label audit")
    page.get_by_label("Version", exact=True).fill("1.0")
    page.get_by_role("button", name="Release", exact=True).click()
    expect(page.get_by_role("alert").filter(has_text="never overwritten")).to_be_visible()
    page.get_by_label("Version", exact=True).fill("1.1")
    page.get_by_role("button", name="Release", exact=True).click()

    card = page.get_by_role("region", name="made-up 1.1", exact=True)
    expect(card).to_contain_text("8 people and 32 gold mentions", timeout=180_000)
    with page.expect_download() as download:
        card.get_by_role("link", name="Download").click()
    zipfile.ZipFile(download.value.path()).extractall(tmp_path)
    release = Release(tmp_path / "made-up-1.1")
    assert all(map(release.file, release.manifest.files))
    assert release.manifest.about.description == "<b>Made up</b>"
    assert release.manifest.splits["test"].names == first.splits["test"].names

    assert "gold-test.json" not in release.manifest.files
    with page.expect_download() as download:
        card.get_by_role("link", name="Held-back test gold").click()
    assert len(json.loads(download.value.path().read_bytes())["entities"]) == 3

    page.get_by_role("button", name="Compare").click()
    expect(page.get_by_role("row", name="Roger Valdane")).to_contain_text("Removed")
    expect(page.get_by_role("row", name="Roger Valdane").locator("mark")).to_contain_text("Roger")
    page.go_back()
    card.get_by_label("Nobody has this version yet").check()
    card.get_by_role("button", name="Delete").click()
    expect(card).to_have_count(0)


def test_splits_that_cannot_be_kept_are_refused_before_a_job_starts(client, project):
    label_everyone(project)
    options = ReleaseOptions("1.0", split_by="person", hold_back_test=True, baselines=())
    release_in_project(project, "local", options)
    assert 'value="person" selected' in client.get("/releases").text
    form = {"version": "1.1", "splits_from": list_versions(project)[0].id}
    for split_by, said in {"time": "and not by time", "person": "its splits cannot be kept"}.items():
        reply = client.post("/releases", data=form | {"split_by": split_by})
        assert (reply.status_code, said in reply.text, list_jobs(project)) == (400, True, [])

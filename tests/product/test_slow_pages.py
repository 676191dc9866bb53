"""Pages that are used before their scripts or their data have arrived."""

# ruff: noqa: F811
from contextlib import contextmanager

from playwright.sync_api import expect

from annotator.actors import LOCAL
from annotator.evaluation.runs import list_runs
from annotator.evaluation.scores import resolve_and_score
from tests.support.pages import press, saved
from tests.support.scored_project import labelled  # noqa: F401


@contextmanager
def still_loading(page, address):
    """The page is drawn, but its modules run only after the block."""
    held = []
    page.route("**/js/lib/dom.js", lambda route: held.append(route), times=1)
    with page.expect_request("**/js/lib/dom.js"):
        page.goto(address, wait_until="commit")
    page.wait_for_function("() => document.readyState === 'interactive'")
    yield
    held[0].continue_()
    page.wait_for_load_state()


def test_a_button_that_is_clicked_early_and_again_acts_once(page, api, labelled):
    with still_loading(page, "/people/alien/mentions"):
        page.get_by_role("button", name="Rename").click()
        page.get_by_role("button", name="Rename").click()
    expect(page.get_by_role("dialog")).to_have_count(1)
    page.get_by_label("Name", exact=True).fill("Roger Quillfeather")
    press(page, "Enter")
    saved(page)
    assert api.get("entities/alien")["name"] == "Roger Quillfeather"


def test_early_ticks_count_before_the_click_that_follows_them(page, api, labelled):
    with still_loading(page, "/people/alien/mentions"):
        page.check("#tick-all")
        page.get_by_role("button", name="Split into a new person").click()
    page.get_by_label("Their name").fill("Roger Quillfeather")
    press(page, "Enter")
    expect(page.locator("#size")).to_have_text("0")
    assert api.gold()["Roger Quillfeather"] == ["c1:Roger", "c2:Roger"]


def test_deleting_early_still_asks(page, labelled):
    run = resolve_and_score(labelled, LOCAL, "agglomerative", {})
    with still_loading(page, f"/runs/{run.id}"):
        page.get_by_role("button", name="Delete").click(no_wait_after=True)
    page.get_by_role("dialog").get_by_role("button", name="Cancel").click()
    assert [kept.id for kept in list_runs(labelled)] == [run.id]


def test_a_term_that_is_entered_early_is_hunted_for(page, labelled):
    with still_loading(page, "/people/alien"):
        page.fill("#term", "nobody")
        press(page, "Enter")
    expect(page.locator("#part-title")).to_have_text("“nobody”")


def test_typing_early_does_not_replace_a_persons_details(page, labelled):
    with still_loading(page, "/people/player"):
        page.get_by_label("Description").press_sequentially("golf")
    expect(page.get_by_label("Description")).to_have_value("tennis")
    expect(page.get_by_label("Description")).to_be_editable()


def test_closing_a_name_before_its_first_sheet_asks(page, api, labelled):
    api.post("names", name="Ann")
    page.route("**/names/Ann/sheet*", lambda route: route.abort())
    page.goto("/names/Ann/label")
    press(page, "c")
    expect(page.get_by_role("dialog")).to_contain_text("Mentions may still be undecided")
    page.get_by_role("button", name="Cancel").click()
    assert api.get("names")["names"][0]["closed"] is False

import pytest
from playwright.sync_api import expect

from tests.support.annotating import add_posts
from tests.support.pages import press, saved


@pytest.fixture
def mentions(project):
    return add_posts(
        project,
        "[Roger Valdane] wins the tennis final",
        "tennis star [Roger Valdane] serves",
        "[Valdane] takes the tennis set",
        "[Valdy] is my hero",
        "[Roger Quillfeather] is an alien",
    )


@pytest.fixture
def valdane(api, mentions):
    return api.person("Roger Valdane", *mentions[:2])


def test_a_rejected_candidate_stays_rejected_and_wikidata_feeds_the_hunt(page, api, valdane, wikidata):
    page.goto(f"/people/{valdane}")
    expect(page.locator("#rows")).to_contain_text("takes the tennis set")
    expect(page.locator("#rows")).not_to_contain_text("hero")
    press(page, "r")
    saved(page).reload()
    expect(page.locator("#no-rows")).to_contain_text("No candidates are left")
    assert wikidata.asked == []
    page.get_by_role("button", name="Fill in from Wikidata").click()
    page.get_by_label("Your email address").fill("me@example.org")
    press(page, "Enter")
    page.locator("dialog").get_by_role("button", name="Roger Valdane").first.click()
    expect(page.locator("#rows mark")).to_have_text(["Valdy"])
    expect(page.get_by_label("Description")).to_have_value("made-up tennis player")
    press(page, "o", "Enter")
    expect(page.locator("#size")).to_have_text("3")


def test_a_typed_term_and_a_period_narrow_the_hunt(page, valdane):
    page.goto(f"/people/{valdane}")
    expect(page.locator("#timeline button").first).to_be_visible()
    press(page, "t")
    page.keyboard.type("alien\n")
    expect(page.locator("#rows mark")).to_have_text(["alien"])
    expect(page.locator("#searches")).to_contain_text("alien")
    page.locator("#timeline button").first.click()
    expect(page.locator("#slice")).to_contain_text("2011-03-13")


def test_a_field_that_is_being_typed_in_is_saved_on_leaving(page, api, valdane):
    page.goto(f"/people/{valdane}")
    expect(page.locator("#rows li").first).to_be_visible()
    page.get_by_label("Description").press_sequentially("tennis")
    page.goto("/history")
    saved(page)
    assert api.get(f"entities/{valdane}")["description"] == "tennis"


def test_split_rename_merge_and_remove_a_label(page, api, valdane, mentions):
    api.decide("label", entity=valdane, mentions=mentions[4:])
    page.goto(f"/people/{valdane}/mentions")
    page.get_by_label("Tick Roger Quillfeather").check()
    page.get_by_role("button", name="Split into a new person").click()
    page.keyboard.type("Alien\n")
    expect(page.locator("#size")).to_have_text("2")
    page.get_by_role("button", name="Rename").click()
    page.get_by_label("Name", exact=True).fill("=1+1 <i>")
    press(page, "Enter")
    saved(page)
    assert api.gold() == {
        "=1+1 <i>": ["1:Roger Valdane", "2:Roger Valdane"],
        "Alien": ["5:Roger Quillfeather"],
    }

    page.get_by_role("button", name="Merge…").click()
    page.get_by_role("combobox").fill("ali")
    press(page, "Enter")
    page.locator("dialog").get_by_role("button", name="Merge").click()
    expect(page.locator("#person-name")).to_have_text("Alien")
    page.wait_for_load_state()
    page.get_by_label("in post 2").check()
    page.get_by_role("button", name="Remove the label").click()
    expect(page.locator("#size")).to_have_text("2")
    assert api.gold() == {"Alien": ["1:Roger Valdane", "5:Roger Quillfeather"]}

import pytest
from playwright.sync_api import expect

from tests.support.annotating import add_posts
from tests.support.pages import answers, drag_over, press, propose, saved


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
    propose(page, {})
    page.goto(f"/people/{valdane}")
    expect(page.locator("#rows")).to_contain_text("takes the tennis set")
    expect(page.locator("#rows")).not_to_contain_text("hero")
    press(page, "a", "x", "Enter")
    saved(page).reload()
    expect(page.locator("#no-rows")).to_contain_text("No candidates are left")
    assert wikidata.asked == []
    page.get_by_role("button", name="Fill in from Wikidata").click()
    page.get_by_label("Your email address").fill("me@example.org")
    press(page, "Enter")
    page.locator("dialog").get_by_role("button", name="Roger Valdane").first.click()
    expect(page.locator("#rows mark")).to_have_text(["Valdy"])
    expect(page.get_by_label("Description")).to_have_value("made-up tennis player")
    press(page, "1", "Enter")
    expect(page.locator("#size")).to_have_text("3")
    assert api.get(f"entities/{valdane}")["wikidata"] == "Q1"


def test_a_span_that_one_tab_mended_is_not_put_back_by_another(page, api, valdane):
    tabs = [page, page.context.new_page()]
    for tab in tabs:
        propose(tab, {"3": {"entity": valdane}})
        tab.goto(f"/people/{valdane}?term=valdane")
        expect(tab.locator("#rows mark")).to_have_text(["Valdane"])
    press(tabs[0], "]", "Enter")
    saved(tabs[0])
    press(tabs[1], "Enter")
    tabs[1].get_by_role("button", name="Keep what is saved").click()
    saved(tabs[1])
    assert api.gold()["Roger Valdane"][2:] == ["3:Valdane takes"]


def test_keeping_what_is_saved_puts_it_in_the_field(page, api, valdane):
    page.goto(f"/people/{valdane}")
    expect(page.locator("#rows li").first).to_be_visible()
    api.decide("edit", entity=valdane, set={"description": "theirs"})
    page.get_by_label("Description").fill("mine")
    press(page, "Enter")
    page.get_by_role("button", name="Keep what is saved").click()
    expect(page.get_by_label("Description")).to_have_value("theirs")
    page.goto("/history")
    assert page.evaluate("localStorage.length") == 0
    assert api.get(f"entities/{valdane}")["description"] == "theirs"


def test_one_sheet_hunts_for_everyone_and_one_key_finishes_them(page, api, valdane, mentions):
    other = api.person("Roger Quillfeather", mentions[4])
    propose(page, {"3": {"entity": valdane}} | {doc: {"none": True} for doc in "1245"})
    page.goto("/hunts")
    answers(page).to_contain_text(["Roger Valdane"])
    expect(page.locator("#likely-left")).to_contain_text("left")
    while page.wait_for_selector("#rows li, #no-rows .empty") and page.locator("#rows li").count():
        press(page, "Enter")
        saved(page)
    expect(page.locator("#ending-people tbody th")).to_have_count(2)
    press(page, "f")
    page.get_by_role("button", name="Finish all 2").click()
    expect(page.locator("#no-rows")).to_contain_text("No hunt is open")
    expect(page.locator("#likely-left")).to_be_empty()
    assert [api.get(f"entities/{each}")["complete"] for each in (valdane, other)] == [True, True]
    assert "3:Valdane" in api.gold()["Roger Valdane"]


def test_a_saved_span_is_corrected_from_the_mentions(page, api, valdane):
    page.goto(f"/people/{valdane}/mentions")
    page.get_by_role("button", name="Correct the span").last.click()
    page.wait_for_selector(".span-editor mark")
    drag_over(page, ".span-editor", "star Roger")
    press(page, "{", "Enter")
    expect(page.locator("#mentions mark")).to_have_text(["Roger", "Roger Valdane"])
    assert api.gold()["Roger Valdane"] == ["1:Roger Valdane", "2:Roger"]


def test_a_pair_that_is_not_the_same_is_offered_no_more(page, api, mentions):
    for mention in mentions[:2]:
        api.person("Roger Valdane", mention)
    page.goto("/people")
    page.get_by_text("Pairs who may be one person").click()
    expect(page.locator("#duplicate-list")).to_contain_text("wins the tennis final")
    page.get_by_role("button", name="Not the same").click()
    saved(page)
    assert api.get("duplicates")["pairs"] == []


def test_the_hunts_page_leads_to_as_many_pairs_as_it_counts(page, api, project):
    mentions = add_posts(project, *["[Roger Valdane] wins the tennis final"] * 2, *["[Ann Quill] sings"] * 2)
    people = [api.person(["Roger Valdane", "Ann Quill"][at // 2], each) for at, each in enumerate(mentions)]
    api.decide("finish", entities=people[3:])
    page.goto("/people")
    expect(page.locator("#duplicate-count")).to_have_text("2")
    page.goto("/hunts")
    page.get_by_role("link", name="1 pair may be one person").click()
    expect(page.locator("#duplicates summary")).to_have_text(
        "Pairs who may be one person, among those to hunt: 1"
    )
    expect(page.locator("#duplicate-list a")).to_have_text(["Roger Valdane"] * 2)


def test_a_typed_term_and_a_period_narrow_the_hunt(page, valdane):
    page.goto(f"/people/{valdane}")
    expect(page.locator("#timeline button").first).to_be_visible()
    press(page, "t")
    page.keyboard.type("alien\n")
    expect(page.locator("#rows mark")).to_have_text(["alien"])
    expect(page.locator("#searches")).to_contain_text("alien")
    assert page.locator("#timeline button").first.bounding_box()["width"] > 8
    page.locator("#timeline button").first.click()
    expect(page.locator("#part")).to_contain_text("2011-03-13")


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

import pytest
from playwright.sync_api import expect

from tests.support.annotating import add_posts
from tests.support.pages import drag_over, press, saved

TENNIS = ["[Roger Valdane] wins the tennis final", "what a tennis serve by [Roger Valdane]"]


@pytest.fixture
def label(page, api, project):
    def open_with(*texts, rows=None):
        mentions = add_posts(project, *texts)
        api.post("names", name="Roger")
        page.goto("/names/Roger/label")
        expect(page.locator("#rows li")).to_have_count(rows or len(texts))
        return mentions

    return open_with


def test_unticked_rows_stay_for_the_next_decision_and_undo_brings_all_back(page, api, label):
    label(*TENNIS, "tennis again for [Roger Valdane]")
    press(page, "j", " ", "Enter")
    expect(page.locator("#rows li")).to_have_count(1)
    expect(page.locator("#people .default")).to_contain_text("Roger Valdane2")
    press(page, "n")
    page.keyboard.type("<b>Other</b>\n")
    expect(page.locator("#no-rows")).to_contain_text("Every mention of Roger is decided")
    assert {name: len(mentions) for name, mentions in api.gold().items()} == {
        "Roger Valdane": 2,
        "<b>Other</b>": 1,
    }
    press(page, "u")
    expect(page.locator("#rows li")).to_have_count(1)
    saved(page).reload()  # the next undo comes from the log
    expect(page.locator("#rows li")).to_have_count(1)
    press(page, "u")
    expect(page.locator("#counted")).to_have_text("0 of 3 mentions")
    assert api.gold() == {}


def test_rows_out_of_sight_are_shown_before_they_are_decided(page, api, label):
    page.set_viewport_size({"width": 1366, "height": 560})
    label(*(f"[Roger Valdane] wins tennis match {number}" for number in range(20)))
    press(page, "Enter")
    expect(page.locator("#rows li").last).to_be_in_viewport()
    assert api.gold() == {}
    press(page, "Enter")
    saved(page)
    assert len(api.gold()["Roger Valdane"]) == 20


def test_type_ahead_finds_one_of_hundreds(page, api, label):
    for number in range(200):
        api.person(f"Roger Number{number}")
    api.person("Roger Ünlü")
    label(*TENNIS)
    press(page, "/")
    page.keyboard.type("unl\n")
    expect(page.locator("#no-rows")).to_contain_text("is decided")
    assert sorted(api.gold()["Roger Ünlü"]) == ["1:Roger Valdane", "2:Roger Valdane"]


def test_a_selection_after_emoji_corrects_a_span_and_adds_a_mention(page, api, label):
    text = "🚀👨‍👩‍👧 [Roger] valdane <script>x</script> beats 🐝 ibarrondo"
    label(text, f"RT @fan: {text}", rows=1)
    expect(page.locator("#rows mark")).to_have_text("Roger")
    drag_over(page, "#detail-post", "Roger valdane")
    press(page, "m")
    expect(page.locator("#rows mark")).to_have_text("Roger valdane")
    drag_over(page, "#detail-post", "ibarrondo")
    press(page, "m")
    page.keyboard.type("José\n")
    expect(page.locator("dialog")).to_have_count(0)
    press(page, "Enter")
    expect(page.locator("#no-rows")).to_contain_text("is decided")
    assert api.gold() == {"José": ["1:ibarrondo"], "Roger valdane": ["1:Roger valdane", "2:Roger valdane"]}


def test_brackets_move_the_span_by_words(page, api, label):
    label("🚀 Sir [Roger] van Valdane wins")
    press(page, "[", "]", "]", "]", "}", "{")
    expect(page.locator("#rows mark")).to_have_text("Roger van Valdane")


def test_decisions_wait_while_the_server_is_away_and_arrive_once_in_order(page, server, api, label):
    label(*TENNIS, "tennis again for [Roger Valdane]")
    server.stop()
    press(page, "x", "u", "o", "Enter", "s")
    expect(page.locator("#unsaved")).to_contain_text("4 decisions are kept in this browser")
    context = page.context
    page.close()
    server.start()
    tabs = [context.new_page(), context.new_page()]
    for tab in tabs:
        tab.goto("/history")
    expect(tabs[0].locator("#save-state")).to_have_text("saved ✓")
    kinds = [decision["kind"] for decision in reversed(api.get("decisions")["decisions"])]
    assert kinds == ["start", "skip", "undo", "label", "skip"]


def test_a_stale_tab_is_told_and_keeps_the_rest_of_its_decision(page, api, label):
    first, _ = label(*TENNIS)
    api.person("Someone else", first)
    press(page, "Enter")
    expect(page.locator("dialog")).to_contain_text("was labelled Someone else by local")
    press(page, "Enter")
    expect(page.locator("#no-rows")).to_contain_text("is decided")
    assert api.gold() == {"Someone else": ["1:Roger Valdane"], "Roger Valdane": ["2:Roger Valdane"]}


def test_with_suggestions_off_enter_asks(page, api, label):
    label(*TENNIS)
    page.uncheck("#suggestions")
    expect(saved(page).locator("#rows li")).to_have_count(2)
    expect(page.locator("#people .default")).to_have_count(0)
    press(page, "Enter")
    expect(page.locator("dialog")).to_contain_text("Who is this?")
    assert api.get("names")["names"][0]["suggestions"] is False


def test_hits_of_a_search_are_labelled_and_history_undoes_it(page, api, project):
    add_posts(project, "🐝 go #RogerValdane", "[Valdane] wins")
    page.goto("/search?q=valdane")
    expect(page.locator("#total")).to_have_text("2 posts")
    press(page, "a", "Enter")
    page.keyboard.type("Roger Valdane\n")
    expect(page.locator("#hits mark.labelled")).to_have_count(2)
    assert api.gold()["Roger Valdane"][1] == "2:Valdane"
    page.goto("/history")
    page.get_by_role("button", name="Undo decision 1").click()
    expect(page.locator("tbody tr")).to_have_count(2)
    assert api.gold() == {}

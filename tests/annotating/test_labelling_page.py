import time

import pytest
from playwright.sync_api import expect

from annotator.accounts.users import add_user
from annotator.actors import Role
from annotator.corpus.writing import add_documents
from annotator.decisions.roster import labelled_posts
from cdc_core.documents import Document, Span
from tests.support.annotating import add_posts
from tests.support.pages import answers, drag_over, press, propose, saved

TENNIS = ["[Roger Valdane] wins the tennis final", "what a tennis serve by [Roger Valdane]"]
NEW, NONE, OPEN = {"new": "valdane"}, {"none": True}, "Needs your answer"
FINISHED = "Every mention of Roger is decided"


@pytest.fixture
def label(page, api, project):
    def open_with(*texts, proposals=(), rows=None, **fields):
        mentions = add_posts(project, *texts) if texts else []
        api.post("names", name="Roger")
        propose(page, {str(doc): proposal for doc, proposal in enumerate(proposals, 1)}, **fields)
        page.goto("/names/Roger/label")
        expect(page.locator("#rows li")).to_have_count(rows or len(texts))
        return mentions

    return open_with


def known_person_with(api, project, undecided):
    """A sheet is not read ahead while its rows hang on a person who is still to be created."""
    first, *_ = add_posts(
        project, *(f"match {number} for [Roger Valdane]" for number in range(undecided + 1))
    )
    api.post("names", name="Roger")
    api.person("Roger Valdane", first)


def kinds(api):
    return [decision["kind"] for decision in reversed(api.get("decisions")["decisions"])]


def test_a_sheet_is_one_decision_once_its_doubtful_rows_are_answered(page, api, project, label):
    texts = *TENNIS, "[Roger] that, over", "lunch with [Roger]", "who is [Roger]"
    label(*texts, proposals=[NEW, NEW, NONE], proposed_by=["namesake", "mine"])
    expect(page.locator("#rows .badge")).to_have_text(["mine"] * 3)
    press(page, "Enter")
    expect(page.locator("#toast")).to_have_text("2 rows need your answer first.")
    press(page, "n", "s", "k", "r")
    page.keyboard.type("<b>Other</b>\n")
    answers(page).to_have_text(["Roger Valdane"] * 2 + ["No person", "<b>Other</b>", "Cannot tell"])
    press(page, "Enter")
    expect(page.locator("#no-rows")).to_contain_text(FINISHED)
    assert kinds(api) == ["start", "answers"]
    assert api.gold() == {
        "Roger Valdane": ["1:Roger Valdane", "2:Roger Valdane"],
        "<b>Other</b>": ["4:Roger"],
    }
    skips = {
        post.mention.doc: (post.unclear, post.proposed_by)
        for post in labelled_posts(project, None, None, 0, 9)[0]
    }
    assert skips == {"3": (False, ["mine", "namesake"]), "5": (True, [])}

    press(page, "u", "u", "u")  # the sheet, the name, and the last answer
    answers(page).to_have_text(["Roger Valdane"] * 2 + ["No person", "Roger", OPEN])
    expect(saved(page).locator("#counted")).to_have_text("0 of 5 mentions")
    assert api.gold() == {}


def test_one_key_corrects_a_row_or_a_group_and_a_reload_keeps_it(page, api, label):
    label(*TENNIS, "[Roger Valdane] sings", "[Roger Valdane] acts", proposals=[NEW] * 4)
    press(page, "x", "Shift+S")
    answers(page).to_have_text(["No person"] + ["Cannot tell"] * 3)
    press(page, "1")
    page.reload()
    answers(page).to_have_text(["No person", "Cannot tell", "Cannot tell", "Roger Valdane"])
    press(page, "1", "d", "Enter")
    expect(page.locator("#no-rows")).to_contain_text(FINISHED)
    assert api.gold() == {"Roger Valdane": ["1:Roger Valdane", "2:Roger Valdane", "4:Roger Valdane"]}


def test_w_labels_the_rest_of_a_large_group_unread(page, api, project, label):
    mentions = add_posts(project, *(f"[Roger Valdane] wins tennis game{number}" for number in range(160)))
    entity = api.person("Roger Valdane", *mentions[:39])
    label(rows=25)
    press(page, "w")
    expect(page.locator("#toast")).to_contain_text("once a varied sample")

    api.decide("label", entity=entity, mentions=mentions[39:40])
    page.reload()
    expect(page.locator("#group-button")).to_have_text("w Label the remaining 120 unread")
    press(page, "w")
    expect(page.get_by_role("dialog")).to_contain_text("120 mentions will be labelled without being read")
    page.get_by_role("button", name="Label them").click()
    expect(page.locator("#no-rows")).to_contain_text(FINISHED)
    unread = {post.mention.doc for post in labelled_posts(project, entity, None, 0, 200)[0] if post.unread}
    assert unread == {mention["doc"] for mention in mentions[40:]}

    press(page, "u")
    expect(saved(page).locator("#counted")).to_have_text("40 of 160 mentions")


def test_keys_work_with_caps_lock_and_other_layouts(page, label):
    label(*TENNIS)
    for event, wanted in [
        ({"key": "X", "code": "KeyX"}, ["No person", OPEN]),  # Caps Lock
        ({"key": "x", "code": "KeyX", "shiftKey": True}, ["No person"] * 2),
        ({"key": "ч", "code": "KeyX"}, ["No person", OPEN]),  # Russian
        ({"key": "x", "code": "KeyB"}, ["No person", OPEN]),  # Dvorak
    ]:
        page.dispatch_event("body", "keydown", event)
        answers(page).to_have_text(wanted)
        press(page, "u")
        answers(page).to_have_text([OPEN, OPEN])


def test_a_double_click_answers_one_row(page, label):
    label(*TENNIS)
    page.get_by_role("button", name="no person").dblclick()
    answers(page).to_have_text(["No person", OPEN])


def test_rows_out_of_sight_are_shown_before_they_are_accepted(page, api, label):
    page.set_viewport_size({"width": 1366, "height": 560})
    label(*(f"[Roger Valdane] wins tennis match {number}" for number in range(25)), proposals=[NEW] * 25)
    press(page, "Enter")
    expect(page.locator("#rows li").last).to_be_in_viewport()
    assert api.gold() == {}
    press(page, "Enter")
    saved(page)
    assert len(api.gold()["Roger Valdane"]) == 25


def test_type_ahead_finds_one_of_hundreds_and_shows_their_post(page, api, project, label):
    *_, sample = add_posts(project, TENNIS[0], "[Ünlü] paints")
    for number in range(200):
        api.person(f"Roger Number{number}")
    api.person("Roger Ünlü", sample)
    label(rows=1)
    press(page, "/")
    page.keyboard.type("unl")
    expect(page.get_by_role("option").first).to_contain_text("Ünlü paints")
    press(page, "Enter")
    answers(page).to_have_text(["Roger Ünlü"])


def test_a_selection_after_emoji_mends_a_span_and_adds_a_row(page, api, label):
    text = "🚀👨‍👩‍👧 [Roger] valdane <script>x</script> beats 🐝 ibarrondo"
    label(text, f"RT @fan: {text}", proposals=[NEW, NEW], rows=1)
    drag_over(page, "#row-post", "Roger valdane <script")
    press(page, "m", "}")
    expect(page.locator("#rows mark")).to_have_text("Roger valdane")
    drag_over(page, "#row-post", "ibarrondo")
    press(page, "m", "n", "Enter")
    expect(page.locator("#no-rows")).to_contain_text(FINISHED)
    assert api.gold() == {
        "Ibarrondo": ["1:ibarrondo"],
        "Roger valdane": ["1:Roger valdane", "2:Roger valdane"],
    }


def test_brackets_move_the_span_by_words_also_inside_a_tag(page, label):
    label("🚀 Sir [Roger] wins #GoValdaneGo")
    press(page, "[", "]", "]", "]", "{")
    expect(page.locator("#rows mark")).to_have_text("Roger wins #GoValdane")


def test_the_next_sheet_is_there_and_answers_wait_while_the_server_is_away(page, server, api, project, label):
    known_person_with(api, project, 28)
    with page.expect_request_finished(lambda request: "ahead=1" in request.url):
        label(rows=25)
    server.stop()
    press(page, "Shift+X", "Enter")
    expect(page.locator("#rows li")).to_have_count(3)
    press(page, "Shift+S", "Enter", "u", "u", "Shift+1", "Enter")
    expect(page.locator("#unsaved")).to_contain_text("4 decisions are kept in this browser")
    context = page.context
    page.close()
    server.start()
    tabs = [context.new_page(), context.new_page()]
    for tab in tabs:
        tab.goto("/history")
    saved(tabs[0])
    assert kinds(api)[3:] == ["answers", "answers", "undo", "answers"]
    assert len(api.gold()["Roger Valdane"]) == 4


def test_an_ended_login_offers_a_link_and_keeps_the_answers(page, project, label):
    label(*TENNIS, proposals=[NEW, NEW])
    add_user(project, "ann", "correct horse", Role.ADMIN)
    press(page, "Enter")
    expect(page.locator("#unsaved")).to_contain_text(
        "no longer signed in. 1 decision is kept in this browser"
    )
    expect(page.get_by_role("link", name="Sign in again")).to_have_attribute("href", "/login")


def test_a_stale_tab_is_told_and_keeps_the_rest_of_its_sheet(page, api, label):
    first, _ = label(*TENNIS, proposals=[NEW, NEW])
    api.person("Someone else", first)
    press(page, "Enter")
    expect(page.locator("dialog")).to_contain_text("was labelled Someone else by local")
    press(page, "Enter")
    expect(page.locator("#no-rows")).to_contain_text(FINISHED)
    assert api.gold() == {"Someone else": ["1:Roger Valdane"], "Roger Valdane": ["2:Roger Valdane"]}


def test_undo_takes_back_only_this_pages_own_decisions(page, api, label):
    label(*TENNIS, proposals=[NEW, NEW])
    press(page, "Enter")
    saved(page).reload()
    api.person("Made elsewhere")
    expect(page.locator("#no-rows")).to_contain_text(FINISHED)
    press(page, "u", "u")
    expect(page.locator("#toast")).to_contain_text("Nothing to undo on this page")
    expect(page.locator("#rows li")).to_have_count(2)
    assert kinds(api) == ["start", "answers", "create", "undo"]


def test_a_closed_tab_releases_its_rows(page, api, project):
    known_person_with(api, project, 60)
    with page.expect_response(lambda reply: "ahead=1" in reply.url):
        page.goto("/names/Roger/label")
    assert len(api.get("names/Roger/sheet")["rows"]) == 10
    page.close()
    deadline = time.monotonic() + 30
    while len(api.get("names/Roger/sheet")["rows"]) < 25:
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_going_to_a_closed_names_people_does_not_close_it_again(page, api, project):
    (mention,) = add_posts(project, TENNIS[0])
    api.post("names", name="Roger")
    api.post("names/Roger/close")
    api.person("Roger Valdane", mention)
    page.goto("/names/Roger/label")
    expect(page.get_by_role("link", name="Go to its people")).to_be_visible()
    press(page, "c")
    expect(page.get_by_role("heading", name="People called Roger")).to_be_visible()
    assert kinds(api).count("close") == 1 and list(api.gold()) == ["Roger Valdane"]


def test_with_proposals_off_every_row_needs_an_answer(page, api, project):
    add_posts(project, *TENNIS)
    api.post("names", name="Roger")
    page.goto("/names/Roger/label")
    expect(page.locator("#rows li")).to_have_count(2)
    page.uncheck("#suggestions")
    answers(saved(page)).to_have_text([OPEN, OPEN])
    assert api.get("names")["names"][0]["suggestions"] is False


def test_the_thread_the_guidelines_and_a_reviewer_are_one_key_away(page, api, project, label):
    add_documents(
        project,
        [
            Document("1", "who won the tennis?", 1e9, "bea", []),
            Document("2", "Roger did", 1e9 + 60, "ann", [Span(0, 5)], reply_to="1"),
            Document("3", "off to practise my serve", 1e9 + 90, "ann", []),
        ],
    )
    label(rows=1)
    press(page, "v")
    expect(page.locator("#nearby .post")).to_have_text(
        ["who won the tennis?", "Roger did", "off to practise my serve"]
    )
    press(page, "g")
    expect(page.locator("dialog")).to_contain_text("fictional")
    press(page, "Escape", "q")
    page.keyboard.type("Which Roger?\n")
    expect(page.locator("#no-rows")).to_contain_text(FINISHED)
    assert [question["note"] for question in api.get("questions")["questions"]] == ["Which Roger?"]


def test_arabic_runs_from_right_to_left_on_every_screen(page, api, label):
    (mention,) = label("RT @fan: قالت الصحيفة إن [Roger Valdane] فاز أمس!")
    before, mark = (page.locator(f"#rows {part}").bounding_box()["x"] for part in (".before", "mark"))
    assert before > mark
    expect(page.locator("#row-post .post")).to_have_css("direction", "rtl")
    person = api.person("Roger Valdane", mention)
    for address in ("/search?q=roger", f"/people/{person}/mentions"):
        page.goto(address)
        expect(page.locator(".posts .post")).to_have_css("direction", "rtl")

import io

import pytest
from playwright.sync_api import expect

from annotator.protocol.drawing import census, default_bands
from tests.support.annotating import add_posts


@pytest.fixture(autouse=True)
def posts(project):
    add_posts(project, *["Roger"] * 12, *["jessica"] * 11, *["Karen"] * 3, "José", "Jean-Luc", "we will")


def test_the_bands_are_the_thesis_own_at_its_size_and_scale_down():
    assert default_bands(52_000_000) == [(1_000, 10_000), (10_000, 100_000)]
    assert default_bands(5_000_000) == [(100, 1_000), (1_000, 10_000)]
    assert default_bands(0) == [(10, 100), (100, 1_000)]


def test_names_are_counted_whatever_their_case_and_ordinary_words_are_not(project):
    counts = census(project).counts
    assert list(counts.items())[:3] == [("Roger", 12), ("Jessica", 11), ("Karen", 3)]
    assert counts["Jose"] == 1
    assert "Will" not in counts


def test_a_draw_is_seeded_recorded_and_never_repeats_a_name(client, api):
    drawn = [client.post("/names/draw", data={"band": 0, "seed": 1}).location for _ in range(2)]
    assert drawn == ["/names/Jessica/label", "/names/Roger/label"]
    first = api.get("names")["names"][0]
    assert first["suggestions"] is False
    assert first["draw"].items() >= {"seed": 1, "low": 10, "high": 100, "pool": 2, "documents": 29}.items()
    assert "Widen the band" in client.post("/names/draw", data={"band": 0, "seed": 1}).text
    assert client.post("/names/draw", data={"low": 3, "high": 3, "seed": 1}).location == "/names/Karen/label"


def test_the_chosen_band_counts_and_a_double_click_draws_one_name(page, api):
    page.goto("/names")
    for end in ("Fewest posts", "Most posts"):
        page.get_by_label(end).fill("3")
    expect(page.locator("#own-band")).to_be_checked()
    page.get_by_label("10 to 100").check()
    page.evaluate(
        "document.querySelector('#draw').target = '_blank'"
    )  # so the button stays for a second click
    with page.context.expect_page() as opened:
        page.get_by_role("button", name="Draw").dblclick()
        page.get_by_role("button", name="Draw").press("Enter")
    opened.value.wait_for_load_state("networkidle")
    assert [name["draw"]["low"] for name in api.get("names")["names"]] == [10]


def test_a_name_by_hand_is_recorded_as_such_once(api):
    api.post("names", name="José")
    api.post("names", name="JOSE")
    assert api.get("names")["names"] == [{"name": "José", "closed": False, "suggestions": True, "draw": None}]
    api.post("names", 400, name="?")
    api.post("names/Karen/close", 404)


def test_the_form_starts_a_name_with_its_capital_and_refuses_one_in_no_post(client, api):
    assert "No post holds the name" in client.post("/names", data={"name": "Rogre"}).text
    assert client.post("/names", data={"name": " jean-luc "}).location == "/names/Jean-Luc/label"
    client.post("/names", data={"name": "Karen"})
    listing = client.get("/names").text
    assert ('aria-label="Start Karen"' in listing, 'aria-label="Start Roger"' in listing) == (False, True)
    assert [each["name"] for each in api.get("names")["names"]] == ["Jean-Luc", "Karen"]


def test_a_users_own_gazetteer_replaces_the_built_in_one(client, project):
    def upload(content):
        return client.post("/names/gazetteer", data={"file": (io.BytesIO(content), "mine.csv")})

    upload("\ufeffrank;name\r\n1;Will\r\n2;Jean-Luc\r\n3;Zebedee\r\n".encode())
    assert census(project).counts == {"Jean-Luc": 1, "Will": 1}
    assert "Save it as CSV in UTF-8" in upload("José".encode("cp1252")).text
    assert census(project).size == 3
    client.post("/names/gazetteer", data={"reset": "true"})
    assert "Roger" in census(project).counts

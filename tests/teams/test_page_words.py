"""Pages speak to someone who has a browser, and no terminal."""

import json

from annotator.accounts.users import add_user
from annotator.actors import LOCAL
from annotator.review import blindness
from annotator.review.answering import BlindAnswer, next_batch, record_answer
from annotator.review.double import start_double_annotation
from annotator.review.settling import next_dispute
from tests.support.annotating import add_posts
from tests.support.scoring import namesake  # noqa: F401


def test_the_account_pages_give_no_command(client, project):
    pages = [client.get("/account").text]
    add_user(project, "Ann", "password1", None)
    pages.append(client.get("/login").text)
    client.post("/login", data={"name": "Ann", "password": "password1"})
    pages.append(client.get("/account").text)
    assert [("whoever runs" in page.lower(), "namesake user" in page) for page in pages] == [
        (True, False)
    ] * 3


def test_the_address_of_a_form_leads_home(client):
    reply = client.get("/account/password")
    assert (reply.status_code, "has no page to show" in reply.text) == (405, True)
    assert ("Go to the home page" in reply.text, "Back button" in reply.text) == (True, False)


def test_what_came_with_imported_gold_is_called_imported(namesake, client, project, tmp_path):  # noqa: F811
    person = {"id": "r", "name": "Roger", "aliases": [], "complete": True}
    people = [person | {"mentions": add_posts(project, "[Roger] wins")}]
    gold = {"format": "namesake-gold", "version": 1, "names": ["Roger"], "entities": people}
    (tmp_path / "gold.json").write_text(json.dumps(gold))
    assert namesake("--project", project.folder, "import-gold", tmp_path / "gold.json")[0] == 0
    assert '<td class="muted">imported</td>' in client.get("/").text

    review = start_double_annotation(project, LOCAL, "Roger")
    blindness.join(project, LOCAL, review.id)
    (row,) = next_batch(project, LOCAL, review.id).rows
    record_answer(project, LOCAL, review.id, BlindAnswer([row.row], "skipped"))
    blindness.finish(project, review.id)
    assert next_dispute(project, review.id).sides[0].given_by == "First answer, imported"

import pytest

from annotator.actors import LOCAL, Actor, Role
from annotator.decisions import requests
from annotator.decisions.log import decide
from annotator.decisions.removal import labels_to_lose
from annotator.decisions.replay import replay_problems
from annotator.errors import Forbidden
from annotator.intake.removal import remove_posts
from annotator.store.project import Project
from annotator.store.tables.decisions import labels
from annotator.web.app import create_app
from tests.support.annotating import Api, add_posts


@pytest.fixture
def m(project):
    return add_posts(
        project,
        "🚀 [Roger] Valdane wins",
        "go [roger]!",
        "[Roger] the alien",
        "[Valdane] again",
        "[JOSÉ] and [José Roger]",
    )


def test_a_decision_sent_twice_is_applied_once(api, m):
    entity = api.person("Ann")
    first = api.decide("label", id="once", entity=entity, mentions=m[:2])
    api.undo(first)
    assert api.decide("label", id="once", entity=entity, mentions=m[:2]) == first
    assert api.gold() == {}


def test_an_id_cannot_be_used_for_another_decision(api, m):
    api.decide("skip", id="once", mentions=m[:1])
    assert "belongs to another decision" in api.decide("skip", 409, id="once", mentions=m[1:2])["message"]


def test_the_later_of_two_tabs_is_told_and_may_go_either_way(api, m):
    api.person("Ann", m[0])
    label = {"entity": api.person("Bea"), "mentions": m[:2]}
    refusal = api.decide("label", 409, **label)
    assert "“Roger” in post 1 was labelled Ann by local" in refusal["message"]
    assert api.gold() == {"Ann": ["1:Roger"]}
    api.decide("label", **label | refusal["keep_theirs"])
    assert api.gold() == {"Ann": ["1:Roger"], "Bea": ["2:roger"]}
    api.decide("label", **label | refusal["use_mine"])
    assert api.gold() == {"Bea": ["1:Roger", "2:roger"]}


def test_skips_and_rejections_are_not_overwritten_unseen(api, m):
    entity = api.person("Ann", m[2])
    api.decide("skip", mentions=m[:1])
    api.decide("reject", entity=entity, mentions=m[1:2])
    assert "skipped" in api.decide("label", 409, entity=entity, mentions=m[:1])["message"]
    assert "rejected" in api.decide("label", 409, entity=entity, mentions=m[1:2])["message"]
    api.decide("skip", 409, mentions=m[2:3])
    api.decide("reject", 409, entity=entity, mentions=m[2:3])
    assert api.gold() == {"Ann": ["3:Roger"]}


def test_a_longer_span_corrects_the_label(api, m):
    entity = api.person("Ann", m[0])
    corrected = api.decide("label", entity=entity, mentions=[{"doc": "1", "start": 2, "end": 15}])
    assert api.gold() == {"Ann": ["1:Roger Valdane"]}
    api.undo(corrected)
    assert api.gold() == {"Ann": ["1:Roger"]}


def test_two_people_cannot_share_characters(api, m):
    labelled = api.decide("label", entity="ann", create="Ann", mentions=m[:1])
    label = {"entity": api.person("Bea"), "mentions": [{"doc": "1", "start": 2, "end": 15}]}
    refusal = api.decide("label", 409, **label)
    api.decide("label", **label | refusal["use_mine"])
    assert api.gold() == {"Bea": ["1:Roger Valdane"]}
    api.undo(labelled, 409)


def test_an_undo_cannot_bring_back_a_label_under_a_later_one(api, m):
    ann = api.person("Ann", m[0])
    removal = api.decide("unlabel", mentions=[m[0] | {"was": ann}])
    api.person("Bea", {"doc": "1", "start": 2, "end": 15})
    assert "a later one rests on it" in api.undo(removal, 409)["message"]


def test_a_corrected_span_is_carried_to_copies_with_the_same_text(api, project):
    mentions = add_posts(project, "[Roger] Valdane", "RT 🐝: [Roger] Valdane", "RT: [Roger] Va…")
    carried = api.post("spans/carry", start=0, end=13, mentions=mentions)["mentions"]
    assert [(span["start"], span["end"]) for span in carried] == [(0, 13), (6, 19), (4, 9)]


def test_labels_follow_a_rename_and_a_stale_edit_is_refused(api, m):
    entity = api.person("Ann", m[0])
    rename = api.decide("edit", entity=entity, set={"name": "<b>Anne</b>"}, was={"name": "Ann"})
    api.decide("edit", 409, entity=entity, set={"name": "Annie"}, was={"name": "Ann"})
    api.decide("edit", entity=entity, set={"notes": "tennis", "aliases": ["Valdy", " VALDY"]})
    assert api.gold() == {"<b>Anne</b>": ["1:Roger"]}
    api.undo(rename)
    details = api.get(f"entities/{entity}")
    assert (details["name"], details["notes"], details["aliases"]) == ("Ann", "tennis", ["Valdy"])


def test_a_link_must_be_a_web_address(api):
    api.decide("edit", 400, entity=api.person("Ann"), set={"wikipedia": "javascript:alert(1)"})


def test_closing_discards_those_called_by_the_name_once_and_can_be_undone(api, m):
    api.post("names", name="Roger")
    twice, _once = api.person("Twice", *m[:2]), api.person("Once", m[2])
    api.person("Other name", m[4])
    closing = api.post("names/ROGER/close")
    assert (closing["kept"], closing["discarded"]) == ([twice], 1)
    assert list(api.gold()) == ["Twice", "Other name"]
    api.decide("undo", decision=closing["decision"])
    assert api.gold()["Once"] == ["3:Roger"]


def test_closing_again_follows_new_labels_and_respects_a_restore(api, m):
    api.post("names", name="Roger")
    grows, restored = api.person("Grows", m[0]), api.person("Restored", m[2])
    assert api.post("names/Roger/close")["discarded"] == 2
    api.decide("label", entity=grows, mentions=m[1:2])
    api.decide("restore", entity=restored)
    for _ in range(3):
        assert api.post("names/Roger/close")["kept"] == [grows, restored]


def test_a_person_kept_under_one_name_outlives_the_closing_of_another(api, m):
    api.post("names", name="Roger")
    api.post("names", name="jose")
    entity = api.person("José Roger", m[4], m[5])
    assert api.post("names/Roger/close")["kept"] == [entity]


def test_a_merge_is_undone_after_a_restart(api, project, m):
    ann, bea = api.person("Ann", m[0]), api.person("Bea", m[1], m[2])
    before = api.get("gold")
    api.decide("merge", 409, entity=bea, into=ann, size=1)
    merge = api.decide("merge", entity=bea, into=ann, size=2)
    assert api.gold() == {"Ann": ["1:Roger", "2:roger", "3:Roger"]}
    assert api.decide("label", 409, entity=bea, mentions=m[3:4])["use_mine"] == {"entity": ann}
    with Project(project.folder) as reopened:
        later = Api(create_app(reopened).test_client())
        later.undo(merge)
        assert later.get("gold") == before


def test_an_undo_names_the_later_decision_that_rests_on_it(api, m):
    first = api.decide("label", entity="ann", create="Ann", mentions=m[:1])
    second = api.decide("label", entity="ann", mentions=m[1:2])
    assert api.undo(first, 409)["depends"] == [second["seq"]]
    api.undo(second)
    undo = api.undo(first)
    assert api.gold() == {}
    assert "already" in api.undo(first, 409)["message"]
    api.undo(undo)
    assert api.gold() == {"Ann": ["1:Roger"]}
    assert api.get("decisions")["decisions"][0]["summary"].startswith("Redid 1: Labelled 1 mention")


def test_an_annotator_undoes_only_their_own(api, project, m):
    skip = api.decide("skip", mentions=m[:1])
    with pytest.raises(Forbidden):
        decide(project, Actor("ann", Role.ANNOTATOR), requests.Undo("a", skip["id"]))
    assert decide(project, Actor("bea", Role.REVIEWER), requests.Undo("b", skip["id"])).seq == 2


@pytest.mark.parametrize(
    ("mention", "status", "cause"),
    [
        ({"doc": "nope", "start": 0, "end": 1}, 404, "no post"),
        ({"doc": "2", "start": 3, "end": 99}, 400, "code points"),
        ({"doc": "2", "start": 3, "end": 3}, 400, "code points"),
        ({"doc": 2, "start": 3, "end": 8}, 400, "doc"),
        ({"doc": "2", "start": -1, "end": 8}, 400, "start"),
    ],
)
def test_one_bad_mention_refuses_the_whole_decision(api, m, mention, status, cause):
    refusal = api.decide("label", status, entity="ann", create="Ann", mentions=[m[0], mention])
    assert cause in refusal["message"]
    assert api.get("decisions")["total"] == 0


@pytest.mark.parametrize(
    "body",
    [b"", b"[", b"\xff", b"[]", b'{"kind": "start", "id": "a", "name": "A"}', b'{"x": ' + b"[" * 200_000],
    ids=lambda body: repr(body[:20]),
)
def test_a_bad_body_is_a_400(client, body):
    reply = client.post("/api/v1/decisions", data=body, content_type="application/json")
    assert (reply.status_code, reply.json["error"]["code"]) == (400, "bad_request")


def test_a_decision_meant_for_another_project_waits(client, m):
    body = {"id": "a", "kind": "skip", "mentions": m[:1]}
    reply = client.post("/api/v1/decisions", json=body, headers={"X-Namesake-Project": "elsewhere"})
    assert reply.json["error"]["code"] == "other_project"


def test_a_removed_post_leaves_no_text_and_no_undo_brings_it_back(api, project, m):
    labelled = api.decide("label", entity="ann", create="Ann", mentions=[m[1], m[3]])
    (lost,) = labels_to_lose(project, {"4", "5"})
    remove_posts(project, LOCAL, ["4", "5"])
    assert (lost.mention.doc, lost.name) == ("4", "Ann")
    assert not any(b"Valdane" in path.read_bytes() for path in project.folder.glob("annotations*"))
    api.undo(api.undo(labelled))
    assert api.gold() == {"Ann": ["2:roger"]}
    with project.reading() as connection:
        assert list(replay_problems(connection)) == []


def test_replay_notices_a_state_that_the_log_does_not_give(api, project, m):
    api.person("Ann", m[0])
    with project.writing() as connection:
        connection.execute(labels.update().values(entity=None))
        (problem,) = replay_problems(connection)
    assert "the log gives" in problem


def test_people_are_found_by_the_beginnings_of_words(api, m):
    api.person("José Ibarrondo", m[4])
    bea = api.person("Bea O'Tarrell", *m[:2])
    api.decide("edit", entity=bea, set={"aliases": ["Jöey"], "description": "film director"})

    def found(typed):
        return [person["name"][:3] for person in api.get(f"entities?q={typed}")["entities"]]

    assert found("") == ["Bea", "Jos"]
    assert found("jo") == ["Jos", "Bea"]
    assert found("ibar JOSE") == ["Jos"]
    assert found("o'tar") == found("film") == ["Bea"]
    assert found("%25") == found("ose") == []

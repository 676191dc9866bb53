import random
import threading
from collections import Counter

import pytest

from annotator.actors import LOCAL
from annotator.proposals.files import Proposed
from annotator.proposals.sources import SourceKind, add_source, file_of
from annotator.protocol.hunts import searcher, serving
from annotator.protocol.hunts.hunt import Hunt
from annotator.protocol.hunts.open_hunts import OpenHunts
from annotator.protocol.hunts.searcher import Searcher
from annotator.protocol.hunts.training import train_hunts
from annotator.protocol.hunts.unreviewed import thinned
from annotator.review import completeness
from cdc_core.suggest.spans import SpanHabits
from cdc_core.suggest.trust import PRIOR
from tests.support.protocol import places, written


@pytest.fixture
def people(worker):
    worker.add_filler()
    topics = {"Robert Valdane": "backhand volley at larkfield", "Marta Quillon": "glacier survey near ostvik"}
    return [
        worker.person(name, worker.add(*(f"[{name}] {topic} part{n}" for n in range(8))))
        for name, topic in topics.items()
    ]


def sheet(worker, **query):
    return worker.get("hunts/sheet", **query)


def answer(worker, rows, truth):
    """`truth` gives the person of each spelling."""
    parts = []
    for row in rows:
        person = truth.get(written(row))
        kind, entities = ("label", [person]) if person else ("reject", row["asked"])
        parts += [{"kind": kind, "entity": entity, "mentions": row["mentions"]} for entity in entities]
    return worker.decide("answers", parts=parts)


def test_one_sheet_holds_everyone_grouped_by_proposal(worker, people):
    robert, marta = people
    worker.add(
        "#RobertValdane volley", "@MartaQuillon glacier", "@robertvaldane backhand", "#martaquillon survey"
    )
    first = sheet(worker)
    assert [row["proposal"]["entity"] for row in first["rows"]] in (
        [robert] * 2 + [marta] * 2,
        [marta] * 2 + [robert] * 2,
    )
    assert first["people"].keys() == {robert, marta} and 2 < first["likely_left"] <= 4.5
    assert {row["proposal"]["entity"] for row in sheet(worker, people=marta)["rows"]} == {marta}
    decision = answer(worker, first["rows"], {})
    assert (sheet(worker)["rows"], sheet(worker)["likely_left"]) == ([], 0)
    worker.decide("undo", decision=decision)
    assert sorted(places(sheet(worker)["rows"])) == sorted(places(first["rows"]))


def test_a_mention_is_asked_once_for_all_who_share_it(worker, people):
    ann = worker.person("Ann Valdane", worker.add("[Ann Valdane] sings", "[Ann Valdane] hums"))
    worker.add("[Valdane] backhand volley at larkfield")
    (row,) = sheet(worker)["rows"]
    assert row["asked"] == [people[0], ann]
    answer(worker, [row], {})
    assert sheet(worker)["rows"] == []


def test_a_doubtful_spelling_is_tried_before_the_rest_is_proposed(worker, people):
    worker.add(*(f"[Valdane] is out, story{n}" for n in range(40)))
    rows = sheet(worker)["rows"]
    assert 0 < len(rows) <= 3
    sizes = []
    while rows:
        answer(worker, rows, {"Valdane": people[0]})
        last, rows = rows, sheet(worker)["rows"]
        sizes.append(len(last))
    assert sum(sizes) == 40 and len(sizes) <= 5
    assert all(row["proposal"] == {"entity": people[0]} for row in last)


def test_a_spelling_that_is_always_refused_is_given_up(worker, people):
    worker.add(*(f"[Valdane] is out, story{n}" for n in range(80)))
    asked = 0
    while rows := sheet(worker)["rows"]:
        answer(worker, rows, {})
        asked += len(rows)
    assert 0 < asked <= 30


def test_retweets_fold_into_one_row(worker, people):
    text = "what a backhand volley from @RobertValdane at larkfield"
    worker.add(text, *(f"RT @fan: {text}" for _ in range(70)), author="fan")
    assert [len(row["mentions"]) for row in sheet(worker)["rows"]] == [71]


def test_a_discarded_singleton_is_looked_at_again(worker, people):
    stray = worker.person("Robert Valdaine", worker.add("[Robert Valdaine] volley"))
    worker.person("Robert", worker.add("[Robert] backhand volley at larkfield"))
    worker.send("names", name="Robert")
    assert worker.send("names/Robert/close")["discarded"] == 2
    (row,) = sheet(worker)["rows"]
    assert (written(row), row["mentions"][0]["was"]) == ("Robert Valdaine", stray)
    assert row["proposal"] != {"entity": people[0]}
    answer(worker, [row], {"Robert Valdaine": people[0]})
    assert sheet(worker)["rows"] == []


def test_tabs_get_their_own_rows_and_the_sheet_ahead(worker, people):
    worker.add(*(f"@RobertValdane backhand volley at larkfield {n}x" for n in range(90)))
    answer(worker, sheet(worker)["rows"], {"RobertValdane": people[0]})
    dealt = [sheet(worker, **query)["rows"] for query in ({}, {"ahead": 1}, {"client": "other"})]
    assert [len(rows) for rows in dealt] == [25, 25, len(dealt[2])] and dealt[2]
    assert max(Counter(place for rows in dealt for place in places(rows)).values()) == 1


def test_those_with_nothing_left_are_finished_and_reopen_for_new_posts_only(worker, people):
    robert, marta = people
    worker.add("@RobertValdane volley")
    states = worker.get("hunts")
    assert [(each["id"], each["nothing_left"]) for each in states["hunts"]] == [
        (robert, False),
        (marta, True),
    ]
    worker.decide("finish", entities=people, posts=states["posts"])
    assert (worker.get("hunts")["hunts"], sheet(worker)["rows"]) == ([], [])
    worker.add("@RobertValdane again")
    assert [row["text"] for row in sheet(worker)["rows"]] == ["@RobertValdane again"]
    assert [each["id"] for each in worker.get("hunts")["hunts"] if each["nothing_left"]] == [marta]


def test_someone_known_by_a_first_name_is_worth_researching_until_they_have_more(worker, people):
    greta = worker.person("Greta", worker.add("[Greta] rows", "[Greta] sails"))
    worker.add("[Olsvik] wins")

    def research():
        return {each["id"] for each in worker.get("hunts")["hunts"] if each["research"]}

    assert (research(), sheet(worker)["rows"]) == ({greta}, [])
    worker.decide("edit", entity=greta, set={"name": "Greta Olsvik"}, was={"name": "Greta"})
    assert (research(), list(map(written, sheet(worker)["rows"]))) == (set(), ["Olsvik"])


def test_a_part_of_a_hunt_needs_one_person(worker, people):
    reply = worker.client.get("/api/v1/hunts/sheet?channel=surname")
    assert reply.status_code == 400 and "one person" in reply.json["error"]["message"]


def test_thinned_places_stand_for_all():
    chance = random.Random(0)
    assert list(thinned(3, 5, chance)) == [(0, 1), (1, 1), (2, 1)]
    samples = [list(thinned(1_000, 20, chance)) for _ in range(400)]
    assert max(map(len, samples)) < 40
    assert sum(weight for sample in samples for _, weight in sample) / 400 == pytest.approx(1_000, rel=0.02)


def test_an_audit_of_many_people_lists_a_sample_that_stands_for_all(worker, monkeypatch):
    for letter in "bcdfghjkl":
        name = letter * 3 + "ovitch" + letter * 4
        worker.person(name, worker.add(f"[{name}]", f"[{name}]!")[:1])
    sizes = []
    for most in (9, 5):
        monkeypatch.setattr(completeness, "MOST_PEOPLE", most)
        pool = completeness.candidate_pool(worker.project)
        sizes.append((len(set(pool.owners)), sum(stratum.size for stratum in pool.frame.strata)))
    assert sizes == [(9, 9), (5, 9)]


def test_training_learns_what_the_gold_says(worker):
    """Here a surname is always the person, and with another first name it never is."""
    entities = []
    for number in range(15):
        surname = "".join(random.Random(number).sample("bdfgklmnprstvz", 7)).title()
        rows = worker.add(
            *(f"[{name}] topic{number} {n}" for n in range(3) for name in (f"Robert {surname}", surname))
        )
        worker.add(*(f"[Marta {surname}] topic{number} other{n}" for n in range(3)))
        texts = [f"Robert {surname}", surname] * 3
        mentions = [row["mentions"][0] | {"text": text} for row, text in zip(rows, texts, strict=True)]
        entities.append({"id": f"p{number}", "complete": True, "mentions": mentions})
    folder = worker.project.folder / "sheet-models"
    folder.mkdir()
    train_hunts(worker.project, {"entities": entities[1:]}, ["Robert"]).save(folder / "hunting.json")
    left_out = entities[0]["mentions"]
    worker.decide("label", mentions=left_out[::2], entity="new", create=left_out[0]["text"])
    worker.send("names", name="Robert")
    worker.send("names/Robert/close")
    rows = worker.hunt("new")
    assert [row["text"] for row in rows if row["likely"] and "topic0" in row["text"]] == [
        f"{left_out[1]['text']} topic0 {n}" for n in range(3)
    ]


@pytest.fixture
def held_up(monkeypatch):
    """Searching for Marta Quillon takes until `set()`, and no sheet has the patience for it."""
    may_search, search = threading.Event(), Hunt.search

    def slowly(hunt, *arguments):
        if hunt.person.name == "Marta Quillon":
            may_search.wait(60)
        search(hunt, *arguments)

    monkeypatch.setattr(Hunt, "search", slowly)
    monkeypatch.setattr(searcher, "PATIENCE", 0.01)
    monkeypatch.setattr(searcher, "SMALL_CORPUS", 0)
    yield may_search
    may_search.set()


@pytest.fixture
def larger_first(worker, people):
    worker.decide("label", worker.add("[Robert Valdane] backhand again"), entity=people[0])
    return people


def test_a_sheet_does_not_wait_for_every_search_and_the_rest_follow_unasked(worker, larger_first, held_up):
    robert, marta = larger_first
    worker.add("#RobertValdane volley", "@MartaQuillon glacier")
    first = sheet(worker)
    assert [row["asked"] for row in first["rows"]] == [[robert]] and first["likely_left"] > 1
    assert worker.get("hunts")["unsearched"] == 1
    held_up.set()
    worker.project.held(Searcher).wait()
    assert worker.project.held(OpenHunts).hunts.keys() == {robert, marta}
    assert {row["proposal"]["entity"] for row in sheet(worker)["rows"]} == {robert, marta}


def test_in_a_small_corpus_the_first_sheet_waits_for_everyone(worker, larger_first, held_up, monkeypatch):
    monkeypatch.setattr(searcher, "SMALL_CORPUS", 1000)
    monkeypatch.setattr(searcher, "_LONGER_WAIT", 60)
    worker.add("#RobertValdane volley", "@MartaQuillon glacier")
    threading.Timer(0.5, held_up.set).start()
    assert len(sheet(worker)["rows"]) == 2


def test_a_sheet_is_empty_only_when_everyone_has_been_searched(worker, larger_first, held_up):
    worker.add("@MartaQuillon glacier")
    threading.Timer(0.5, held_up.set).start()
    assert [row["asked"] for row in sheet(worker)["rows"]] == [[larger_first[1]]]


def test_a_hurried_sheet_tries_a_spelling_before_it_proposes_many(worker, larger_first, held_up):
    worker.add(*(f"@RobertValdane backhand volley, story{n}" for n in range(20)))
    assert len(sheet(worker)["rows"]) == 3
    held_up.set()
    worker.project.held(Searcher).wait()
    assert len(sheet(worker)["rows"]) == 20


def test_answers_given_during_a_search_count_in_it(worker, larger_first, held_up):
    marta = larger_first[1]
    worker.add("#RobertValdane volley")
    refused, _ = worker.add("@[MartaQuillon] glacier", "@[MartaQuillon] survey")
    sheet(worker)
    worker.decide("reject", [refused], entity=marta)
    held_up.set()
    worker.project.held(Searcher).wait()
    assert [row["text"] for row in sheet(worker)["rows"] if marta in row["asked"]] == ["@MartaQuillon survey"]


def test_a_search_that_fails_fails_the_sheet_and_is_made_again(worker, people, monkeypatch):
    worker.add("#RobertValdane volley")
    with monkeypatch.context() as broken:
        broken.setattr(Hunt, "search", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            serving.hunt_sheet(worker.project, LOCAL)
    assert len(sheet(worker)["rows"]) == 1


def test_a_search_that_fails_holds_up_no_sheet_of_other_people(worker, larger_first, monkeypatch):
    robert, marta = larger_first
    ann = worker.person("Ann Olsvik", worker.add("[Ann Olsvik] sings", "[Ann Olsvik] hums"))
    worker.add("@MartaQuillon glacier")
    search = Hunt.search
    monkeypatch.setattr(
        Hunt, "search", lambda hunt, *rest: 1 / 0 if hunt.person.id == robert else search(hunt, *rest)
    )
    with pytest.raises(ZeroDivisionError):
        serving.hunt_sheet(worker.project, LOCAL)
    assert len(serving.hunt_sheet(worker.project, LOCAL, entities=[marta, ann]).rows) == 1
    assert not worker.project.held(OpenHunts).backlog


def test_the_people_of_a_waiting_sheet_are_searched_before_the_backlog(worker, larger_first, held_up):
    smaller = [
        worker.person(name, worker.add(*(f"[{name}] sings part{n}" for n in range(size))))
        for size, name in [(4, "Ann Olsvik"), (3, "Kim Hexley"), (2, "Lee Yevlin")]
    ]
    worker.add("#RobertValdane volley")
    sheet(worker)
    worker.get("hunts", people=",".join(smaller[1:]))
    assert list(worker.project.held(OpenHunts).backlog) == [*smaller[1:], larger_first[1], smaller[0]]


def test_an_assistants_answers_reach_the_hunts_without_a_new_search(worker, people):
    (first, second) = worker.add("[Bobo] rows", "[Zizi] sails")
    source = add_source(worker.project, LOCAL, "assistant", SourceKind.ASSISTANT, iter([]))
    assert sheet(worker)["rows"] == []
    hunts = dict(worker.project.held(OpenHunts).hunts)
    for row, person in [(first, people[0]), (second, people[1])]:
        file_of(worker.project, source).add([Proposed(**row["mentions"][0], entity=person, confidence=1.0)])
        assert places([row])[0] in places(sheet(worker)["rows"])
    assert worker.project.held(OpenHunts).hunts == hunts


def assisted(worker, rows, person):
    source = add_source(worker.project, LOCAL, "assistant", SourceKind.ASSISTANT, iter([]))
    file_of(worker.project, source).add([Proposed(*each, person, 1.0) for each in places(rows)])


@pytest.mark.parametrize("right", [True, False])
def test_a_sources_unlike_name_needs_an_answer_before_it_is_proposed(worker, people, monkeypatch, right):
    robert = people[0]
    monkeypatch.setattr("annotator.proposals.evidence.fit_weights", lambda *_: 20 * PRIOR)  # much trusted
    assisted(worker, worker.add(*(f"[Ansel Dorrick] sang{n} song{n} tune{n}" for n in range(9))), robert)
    first = sheet(worker)["rows"]
    assert [(row["proposal"], row["guess"]) for row in first] == [(None, {"entity": robert})] * 2
    answer(worker, first, {"Ansel Dorrick": robert} if right else {})
    proposals = [row["proposal"] for row in sheet(worker)["rows"]]
    assert proposals and all(each == ({"entity": robert} if right else {"none": True}) for each in proposals)


def test_a_span_is_never_widened_over_a_label(worker, people, monkeypatch):
    robert, marta = people
    taken, _ = worker.add("volley by [Valdane] [Marta Quillon]", "backhand by [Valdane] at larkfield")
    worker.decide("label", entity=marta, mentions=taken["mentions"][1:])
    monkeypatch.setattr(
        SpanHabits, "proposed", lambda _, each: each.moved(each.start, len(each.document.text))
    )
    rows = sheet(worker)["rows"]
    assert sorted(map(written, rows)) == ["Valdane", "Valdane at larkfield"]
    worker.decide("label", rows, entity=robert)
    assert sheet(worker)["rows"] == []


def test_closing_the_project_ends_the_search_in_the_background(worker, larger_first, held_up):
    worker.add("#RobertValdane volley")
    sheet(worker)
    threading.Timer(0.2, held_up.set).start()
    worker.project.close()
    assert "hunts" not in [thread.name for thread in threading.enumerate()]

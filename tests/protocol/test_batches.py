import random
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

from annotator.corpus.records import to_records
from annotator.corpus.writing import add_documents, writing
from annotator.protocol.batches import desks, occurrences
from annotator.protocol.batches.serving import name_progress
from annotator.store.project import Project
from annotator.web.app import create_app
from cdc_core.synthetic import made_up_stream
from tests.support.protocol import Worker, places, post, written


def tennis(count, name="Roger Valdane"):
    return [f"[{name}] backhand volley at larkfield game{number}" for number in range(count)]


def cartoon(count, name="Roger Quill"):
    return [f"[{name}] cartoon jetpack episode part{number}" for number in range(count)]


def test_batches_of_the_made_up_stream_are_nearly_pure(worker):
    stream = list(made_up_stream(2000, 5))
    add_documents(worker.project, (document for document, _ in stream))
    truth = {
        (d.id, s.start, s.end): p for d, people in stream for s, p in zip(d.mentions, people, strict=True)
    }
    ids, strays, read = {}, 0, []
    while rows := (batch := worker.next("Jessica"))["rows"]:
        people = [truth[places([row])[0]] for row in rows]
        main, count = Counter(people).most_common(1)[0]
        strays += len(rows) - count
        assert all(
            {truth[place] for place in places([row])} == {p} for row, p in zip(rows, people, strict=True)
        )
        if not read:
            assert all(" " in written(row) for row in rows)
        if main not in ids and any(" " in written(row) for row in rows):
            assert not any(person["likely"] for person in batch["people"])
        for person in set(people):
            ids[person] = ids.get(person) or worker.person(person)
            worker.decide(
                "label", [r for r, p in zip(rows, people, strict=True) if p == person], entity=ids[person]
            )
        read += places(rows)
    assert len(read) == len(set(read)) == batch["total"] > 200
    assert strays < 0.05 * len(read)


def test_bare_names_join_the_full_name_whose_context_they_share(worker):
    worker.add_filler()
    worker.add(*tennis(6), *cartoon(5), "[Roger] lost his jetpack", "a backhand from [roger]", "hello Roger")
    batches = [[row["text"] for row in rows] for rows in worker.skip_all()]
    assert [len(batch) for batch in batches] == [7, 6, 1]
    assert [batch[-1] for batch in batches] == [
        "a backhand from roger",
        "Roger lost his jetpack",
        "hello Roger",
    ]


def test_an_odd_spelling_is_marked_and_comes_last(worker):
    worker.add("[Roger Valdaen] again", *tennis(6))
    rows = worker.next()["rows"]
    assert [row["doubtful"] for row in rows] == [False] * 6 + [True]
    assert written(rows[-1]) == "Roger Valdaen"


def test_labels_split_two_people_of_one_full_name(worker):
    worker.add_filler()
    players, aliens = worker.add(*tennis(10, "Roger Hall")), worker.add(*cartoon(12, "Roger Hall"))
    worker.person("Player", players[:4])
    alien = worker.person("Alien", aliens[:4])
    batch = worker.next()
    assert sorted(places(batch["rows"])) == sorted(places(aliens[4:]))
    first = batch["people"][0]
    assert (first["id"], first["likely"], batch["suggestions"][0]) == (alien, True, alien)
    assert first["reason"].startswith("same name; shares cartoon")
    assert "jetpack" in first["words"]


def test_suggestions_follow_a_merge_a_rejection_and_their_switch(worker):
    rows = worker.add(*tennis(8))
    old, new = worker.person("Roger V", rows[:3]), worker.person("Valdane")
    assert worker.next()["suggestions"] == [old]
    worker.decide("merge", entity=old, into=new)
    assert worker.next()["suggestions"] == [new]
    worker.decide("reject", rows[3:4], entity=new)
    assert worker.send("names/Roger/suggest", **rows[3])["people"] == []
    worker.decide("suggestions", name="Roger", shown=False)
    batch = worker.next()
    assert batch["suggestions"] == []
    assert [(p["id"], p["mentions"], p["reason"], p["likely"]) for p in batch["people"]] == [
        (new, 3, "", False)
    ]


def test_a_person_from_another_name_is_suggested_by_their_alias(worker):
    worker.add(*tennis(3))
    entity = worker.person("The Champion")
    worker.decide("edit", entity=entity, set={"aliases": ["Roger Valdane"]})
    assert [(p["id"], p["likely"]) for p in worker.next()["people"]] == [(entity, True)]


def test_a_person_met_by_the_bare_name_is_suggested_for_their_full_name(worker):
    entity = worker.person("Roger Valdane", worker.add("hello [Roger]"))
    worker.add(*tennis(3))
    assert [(p["id"], p["likely"]) for p in worker.next()["people"]] == [(entity, True)]


def test_a_bare_name_that_is_probably_someone_else_comes_unticked(worker):
    worker.add_filler()
    worker.add(*tennis(6), *cartoon(5), "[Roger] lost his jetpack", "hello [Roger]")
    rows = [row for batch in worker.skip_all() for row in batch]
    assert [(row["text"], row["doubtful"]) for row in rows if not row["likely"]] == [("hello Roger", True)]


def test_an_open_name_takes_in_new_posts_when_their_import_ends(worker):
    worker.add(*tennis(3))
    assert worker.next()["total"] == 3
    with writing(worker.project) as writer:
        writer.add(to_records([post("new", "[Roger] again")]))
        writer.commit()
        assert (worker.next()["total"], worker.get("search", q="roger")["total"]) == (3, 4)
    assert worker.next()["total"] == 4


def test_each_annotator_holds_a_batch_until_it_is_abandoned(worker, monkeypatch):
    worker.add(*tennis(30))
    ann, bob = (places(worker.next(client=name)["rows"]) for name in ("ann", "bob"))
    assert len({*ann, *bob}) == 30
    assert places(worker.next(client="ann")["rows"]) == ann
    late = worker.next(client="cat")
    assert (late["rows"], late["held_by_others"], late["remaining"]) == ([], True, 30)
    later = desks.time.monotonic() + desks.LEASE_SECONDS + 1
    monkeypatch.setattr(desks.time, "monotonic", lambda: later)
    assert places(worker.next(client="cat")["rows"]) == ann


def test_an_undone_batch_comes_back_first(worker):
    worker.add(*tennis(70))
    first = worker.next()["rows"]
    decision = worker.decide("label", first, entity=worker.person("Valdane"))
    assert not set(places(worker.next()["rows"])) & set(places(first))
    worker.decide("undo", decision=decision)
    assert worker.next()["rows"] == first


def test_a_corrected_span_settles_the_mention_under_it(worker):
    worker.add("go [Roger] Valdane")
    worker.next()
    worker.person("Valdane", [{"mentions": [{"doc": "0", "start": 3, "end": 16}]}])
    batch = worker.next()
    assert (batch["rows"], batch["remaining"], batch["held_by_others"]) == ([], 0, False)


def test_the_rest_of_a_large_group_can_be_labelled_after_a_pure_sample(worker):
    worker.add(*tennis(160), "[Roger] alone", "[Roger Valdane Jr] too")
    entity = worker.person("Valdane")
    for _ in range(2):
        batch = worker.next()
        assert batch["group"] is None
        worker.decide("label", batch["rows"], entity=entity)
    batch = worker.next()
    assert (batch["group"]["size"], batch["group"]["entity"]) == (120, entity)
    path = f"names/Roger/groups/{batch['group']['token']}"
    assert len(worker.get(path)["mentions"]) == 120
    worker.person("Another", batch["rows"][:1])
    assert worker.client.get(f"/api/v1/{path}").status_code == 409


def test_a_restore_is_noticed(worker, tmp_path):
    rows = worker.add(*tennis(3))
    worker.next()
    live, saved = (
        sqlite3.connect(worker.project.folder / "annotations.sqlite"),
        sqlite3.connect(tmp_path / "saved"),
    )
    with closing(live), closing(saved):
        live.backup(saved)
        worker.decide("skip", rows)
        assert worker.next()["rows"] == []
        saved.backup(live)
    worker.person("takes the same place in the log")
    assert len(worker.next()["rows"]) == 3


@pytest.mark.parametrize("window", [25, 30_000])
def test_what_is_offered_is_what_is_undecided_whatever_happens(worker, monkeypatch, window):
    monkeypatch.setattr(desks, "FIRST_WINDOW", min(window, 4000))
    monkeypatch.setattr(desks, "WINDOW", window)
    monkeypatch.setattr(occurrences, "_PAGE", 10)
    rng, standing = random.Random(window), {}
    everything = set(places(worker.add(*tennis(70), *cartoon(30), *tennis(30, "Roger"))))
    people = [worker.person("One"), worker.person("Two")]
    for step in range(16):
        decided = {place for some in standing.values() for place in some}
        if rows := worker.next()["rows"][: rng.randint(1, 20)]:
            assert not decided & set(places(rows))
            standing[worker.decide("label", rows, entity=rng.choice(people))] = places(rows)
        if step % 3 == 2:
            worker.decide("undo", decision=(undone := rng.choice(list(standing))))
            del standing[undone]
        if step % 5 == 4:
            everything |= set(places(worker.add(f"[Roger Newman] arrives {step}")))
    left = everything - {place for some in standing.values() for place in some}
    with Project(worker.project.folder) as reopened:
        assert name_progress(reopened, "roger") == (len(everything) - len(left), len(everything))
        assert set(places(Worker(reopened, create_app(reopened).test_client()).next()["rows"])) <= left
    assert sorted(place for rows in worker.skip_all() for place in places(rows)) == sorted(left)
    assert name_progress(worker.project, "roger") == (len(everything), len(everything))


def test_a_name_that_is_absent_or_not_started(worker):
    assert worker.client.get("/api/v1/names/Roger/next").status_code == 404
    assert (worker.next()["rows"], worker.next()["total"]) == ([], 0)
    assert worker.send("names/Roger/suggest", mentions=[{"doc": "x", "start": 0, "end": 1}]) == {"people": []}

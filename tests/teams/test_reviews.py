import msgspec
import pytest

from annotator.actors import LOCAL, Role
from annotator.decisions.changes import rows_where
from annotator.decisions.log import decide
from annotator.decisions.removal import forget_documents
from annotator.decisions.requests import Label, Merge, Target, Undo, new_id
from annotator.errors import Conflict, Refusal
from annotator.review import blindness
from annotator.review.answering import BlindAnswer, find_people, next_batch, record_answer, take_back
from annotator.review.completeness import candidate_pool, start_completeness_audit
from annotator.review.double import start_double_annotation
from annotator.review.integrity import check_project
from annotator.review.label_audit import start_label_audit
from annotator.review.records import Frame, Item, ReviewKind, create_review, read_items
from annotator.review.results import review_outcome, review_outcomes, verification_tables
from annotator.review.settling import UNCLEAR, Settlement, next_dispute, settle
from annotator.store.project import Project
from cdc_core.errors import InputError
from tests.support.reviewing import PEOPLE, POSTS, gold, label_posts, member, span, target, truth


def answer_all(project, review, answer_for=truth, actor=LOCAL):
    blindness.join(project, actor, review.id)
    asked = []
    while (batch := next_batch(project, actor, review.id)).rows:
        for row in batch.rows:
            answer = answer_for(row.doc)
            record_answer(project, actor, review.id, BlindAnswer([row.row], answer, create=answer.title()))
            asked.append(row.doc)
    return asked


def settlement(dispute, answer):
    return Settlement(new_id(), [row.row for row in dispute.rows], answer, dispute.first, dispute.gold)


def test_the_label_audit_is_seeded_and_stratified(project):
    label_posts(project, t6=None)
    decide(project, LOCAL, Label(new_id(), "tennis", [target("t6")], unread=True))
    one, same, other = (start_label_audit(project, LOCAL, 10, seed) for seed in (1, 1, 2))
    assert [stratum.size for stratum in one.frame.strata] == [1, 6, 0, 2]
    with project.reading() as connection:
        assert read_items(connection, one) == read_items(connection, same) != read_items(connection, other)


def test_a_wrong_label_lowers_precision_and_settling_mends_the_gold(project):
    label_posts(project, m1="tennis")
    review = start_label_audit(project, LOCAL, 10, 0)
    answer_all(project, review, lambda doc: "rejected" if doc == "t3" else truth(doc))
    assert verification_tables(project) == []
    with pytest.raises(Conflict, match="still blind"):
        next_dispute(project, review.id)
    blindness.finish(project, review.id)
    assert review_outcome(project, review.id).estimates["precision"].value == pytest.approx(7 / 9)

    decisions = {}
    while (dispute := next_dispute(project, review.id)).rows:
        decisions[dispute.rows[0].doc] = given = settlement(dispute, truth(dispute.rows[0].doc))
        assert settle(project, LOCAL, review.id, given) == settle(project, LOCAL, review.id, given)
    assert gold(project)["m1"] == PEOPLE["music"]
    assert verification_tables(project)[0].rows[0][:5] == ["All labels", 9, 9, 1, pytest.approx(800 / 9)]
    assert not any(check_project(project).values())

    decide(project, LOCAL, Undo(new_id(), decisions["m1"].id))
    assert gold(project)["m1"] == PEOPLE["tennis"]
    assert [row.doc for row in next_dispute(project, review.id).rows] == ["m1"]


@pytest.mark.parametrize("doc", ["t1", "t4", "t6"])
def test_what_the_second_annotator_sees_is_the_same_whatever_the_first_label(tmp_path, doc):
    seen = []
    for first in PEOPLE:
        with Project(tmp_path / first, create=True) as project:
            label_posts(project, **dict.fromkeys(["t4", "t5"] if doc == "t4" else [doc], first))
            item = Item(0, 0, doc, *span(doc), first=first)
            audit = create_review(project, LOCAL, ReviewKind.LABELS, [item], Frame())
            blindness.join(project, LOCAL, audit.id)
            people = next_batch(project, LOCAL, audit.id).people + find_people(
                project, LOCAL, audit.id, 0, "rog"
            )
            assert all(person.examples for person in people)
            double = start_double_annotation(project, LOCAL, "roger")
            blindness.join(project, LOCAL, double.id)
            seen.append(msgspec.json.encode([people, next_batch(project, LOCAL, double.id)]))
    assert seen[0] == seen[1]


def test_nobody_checks_their_own_label_and_two_checkers_get_different_items(project):
    ann, bob, cat = (member(project, name, Role.ANNOTATOR)[0] for name in ("ann", "bob", "cat"))
    label_posts(project, ann)
    review = start_label_audit(project, LOCAL, 10, 0)
    assert answer_all(project, review, actor=ann) == []
    with pytest.raises(Refusal, match="your own label"):
        record_answer(project, ann, review.id, BlindAnswer([0], "tennis"))
    blindness.leave(project, ann)
    for actor in (bob, cat):
        blindness.join(project, actor, review.id)
    assert [next_batch(project, actor, review.id).rows[0].row for actor in (bob, cat)] == [0, 1]

    turn = record_answer(project, bob, review.id, BlindAnswer([0], "tennis"))
    assert record_answer(project, bob, review.id, BlindAnswer([0], "tennis")) == turn
    take_back(project, cat, review.id, turn)
    with pytest.raises(Conflict, match="answered meanwhile"):
        record_answer(project, cat, review.id, BlindAnswer([0], "music"))
    with pytest.raises(Conflict, match="stays on record"):
        blindness.withdraw_review(project, review.id)
    take_back(project, bob, review.id, turn)
    assert next_batch(project, bob, review.id).answered == 0
    blindness.finish(project, review.id)
    assert blindness.blind_in(project, bob) is None
    assert review_outcome(project, review.id).estimates == {}


def test_a_stale_settlement_is_refused_and_a_merge_ends_a_disagreement(project):
    label_posts(project, m1="tennis")
    review = start_label_audit(project, LOCAL, 10, 0)
    answer_all(project, review)
    blindness.finish(project, review.id)
    stale = settlement(next_dispute(project, review.id), "tennis")
    decide(project, LOCAL, Label(new_id(), "third", [target("m1", was="tennis")], create="A third Roger"))
    with pytest.raises(Conflict, match="relabelled meanwhile"):
        settle(project, LOCAL, review.id, stale)
    assert next_dispute(project, review.id).gold_title == "A third Roger"
    decide(project, LOCAL, Merge(new_id(), "music", "tennis"))
    assert review_outcome(project, review.id).disputed == 0


def test_double_annotation_keeps_labelled_mentions_in_its_queue_and_the_gold_takes_what_is_settled(project):
    label_posts(project, m3=None)
    review = start_double_annotation(project, LOCAL, "ROGER")
    decide(project, LOCAL, Label(new_id(), "music", [target("m3")]))
    second = {"t3": "neighbour", "m1": "neighbour", "m3": "skipped"}
    asked = answer_all(project, review, lambda doc: second.get(doc, truth(doc)))
    assert set(asked) == set(POSTS) - {"t5", "t6"}  # a retweet is folded in; a surname is not the name
    blindness.finish(project, review.id)
    figures = review_outcome(project, review.id).agreement
    assert (figures["compared"], figures["same"]) == (9, pytest.approx(6 / 9))
    table = verification_tables(project)[0]
    assert table.shown(table.rows[0]) == [
        "9",
        "66.7",
        f"{100 * figures['ceafe']:.1f}",
        f"{100 * figures['bcubed']:.1f}",
        f"{figures['adjusted_rand']:.2f}",
    ]

    while (dispute := next_dispute(project, review.id)).rows:
        settle(project, LOCAL, review.id, settlement(dispute, dispute.sides[1].answer))
    assert {doc: gold(project).get(doc) for doc in second} == {
        "t3": "Neighbour",
        "m1": "Neighbour",
        "m3": None,
    }
    assert review_outcome(project, review.id).agreement == figures
    assert not any(check_project(project).values())


def test_the_completeness_audit_finds_a_withheld_mention(project):
    label_posts(project, t6=None)
    with pytest.raises(InputError, match="hunt is finished"):
        candidate_pool(project, complete_only=True)
    review = start_completeness_audit(project, LOCAL, candidate_pool(project), 300, 0)
    blindness.join(project, LOCAL, review.id)
    while (batch := next_batch(project, LOCAL, review.id)).rows:
        (row,), (person,) = batch.rows, batch.people
        right = truth(row.doc) == person.id and (row.start, row.end) == span(row.doc)
        record_answer(project, LOCAL, review.id, BlindAnswer([row.row], person.id if right else "rejected"))
    blindness.finish(project, review.id)
    outcome = review_outcome(project, review.id)
    assert outcome.estimates["missed"] == outcome.estimates["missed_with_long_shots"] == (1, 1, 1)
    assert outcome.estimates["recall"] == (8 / 9,) * 3
    assert {row[0]: row[5] for row in outcome.tables[0].rows[1:-1]} == {
        PEOPLE["tennis"]: 1,
        PEOPLE["music"]: 0,
    }
    settle(project, LOCAL, review.id, settlement(next_dispute(project, review.id), "tennis"))
    assert gold(project)["t6"] == PEOPLE["tennis"]


def test_removed_posts_are_passed_over(project):
    label_posts(project)
    review = start_double_annotation(project, LOCAL, "Roger")
    forget_documents(project, LOCAL, ["t4"])
    with project.corpus.begin() as corpus:
        corpus.exec_driver_sql("DELETE FROM documents WHERE id = 't4'")
    assert {"t4", "t5"} & set(answer_all(project, review)) == {"t5"}
    blindness.finish(project, review.id)
    assert review_outcome(project, review.id).agreement["ceafe"] == 1


@pytest.mark.parametrize("order", [("bob", "cat"), ("cat", "bob")])
def test_a_checker_who_comes_later_gets_other_items_whatever_their_name(project, order):
    first, later = (member(project, name, Role.ANNOTATOR)[0] for name in order)
    label_posts(project)
    review = start_label_audit(project, LOCAL, 10, 0)
    rows = []
    for actor in (first, later, first):
        blindness.join(project, actor, review.id)
        rows.append(next_batch(project, actor, review.id).rows[0].row)
    assert rows == [0, 1, 0]


def test_an_answer_with_an_id_can_be_sent_again_even_after_it_was_taken_back(project):
    label_posts(project)
    review = start_label_audit(project, LOCAL, 10, 0)
    blindness.join(project, LOCAL, review.id)
    given = BlindAnswer([0], "tennis", id="mine")
    turn = record_answer(project, LOCAL, review.id, given)
    assert (
        take_back(project, LOCAL, review.id, "mine")
        == record_answer(project, LOCAL, review.id, given)
        == turn
    )
    record_answer(project, LOCAL, review.id, BlindAnswer([1], "music", id="next"))
    take_back(project, LOCAL, review.id, "mine")
    assert next_batch(project, LOCAL, review.id).answered == 1


def test_a_withdrawn_reviews_number_is_not_used_again(project):
    label_posts(project)
    first = start_label_audit(project, LOCAL, 10, 0)
    blindness.withdraw_review(project, first.id)
    assert [outcome.review.id for outcome in review_outcomes(project)] == []
    assert start_label_audit(project, LOCAL, 10, 0).id == first.id + 1


def disputed_audit(project):
    label_posts(project, m1="tennis")
    review = start_label_audit(project, LOCAL, 10, 0)
    answer_all(project, review)
    blindness.finish(project, review.id)
    return review


def test_settling_can_keep_a_later_correction(project):
    review = disputed_audit(project)
    decide(project, LOCAL, Label(new_id(), "third", [target("m1", was="tennis")], create="A third Roger"))
    dispute = next_dispute(project, review.id)
    assert [side.answer for side in dispute.sides] == ["tennis", "music", "third", "skipped", UNCLEAR]
    settle(project, LOCAL, review.id, settlement(dispute, "third"))
    assert (gold(project)["m1"], review_outcome(project, review.id).disputed) == ("A third Roger", 0)


@pytest.mark.parametrize("answer", ["skipped", UNCLEAR])
def test_a_settled_skip_has_the_reviews_channel(project, answer):
    review = disputed_audit(project)
    settle(project, LOCAL, review.id, settlement(next_dispute(project, review.id), answer))
    with project.reading() as connection:
        row = rows_where(connection, "labels")[("m1", *span("m1"))]
    assert (row["entity"], row["channel"], row["unclear"]) == (None, "review", answer == UNCLEAR)


def test_settling_offers_the_person_who_already_has_the_new_ones_name(project):
    label_posts(project)
    decide(project, LOCAL, Label(new_id(), "known", [target("t6", was="tennis")], create="Roger Neighbour"))
    review = start_double_annotation(project, LOCAL, "Roger")
    answer_all(project, review, lambda doc: "roger-neighbour" if doc == "t3" else truth(doc))
    blindness.finish(project, review.id)
    assert [side.title for side in next_dispute(project, review.id).sides[1:3]] == [
        "Roger Neighbour",
        "New person: Roger-Neighbour",
    ]


def test_a_dispute_in_a_post_that_is_gone_counts_neither_way(project):
    review = disputed_audit(project)
    with project.corpus.begin() as corpus:
        corpus.exec_driver_sql("DELETE FROM documents WHERE id = 'm1'")
    outcome = review_outcome(project, review.id)
    assert (outcome.disputed, outcome.total, outcome.estimates["precision"].value) == (0, 8, 1)


def test_a_label_audit_reports_each_source(project):
    label_posts(project, m1=None)
    proposed = Target("m1", *span("m1"), proposed_by=("namesake", "my model"))
    decide(project, LOCAL, Label(new_id(), "tennis", [proposed]))
    review = start_label_audit(project, LOCAL, 10, 0)
    answer_all(project, review)
    blindness.finish(project, review.id)
    rows = {row[0]: row[1:4] for row in verification_tables(project)[0].rows}
    assert (rows["All labels"], rows["Of all labels, proposed by my model"]) == ([9, 9, 1], [1, 1, 1])

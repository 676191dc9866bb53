from dataclasses import replace

import pytest

from cdc_core.documents import Mention
from cdc_core.formats.clusterings import Person
from cdc_core.metrics.analysis import KINDS, Analysis, analyse
from cdc_core.metrics.breakdowns import breakdowns
from cdc_core.metrics.evaluation import Settings, evaluate
from tests.support.scoring import letters

GOLD = letters("abcde|fg|h|i")
EVALUATION = evaluate(GOLD, letters("abchx|dy|fg|z"), Settings())


def test_each_persons_mentions_are_accounted_for_also_after_saving(tmp_path):
    analyse(EVALUATION).save(tmp_path)
    analysis = Analysis.load(tmp_path)
    found = {
        person.id: ["".join(m.doc for m in analysis.placed(analysis.places(person, kind))) for kind in KINDS]
        for person in analysis.people
    }
    assert KINDS == ("split", "merged", "missing", "right")
    # Giving h the big entity (1/3) and the first person "dy" (2/7) beats the first person's 3/5.
    assert found == {
        "e0": ["abc", "y", "e", "d"],
        "e1": ["", "", "", "fg"],
        "e2": ["", "abcx", "", "h"],
        "e3": ["", "", "i", ""],
    }
    for person in analysis.people:
        assert [getattr(person, kind) for kind in KINDS] == list(map(len, found[person.id]))
    assert [person.score for person in analysis.people] == pytest.approx([2 / 7, 1, 1 / 3, 0])
    assert [person.merged_gold for person in analysis.people] == [0, 0, 3, 0]
    errors = {mention.doc: kind for kind, mention in analysis.errors()}
    assert errors == dict.fromkeys("abc", "split") | dict.fromkeys("xy", "merged") | dict.fromkeys(
        "ei", "missing"
    )


def test_a_person_swallowed_by_another_is_told_against_that_entity():
    _, lost = analyse(evaluate(letters("abc|d"), letters("abcd"), Settings())).people
    assert (lost.aligned, lost.home, lost.score, lost.merged_gold) == (False, "e0", 0, 3)


def test_the_largest_pieces_come_first():
    analysis = analyse(evaluate(letters("abcdefg"), letters("a|bcd|ef|g"), Settings()))
    pieces = analysis.largest_pieces(analysis.people[0], limit=2)
    assert [(piece.first.doc, piece.position, piece.mentions) for piece in pieces] == [
        ("e", 1, 2),
        ("a", 0, 1),
    ]


def test_an_empty_response_misses_everything(tmp_path):
    analyse(evaluate(letters("ab"), letters(""), Settings())).save(tmp_path)
    analysis = Analysis.load(tmp_path)
    assert [len(analysis.places(analysis.people[0], kind)) for kind in KINDS] == [0, 0, 2, 0]


def test_groups_by_name_size_and_ambiguity():
    texts = ["Roger", "ROGER", "Fedex", "Fedex", "Fedex", "José", "josé", "Roger", "Ann"]
    gold = replace(
        GOLD,
        names=["Roger", "Jose"],
        people={"e0": Person("Federer")},
        texts={Mention(doc, 0, 4): text for doc, text in zip("abcdefghi", texts, strict=True)},
    )
    groups = breakdowns(gold, analyse(EVALUATION).people)
    assert {key: {row.group: row.people for row in rows} for key, rows in groups.items()} == {
        "name": {"(other)": 1, "Jose": 1, "Roger": 2},
        "size": {"1": 2, "2–4": 1, "5–9": 1},
        "spellings": {"1": 3, "2–4": 1},
        "polysemy": {"0": 2, "1–24": 1, "50 or more": 1},
    }
    assert groups["name"][2].f1 == pytest.approx((2 / 7 + 1 / 3) / 2)
    for rows in groups.values():
        recall = sum(row.recall * row.people for row in rows) / 4
        assert recall == pytest.approx(EVALUATION.result.metrics["ceafe"]["recall"])

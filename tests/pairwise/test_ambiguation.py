from collections import defaultdict

import pytest

from cdc_core.documents import Document, Mention, Span
from cdc_core.experiments.ambiguation import full_names_as_gold, person_x, split_and_conflate
from cdc_core.labelled import LabelledCorpus
from cdc_core.names.nicknames import name_variants
from cdc_core.text.similarity import edit_distance
from tests.support.labelled import made_up_corpus, posts


def bearers(corpus):
    found = defaultdict(set)
    for mention, text in corpus.mentions():
        found[text].add(corpus.entities.get(mention))
    return found


def between_mentions(document):
    edges = [0, *(edge for span in document.mentions for edge in (span.start, span.end)), None]
    return [document.text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


@pytest.mark.parametrize(
    "rewrite", [lambda c, s: split_and_conflate(c, 1, 0.4, s), lambda c, s: person_x(c, 3, s)]
)
def test_only_names_change_and_every_label_follows_its_mention(rewrite):
    corpus = made_up_corpus()
    made = rewrite(corpus, 0)
    assert made == rewrite(corpus, 0) != rewrite(corpus, 1)
    assert list(made.corpus.entities.values()) == list(corpus.entities.values())
    assert list(map(between_mentions, made.corpus.documents)) == list(map(between_mentions, corpus.documents))
    differing = sum(
        old != new for (_, old), (_, new) in zip(corpus.mentions(), made.corpus.mentions(), strict=True)
    )
    assert differing == made.changes.total() > 20


def test_splitting_uses_all_three_kinds_and_leaves_the_old_name_too():
    corpus = full_names_as_gold("", posts(*["🚀 [Donald Osbourne's] hat"] * 4))
    kinds = set()
    for seed in range(12):
        made = split_and_conflate(corpus, 1, 0, seed)
        [(change, count)] = made.changes.items()
        assert count == 2 and set(bearers(made.corpus)) == {"Donald Osbourne's", f"{change.after}'s"}
        if change.kind == "nickname":
            assert change.after.split()[0].lower() in name_variants("donald")
        else:
            assert edit_distance(change.before.lower(), change.after.lower()) == 1
        kinds.add(change.kind)
    assert kinds == {"nickname", "spelling", "keyboard"}


def test_conflating_gives_two_people_one_name_in_each_form():
    documents = posts("[Ann Lee], [Ann] and [Lee]", "[Ida Roe], [Ida] and [Roe]")
    gold = {mention: mention.doc for mention, _ in LabelledCorpus("", documents, {}).mentions()}
    made = split_and_conflate(LabelledCorpus("", documents, gold), 0, 1, 0)
    assert list(bearers(made.corpus).values()) == [{"0", "1"}] * 3


def test_person_x_without_gold_rewrites_recurring_full_names():
    documents = posts("[Ann Lee] met [Ida Roe]", "[ann lee] and [Ann]", "[Ida Roe], [Bo Fox]")
    made = person_x(full_names_as_gold("", documents), 2, 0).corpus
    assert [each.text for each in made.documents] == [
        "Person-1 met Person-1",
        "Person-1 and Ann",
        "Person-1, Bo Fox",
    ]
    assert bearers(made) == {"Person-1": {"ann lee", "ida roe"}}


def test_nested_mentions_keep_their_text():
    spans = [Span(0, 7), Span(9, 16), Span(18, 25), Span(18, 30, "ORG")]
    document = Document("1", "Ann Lee, Ida Roe, Ann Lee Fund", mentions=spans)
    gold = {Mention("1", span.start, span.end): entity for span, entity in zip(spans, "abaf", strict=True)}
    made = person_x(LabelledCorpus("", [document], gold), 2, 0).corpus
    assert [text for _, text in made.mentions()] == ["Person-1", "Person-1", "Ann Lee", "Ann Lee Fund"]

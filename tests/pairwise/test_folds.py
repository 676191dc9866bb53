import random

import pytest

from cdc_core.documents import Document, Mention, Span
from cdc_core.errors import InputError
from cdc_core.experiments.folds import held_out_responses, split_folds
from cdc_core.labelled import LabelledCorpus


def random_corpus(name, seed):
    rng = random.Random(seed)
    documents, entities = [], {}
    for number in range(150):
        person = rng.randrange(60)
        text = rng.choice([str.upper, str.lower])(f"Name{person * 3 + rng.choice([0, 0, 0, 1, 1, 1, 3])}")
        documents.append(Document(f"d{number}", text, mentions=[Span(0, len(text))]))
        if person % 7:
            entities[Mention(f"d{number}", 0, len(text))] = f"p{person}"
    return LabelledCorpus(name, documents, entities)


def names_and_entities(parts):
    names = {text.lower() for part in parts for _, text in part.mentions()}
    return names | {(part.name, entity) for part in parts for entity in part.entities.values()}


@pytest.mark.parametrize("seed", range(3))
def test_no_entity_or_name_is_on_both_sides_and_every_mention_is_tested_once(seed):
    corpora = [random_corpus("a", seed), random_corpus("b", seed + 10)]
    folds = split_folds(corpora, 4, seed)
    for fold in folds:
        assert not names_and_entities(fold.train) & names_and_entities(fold.test)
        assert len(fold.train[0].documents) + len(fold.test[0].documents) == 150
        assert 20 < len(fold.test[0].documents) < 60
    for at, corpus in enumerate(corpora):
        assert sorted(m for fold in folds for m in fold.test[at].mentions()) == sorted(corpus.mentions())


def test_entities_of_different_folds_stay_apart():
    folds = split_folds([random_corpus("a", 0)], 3)
    [response] = held_out_responses(
        folds, lambda parts: None, lambda _, docs: [(Mention(d.id, 0, len(d.text)), "all") for d in docs]
    )
    assert (len(response), len(set(response.values()))) == (150, 3)


def test_too_many_folds_are_refused():
    with pytest.raises(InputError, match="Cannot make 500 folds"):
        split_folds([random_corpus("a", 0)], 500)

from statistics import mean

import pytest

from cdc_core.documents import Document, Mention, Span
from cdc_core.errors import InputError
from cdc_core.experiments.folds import held_out_responses, split_folds
from cdc_core.formats.labelled import read_labelled_folder
from cdc_core.labelled import LabelledCorpus
from cdc_core.metrics import score
from cdc_core.progress import no_progress
from cdc_core.resolvers.learned import training
from cdc_core.resolvers.learned.model import LearnedModel
from cdc_core.resolvers.learned.resolver import LearnedResolver
from cdc_core.resolvers.learned.training import train_learned


def corpus(golds, unfinished=()):
    """One post for each letter, all with the same name. A dash is an unannotated mention."""
    documents = [Document(str(at), f"Al Zyxt w{at}", mentions=[Span(0, 7)]) for at in range(len(golds))]
    entities = {Mention(str(at), 0, 7): gold for at, gold in enumerate(golds) if gold != "-"}
    return LabelledCorpus("made-up", documents, entities, frozenset(unfinished))


@pytest.mark.parametrize(
    ("golds", "unfinished", "expected"),
    [
        ("aab", "", [[True], [False]]),
        ("---a", "", [[False]]),  # nothing is learnt from two unannotated mentions
        ("a--a", "", [[False], [False], [False, True]]),
        ("a--a", "a", [[True]]),  # nor from one against a person whose hunt goes on
    ],
)
def test_unknown_pairs_are_never_negatives(golds, unfinished, expected):
    examples = training._replay(training._read(corpus(golds, unfinished)), LearnedModel.load(), no_progress)
    assert [sorted(example.right) for example in examples] == expected


@pytest.mark.parametrize("golds", ["", "---", "a", "abc"])
def test_gold_without_a_link_is_refused(golds):
    with pytest.raises(InputError, match="too small"):
        train_learned([corpus(golds)])


def test_the_model_follows_its_gold():
    def people_found(model):
        return len(
            {entity for _, entity in LearnedResolver(model=model).resolve_all(corpus("-" * 9).documents)}
        )

    assert people_found(train_learned([corpus("a" * 30)])) == 1
    assert people_found(train_learned([corpus("aabcdefghijklmnopqrstuvwxyz")])) == 9


def test_a_sample_of_large_gold_depends_only_on_the_seed(monkeypatch):
    monkeypatch.setattr(training, "MAX_EXAMPLES", 5)
    first, again, other = (train_learned([corpus("aabacbdaeabfca")], seed=seed) for seed in (1, 1, 2))
    assert first == again != other


def test_real_gold(shared_data):
    corpora = [read_labelled_folder(shared_data / "gold" / name) for name in ("neel", "ecb", "weps")]
    assert train_learned(corpora).weights == pytest.approx(LearnedModel.load().weights, abs=0.05)
    responses = held_out_responses(
        split_folds(corpora),
        train_learned,
        lambda model, part: LearnedResolver(model=model).resolve_all(part),
    )
    pairs = zip(corpora, responses, strict=True)
    assert mean(score(each.entities, response)["ceafe"].f1 for each, response in pairs) >= 0.74

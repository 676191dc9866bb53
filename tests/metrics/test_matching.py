import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cdc_core.formats.clusterings import Clustering
from cdc_core.metrics.matching import Matching
from tests.support.plain_metrics import best_total

spans = st.lists(
    st.tuples(st.sampled_from("xy"), st.integers(0, 12), st.integers(1, 5)), unique=True, max_size=12
)


def clustering(mentions):
    return Clustering.from_rows(
        [(doc, start, start + length, "e") for doc, start, length in mentions], "r.tsv"
    )


def dice(one, other):
    characters = [{(doc, at) for at in range(start, start + length)} for doc, start, length in (one, other)]
    return 2 * len(characters[0] & characters[1]) / (one[2] + other[2])


@given(spans.filter(len), spans)
def test_overlap_keeps_exact_pairs_and_then_does_its_best(gold, response):
    exact = Matching(clustering(gold), clustering(response), by_overlap=False).places
    assert exact.tolist() == [response.index(mention) if mention in response else -1 for mention in gold]
    places = Matching(clustering(gold), clustering(response), by_overlap=True).places
    assert (places[exact >= 0] == exact[exact >= 0]).all()
    pairs = [(mention, response[place]) for mention, place in zip(gold, places, strict=True) if place >= 0]
    assert len({other for _, other in pairs}) == len(pairs)
    assert all(dice(*pair) > 0 for pair in pairs)
    left, right = set(gold) - set(response), set(response) - set(gold)
    weights = np.array([[dice(a, b) for b in right] for a in left]).reshape(len(left), len(right))
    assert sum(dice(a, b) for a, b in pairs if a != b) == pytest.approx(best_total(weights))


@pytest.mark.parametrize(
    ("response", "found", "cause"),
    [
        ([("a", 5, 4), ("b", 5, 4)], 0, "ends are one short"),
        ([("a", 6, 5), ("b", 6, 5)], 0, "count from 1"),
        ([("7", 5, 5), ("8", 5, 5)], 0, "it has '7' where the gold has 'a'"),
        ([("a", 5, 5), ("b", 7, 5)], 1, "UTF-16"),
        ([("a", 5, 5)], 1, "5–10 of document 'b'"),
        ([], 0, "has no mentions"),
    ],
)
def test_missing_mentions_come_with_a_likely_cause(response, found, cause):
    warning = Matching(clustering([("a", 5, 5), ("b", 5, 5)]), clustering(response), False).warning()
    assert f"found {found} of 2 gold mentions" in warning
    assert cause in warning


def test_the_largest_offsets_and_padded_ids_still_match():
    gold = [(f" {number}", 2**31 - 9, 5) for number in range(9)]
    response = [(doc.strip(), *span) for doc, *span in reversed(gold)]
    assert Matching(clustering(gold), clustering(response), False).places.tolist() == list(range(8, -1, -1))

import json
from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cdc_core.errors import InputError
from cdc_core.formats.clusterings import read_clustering
from cdc_core.metrics import METRICS, score, score_labels
from cdc_core.metrics.alignment import _augment, _solve_tangled, align
from cdc_core.metrics.evaluation import Settings, evaluate
from cdc_core.metrics.overlap import Overlap
from cdc_core.metrics.scores import score_table
from tests.support.plain_metrics import best_total, plain_scores


def mappings(**limits):
    return st.dictionaries(st.integers(0, 17), st.integers(0, 6), **limits)


@settings(max_examples=200)
@given(mappings(min_size=1), mappings(), st.booleans())
def test_every_metric_agrees_with_its_definition(gold, response, complete):
    expected = plain_scores(gold, response, complete)
    labels = [[side.get(mention, -1) * 10**12 for mention in range(18)] for side in (gold, response)]
    for scores in (score(gold, response, complete=complete), score_labels(*labels, complete=complete)):
        for name in METRICS:
            assert astuple(scores[name])[:3] == pytest.approx(expected[name], abs=1e-12), name


@pytest.mark.parametrize("levels", [2, 5, 10**6])
def test_alignment_is_as_heavy_as_a_dense_solvers(levels):
    generator = np.random.default_rng(levels)
    for _ in range(150):
        shape = generator.integers(1, 40, size=2)
        present = generator.random(shape) < generator.choice([0.05, 0.15, 0.6])
        dense = present * generator.integers(1, levels + 1, size=shape) / 7
        rows, columns = np.nonzero(dense)
        weights = dense[rows, columns]
        if not len(weights):
            continue
        for cells in (
            align(rows, columns, weights),
            _augment(rows.tolist(), columns.tolist(), weights.tolist()),
            _solve_tangled(rows, columns, weights),
        ):
            assert len(set(rows[cells])) == len(set(columns[cells])) == len(cells)
            assert weights[cells].sum() == pytest.approx(best_total(dense), rel=1e-12)


def test_a_long_chain_with_no_dominant_cell():
    mentions = np.arange(40_000)
    assert score_labels(mentions // 2, (mentions + 1) % len(mentions) // 2)["ceafe"].f1 == pytest.approx(0.5)


def test_removing_entities_from_a_table_is_like_annotating_fewer():
    generator = np.random.default_rng(0)
    gold, response = np.arange(300) % 30, generator.integers(60, size=300)
    kept = generator.random(30) < 0.4
    thinned = score_table(Overlap.count(gold, response, np.bincount(response), False).keeping(kept))
    assert thinned == score_labels(np.where(kept[gold], gold, -1), response)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: score({}, {"a": 1}), "no mentions"),
        (lambda: score({"a": 1}, {"a": 1}, metrics=["b3"]), "no metric 'b3'"),
        (lambda: score_labels([0, 1], [0]), "2 gold labels but 1"),
    ],
)
def test_bad_calls_say_why(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_the_reference_scorers_cases(shared_data):
    folder = shared_data / "conll-cases"
    cases = json.loads((folder / "expected.json").read_text())
    assert len(cases) == 36
    for case, expected in cases.items():
        sides = [read_clustering(folder / expected[side], keep_first=True) for side in ("key", "response")]
        found = evaluate(*sides, Settings(complete=True, resamples=0)).result.metrics
        for name in ("muc", "bcubed", "ceafm", "ceafe", "blanc", "lea"):
            values = [found[name][part] for part in ("recall", "precision", "f1")]
            assert values == pytest.approx(expected[name.replace("bcubed", "bcub")], abs=1e-9), (case, name)
        if case == "A4":
            partial = evaluate(*sides, Settings()).result.metrics["ceafe"]
            assert partial == pytest.approx({"precision": 11 / 15, "recall": 11 / 15, "f1": 11 / 15})

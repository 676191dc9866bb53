from types import SimpleNamespace

import msgspec
import numpy as np
import pytest
from scipy.special import expit

from cdc_core.errors import InputError
from cdc_core.suggest.fitting import calibration, fit_model
from cdc_core.suggest.labelling import learning
from cdc_core.suggest.model import load_model

FEATURES = ["rises", "flag", "noise"]


def examples(seed, count, shift=0.0):
    random = np.random.default_rng(seed)
    values = np.column_stack(
        [random.normal(size=count), random.integers(2, size=count), random.random(count)]
    )
    return values, random.random(count) < expit(2 * values[:, 0] * values[:, 1] + shift)


@pytest.fixture(scope="module")
def model():
    values, right = examples(0, 3000)
    return fit_model(FEATURES, values, right, groups=np.arange(3000) % 7, directions={"rises": 1}, trees=30)


def test_the_fast_sum_is_that_of_the_first_leaves_not_ruled_out(model):
    def leaf(tree, row):
        passed = [split for split in tree.splits if row[split.feature] > split.threshold]
        out = {at for split in passed for at in range(split.start, split.end)}
        return next(value for at, value in enumerate(tree.leaves) if at not in out)

    values, _ = examples(1, 50)
    values[0, 0] = next(s.threshold for s in model.trees[0].splits if s.feature == 0)
    plain = [model.bias + sum(leaf(tree, row) for tree in model.trees) for row in values]
    assert model.log_odds(values) == pytest.approx(plain, abs=1e-4)
    assert model.chances([]).shape == (0,)


def test_chances_hold_for_new_examples(model):
    values, right = examples(2, 5000)
    bands = list(calibration(model.chances(values), right))
    assert len(bands) == 5
    assert all(abs(band.mean_chance - band.share_right) < 0.1 for band in bands)


def test_many_answers_move_the_chances_and_a_few_hardly(model):
    values, right = examples(3, 2000, shift=-2)
    before = model.chances(values).mean()
    assert before - right.mean() > 0.2
    assert model.taught(values, right).chances(values).mean() == pytest.approx(right.mean(), abs=0.03)
    assert model.taught(values[:3], right[:3]).chances(values).mean() == pytest.approx(before, abs=0.05)


def test_a_saved_model_is_loaded_only_for_its_own_features(model, tmp_path):
    model.save(tmp_path / "model.json")
    assert msgspec.to_builtins(load_model(tmp_path / "model.json", FEATURES)) == msgspec.to_builtins(model)
    with pytest.raises(InputError, match="other features"):
        load_model(tmp_path / "model.json", FEATURES[:2])


def test_lessons_from_kept_odds_are_those_from_scratch(model, monkeypatch):
    monkeypatch.setattr(learning, "ROWS_REMEMBERED", 120)
    monkeypatch.setattr(learning, "right_options", lambda _, asked: asked.right)
    learner, answered, asked = learning.Learner(), SimpleNamespace(answer=[0]), []
    for seed, count in enumerate([60, 10, 50, 200, 70]):
        for values, right in (examples(1000 * seed + at, 1 + at % 3) for at in range(count)):
            asked.append(SimpleNamespace(row=0, values=values, right=list(right)))
        learner.learn(answered, asked[-count:])
        taught = learner.taught(model)
        if count >= 50:
            values, right = (
                np.concatenate([getattr(one, field) for one in asked[-120:]]) for field in ("values", "right")
            )
            assert taught.correction == pytest.approx(
                model.taught(values, right, learning._STIFFNESS).correction
            )

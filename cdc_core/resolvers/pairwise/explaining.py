"""Why one pair of mentions scores as it does."""

from dataclasses import dataclass

import numpy as np

from cdc_core.documents import Mention
from cdc_core.progress import no_progress
from cdc_core.resolvers.pairwise.candidates import MIN_NEIGHBOURS
from cdc_core.resolvers.pairwise.features import FEATURES, Feature, compute_features
from cdc_core.resolvers.pairwise.filters import FILTERS, filter_names
from cdc_core.resolvers.pairwise.model import PairwiseModel
from cdc_core.resolvers.pairwise.profiles import Corpus


@dataclass(frozen=True)
class Reason:
    feature: Feature
    value: float
    effect: float  # on the log odds
    note: str  # why it can have no effect, if so


@dataclass(frozen=True)
class Explanation:
    score: float
    threshold: float
    start: float  # the log odds before any evidence
    reasons: list[Reason]  # the strongest first
    filters: list[str]  # those that pair the two names
    same_chain: bool


def explain_pair(corpus: Corpus, model: PairwiseModel, first: Mention, second: Mention) -> Explanation:
    """The effects add up, with `start`, to the log odds of the score."""
    chains = corpus.chain_of[[corpus.mentions.index(place) for place in (first, second)]]
    profiles = corpus.profiles.take(chains)
    pair = np.array([0]), np.array([1])
    used = compute_features(profiles, *pair, model.features)
    start, effects = model.classifier.contributions(used[0])
    effect_of = dict(zip(model.features, effects.tolist(), strict=True))
    values = dict(zip(FEATURES, compute_features(profiles, *pair, list(FEATURES))[0].tolist(), strict=True))
    reasons = []
    for name, feature in FEATURES.items():
        note = "" if name in effect_of else "the model never saw it vary"
        if feature.source and feature.source not in corpus.sources:
            note = f"no {feature.source} given"
        reasons.append(Reason(feature, values[name], effect_of.get(name, 0.0), note))
    names = filter_names(profiles.names, MIN_NEIGHBOURS, no_progress)
    a, b = sorted(profiles.naming_of)
    passed = int(names.passed[(names.first == a) & (names.second == b)].sum())
    return Explanation(
        float(model.classifier.predict(used)[0]),
        model.thresholds.average,
        start,
        sorted(reasons, key=lambda reason: -abs(reason.effect)),
        [title for bit, title in enumerate(FILTERS) if passed >> bit & 1],
        bool(chains[0] == chains[1]),
    )

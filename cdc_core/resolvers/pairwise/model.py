"""A trained pairwise model, and its JSON file."""

from collections.abc import Collection
from pathlib import Path
from typing import Literal

import msgspec

from cdc_core.errors import InputError
from cdc_core.files import atomic_output
from cdc_core.formats.files import open_text
from cdc_core.resolvers.pairwise.classifiers import DecisionTree, LinearSvm
from cdc_core.resolvers.pairwise.features import FEATURES

SHIPPED_MODEL = Path(__file__).with_name("default_model.json")
MAX_MODEL_CHARACTERS = 10_000_000

_RESOURCE_OPTIONS = {"aliases": "--aliases", "knowledge base": "--knowledge-base", "thesaurus": "--thesaurus"}


class Thresholds(msgspec.Struct):
    """For each clustering, the one that did best on the training corpora."""

    average: float
    components: float


class PairwiseModel(msgspec.Struct, kw_only=True):
    format: Literal["namesake-pairwise"]
    version: Literal[1]
    trained_on: list[str]
    credit: str = ""
    thresholds: Thresholds
    features: list[str]
    classifier: LinearSvm | DecisionTree

    def save(self, path: Path) -> None:
        with atomic_output(path) as out:
            out.write(msgspec.json.format(msgspec.json.encode(self), indent=1).decode() + "\n")

    def notices(self, sources: Collection[str]) -> list[str]:
        """Which features lack their source in this input, and which sources the model cannot use."""
        notices = missing_source_notices(sources)
        unused = [
            source
            for source, names in _features_by_source().items()
            if source in sources and set(names).isdisjoint(self.features)
        ]
        if unused:
            notices.append(
                f"The model gives no weight to these, as its training data lacked them: {', '.join(unused)}. "
                "To use them, run `namesake train` on gold that has them."
            )
        return notices


def missing_source_notices(sources: Collection[str]) -> list[str]:
    lacking = {
        source: ", ".join(names) for source, names in _features_by_source().items() if source not in sources
    }
    resources = [
        f"{lacking.pop(source)} ({option})"
        for source, option in _RESOURCE_OPTIONS.items()
        if source in lacking
    ]
    fields = [f"{names} ({source})" for source, names in lacking.items()]
    reasons = {"their resource was not given": resources, "no document has their field": fields}
    return [
        f"These features are off, as {why}: {'; '.join(which)}." for why, which in reasons.items() if which
    ]


def load_model(path: Path | None = None) -> PairwiseModel:
    """The shipped model unless a file is given."""
    advice = "Make one with `namesake train --method pairwise`."
    with open_text(path or SHIPPED_MODEL) as file:
        text = file.stream.read(MAX_MODEL_CHARACTERS)
    try:
        model = msgspec.json.decode(text, type=PairwiseModel)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"{path} is not a model for --method pairwise ({error}). {advice}") from None
    if unknown := [name for name in model.features if name not in FEATURES]:
        raise InputError(f"{path} uses the feature {unknown[0]!r}, which this version lacks. {advice}")
    in_range = all(0 <= threshold <= 1 for threshold in msgspec.structs.astuple(model.thresholds))
    if not in_range or not model.classifier.fits(len(model.features)):
        raise InputError(f"{path} is damaged: its parts do not fit together. {advice}")
    return model


def _features_by_source() -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for feature in FEATURES.values():
        if feature.source:
            names.setdefault(feature.source, []).append(feature.name)
    return names

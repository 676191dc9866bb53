"""Trains the CRF with python-crfsuite."""

import tempfile
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path

import msgspec
import pycrfsuite

from cdc_core.documents import PERSON, Document, Span
from cdc_core.errors import InputError
from cdc_core.extraction.crf.features import (
    BEGIN,
    EDGE,
    INSIDE,
    LABELS,
    OFFSETS,
    OUTSIDE,
    TOKEN,
    canonical,
    is_word,
    word_features,
)
from cdc_core.extraction.crf.model import CrfModel
from cdc_core.extraction.crf.tagger import CrfExtractor
from cdc_core.progress import Progress, no_progress
from cdc_core.text.folding import WORD, plain

MAX_UNLABELLED = 2_000_000  # posts; later ones are not read
_MIN_USES = 2
_COUNT_STEPS = (4, 15, 100)
_SHARE_STEPS = (0.03, 0.15, 0.4, 0.7, 0.9)
_BATCH = 2000


@dataclass(frozen=True)
class CrfSettings:
    l1: float = 0.1
    l2: float = 2.0
    iterations: int = 80
    recall_bias: float = 1.25  # added to the score of every mention


def train_crf(
    documents: Iterable[Document],
    unlabelled: Iterable[str] = (),
    settings: CrfSettings = CrfSettings(),
    credit: str = "",
    progress: Progress = no_progress,
) -> CrfModel:
    """Learns from documents in which every person is marked; those without `mentions` are left out.

    How words are used is counted in `unlabelled`. Without it, the shipped model's counts serve.
    """
    marked = [document for document in documents if document.mentions is not None]
    if not any(span.type == PERSON for document in marked for span in document.mentions or ()):
        raise InputError("No document has a person mention to learn from. Give documents with `mentions`.")
    if texts := list(islice(unlabelled, MAX_UNLABELLED)):
        # A first model reads the unlabelled text, to tell the second how often each word is in a name.
        first = _fit(marked, _count_usage(texts, None), settings, progress, "First pass")
        usage = _count_usage(texts, CrfExtractor(first))
    else:
        usage = CrfModel.load().usage
    return msgspec.structs.replace(_fit(marked, usage, settings, progress, "Training"), credit=credit)


def _count_usage(texts: Sequence[str], extractor: CrfExtractor | None) -> dict[str, str]:
    uses, telling, capitalised, in_name = (Counter[str]() for _ in range(4))
    for text in texts:
        tokens = list(map(canonical, TOKEN.findall(text)))
        for previous, token in zip([".", *tokens], tokens, strict=False):
            if token[0].isalpha():
                word = plain(token)
                uses[word] += 1
                if is_word(previous) or previous == ",":  # a capital says nothing where a sentence starts
                    telling[word] += 1
                    capitalised[word] += token[0].isupper()
    if extractor:
        for at in range(0, len(texts), _BATCH):
            batch = texts[at : at + _BATCH]
            for text, spans in zip(batch, extractor.extract(batch), strict=True):
                for span in spans:
                    in_name.update(WORD.findall(plain(text[span.start : span.end])))

    def share(part: int, whole: int) -> str:
        return str(bisect(_SHARE_STEPS, part / whole)) if whole else "-"

    return {
        word: str(bisect(_COUNT_STEPS, count))
        + share(capitalised[word], telling[word])
        + share(in_name[word], count)
        for word, count in uses.items()
        if count >= _MIN_USES
    }


def _labels(text: str, spans: Sequence[Span]) -> list[str]:
    labels = []
    last = None
    for match in TOKEN.finditer(text):
        span = next((s for s in spans if s.start < match.end() and match.start() < s.end), None)
        if span is None or (span != last and not is_word(canonical(match[0]))):
            label, last = OUTSIDE, None
        else:
            label, last = INSIDE if span == last else BEGIN, span
        labels.append(str(label))
    return labels


def _fit(
    documents: Sequence[Document],
    usage: Mapping[str, str],
    settings: CrfSettings,
    progress: Progress,
    stage: str,
) -> CrfModel:
    @cache
    def attributes(token: str) -> list[list[str]]:
        """What a token says about the label at each offset from it."""
        shared, own = word_features(token, usage)
        return [
            [f"{slot}{feature}" for feature in (shared if offset else shared + own)]
            for slot, offset in enumerate(OFFSETS)
        ]

    class Trainer(pycrfsuite.Trainer):
        def message(self, message: str) -> None:
            if self.logparser.feed(message) == "iteration":
                progress(stage, self.logparser.last_iteration["num"], settings.iterations)

    trainer = Trainer(params={"c1": settings.l1, "c2": settings.l2, "max_iterations": settings.iterations})
    margin = [EDGE] * max(OFFSETS)
    for document in documents:
        labels = _labels(document.text, [span for span in document.mentions or () if span.type == PERSON])
        said = list(map(attributes, [*margin, *map(canonical, TOKEN.findall(document.text)), *margin]))
        items = [
            [attribute for slot in range(len(OFFSETS)) for attribute in said[at + slot][slot]]
            for at in range(len(labels))
        ]
        if labels:
            trainer.append(items, labels)
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder, "model.crfsuite"))
        trainer.train(path)
        with pycrfsuite.Tagger().open(path) as tagger:
            learnt = tagger.info()

    weights: dict[str, list[list[float]]] = defaultdict(lambda: [[0.0] * len(LABELS) for _ in OFFSETS])
    for (attribute, label), weight in learnt.state_features.items():
        weights[attribute[1:]][int(attribute[0])][int(label)] = round(weight, 3)
    for feature in [feature for feature in weights if feature.startswith("case=")]:  # one to a token
        weights[feature][OFFSETS.index(0)][BEGIN] += settings.recall_bias
    transitions = [
        [round(learnt.transitions.get((str(before), str(after)), 0.0), 3) for after in LABELS]
        for before in LABELS
    ]
    fields = {"transitions": transitions, "weights": dict(weights), "usage": usage}
    return msgspec.convert({"format": "namesake-crf", "version": 1, "credit": "", **fields}, CrfModel)

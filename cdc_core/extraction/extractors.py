"""The one interface of extractors, and the names by which they are chosen."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from typing import Protocol

from cdc_core.documents import Span
from cdc_core.errors import InputError
from cdc_core.extraction.rule import RuleExtractor
from cdc_core.extraction.spacy_pipeline import SpacyExtractor
from cdc_core.extraction.token_classifier import TokenClassifierExtractor

DEFAULT_EXTRACTOR = "crf"
EXTRACTOR_CHOICES = "crf, crf:FILE, rule, spacy:PIPELINE or hf:MODEL"


class Extractor(Protocol):
    def extract(self, texts: Sequence[str]) -> list[list[Span]]:
        """For each text, its person mentions in order. They never overlap."""


@lru_cache(maxsize=2)
def load_extractor(spec: str = DEFAULT_EXTRACTOR) -> Extractor:
    """The extractor that `spec` names, loaded once a process."""
    kind, _, source = spec.partition(":")
    if kind == "crf":
        from cdc_core.extraction.crf.model import SHIPPED_MODEL, CrfModel
        from cdc_core.extraction.crf.tagger import CrfExtractor

        return CrfExtractor(CrfModel.load(Path(source).expanduser() if source else SHIPPED_MODEL))
    if spec == "rule":
        return RuleExtractor()
    if kind == "spacy" and source:
        return SpacyExtractor(source)
    if kind == "hf" and source:
        return TokenClassifierExtractor(source)
    raise InputError(f"There is no extractor {spec!r}. Choose {EXTRACTOR_CHOICES}.")


def extractor_title(spec: str) -> str:
    """For readers of a report. A model's folder is left out, as a release carries the report."""
    kind, _, source = spec.partition(":")
    model = PureWindowsPath(source).name  # which splits at either kind of slash
    if kind == "crf":
        return f"Conditional random field {model}" if source else "Namesake's conditional random field"
    return {
        "rule": "Namesake's rule for capitalised names",
        "spacy": f"spaCy pipeline {model}",
        "hf": f"Hugging Face model {model}",
    }.get(kind, kind)


def extract_mentions(spec: str, texts: Sequence[str]) -> list[list[Span]]:
    """The form to hand to an executor, as `partial(extract_mentions, spec)`."""
    return load_extractor(spec).extract(texts)

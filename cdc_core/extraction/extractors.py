"""The one interface of extractors, and the names by which they are chosen."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Protocol

from cdc_core.documents import Span
from cdc_core.errors import InputError

DEFAULT_EXTRACTOR = "rule"
EXTRACTOR_CHOICES = "crf, crf:FILE, rule, spacy:PIPELINE or hf:MODEL"


class Extractor(Protocol):
    def extract(self, texts: Sequence[str]) -> list[list[Span]]:
        """For each text, its person mentions in order. They never overlap."""


@lru_cache(maxsize=2)
def load_extractor(spec: str = DEFAULT_EXTRACTOR) -> Extractor:
    """The extractor that `spec` names, loaded once a process."""
    if spec == "rule":
        from cdc_core.extraction.rule import RuleExtractor

        return RuleExtractor()
    raise InputError(f"There is no extractor {spec!r}. Choose {EXTRACTOR_CHOICES}.")


def extract_mentions(spec: str, texts: Sequence[str]) -> list[list[Span]]:
    """The form to hand to an executor, as `partial(extract_mentions, spec)`."""
    return load_extractor(spec).extract(texts)

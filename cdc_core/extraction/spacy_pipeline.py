"""Any spaCy pipeline that marks persons."""

from collections.abc import Sequence

from cdc_core.documents import Span
from cdc_core.errors import InputError
from cdc_core.extraction.outside import is_person_label, missing_extra, tidy_spans

_NOT_NEEDED = ["tagger", "morphologizer", "parser", "senter", "attribute_ruler", "lemmatizer"]


class SpacyExtractor:
    def __init__(self, name: str) -> None:
        try:
            import spacy
        except ImportError as error:
            raise missing_extra("spacy") from error
        try:
            self._pipeline = pipeline = spacy.load(name, exclude=_NOT_NEEDED)
        except OSError as error:
            raise InputError(
                f"spaCy has no pipeline {name!r}. Give a pipeline's folder, or install it with "
                f"`python -m spacy download {name}`."
            ) from error
        labels = [label for labels in pipeline.pipe_labels.values() for label in labels]
        if not any(map(is_person_label, labels)):
            raise InputError(f"The spaCy pipeline {name!r} marks no persons. Choose one with a PERSON label.")
        if "tok2vec" in pipeline.pipe_names and not pipeline.get_pipe("tok2vec").listening_components:
            pipeline.remove_pipe("tok2vec")

    def extract(self, texts: Sequence[str]) -> list[list[Span]]:
        self._pipeline.max_length = max([self._pipeline.max_length, *map(len, texts)])
        return [
            tidy_spans(text, [(e.start_char, e.end_char) for e in parsed.ents if is_person_label(e.label_)])
            for text, parsed in zip(texts, self._pipeline.pipe(texts), strict=True)
        ]

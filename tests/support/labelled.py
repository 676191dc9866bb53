"""Small made-up corpora, for the resolvers that learn."""

import re
import warnings

from cdc_core.documents import Document, Mention, Span
from cdc_core.labelled import LabelledCorpus
from cdc_core.resolvers.methods import resolve_documents
from cdc_core.synthetic import made_up_stream


def post(doc, marked, kind="PER", **fields):
    """A document whose mentions stand in square brackets."""
    spans = [
        Span(found.start() - 2 * at, found.end() - 2 * at - 2, kind)
        for at, found in enumerate(re.finditer(r"\[.*?\]", marked))
    ]
    return Document(str(doc), re.sub(r"[\[\]]", "", marked), mentions=spans, **fields)


def posts(*texts, kind="PER"):
    return [post(number, text, kind) for number, text in enumerate(texts)]


def made_up_corpus(documents=400, seed=1):
    stream = list(made_up_stream(documents, seed))
    entities = {
        Mention(document.id, span.start, span.end): person
        for document, people in stream
        for span, person in zip(document.mentions, people, strict=True)
    }
    return LabelledCorpus("made-up", [document for document, _ in stream], entities)


def resolve_pairwise(documents, **settings):
    """Each mention's entity, and the notices."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        answers = dict(resolve_documents(documents, "pairwise", {"workers": 1} | settings))
    return answers, " ".join(str(warning.message) for warning in caught)

"""The one way in to every resolver, for the command and for background runs."""

from collections.abc import Iterable, Mapping
from importlib import import_module

from cdc_core.documents import Document
from cdc_core.errors import InputError
from cdc_core.progress import Progress, no_progress
from cdc_core.resolvers.settings import Answers, Method

# Each module has a `METHOD`, and imports what is heavy only when that runs.
_MODULES = {
    "stream": "cdc_core.resolvers.streaming.method",
    "agglomerative": "cdc_core.resolvers.agglomerative",
    "pairwise": "cdc_core.resolvers.pairwise.method",
    "learned": "cdc_core.resolvers.learned.method",
}
METHOD_NAMES = tuple(_MODULES)


def load_method(name: str) -> Method:
    if name not in _MODULES:
        raise InputError(f"--method is {name!r}, but must be one of {', '.join(METHOD_NAMES)}.")
    return import_module(_MODULES[name]).METHOD


def resolve_documents(
    documents: Iterable[Document],
    method: str = "stream",
    settings: Mapping[str, object] | None = None,
    progress: Progress = no_progress,
) -> Answers:
    """Yield each mention with its entity, in input order. Bad settings are refused before any reading."""
    chosen = load_method(method)
    return chosen.run(documents, chosen.parse(settings or {}), progress)

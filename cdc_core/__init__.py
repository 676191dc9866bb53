"""Cross-document coreference: documents, resolvers and metrics.

The names in `__all__` are public. Every module below this package is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from cdc_core.documents import Document, Mention, Span
from cdc_core.errors import InputError
from cdc_core.version import __version__

if TYPE_CHECKING:
    from cdc_core.formats.clusterings import read_clustering
    from cdc_core.formats.documents import ReadOptions, read_documents
    from cdc_core.metrics import Score, score
    from cdc_core.resolvers.methods import resolve_documents
    from cdc_core.resolvers.streaming.method import StreamSettings
    from cdc_core.resolvers.streaming.policies import Arrival, Policy
    from cdc_core.resolvers.streaming.resolver import Resolution, StreamResolver

__all__ = [
    "Arrival",
    "Document",
    "InputError",
    "Mention",
    "Policy",
    "ReadOptions",
    "Resolution",
    "Score",
    "Span",
    "StreamResolver",
    "StreamSettings",
    "__version__",
    "read_clustering",
    "read_documents",
    "resolve_documents",
    "score",
]

# Loaded on first use, so that a command starts without numpy or numba.
_HOMES = {
    "read_clustering": "formats.clusterings",
    "ReadOptions": "formats.documents",
    "read_documents": "formats.documents",
    "Score": "metrics",
    "score": "metrics",
    "resolve_documents": "resolvers.methods",
    "StreamSettings": "resolvers.streaming.method",
    "Arrival": "resolvers.streaming.policies",
    "Policy": "resolvers.streaming.policies",
    "Resolution": "resolvers.streaming.resolver",
    "StreamResolver": "resolvers.streaming.resolver",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

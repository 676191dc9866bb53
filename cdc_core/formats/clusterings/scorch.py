"""scorch's JSON: clusters of mention ids, or a graph of links between them."""

import json
import re
from collections.abc import Iterator, Mapping
from itertools import groupby
from operator import itemgetter
from typing import Any

import msgspec

from cdc_core.errors import InputError
from cdc_core.formats.clusterings.clustering import Clustering, Row, checked_row

_SPAN_ID = re.compile(r"(.+):(\d{1,18}):(\d{1,18})", re.DOTALL)


class _Clusters(msgspec.Struct, tag="clusters"):
    clusters: dict[str, list[str | int]]


class _Graph(msgspec.Struct, tag="graph"):
    mentions: list[str | int]
    links: list[tuple[str | int, str | int]]


def scorch_rows(document: Mapping[str, Any], source: str) -> Iterator[Row]:
    try:
        found = msgspec.convert(document, _Clusters | _Graph)
    except msgspec.ValidationError as error:
        raise InputError(f"{source} is not valid scorch JSON: {error}.") from None
    clusters = found.clusters if isinstance(found, _Clusters) else _components(found)
    for entity, mentions in clusters.items():
        for mention in map(str, mentions):
            # Any other id says nothing of its place, so it stands as a document of its own.
            span = _SPAN_ID.fullmatch(mention)
            doc, start, end = (span[1], int(span[2]), int(span[3])) if span else (mention, 0, 1)
            yield checked_row(doc, start, end, entity, f"{source}, cluster {entity!r}")


def _components(graph: _Graph) -> dict[str, list[str]]:
    from scipy.cluster.hierarchy import DisjointSet

    sets = DisjointSet(map(str, graph.mentions))
    for left, right in graph.links:
        sets.add(str(left))
        sets.add(str(right))
        sets.merge(str(left), str(right))
    clusters: dict[str, list[str]] = {}
    for mention in sets:
        clusters.setdefault(sets[mention], []).append(mention)
    return clusters


def write_scorch(clustering: Clustering) -> Iterator[str]:
    yield '{"type": "clusters", "clusters": {'
    for place, (entity, rows) in enumerate(groupby(clustering.rows_by_entity(), itemgetter(3))):
        mentions = [f"{doc}:{start}:{end}" for doc, start, end, _ in rows]
        yield f"{',' if place else ''}\n{json.dumps(entity)}: {json.dumps(mentions)}"
    yield "\n}}\n"

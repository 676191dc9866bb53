"""The five steps, from documents to entities."""

import warnings
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from cdc_core.documents import Document, Mention
from cdc_core.executor import open_executor
from cdc_core.progress import Progress, no_progress
from cdc_core.resolvers.pairwise.bags import Array
from cdc_core.resolvers.pairwise.candidates import Candidates, find_candidates
from cdc_core.resolvers.pairwise.clustering import average_link, components
from cdc_core.resolvers.pairwise.model import load_model
from cdc_core.resolvers.pairwise.profiles import profile_corpus
from cdc_core.resolvers.pairwise.resources import DOSSIER_LEAK, load_resources
from cdc_core.resolvers.pairwise.scoring import PairScorer
from cdc_core.resolvers.settings import ResolverNotice


def run_pairwise(
    documents: Iterable[Document], values: dict[str, Any], progress: Progress
) -> Iterator[tuple[Mention, str]]:
    """`values` holds every setting of the method."""
    model = load_model(values["model"])
    resources = load_resources(
        values["aliases"], values["knowledge_base"], values["thesaurus"], values["dossiers"]
    )
    clustering, threshold = values["clustering"], values["threshold"]
    if threshold is None:
        threshold = getattr(model.thresholds, clustering)
    with open_executor(values["workers"], values["scheduler"]) as executor:
        corpus = profile_corpus(documents, resources, executor, progress)
        if not corpus.mentions:
            return
        for notice in model.notices(corpus.sources) + [DOSSIER_LEAK] * resources.from_dossiers:
            warnings.warn(notice, ResolverNotice, stacklevel=2)
        candidates = find_candidates(corpus.profiles, values["neighbours"], progress)
        scorer = PairScorer(corpus.profiles, model, executor)
        scores = scorer(candidates.first, candidates.second, progress)
        clusters = cluster_chains(candidates, scores, scorer, clustering, threshold, values["seed"], progress)
    numbers: dict[int, str] = {}
    for mention, cluster in zip(corpus.mentions, clusters[corpus.chain_of].tolist(), strict=True):
        yield mention, numbers.setdefault(cluster, f"e{len(numbers) + 1}")


def cluster_chains(
    candidates: Candidates,
    scores: Array,
    scorer: PairScorer,
    clustering: str,
    threshold: float,
    seed: int,
    progress: Progress = no_progress,
) -> Array:
    """A cluster's number for each chain."""
    graph = len(scorer.profiles), candidates.first, candidates.second, scores
    if clustering == "components":
        return components(*graph, threshold)
    return average_link(*graph, threshold, scorer, np.random.default_rng(seed), progress)

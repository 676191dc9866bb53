"""Coreference metrics for partial and complete gold, all from one sparse overlap table."""

from cdc_core.metrics.scores import METRICS, Score, score, score_labels

__all__ = ["METRICS", "Score", "score", "score_labels"]

"""Experiments on resolvers, metrics and datasets."""

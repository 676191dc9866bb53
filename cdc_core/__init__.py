"""Cross-document coreference: documents, extractors, resolvers and metrics."""

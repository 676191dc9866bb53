"""Files in and out: documents, gold and responses."""

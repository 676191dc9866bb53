"""The first-name protocol: drawing names, batches, closing a name and hunts."""

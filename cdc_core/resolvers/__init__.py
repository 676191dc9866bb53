"""Resolvers: they say which mentions refer to the same entity."""

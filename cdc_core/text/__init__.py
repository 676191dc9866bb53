"""Folding, tokens, and string and phonetic similarity."""

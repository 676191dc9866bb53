"""Hunting a person: every other place where they may be meant, in one ranked list."""

"""Person mentions from text."""

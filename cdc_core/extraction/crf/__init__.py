"""A linear-chain CRF whose features each depend on one word, so that a word is scored once."""

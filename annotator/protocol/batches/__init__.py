"""Labelling a name: batches of rows that are probably one person, and who that person may be."""

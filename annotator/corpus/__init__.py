"""Importing, searching and removing documents."""

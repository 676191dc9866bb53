"""Pointing out likely mistakes: people who are one, and labels that do not fit."""

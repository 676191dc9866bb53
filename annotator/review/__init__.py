"""Checks on the gold: audits, agreement and adjudication."""

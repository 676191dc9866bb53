"""Accounts, their tokens, and the throttle on signing in."""

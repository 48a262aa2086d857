"""Fills the cache. Runs on the user's Python, with the standard library only."""

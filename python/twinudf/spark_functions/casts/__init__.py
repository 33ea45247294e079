"""Casts from strings."""

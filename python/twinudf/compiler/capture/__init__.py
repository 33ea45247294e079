"""Finds a function's source, and what it takes from outside itself."""

"""Chooses how each type is stored, and rewrites a program in machine values for both back ends."""

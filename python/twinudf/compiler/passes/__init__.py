"""Optimisations. Each file is one pass, which rewrites one function of the IR in place."""

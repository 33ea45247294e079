"""Stubs of the calls that depend on their arguments' types. lower/intrinsics.py implements them."""

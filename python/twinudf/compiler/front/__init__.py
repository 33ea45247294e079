"""From a Python function and its arguments' types to typed IR."""

"""A workflow's tables, and the folders that hold them. None of it needs Spark."""

"""The metrics of a Spark DataFrame. `evaluation` chooses among the other modules."""

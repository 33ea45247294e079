"""`twinudf check`: which of a file's UDFs compile."""

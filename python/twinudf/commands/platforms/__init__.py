"""`twinudf databricks`, `emr` and `dataproc`: the files that set up a managed cluster."""

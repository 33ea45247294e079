"""The two engines, which run a workflow's steps in Spark or on Arrow arrays in memory."""

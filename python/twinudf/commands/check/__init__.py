"""`twinudf check`: which of a job's UDFs compile, found without running it.

`interpreter` reads the job's source and collects its UDFs, and `verdicts` asks the compiler about
each. No function of the job is ever called, and none of its modules is imported.
"""

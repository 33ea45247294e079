"""The UDFs that the benchmarks compile, and the real rows that they run on. Imports no Spark.

They are written as users write them, and not to suit the compiler. Each has a second wording,
`<name>_reworded`, which does the same work with temporaries, a helper or a loop.
"""

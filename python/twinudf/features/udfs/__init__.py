"""The user's own functions in LambdaOp and Filter: what each takes, and how it is called."""

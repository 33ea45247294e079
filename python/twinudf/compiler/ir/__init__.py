"""The typed intermediate representation, which lowering makes and passes rewrite."""

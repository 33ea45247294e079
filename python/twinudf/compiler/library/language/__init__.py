"""What lowering calls for the language's own constructs, such as attributes and enums."""

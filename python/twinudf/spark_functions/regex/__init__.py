"""Regular expressions.

`syntax` parses Java's patterns, `translation` makes a table for the compiler's own machine, and
`matcher` runs that as java.util.regex.Matcher would.
"""

"""Specialises a function for its arguments' types, and lowers it to the IR.

Statements, expressions and calls nest in each other, so each file reaches the others' entry points
through the abstract methods of `flow.Flow`, which `entry` fills in. Imports then run one way.
"""

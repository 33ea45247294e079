from __future__ import annotations

from twinudf.spark_functions.expression import Expression
from twinudf.spark_functions.regex import matcher, preparing, tree
from twinudf.spark_functions.table import RowFunction, replaces


def _is_optional(node: tree.Node) -> bool:
    return (
        isinstance(node, tree.Repeat) and node.least == 0 and isinstance(node.body, tree.Characters)
    )


def _trimmed(root: tree.Node) -> tree.Node:
    """A search finds `a` in the same texts as `.*a.*`, and with far less work."""
    if isinstance(root, tree.Choice):
        return tree.Choice(tuple(map(_trimmed, root.parts)))
    if not isinstance(root, tree.Sequence):
        return root
    needed = [at for at, part in enumerate(root.parts) if not _is_optional(part)]
    return tree.Sequence(root.parts[needed[0] : needed[-1] + 1] if needed else ())


@replaces(
    "RLike",
    examples={name: f"{name}(s, '(?i)error')" for name in ("rlike", "regexp", "regexp_like")},
    left_to_spark=preparing.LEFT_TO_SPARK,
)
def rlike(expression: Expression) -> RowFunction:
    pattern = preparing.pattern_of(expression)
    regex, _ = preparing.prepare(pattern, root=_trimmed(pattern.root))

    def row(text: str, _pattern: str) -> bool:
        return matcher.find(regex, text, matcher.new_slots(regex, text))

    return row

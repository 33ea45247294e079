"""What the names in a function's syntax stand for."""

from __future__ import annotations

import ast
from types import FunctionType, ModuleType
from typing import Any

from twinudf.commands.check.values import Unknown
from twinudf.compiler import NotCompiledError
from twinudf.compiler.capture import environment, modules, source
from twinudf.compiler.refusal import UndefinedNameError


class CapturedNames:
    def __init__(self, function: FunctionType) -> None:
        """Raises NotCompiledError if the compiler cannot read the function."""
        self.function, self.definition = function, source.definition_of(function)
        self.nodes = list(ast.walk(self.definition.node))
        self.rebound = {
            node.id
            for node in self.nodes
            if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load)
        }
        self._local = self.rebound | self.definition.names.local

    def value_of(self, node: ast.AST) -> Any:
        """Of a literal, a captured name or its attributes, or the refusal to read one of those."""
        try:
            if isinstance(node, ast.Name) and node.id not in self._local:
                return environment.value_of(self.function, node.id, modules.Reads())
            if isinstance(node, ast.Attribute):
                holder = self.value_of(node.value)
                if isinstance(holder, Unknown | NotCompiledError):
                    return holder
                is_data = isinstance(holder, str | bytes | int | float | None)
                if is_data or (isinstance(holder, ModuleType) and not hasattr(holder, node.attr)):
                    return Unknown()
                return environment.attribute_of(
                    holder, node.attr, modules.Reads(), in_library=False
                )
            return ast.literal_eval(node)
        except UndefinedNameError:
            return Unknown()
        except NotCompiledError as refusal:
            return refusal
        except (ValueError, TypeError):
            return Unknown()

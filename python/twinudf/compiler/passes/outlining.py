"""Outlining: moves runs of statements out of a large function, into functions of their own.

HotSpot only interprets a method of over 8,000 bytecodes, and stops inlining into one that has grown
that large, so Java's methods stay well under that. There is no recursion, so the variables that a
run changes can be fields.
"""

from __future__ import annotations

from collections import Counter

from twinudf.compiler.ir import causes, nodes, types
from twinudf.compiler.ir.nodes import Function, Statement, Variable
from twinudf.compiler.passes import analysis
from twinudf.compiler.passes.control_flow import ends

_LARGEST, _SMALLEST_RUN = 1400, 40  # in statements and expressions, of about three bytecodes each
_MOST_PARAMETERS = 40


def outline(function: Function) -> list[Variable]:
    """Gives the variables that several functions now share."""
    outliner = _Outliner(function)
    if _size(function.body) > _LARGEST:
        outliner.shrink(function.body)
    return list(outliner.shared)


def _size(body: list[Statement]) -> int:
    return sum(1 + len(nodes.parts_of(statement)) for statement in nodes.walk(body))


def _mentions(body: list[Statement]) -> Counter[Variable]:
    return Counter(v for s in nodes.walk(body) for v in (*nodes.reads_of(s), *nodes.targets_of(s)))


class _Outliner:
    def __init__(self, function: Function) -> None:
        self._function = function
        self._mentions = _mentions(function.body) + Counter(function.parameters)
        self.shared: dict[Variable, None] = {}

    def shrink(self, body: list[Statement]) -> None:
        """The largest runs go first, so that as much as fits stays where it is."""
        for statement in body:
            while _size([statement]) > _LARGEST and (blocks := nodes.blocks_of(statement)):
                largest = max(blocks, key=_size)
                before = _size(largest)
                self.shrink(largest)
                if _size([statement]) > _LARGEST:
                    largest[:] = self._called(largest)
                if _size(largest) >= before:
                    break
        while (total := _size(body)) > _LARGEST:
            runs: list[list[Statement]] = [[]]
            room = _LARGEST
            for statement in body:
                if (room := room - (size := _size([statement]))) < 0 and runs[-1]:
                    runs.append([])
                    room = _LARGEST - size
                runs[-1].append(statement)
            left = total
            for run in sorted(runs, key=_size, reverse=True):
                if left > _LARGEST and (size := _size(run)) > _SMALLEST_RUN:
                    run[:] = self._called(run)
                    left -= size - _size(run)
            body[:] = [statement for run in runs for statement in run]
            if left >= total:
                break

    def _called(self, run: list[Statement]) -> list[Statement]:
        """A call of it, which returns the number of the jump or return that it ended with."""
        inside, assigned = _mentions(run), analysis.assignments(nodes.walk(run))
        crossing = [v for v in inside if inside[v] < self._mentions[v] and v not in self.shared]
        passed = [v for v in crossing if v not in assigned]
        extra = [v for v in passed if v not in self._function.parameters][_MOST_PARAMETERS:]
        self.shared |= dict.fromkeys([*extra, *(v for v in crossing if v in assigned)])
        passed = [v for v in passed if v not in self.shared]
        self._mentions.subtract(inside)
        self._mentions.update(passed)

        never_ends = ends(run)
        exits = self._leave_by_number(run := list(run))
        body = run if never_ends else [*run, nodes.Return((_number(len(exits)),))]
        callee = Function(f"{self._function.name}_part", passed, (types.INT,), body)
        chosen = Variable(types.INT, "exit")
        self._mentions[chosen] = 1 + len(exits)
        after: list[Statement] = [
            nodes.If(nodes.Operation(types.BOOL, "==", (chosen, _number(number))), [way_out])
            for number, way_out in enumerate(exits)
        ]
        after += [nodes.HandOver(causes.UNREACHABLE)] * never_ends
        return [nodes.Call([chosen], callee, tuple(passed)), *after]

    def _leave_by_number(self, run: list[Statement]) -> list[Statement]:
        own = {
            getattr(node, "label", None) for node in nodes.walk(run) if type(node) is not nodes.Jump
        }
        results = [Variable(kind, "result") for kind in self._function.results]
        exits: dict[object, Statement] = {}

        def rewrite(block: list[Statement]) -> None:
            for statement in block:
                for inner in nodes.blocks_of(statement):
                    rewrite(inner)
            last = block[-1] if block else None
            key = last.label if type(last) is nodes.Jump else type(last)
            if not last or key in own or type(last) not in (nodes.Jump, nodes.Return, nodes.Unwind):
                return
            saves: list[Statement] = []
            if type(last) is nodes.Return:
                saves += map(nodes.Assign, results, last.values)
                self.shared |= dict.fromkeys(results)
                last = nodes.Return(tuple(results))
            exits.setdefault(key, last)
            block[-1:] = [*saves, nodes.Return((_number([*exits].index(key)),))]

        rewrite(run)
        return [*exits.values()]


def _number(value: int) -> nodes.Expression:
    return nodes.Constant(types.INT, value)

"""The calls of Spark's that make a UDF, or another stage that runs Python."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any

from pyspark.sql.types import DataType

from twinudf.commands.check.capture import Capture
from twinudf.commands.check.columns import Use
from twinudf.commands.check.values import JobClass, Partial, Unknown, path_of

PANDAS_UDF, ARROW_UDF = "a pandas UDF", "an Arrow UDF"
_MAKERS = {
    "udf": "",
    "UserDefinedFunction": "",
    "pandas_udf": PANDAS_UDF,
    "arrow_udf": ARROW_UDF,
    "udtf": "a UDTF",
    "arrow_udtf": "an Arrow UDTF",
}
_STAGES = re.compile(r"(map|apply)In(Pandas|Arrow)\w*|transformWithState\w*|foreach(Partition)?")
_OF_AN_RDD = re.compile(
    r"\b(rdd|parallelize|textFile)\b.*\.(map\w*|flatMap\w*|filter|keyBy|sortBy|reduce\w*)"
)
_REGISTERS = re.compile(r"\b(udf\.register|registerFunction)$")


@dataclass(eq=False)
class Udf:
    name: str
    site: str
    function: Any
    return_type: Any = None
    use_arrow: Any = None
    function_type: Any = None
    stage: str = ""
    """What it is, if it is no UDF of single rows."""
    is_ours: bool = False
    """Whether `twinudf.udf` made it."""
    opted_out: bool = False
    uses: list[Use] = field(default_factory=list)
    has_unseen_uses: bool = False
    """Such as from SQL."""
    capture: Capture | None = None

    @property
    def is_on_an_rdd(self) -> bool:
        """Or else it is part of a query's plan."""
        return self.stage.startswith(("an RDD", "foreach"))

    @property
    def takes_columns(self) -> bool:
        return self.stage in (PANDAS_UDF, ARROW_UDF)

    def take(self, function: Any) -> None:
        self.function = function
        inner = function.callee if isinstance(function, Partial) else function
        if isinstance(inner, FunctionType):
            self.name = inner.__name__
            self.site = f"{inner.__code__.co_filename}:{inner.__code__.co_firstlineno}"
        elif isinstance(inner, JobClass):
            self.name = inner.name
        else:
            self.name = getattr(inner, "__name__", "") or path_of(inner) or self.name


def is_maker(value: object) -> bool:
    """It goes by the last name, so that a platform's own `udf` is found too."""
    return path_of(value).rpartition(".")[2] in _MAKERS


def declared_by(
    callee: Any, arguments: Sequence[Any], keywords: Mapping[str, Any], site: str
) -> Udf | Partial | None:
    """A Partial is a decorator that still lacks its function."""
    path = path_of(callee)
    name = path.rpartition(".")[2]

    def given(at: int, *names: str) -> Any:
        named = (keywords[name] for name in names if name in keywords)
        return arguments[at] if at < len(arguments) else next(named, None)

    udf = Udf("<unknown>", site, Unknown(), use_arrow=keywords.get("useArrow"))
    if _REGISTERS.search(path):
        function = given(1, "f")
        if isinstance(function, Udf):
            udf = function
        else:
            udf.take(function)
            udf.return_type = given(2, "returnType")
        udf.has_unseen_uses = True
        udf.name = given(0, "name") if isinstance(given(0, "name"), str) else udf.name
    elif name in _MAKERS:
        function = given(0, "f", "func", "cls")
        if function is None or isinstance(function, str | DataType):
            named = zip(("returnType", "functionType"), (function, given(1)), strict=True)
            return Partial(callee, (), {**keywords, **{key: one for key, one in named if one}})
        udf.take(function.function if isinstance(function, Udf) else function)
        udf.return_type, udf.stage = given(1, "returnType"), _MAKERS[name]
        udf.function_type = given(2, "functionType") if udf.takes_columns else None
        udf.is_ours = path.startswith("twinudf")
    elif _STAGES.fullmatch(name) or ((found := _OF_AN_RDD.search(path)) and found[2] == name):
        udf.take(given(0, "func", "f", "statefulProcessor"))
        udf.stage = name if _STAGES.fullmatch(name) else f"an RDD's {name}"
    else:
        return None
    return udf

"""Compares the replacements of Spark's functions with Spark itself."""

import json
import re
from collections import Counter
from functools import cache
from pathlib import Path

import pytest

import twinudf
from twinudf.compiler.refusal import NotCompiledError
from twinudf.spark import jar, plans
from twinudf.spark_functions import table
from twinudf.spark_functions.compiling import compile_expression

ANSI, ZONE = "spark.sql.ansi.enabled", "spark.sql.session.timeZone"
_REPLACES = "spark.twinudf.replaceBuiltins"
_programs = {}


@cache
def _differential(spark):
    janino = spark._jvm.org.codehaus.janino.SimpleCompiler()
    janino.setParentClassLoader(jar.new_instance(spark, jar.INSTALLER).getClass().getClassLoader())
    janino.cook(Path(__file__).with_name("Differential.java").read_text())
    return janino.getClassLoader().loadClass("Differential")


class Rows:
    """Some columns, from the `frame` fixture. It adds `id`, which numbers the rows."""

    def __init__(self, frame, columns):
        count = len(next(iter(columns.values())))
        self.df = frame({"id": range(count), **columns})
        self.spark = self.df.sparkSession
        self._jvm = _differential(self.spark).newInstance()
        with plans.settings(self.df, {"spark.rapids.sql.enabled": "false"}):
            query = self.df.select("*")._jdf.queryExecution()
            self._jvm.load(query.executedPlan(), query.analyzed())

    def check(self, *calls, settings=None, handed_over=0.0):
        """Each row that a twin finishes has Spark's answer, and each on which Spark fails is handed
        over. Of the others, at most the share `handed_over` is. Without a GPU this runs the Java
        twins. With one it also runs the queries.

        Gives how many rows of each call were "equal", "null" or "failed", or had each cause.
        """
        counts, failing, classes = {}, {}, set()
        with plans.settings(self.df, {_REPLACES: "false", **(settings or {})}):
            for call in calls:
                optimized, parts = self._parts(call)
                classes |= {re.sub(r"\(.*", "", facts["key"]) for facts in parts}
                compared = [self._compare(call, *part, handed_over) for part in enumerate(parts)]
                counts[call] = next(filter(None, compared), None)
                assert counts[call], f"no part of {call} is replaced: {optimized.toString()}"
                if jar.plugin_is_on(self.spark):
                    failing[call] = self._jvm.failing(optimized)[1:-1]
            if failing:
                self._check_on_the_gpu(failing, classes)
        return counts

    def refuses(self, call, phrase, settings=None):
        """The call's outermost replaceable part is left to Spark, with a reason."""
        with plans.settings(self.df, {_REPLACES: "false", **(settings or {})}):
            facts = self._parts(call)[1][0]
        with pytest.raises(NotCompiledError, match=phrase):
            compile_expression(facts)

    def _parts(self, call):
        optimized = self.df.selectExpr(f"{call} AS x")._jdf.queryExecution().optimizedPlan()
        if optimized.nodeName() == optimized.child().nodeName() == "Project":  # a part used twice
            optimized = optimized.child()
        keys = [key for key, entries in table.keys().items() if entries[0].build]
        versions = {
            "spark": [*map(int, self.spark.version.split(".")[:2])],
            "java": self.spark._jvm.Runtime.version().feature(),
        }
        parts = json.loads(self._jvm.describe(optimized, "\n".join(keys)))
        return optimized, [facts | versions for facts in parts]

    def _compare(self, call, number, facts, most_handed_over):
        key = json.dumps(facts)
        try:
            program = _programs[key] = _programs.get(key) or compile_expression(facts)
        except NotCompiledError:
            if facts["key"] == "Cast" and facts["expression"]["fields"]["evalMode"] != "TRY":
                return None  # one that Spark has added, which the plugin runs
            raise
        outcomes = json.loads(self._jvm.compare(number, program.java.encode(), program.constants))
        wrong = [one for one in outcomes if str(one).startswith("for ")]
        assert not wrong, "\n".join([f"{call}: {len(wrong)} rows differ", *wrong[:8]])
        causes = Counter(program.causes[one].text for one in outcomes if isinstance(one, int))
        assert causes.total() <= most_handed_over * len(outcomes), f"{call}: {causes}"
        return causes + Counter(one for one in outcomes if isinstance(one, str))

    def _check_on_the_gpu(self, failing, classes):
        """The plugin's own versions are switched off, so that ours run for any arguments."""
        columns = [
            f"if(id IN ({rows}), NULL, {call})" if rows else call for call, rows in failing.items()
        ]

        def answers(settings):
            with plans.settings(self.df, settings):
                query = self.df.selectExpr("id", *columns)
                return query.toArrow().sort_by("id").columns[1:]

        def rows_on_the_gpu():
            return sum(function.rows for function in twinudf.report(self.spark).built_ins)

        before = rows_on_the_gpu()
        ours = answers(
            {_REPLACES: "true", "spark.twinudf.strict": "true"}
            | {f"spark.rapids.sql.expression.{name}": "false" for name in classes - {"Cast"}}
        )
        sparks = answers({"spark.rapids.sql.enabled": "false"})
        for call, found, expected in zip(failing, ours, sparks, strict=True):
            if not found.equals(expected):  # NaN equals nothing
                pairs = zip(map(repr, found), map(repr, expected), strict=True)
                assert not [pair for pair in pairs if pair[0] != pair[1]][:5], call
        assert rows_on_the_gpu() > before or classes == {"Cast"}, "no replacement ran on the GPU"

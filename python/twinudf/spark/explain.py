"""Says where each function of a query runs, and why."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from typing import Any

from pyspark.sql import DataFrame, SparkSession

from twinudf.catalogue import FUNCTIONS, PREFIX
from twinudf.compute import costs
from twinudf.deploy.machine import find_gpu
from twinudf.deploy.settings import EXTENSION
from twinudf.reports import OffGpu, listed
from twinudf.spark import jar, plans
from twinudf.spark.accelerating import report
from twinudf.spark.state import (
    PAIR,
    Registration,
    has_task_gpus,
    is_connect,
    is_local,
    registration_of,
)

_GPU_EXPRESSIONS = {"GpuScalaUDF", "GpuHiveSimpleUDF", "GpuHiveGenericUDF"}
_DEVICES = {"cpu": "the CPU", "gpu": "the GPU", "auto": "the CPU or the GPU"}
_COMPILED = "It is compiled to Java."
_READY_MADE = "It is Java code inside Spark's own plan."


@dataclass(frozen=True)
class Placement:
    """Where one function runs. `device` is "gpu", "cpu", "auto" if each batch's size decides,
    or "none" if no task evaluates it."""

    function: str
    route: str
    device: str
    reason: str
    fix: str = ""
    handed_over: Mapping[str, int] = field(default_factory=dict, hash=False)
    """Of a compiled UDF: the rows that it has handed to Python in all queries so far, by cause."""
    obstacles: tuple[str, ...] = ()
    """Of a compiled UDF: what the compiler lacks. The rows that reach one run in Python."""
    site: str = ""
    """Of a UDF: its file and line."""

    def __str__(self) -> str:
        fix = f" Fix: {self.fix}" if self.fix else ""
        lines = [f"{self.function} {self._where()}. {self.reason}{fix}"]
        lines += [f"  Rows that reach this run in Python: {text}" for text in self.obstacles]
        lines += [f"  Handed to Python, {n:,} rows: {why}." for why, n in self.handed_over.items()]
        return "\n".join(lines)

    def _where(self) -> str:
        if self.device == "none":
            return "is not in the plan"
        if self.route == "python":
            return "runs as a Python UDF"
        worker = "" if self.route == "jvm" else f", in a Python worker (the {self.route} route)"
        return f"runs on {_DEVICES[self.device]}{worker}"


class Explanation(list[Placement]):
    off_gpu: Sequence[OffGpu] = ()
    """All that leaves the GPU under the RAPIDS plugin, be it twinudf's or not."""

    def __str__(self) -> str:
        ours = (
            "\n".join(map(str, self)) or "This query has no compiled UDF and no twinudf function."
        )
        return "\n".join([ours, *listed("What leaves the GPU:", self.off_gpu)])

    def __repr__(self) -> str:
        return f"<Explanation: {', '.join(f'{p.function} {p.device}' for p in self)}>"


def explain(df: DataFrame, *, show: bool = True) -> Explanation:
    """Prints and returns where each function in `df` runs. It only plans, and needs no GPU.

    After `df.collect()` it describes the plan that ran.
    """
    if not type(df).__module__.startswith("pyspark.sql") or not hasattr(type(df), "sparkSession"):
        raise TypeError(f"explain takes a Spark DataFrame, got {type(df).__name__}.")
    spark = df.sparkSession
    in_jvm = _connect_placements(df) if is_connect(spark) else _jvm_placements(df)
    registration = registration_of(spark) or Registration("jvm", "auto")
    plan = plans.text_of(df)
    in_workers = list(plans.python_uses(plan, registration))
    in_python = [
        _place_in_worker(spark, replace(registration, device=device), name, route)
        for name, route, device in in_workers
    ]
    # The compiler takes our own Python UDFs for a user's, and would have them listed twice.
    ours = {*registration.names, *(PREFIX + name for name, _, _ in in_workers)}
    in_jvm = [
        p
        for p in in_jvm
        if p.route != "python" or re.sub("_on_[cg]pu$", "", p.function) not in ours
    ]
    explanation = Explanation(dict.fromkeys(in_jvm + in_python + _without_a_jvm(plan)))
    explanation.off_gpu = _off_gpu(df, plan)
    if show:
        print(explanation)
    return explanation


def _off_gpu(df: DataFrame, plan: str) -> list[OffGpu]:
    spark = df.sparkSession
    if not jar.plugin_is_on(spark):
        return []
    if is_connect(spark) or df.isStreaming or not jar.has_jar(spark):
        return list(plans.off_gpu(plans.settled_text_of(df) if is_connect(spark) else plan))
    finder = jar.new_instance(spark, "io.twinudf.sparkfunctions.Departures")
    return [OffGpu(**one) for one in json.loads(finder.explained(df._jdf.queryExecution()))]


def plugin_verdicts(df: DataFrame, which: str = "NOT_ON_GPU") -> str:
    """The plugin's own account of a plan, which it gives without a GPU in explainOnly mode."""
    jvm: Any = df.sparkSession._jvm
    with plans.setting(df, "spark.twinudf.explaining", "true"):  # AfterThePlugin reads it
        query = df.select("*")._jdf
        return str(jvm.com.nvidia.spark.rapids.ExplainPlan.explainPotentialGpuPlan(query, which))


def _jvm_placements(df: DataFrame) -> list[Placement]:
    if not jar.has_jar(df.sparkSession):
        return []
    finder = jar.new_instance(df.sparkSession, "io.twinudf.catalyst.Placements")
    query = df._jdf.queryExecution()
    if df.isStreaming:
        return _stream_placements(df, finder)
    placements = [_place(df, use) for use in finder.planned(query)]
    planned = {placement.function for placement in placements}
    reason = "Spark evaluated it on the driver while planning, or found it unused."
    return placements + [
        Placement(use.function(), "jvm", "none", reason)
        for use in finder.written(query)
        if use.function() not in planned
    ]


def _stream_placements(df: DataFrame, finder: Any) -> list[Placement]:
    """Spark plans a stream that has not started only in order to print it."""
    text = plans.text_of(df)
    written = list(finder.written(df._jdf.queryExecution()))
    on_gpu = dict(plans.gpu_uses(text, [*(use.function() for use in written), *FUNCTIONS]))
    return [
        *(_on_gpu(name, operator) for name, operator in on_gpu.items()),
        *(_place(df, use) for use in written if use.function() not in on_gpu),
    ]


def _without_a_jvm(plan: str) -> list[Placement]:
    left = getattr(sys.modules.get("twinudf.spark.udf"), "WITHOUT_A_JVM", {})
    names = re.findall(r"([\w<>]+)\(", " ".join(re.findall(r"EvalPython (.*)", plan)))
    return [
        Placement(name, "python", "cpu", left[name].cause, left[name].suggestion)
        for name in names
        if name in left
    ]


def _connect_placements(df: DataFrame) -> list[Placement]:
    plan = plans.settled_text_of(df)
    return [
        _on_gpu(name, operator) if on_gpu else _in_java(df, name, _READY_MADE)
        for name, operator, on_gpu in plans.jvm_uses(plan)
    ] + list(_connect_udfs(df, plan))


def _connect_udfs(df: DataFrame, plan: str) -> Iterator[Placement]:
    """The plan's text has their names, and the session's report has the rest."""
    spark = df.sparkSession
    udfs = {udf.name: udf for udf in report(spark)} if jar.has_extension(spark) else {}
    for name, operator, place in plans.udf_uses(plan, udfs):
        udf = udfs[name]
        if place == "python":
            if udf.place == "python":
                cause, fix = udf.obstacles[0].cause, udf.obstacles[0].fix
                yield Placement(name, "python", "cpu", cause, fix, site=udf.site)
            continue
        yield replace(
            _on_gpu(name, operator) if place == "gpu" else _in_java(df, name, _COMPILED),
            handed_over=udf.handed_over,
            obstacles=tuple(map(str, udf.obstacles)),
            site=udf.site,
        )


def _place_in_worker(
    spark: SparkSession, registration: Registration, name: str, route: str
) -> Placement:
    device, reason, fix = _worker_device(spark, registration.device, name)
    if registration.fallback and not name.startswith(PAIR):
        cause, fix = _why_no_jar(spark, registration.fallback)
        reason += f" It runs in Python because {cause}"
    return Placement(name.removeprefix(PAIR), route, device, reason, fix)


def _why_no_jar(spark: SparkSession, refusal: str) -> tuple[str, str]:
    if unusable := jar.why_unusable(spark):
        return f"twinudf's jar cannot run {unusable.where}.", unusable.fix
    fix = f"have the cluster's administrator add twinudf's jar and {EXTENSION}."
    return f"the session refused the jar: {refusal}", fix


def _worker_device(spark: SparkSession, device: str, name: str) -> tuple[str, str, str]:
    """The device, the reason and the fix. This follows spark.worker and compute.costs."""
    if device != "auto":
        return device, f'It was called under device="{device}".', ""
    gain = costs.GAINS.get(costs.PAIRS if name.startswith(PAIR) else name)
    if not gain:
        return "cpu", "No benchmark shows that copying its data to a GPU pays.", ""
    if not has_task_gpus(spark):
        if not is_local(spark):
            return "cpu", "Spark gives its tasks no GPU.", "set spark.task.resource.gpu.amount."
        if not find_gpu():
            return "cpu", "This machine has no GPU.", ""
        if not find_spec("cupy"):
            return "cpu", "CuPy is not installed.", 'run `pip install "twinudf[cupy]"`.'
    unit = "rows" if name.startswith(PAIR) else "bytes"
    return (
        "auto",
        f"A worker sends batches of {gain.smallest:,} {unit} or more to the GPU, once it has seen "
        "enough of them to pay for starting CUDA.",
        "",
    )


def _place(df: DataFrame, use: Any) -> Placement:
    is_on_gpu = use.expression() in _GPU_EXPRESSIONS and not use.bridged()
    if not (verdict := use.verdict()):
        return _on_gpu(use.function(), use.operator()) if is_on_gpu else _on_cpu(df, use)
    site = next(reversed(list(verdict.sites())), "")
    obstacles = [(obstacle.cause(), obstacle.fix()) for obstacle in verdict.obstacles()]
    if not verdict.program():
        return replace(Placement(use.function(), "python", "cpu", *obstacles[0]), site=site)
    return replace(
        _on_gpu(use.function(), use.operator()) if is_on_gpu else _on_cpu(df, use),
        handed_over=dict(verdict.program().totals().handedOver()),
        obstacles=tuple(map(" ".join, obstacles)),
        site=site,
    )


def _on_gpu(name: str, operator: str) -> Placement:
    return Placement(name, "jvm", "gpu", f"It is a CUDA kernel inside {operator}.")


def _on_cpu(df: DataFrame, use: Any) -> Placement:
    form = _COMPILED if use.verdict() else _READY_MADE
    if use.noKernel() and jar.plugin_is_on(df.sparkSession):
        reason = f"{form} It has no GPU twin: {use.noKernel()}."
        return Placement(use.function(), "jvm", "cpu", reason)
    return _in_java(df, use.function(), form)


def _in_java(df: DataFrame, name: str, form: str) -> Placement:
    """Without the plugin this is all that was asked for, so there is nothing to fix."""
    spark = df.sparkSession
    if jar.has_plugin(spark):
        cause, fix = _why_not_on_gpu(df)
        return Placement(name, "jvm", "cpu", f"{form} {cause}", fix)
    if not is_connect(spark) and find_gpu():
        form += " To use this machine's GPU, start Spark with `twinudf submit --device gpu`."
    return Placement(name, "jvm", "cpu", form)


def _why_not_on_gpu(df: DataFrame) -> tuple[str, str]:
    """In a session that has the plugin."""
    spark = df.sparkSession
    if not jar.plugin_is_on(spark):
        return "The plugin is switched off.", "set spark.rapids.sql.enabled=true."
    if is_connect(spark) or df.isStreaming:
        return "The plugin left it on the CPU.", "set spark.rapids.sql.explain=NOT_ON_GPU for why."
    if not jar.has_gpu_twins(spark):
        return "twinudf's CPU jar is loaded.", "pass twinudf.jar_path(rapids=True) to --jars."
    refusals = re.findall(r"^\s*[!^]\s*(.*)", plugin_verdicts(df), re.MULTILINE)
    refused = "The plugin refuses: " + "; ".join(dict.fromkeys(refusals)) + "." if refusals else ""
    if (spark.conf.get("spark.rapids.sql.mode", None) or "").lower() == "explainonly":
        verdict = refused or "It accepts the whole plan, so this would run on a GPU."
        return f"The plugin only explains. {verdict}", ""
    return (
        refused or "The plugin left its operator on the CPU.",
        "move what the plugin refuses to a query of its own, or cast it to a type that it takes.",
    )

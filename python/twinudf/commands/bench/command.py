"""The command line of `twinudf bench`."""

from __future__ import annotations

import argparse
import json
import os
import platform
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict
from importlib import import_module
from importlib.util import find_spec
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

from twinudf.commands.bench import spark_function_cases
from twinudf.commands.bench.chart import chart
from twinudf.commands.bench.checkout import find_example
from twinudf.commands.bench.data import SHAPES
from twinudf.commands.bench.options import Options
from twinudf.commands.bench.results import HEADER, Result
from twinudf.commands.bench.udfs.rows import FILES
from twinudf.deploy.machine import find_gpu


class Suite(NamedTuple):
    summary: str
    entry: str
    """In this package: a function from Options to Results."""
    modules: tuple[str, ...] = ()
    needs_gpu: bool = False
    alone: bool = False
    """It starts Spark with settings of its own, so it runs in a new process."""
    files: tuple[str, ...] = ()
    """Those that it reads from the folder of real data."""
    example: str | None = None
    """The file in examples/ that it times."""

    def run(self, options: Options) -> Iterator[Result]:
        if self.alone:
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                yield from process.submit(_results_of, self._replace(alone=False), options).result()
            return
        module, function = self.entry.rsplit(".", 1)
        yield from getattr(import_module(f"twinudf.commands.bench.{module}"), function)(options)


def _results_of(suite: Suite, options: Options) -> list[Result]:
    return list(suite.run(options))


def _job(summary: str, entry: str, *, needs_gpu: bool = False) -> Suite:
    files = tuple(f"us-flights/{name}.parquet" for name in ("flights", "carriers", "airports"))
    return Suite(summary, entry, ("pyspark",), needs_gpu, files=files, example="flights.py")


SUITES = {
    "kernels": Suite("GPU kernels beside cuDF and a copy", "kernels.run", ("cupy",), True),
    "spark-gpu": Suite("queries under the plugin", "queries.on_gpu", ("pyspark",), True),
    "spark-cpu": Suite("queries beside Spark's own functions", "queries.on_cpu", ("pyspark",)),
    "spark-python": Suite("the Python routes beside an idle UDF", "routes.run", ("pyspark",)),
    "udfs-gpu": Suite(
        "compiled UDFs under the plugin", "udf_queries.on_gpu", ("pyspark",), True, files=FILES
    ),
    "udfs-cpu": Suite(
        "compiled UDFs beside SQL and Python", "udf_queries.on_cpu", ("pyspark",), files=FILES
    ),
    "hand-over-gpu": Suite(
        "rows that a kernel leaves to Python", "hand_overs.on_gpu", ("pyspark",), True, files=FILES
    ),
    "hand-over-cpu": Suite(
        "rows that a Java twin leaves to Python", "hand_overs.on_cpu", ("pyspark",), files=FILES
    ),
    "pandas-gpu": Suite(
        "pandas UDFs and table functions under the plugin",
        "pandas_udfs.on_gpu",
        ("pyspark",),
        True,
        files=FILES,
    ),
    "pandas-cpu": Suite(
        "pandas UDFs and table functions", "pandas_udfs.on_cpu", ("pyspark",), files=FILES
    ),
    "job-gpu": _job("a whole job under the plugin", "jobs.flights.on_gpu", needs_gpu=True),
    "job-cpu": _job("a whole job with UDFs beside its SQL", "jobs.flights.on_cpu"),
    "udf-kernels": Suite(
        "compiled UDFs' kernels with no Spark",
        "udf_kernels.run",
        ("cupy", "pyspark"),
        True,
        files=FILES,
    ),
    "arrays-cpu": Suite("one thread beside other libraries", "arrays_cpu.run"),
    "arrays-gpu": Suite(
        "cuDF and CuPy input beside the bare kernel", "arrays_gpu.run", ("cupy",), True
    ),
    "apply-gpu": Suite(
        "compute.apply beside cuDF's own apply", "apply.run", ("cupy", "cudf"), True, files=FILES
    ),
    "matching-gpu": Suite(
        "edit distances and minhash beside cuDF", "matching.on_gpu", ("cupy",), True
    ),
    "matching-cpu": Suite("one thread beside RapidFuzz", "matching.on_cpu", ("rapidfuzz",)),
    "spark-functions": Suite(
        "replacements of Spark's dates, regular expressions, JSON and more",
        "spark_functions.run",
        ("pyspark",),
        True,
        files=spark_function_cases.FILES,
    ),
    "built-ins-gpu": Suite(
        "levenshtein and the cheap functions under the plugin",
        "built_ins.on_gpu",
        ("pyspark",),
        True,
    ),
    "built-ins-cpu": Suite("levenshtein beside Spark's own", "built_ins.on_cpu", ("pyspark",)),
    "metrics-gpu": Suite("metrics beside XGBoost", "metrics.on_gpu", ("cupy", "xgboost"), True),
    "metrics-cpu": Suite("metrics beside XGBoost", "metrics.on_cpu", ("xgboost",)),
    "metrics-spark-gpu": Suite("under the plugin", "metrics_spark.on_gpu", ("pyspark",), True),
    "metrics-spark-cpu": Suite("beside RankingEvaluator", "metrics_spark.on_cpu", ("pyspark",)),
    "features-gpu": Suite(
        "Criteo beside a copy of its files", "features.on_gpu", ("pyspark",), True, alone=True
    ),
    "features-devices": Suite(
        "Criteo beside our own CPU run", "features.on_both", ("pyspark",), True, alone=True
    ),
    "features-pool": Suite(
        "Criteo in 2 GiB of the GPU", "features.in_a_small_pool", ("pyspark",), True, alone=True
    ),
    "features-cpu": Suite("Criteo beside Spark ML", "features.on_cpu", ("pyspark",)),
    "lookups-gpu": Suite("fitted tables beside joins", "lookups.on_gpu", ("pyspark",), True),
    "lookups-cpu": Suite("the same on the CPU", "lookups.on_cpu", ("pyspark",)),
    "loader": Suite("beside PyArrow and PyTorch's DataLoader", "loader.run", ("pyspark",)),
    "training": Suite(
        "the click model's wait for data",
        "loader.training",
        ("pyspark", "torch"),
        True,
        example="click_model.py",
    ),
    "serving": Suite("Criteo's workflow in memory, on one core", "serving.run", ("pyspark",)),
    "pca": Suite("two components beside Spark ML", "pca.run", ("pyspark",)),
    "relational": Suite("six query shapes, CPU against plugin", "relational.run", ("pyspark",)),
    "crossover": Suite(
        "host data by way of the GPU beside the CPU", "crossover.run", ("cupy",), True
    ),
}


def main(arguments: Sequence[str]) -> int:
    gpu = find_gpu()
    parser = argparse.ArgumentParser(
        prog="twinudf bench", description="Measures twinudf beside its peers, and checks answers."
    )
    listing = "; ".join(f"{name}: {suite.summary}" for name, suite in SUITES.items())
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"{listing} (default: all)")
    parser.add_argument("--mib", type=_positive, default=512, help="MiB in a column (512)")
    parser.add_argument(
        "--rows",
        type=_positive,
        default=64_000_000 if gpu else 8_000_000,
        help="short rows in a Spark table (64M with a GPU, 8M without); the UDF suites have as "
        "many sales, and for 65M of them 1 GB in each table of text; the jobs have as many flights",
    )
    parser.add_argument(
        "--only",
        nargs="+",
        default=(),
        metavar="NAME",
        help="measures, UDFs, their tables, or one UDF on one table, as in skewed/word_count",
    )
    parser.add_argument(
        "--data",
        type=Path,
        default=Options.data,
        help=f"the folder of real data sets, for the UDF suites and the jobs ({Options.data})",
    )
    parser.add_argument(
        "--rounds",
        type=_positive,
        default=Options.rounds,
        help=f"warm runs of each query that compiles, and runs of each job ({Options.rounds})",
    )
    parser.add_argument("--no-python", action="store_true", help="leave Python out of those")
    parser.add_argument("--names", type=Path, help="a Parquet file of real names to match")
    parser.add_argument("--texts", type=Path, help="a Parquet file of real text for minhash")
    parser.add_argument("--groups", type=_positive, default=95_000, help="for metrics (95,000)")
    parser.add_argument(
        "--clicks",
        type=_positive,
        help="Criteo's rows (features-gpu: 200M, features-pool and lookups-gpu: 40M, "
        "features-devices: 20M, features-cpu and lookups-cpu: 5M, others: 1M)",
    )
    parser.add_argument("--vectors", type=_positive, default=100_000, help="for pca (100,000)")
    parser.add_argument("--width", type=_positive, default=2048, help="of those vectors (2,048)")
    parser.add_argument("--sales", type=_positive, help="for relational (10M with a GPU, or 2M)")
    parser.add_argument("--chart", type=Path, help="also draw the results, in this SVG file")
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=SHAPES, help="for Spark")
    parser.add_argument("--json", type=Path, help="also write the results to this file")
    args = parser.parse_args(arguments)
    if unknown := set(args.suites) - set(SUITES):
        parser.error(f"no suite is named {', '.join(unknown)}; choose from {', '.join(SUITES)}")
    if missing_files := [p for p in (args.names, args.texts) if p and not p.exists()]:
        parser.error(f"there is no file {missing_files[0]}")
    if args.mib > 1024:
        parser.error("--mib is at most 1024, so that an encoded column stays under 2 GiB")

    options = Options(
        args.mib << 20,
        args.rows,
        tuple(args.shapes),
        args.groups,
        args.clicks,
        (args.vectors, args.width),
        args.sales or (10_000_000 if gpu else 2_000_000),
        tuple(args.only),
        args.names,
        args.texts,
        args.data.resolve(),
        args.rounds,
        not args.no_python,
    )
    hardware = {
        "cpu": _cpu_name(),
        "cores": os.cpu_count(),
        "gpu": gpu and f"{gpu.name}, driver {gpu.driver}",
    }
    print(described := ", ".join(f"{key}: {value}" for key, value in hardware.items()))
    results: list[Result] = []
    for name in args.suites or SUITES:
        suite = SUITES[name]
        print(f"\n{name}: {suite.summary}")
        missing = ["a GPU"] if suite.needs_gpu and not gpu else []
        missing += [module for module in suite.modules if not find_spec(module)]
        if absent := [file for file in suite.files if not (args.data / file).is_file()]:
            missing.append(f"{', '.join(absent)} in {args.data} (see --data)")
        if suite.example and not find_example(suite.example):
            missing.append(f"examples/{suite.example} (run it in a checkout of twinudf)")
        if missing:
            print(f"skipped: it needs {' and '.join(missing)}")
        else:
            print(HEADER)
            for result in suite.run(options):
                print(result, flush=True)
                results.append(result)
    if args.chart:
        args.chart.write_text(chart(results, described), "utf-8")
    if args.json:
        rows = [asdict(r) | {"speedup": r.speedup, "met": r.met} for r in results]
        report = {"hardware": hardware, "options": asdict(options), "results": rows}
        args.json.write_text(json.dumps(report, indent=1, default=str) + "\n", "utf-8")
    return 0


def _positive(text: str) -> int:
    if not text.isdigit() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"needs a positive whole number, got {text!r}")
    return int(text)


def _cpu_name() -> str:
    listing = Path("/proc/cpuinfo")
    match = listing.exists() and re.search(r"model name\s*: (.*)", listing.read_text("utf-8"))
    return match[1] if match else platform.processor()

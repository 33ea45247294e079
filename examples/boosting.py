"""Trains and scores XGBoost on Spark, from raw files.

    twinudf submit examples/boosting.py {mortgage,taxi,agaricus,ranking} [PATH]

PATH is a file or a folder of text or Parquet. With none, data of that shape is generated.
"""

from __future__ import annotations

import argparse
import sys
import tempfile

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException

import twinudf
from twinudf.deploy.machine import DEVICES
from twinudf.ml import boosting
from twinudf.spark.files import causes
from twinudf.spark.state import is_local


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("recipe", choices=boosting.RECIPES)
    parser.add_argument("path", nargs="?")
    parser.add_argument("--output", help="a new folder for the model; a cluster needs a shared one")
    parser.add_argument("--workers", type=int, default=1, help="XGBoost's (1)")
    parser.add_argument("--folds", type=int, default=0, help="to cross-validate the depth")
    parser.add_argument("--rounds", type=int, default=100, help="of boosting (100)")
    parser.add_argument("--device", choices=DEVICES, default="auto", help="for XGBoost")
    parser.add_argument("--delimiter", help="between the fields of text (default: found)")
    parser.add_argument("--encoding", default="UTF-8", help="of text")
    args = parser.parse_args()

    quiet = {"spark.log.level": "OFF", "spark.ui.showConsoleProgress": False}
    shared = {"spark.rapids.memory.gpu.allocFraction": 0.5}  # XGBoost needs the rest
    spark = twinudf.session(conf=quiet | shared | {"spark.sql.catalogImplementation": "in-memory"})
    if not args.output and not is_local(spark):
        parser.error("on a cluster, --output must name a folder that the executors reach")
    with tempfile.TemporaryDirectory() as scratch:
        try:
            outcome = boosting.run(
                spark,
                boosting.RECIPES[args.recipe],
                args.path,
                args.output or f"file:{scratch}",
                workers=args.workers,
                folds=args.folds,
                device=args.device,
                delimiter=args.delimiter,
                encoding=args.encoding,
                parameters={"n_estimators": args.rounds},
            )
        except (
            twinudf.SetupError,
            ValueError,
            TypeError,
            PySparkException,
            Py4JJavaError,
        ) as error:
            sys.exit(f"Cannot train on {args.path or 'the sample'}: {causes(error)}")
    print(outcome, *[f"The model is in {outcome.model}."] * bool(args.output), sep="\n")


if __name__ == "__main__":
    main()

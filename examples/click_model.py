"""Predicts clicks, end to end: features in Spark, a DLRM trained by several processes, and its AUC.

    twinudf submit examples/click_model.py [PATH] [--processes 2] [--triton FOLDER]

PATH is Criteo's logs, or a folder with the Open Bandit Dataset as impressions.parquet and
items.parquet. With none, data like Criteo's is generated. It needs PyTorch.
"""

from __future__ import annotations

import argparse
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch
from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.ml.torch.distributor import TorchDistributor
from pyspark.sql import DataFrame, SparkSession
from torch import nn

import twinudf
from twinudf import features as ops
from twinudf import metrics
from twinudf.datasets import criteo
from twinudf.ml import drift, triton
from twinudf.ml.torch import Loader
from twinudf.spark.files import causes, read

WIDTH = 16


class Dlrm(nn.Module):  # type: ignore[misc]
    """After Naumov et al., arXiv:1906.00091: a vector for each id and one for all the numbers, and
    their inner products in pairs. The vectors themselves reach the last layers too."""

    def __init__(self, cardinalities: list[int], numbers: int, prior: float = 0) -> None:
        super().__init__()
        count = len(cardinalities) + 1
        self.register_buffer("starts", torch.tensor([0, *cardinalities[:-1]]).cumsum(0))
        self.register_buffer("pairs", torch.ones(count, count).triu(1).flatten().nonzero()[:, 0])
        self.vectors = nn.Embedding(sum(cardinalities), WIDTH)
        nn.init.normal_(self.vectors.weight, std=0.01)
        self.bottom = layers(numbers, 64, WIDTH)
        self.top = layers(count * WIDTH + len(self.pairs), 128, 64, 1)
        nn.init.constant_(self.top[-1].bias, prior)

    def forward(self, batch: dict[str, Any]) -> Any:
        """The logit of each row."""
        numbers = self.bottom(batch["continuous"]).unsqueeze(1)
        vectors = torch.cat([numbers, self.vectors(batch["categorical"] + self.starts)], 1)
        products = (vectors @ vectors.mT).flatten(1).index_select(1, self.pairs)
        return self.top(torch.cat([vectors.flatten(1), products], 1)).squeeze(1)


def layers(*sizes: int) -> Any:
    stack = [layer for pair in pairwise(sizes) for layer in (nn.ReLU(), nn.Linear(*pair))]
    return nn.Sequential(*stack[1:])


def model_for(loader: Loader, prior: float = 0) -> Dlrm:
    sizes = [loader.schema[name].cardinality or 0 for name in loader.columns["categorical"]]
    return Dlrm(sizes, len(loader.columns["continuous"]), prior)


def train_epoch(model: Any, optimizer: Any, loader: Loader) -> tuple[float, float]:
    """The epoch's seconds, and how many of them were spent waiting for data."""
    device = next(model.parameters()).device
    waited, start = 0.0, time.perf_counter()
    asked = start
    for loaded in loader:
        batch = {key: tensor.to(device) for key, tensor in loaded.items()}
        waited += time.perf_counter() - asked
        loss = nn.functional.binary_cross_entropy_with_logits(model(batch), batch["labels"][:, 0])
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        loss.item()  # so that the GPU's work does not count as waiting for data
        asked = time.perf_counter()
    end = time.perf_counter()
    return end - start, waited + end - asked


def optimizer_for(model: Any) -> Any:
    return torch.optim.Adam(model.parameters(), 3e-3)


def train(path: str, epochs: int, batch_size: int, prior: float, use_gpu: bool) -> dict[str, Any]:
    """Runs in each process. Spark hands back what the first one returns."""
    torch.distributed.init_process_group("nccl" if use_gpu else "gloo")
    if use_gpu:
        torch.cuda.set_device(torch.distributed.get_node_local_rank() % torch.cuda.device_count())
    loader = Loader(path, batch_size, device="gpu" if use_gpu else "cpu")
    torch.manual_seed(0)
    model = model_for(loader, prior).to("cuda" if use_gpu else "cpu")
    shared = nn.parallel.DistributedDataParallel(model)
    optimizer = optimizer_for(shared)
    times = [train_epoch(shared, optimizer, loader) for _ in range(epochs)]
    seconds, waited = map(sum, zip(*times, strict=True))
    torch.distributed.destroy_process_group()
    weights = {name: value.cpu().numpy() for name, value in model.state_dict().items()}
    return {"weights": weights, "seconds": seconds, "waited": waited}


def open_bandit(spark: SparkSession, folder: Path) -> tuple[DataFrame, ops.Columns]:
    shown, items = (read(spark, str(folder / f"{n}.parquet")) for n in ("impressions", "items"))
    item = ["policy", "campaign", "item_id"]
    joined = item >> ops.JoinExternal(items, item)
    users = [f"user_feature_{i}" for i in range(4)]
    ids = joined[["policy", "campaign", *(f"item_feature_{i}" for i in (1, 2, 3))]] + users
    ids = (ids + "position" + [["campaign", "item_id"]]) >> ops.Categorify(5, encode_type="combo")
    numbers = (
        (joined["item_feature_0"] + "propensity_score") >> ops.FillMissing() >> ops.Normalize()
    )
    return shown, ids + numbers + (["click"] >> ops.AddTags(ops.Tags.TARGET))


def prepare(spark: SparkSession, args: argparse.Namespace, folder: Path) -> ops.Workflow:
    """Writes the folders `train` and `valid`, of four fifths and one fifth of the rows."""
    if args.path and Path(args.path, "impressions.parquet").exists():
        data, columns = open_bandit(spark, Path(args.path))
    else:
        data = criteo.read(spark, args.path) if args.path else criteo.generate(spark, args.rows)
        columns = criteo.workflow_columns()
    data.selectExpr("*", "rand(0) < 0.2 AS held_out").write.parquet(str(folder / "raw"))
    data = spark.read.parquet(str(folder / "raw"))
    parts = {"train": data.where("NOT held_out"), "valid": data.where("held_out")}
    if any(part.isEmpty() for part in parts.values()):
        raise ValueError("it has too few rows.")
    workflow = ops.Workflow(columns).fit(parts["train"], profile=bool(args.drift))
    for name, part in parts.items():
        ops.write_parquet(workflow.transform(part), folder / name)
    if args.drift:
        report = drift.compare(workflow, parts["valid"])
        report.save_html(args.drift)
        print("Columns that drifted:", report.drifted)
    return workflow


def run(spark: SparkSession, args: argparse.Namespace, folder: Path) -> None:
    gpus = torch.cuda.device_count()
    processes = args.processes or gpus or 2
    if gpus and processes > gpus:
        raise ValueError(f"{processes} processes need as many GPUs, and there are {gpus}.")
    workflow = prepare(spark, args, folder)
    (label,) = workflow.output_schema.select_by_tag(ops.Tags.TARGET)
    training = spark.read.parquet(str(folder / "train"))
    rows, clicks = training.selectExpr("count(*)", f"sum({label})").collect()[0]
    prior = float(np.log((clicks + 1) / (rows - clicks + 1)))
    batch_size = args.batch_size or min(max(rows // 150 // processes, 16), 65_536)

    # The processes run on this machine and find its GPUs themselves, so Spark need assign none.
    result: Any = TorchDistributor(processes, local_mode=True, use_gpu=False).run(
        train, str(folder / "train"), args.epochs, batch_size, prior, bool(gpus)
    )
    print(
        f"{processes} processes trained on {rows:,} rows in {result['seconds']:.1f} s, and waited "
        f"for data {result['waited'] / result['seconds']:.1%} of the time."
    )

    valid = Loader(folder / "valid", shuffle=False, device="cpu")
    model = model_for(valid).eval()
    model.load_state_dict({name: torch.tensor(x) for name, x in result["weights"].items()})
    with torch.inference_mode():
        scored = [(model(batch).double().sigmoid(), batch["labels"].clone()) for batch in valid]
    scores, labels = (torch.cat(part) for part in zip(*scored, strict=True))
    names = ["auc", "aucpr", "logloss"]
    found = metrics.evaluate({"score": scores, "label": labels}, metrics=names)
    print(
        f"AUC {found['auc']:.3f}, PR area {found['aucpr']:.3f}, log loss {found['logloss']:.3f}, "
        f"on {len(labels):,} held-out rows with {labels.sum():,.0f} clicks."
    )
    if args.triton:
        print("Exported", triton.export(workflow, args.triton, "clicks", model=model))


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("needs 1 or more")
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("path", nargs="?")
    parser.add_argument("--rows", type=positive, default=200_000, help="to generate (200,000)")
    parser.add_argument("--processes", type=positive, help="(one for each GPU, or else 2)")
    parser.add_argument("--epochs", type=positive, default=1)
    parser.add_argument("--batch-size", type=positive, help="(up to 65,536, by the data's size)")
    parser.add_argument("--triton", metavar="FOLDER", help="a model repository to export to")
    parser.add_argument("--drift", metavar="FILE", help="compare the held-out rows, in HTML")
    args = parser.parse_args()
    if args.triton and Path(args.triton, "clicks").exists():
        parser.error(f"{args.triton} already has the model clicks")

    quiet = {"spark.log.level": "OFF", "spark.ui.showConsoleProgress": False}
    shared = {"spark.rapids.memory.gpu.allocFraction": 0.4}  # PyTorch needs the rest
    spark = twinudf.session(conf=quiet | shared | {"spark.sql.catalogImplementation": "in-memory"})
    with tempfile.TemporaryDirectory() as folder:
        try:
            run(spark, args, Path(folder))
        except (ValueError, TypeError, OSError, PySparkException, Py4JJavaError) as error:
            sys.exit(f"Cannot train on {args.path or 'the sample'}: {causes(error)}")


if __name__ == "__main__":
    main()
